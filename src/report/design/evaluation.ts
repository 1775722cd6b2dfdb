import { estimatorNamed } from '../../estimate/estimators/table.ts';
import { STRATEGIES } from '../../estimate/imputation/strategies.ts';
import { clauses, type Wording } from '../../keys/wording.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { STATISTICS } from '../../outcomes/statistics/table.ts';
import type { OutcomeKind } from '../../outcomes/values/kind.ts';
import { kindOf, OUTCOME_KINDS } from '../../outcomes/values/table.ts';
import type { WrittenAnalysis } from '../../scenario/schema/analyses.ts';
import { DEFAULT_IMPUTATIONS } from '../../scenario/schema/imputation.ts';
import { criterion } from '../criterion.ts';
import { alsoSet, assignments, type DescribedTrial, defined, modelName, type Statements, sentences } from './trial.ts';

const BELOW_LIMIT = { half: 'half the limit', limit: 'the limit', zero: 'zero', missing: 'missing' } as const;

function describeHandling(
  { ignoreAfter, belowLimit }: Pick<WrittenAnalysis, 'ignoreAfter' | 'belowLimit'>,
  say: Wording,
): string {
  return sentences(
    !!ignoreAfter?.length && `Records after ${ignoreAfter.map(say.name).join(' or ')} are ignored.`,
    belowLimit && `A value below the limit of quantification counts as ${BELOW_LIMIT[belowLimit]}.`,
  );
}

export function describeOutcomes({ written, say }: DescribedTrial): Statements {
  return Object.entries(written.outcomes ?? {}).map(([name, outcome]) => {
    const kind: OutcomeKind = OUTCOME_KINDS[kindOf(outcome)];
    const { missing, partial } = outcome;
    return sentences(
      `${defined(name, say)} is ${kind.describe(outcome, say).trimEnd()}.`,
      describeHandling(outcome, say),
      partial && 'For a subject who leaves early, it is taken over the time that they stayed.',
      missing === 'last' && 'A missing value is replaced by the last one seen.',
      typeof missing === 'number' && `A subject who lacks it counts as ${say.value(missing)}.`,
    );
  });
}

export function describeEndpoints({ written, say }: DescribedTrial): Statements {
  const endpoints = Object.entries(written.endpoints ?? {}).map(([name, endpoint]) => {
    const statistic = STATISTICS[endpoint.statistic];
    const outcome = say.name(endpoint.outcome);
    const words = statistic.describe?.(outcome, endpoint, say) ?? `the ${statistic.label} of ${outcome}`;
    return `${say.name(name)} is, in each group, ${words}.`;
  });
  const isAnyFilled = Object.values(written.outcomes ?? {}).some(
    ({ missing }) => missing === 'last' || typeof missing === 'number',
  );
  return [
    ...endpoints,
    endpoints.length > 0 &&
      `A subject who lacks the outcome is left out${isAnyFilled ? ', unless a value is filled in above' : ''}.`,
  ];
}

/** Each family's response, and what a difference of means is on the scale of its link. */
const FAMILIES = {
  binomial: { response: 'a binomial response (logit link)', contrast: 'log odds ratio' },
  poisson: { response: 'a Poisson response (log link)', contrast: 'log rate ratio' },
  negativeBinomial: { response: 'a negative binomial response (log link)', contrast: 'log rate ratio' },
  ordinal: { response: 'an ordinal response (proportional odds)', contrast: 'log odds ratio' },
} as const;

const MARGINAL_EFFECTS = { difference: 'difference', ratio: 'log ratio', oddsRatio: 'log odds ratio' } as const;

function describeContrast({ formula = '', family }: WrittenAnalysis, marginal?: keyof typeof MARGINAL_EFFECTS): string {
  if (marginal) {
    return `${MARGINAL_EFFECTS[marginal]} of standardised risks`;
  }
  if (family) {
    return FAMILIES[family].contrast;
  }
  return /^\s*Surv\s*\(/.test(formula) ? 'log hazard ratio' : 'difference of least-squares means';
}

function describeFit(analysis: WrittenAnalysis, sharedModel: string | undefined, say: Wording): string {
  const { formula, family, standardErrors, reml, df, method, model = sharedModel, where } = analysis;
  const rows = where && `on the rows where ${say.value(where)}`;
  if (method) {
    const { expected, fullName } = estimatorNamed(method);
    return clauses(`${expected ? 'evaluates' : 'fits'} ${model ? modelName(model) : 'the model'} by ${fullName}`, rows);
  }
  return clauses(
    `fits the formula ${say.value(formula ?? '')}`,
    rows,
    family && `with ${FAMILIES[family].response}`,
    reml === false && 'by maximum likelihood',
    standardErrors === 'sandwich' && 'with sandwich standard errors',
    df && `with ${df === 'kenwardRoger' ? "Kenward and Roger's" : "Satterthwaite's"} degrees of freedom`,
  );
}

function describeImputation(impute: NonNullable<WrittenAnalysis['impute']>, say: Wording): string {
  const { formula, strategy = 'MAR', reference, after, method, imputations = DEFAULT_IMPUTATIONS, delta } = impute;
  return `${clauses(
    `Missing visits are first imputed from ${say.value(formula)}`,
    `assuming ${STRATEGIES[strategy].label}${reference ? ` (${say.name(reference)})` : ''}`,
    after && `but missing at random for subjects without ${after.map(say.name).join(' or ')}`,
    method === 'conditionalMean' ? 'by conditional means' : `${imputations} times, pooled by Rubin's rules`,
    delta &&
      `with the imputed values shifted by ${say.list(Object.entries(delta).map(([group, amount]) => `${say.value(amount)} in ${say.name(group)}`))}`,
  )}.`;
}

function describeFixed({ from, terms, ...others }: NonNullable<WrittenAnalysis['fixed']>, say: Wording): string {
  const values = Object.entries(others).filter((entry): entry is [string, number] => typeof entry[1] === 'number');
  return sentences(
    values.length > 0 && `It holds ${assignments(Object.fromEntries(values), say)} fixed.`,
    typeof from === 'string' &&
      `It holds ${Array.isArray(terms) ? say.list(terms.map(say.name)) : 'parameters'} at the estimates of ${from}.`,
  );
}

function describeBorrowing({ history, priorFrom }: WrittenAnalysis, say: Wording): string {
  const own = Array.isArray(history?.own) ? history.own : Object.keys(history?.own ?? {});
  const prior = typeof priorFrom === 'string' ? { file: priorFrom, terms: undefined } : priorFrom;
  return sentences(
    history &&
      `${clauses(
        `The earlier trials in ${history.file} are fitted along with this one`,
        history.where && `on the rows where ${say.value(history.where)}`,
        history.weight !== undefined && `at a weight of ${say.value(history.weight)}`,
        own.length > 0 && `with their own ${say.list(own.map(say.name))}`,
      )}.`,
    prior && `Its prior${prior.terms ? ` for ${say.list(prior.terms.map(say.name))}` : ''} comes from ${prior.file}.`,
  );
}

/** The keys of an analysis that bear on its result, but take more than a sentence to state. */
const LEFT_TO_SCENARIO = ['bounds', 'priors', 'covariateSearch', 'interaction', 'regressors', 'uncertainty'];

export function describeAnalyses({ written, say }: DescribedTrial): Statements {
  return Object.entries(written.analyses ?? {}).map(([name, analysis]) => {
    const { impute, derived, fixed = {}, contrasts = {} } = analysis;
    return sentences(
      `${say.name(name)} ${describeFit(analysis, written.model, say)}.`,
      describeHandling(analysis, say),
      impute && describeImputation(impute, say),
      ...Object.entries(contrasts).map(([term, { factor, level, reference, at = {}, marginal }]) => {
        const [own, other] = [level, reference].map((value) =>
          factor === 'group' ? say.name(`${value}`) : `${factor} ${value}`,
        );
        const place = Object.entries(at).map(([column, value]) => `${say.name(column)} = ${value}`);
        return `${defined(term, say)} is the ${describeContrast(analysis, marginal)}, ${own} against ${other}${place.length > 0 ? ` at ${say.list(place)}` : ''}.`;
      }),
      analysis.averageOver && `It uses individual model averaging over ${say.name(analysis.averageOver)}.`,
      describeBorrowing(analysis, say),
      describeFixed(fixed, say),
      derived && `It derives ${assignments(derived, say)}.`,
      alsoSet(analysis, LEFT_TO_SCENARIO, say),
    );
  });
}

export function describeComparisons({ written, tables, say }: DescribedTrial): Statements {
  const byLabel = new Map(Object.entries(written.comparisons ?? {}).map(([name, own]) => [say.name(name), own]));
  return Array.from(groupBy(tables.comparisons, (row) => `${row.name}\n${criterion(row)}`).values(), (rows) => {
    const [first] = rows;
    const groups = rows.flatMap(({ group }) => group ?? []);
    const { futility = [], fractions, shapes } = byLabel.get(first.name) ?? {};
    const subject =
      groups.length > 1 ? ` for each of ${say.list(groups)}` : groups.map((group) => ` for ${group}`).join('');
    return sentences(
      `${first.name} succeeds${subject} if ${criterion(first)}.`,
      shapes && `The shapes are ${say.list(shapes.map(say.value))}.`,
      fractions && `Its spending times are ${say.list(fractions.map(say.value))}.`,
      futility.length > 0 &&
        `It stops for futility if its z, positive for benefit, falls below ${futility.map((bound, at) => `${say.value(bound)} at look ${at + 1}`).join(', or ')}; this is not binding.`,
    );
  });
}
