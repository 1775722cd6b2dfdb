import { InputError } from '../../../errors/input-error.ts';
import type { Site } from '../../../errors/site.ts';
import { CONDITION_LEVELS } from '../../../estimate/formula/design/frame.ts';
import type { RandomTerm, RegressionModel, RepeatedMeasures, Variable } from '../../../estimate/formula/plan.ts';
import type { Formula } from '../../../estimate/formula/syntax/parse.ts';
import type { Special } from '../../../estimate/formula/syntax/right-side.ts';
import { codeTerms, productLabel } from '../../../estimate/formula/syntax/terms.ts';
import { labelValue } from '../../../model/expression/lower.ts';
import type { WrittenFormula } from '../../schema/formula.ts';
import { checkNumeric, type FormulaColumns, refuse } from './columns.ts';

type SpecialOf<Kind extends Special['kind']> = Extract<Special, { kind: Kind }>;

function specialsOf<Kind extends Special['kind']>({ specials }: Formula, kind: Kind): SpecialOf<Kind>[] {
  return specials.filter((special): special is SpecialOf<Kind> => special.kind === kind);
}

function forbid(specials: readonly Special[], reason: string): void {
  if (specials.length > 0) {
    throw new InputError(reason, specials[0].place);
  }
}

/** Which kind of regression a formula and its keys ask for. */
export function planRegression(
  formula: Formula,
  written: WrittenFormula,
  site: Site,
  columns: FormulaColumns,
): RegressionModel {
  for (const { variable } of specialsOf(formula, 'offset')) {
    checkNumeric(variable, columns, 'an offset');
  }
  const model = formula.survival ? planCox(formula, columns) : planResponse(formula, written, columns);
  if (written.family !== undefined && !('family' in model) && model.kind !== 'ordinal') {
    site
      .at('family')
      .failAtKey(
        model.kind === 'cox'
          ? "a Cox model has no 'family'"
          : "us(), ar1() and cs() are for a normal response; with a 'family', write a random term such as (1 | id)",
      );
  }
  // The other models are fitted by maximum likelihood, which `reml: false` may say beside a mixed model's.
  if (written.reml && !('reml' in model)) {
    site.at('reml').failAtKey("'reml' has no effect here: it is for linear mixed models and MMRM");
  }
  if (written.df && !('reml' in model)) {
    site.at('df').failAtKey("'df' has no effect here: it is for linear mixed models and MMRM");
  }
  if (written.df === 'kenwardRoger' && written.reml === false) {
    site.at('df').fail("kenwardRoger is for a fit by REML: remove 'reml: false'");
  }
  if (written.standardErrors === 'sandwich' && model.kind !== 'linear' && model.kind !== 'generalized') {
    site
      .at('standardErrors')
      .fail(
        'sandwich errors are for a linear model or a GLM, not for a mixed, repeated-measures, ordinal or Cox model',
      );
  }
  return model;
}

function planResponse(
  formula: Formula,
  { family, reml = true, df, where }: WrittenFormula & { readonly where?: unknown },
  columns: FormulaColumns,
): RegressionModel {
  const { response } = formula;
  forbid(specialsOf(formula, 'strata'), 'strata() is for a Cox model, whose response is Surv(…)');
  if (family === 'ordinal') {
    forbid(
      [...specialsOf(formula, 'random'), ...specialsOf(formula, 'repeated')],
      "an ordinal model cannot have random effects or a covariance structure: choose one visit with 'where'",
    );
    checkOrdered(response, columns);
    return { kind: 'ordinal' };
  }
  if (family !== 'binomial' || !columns.isFactor(response)) {
    checkNumeric(response, columns, 'the response');
  } else if (response.kind === 'column' && columns.levelsOf(response)?.length !== 2) {
    refuse(
      response,
      `a binomial response has two categories; name the success, as in I(${response.label} == '${columns.levelsOf(response)?.at(-1)}')`,
    );
  }
  const [repeated, ...others] = specialsOf(formula, 'repeated');
  const kenwardRoger = df === 'kenwardRoger';
  const bars = specialsOf(formula, 'random');
  if (repeated) {
    forbid(others, 'a formula can have only one of us(), ar1() and cs()');
    forbid(bars, `a random term cannot stand beside ${repeated.structure}()`);
    return { kind: 'repeated', reml, kenwardRoger, ...planRepeated(repeated, columns, where !== undefined) };
  }
  if (bars.length === 0) {
    return family ? { kind: 'generalized', family } : { kind: 'linear' };
  }
  const random = planRandom(bars, columns);
  return family ? { kind: 'generalizedMixed', random, family } : { kind: 'mixed', random, reml, kenwardRoger };
}

/** A file's labels are sorted by their spelling, which is seldom the order of a scale. */
function checkOrdered(response: Variable, columns: FormulaColumns): void {
  if (response.expression.kind !== 'name') {
    return;
  }
  const { name, levels, ordered } = columns.get(response.expression.name);
  const isRising = levels?.every((level, at) => at === 0 || labelValue(levels[at - 1]) < labelValue(level));
  if (levels && !ordered && !isRising && !columns.shape.simulated) {
    refuse(
      response,
      `the order of the categories of '${name}' is unknown: list them in 'data', as in 'order: {${name}: [lowest, …, highest]}'`,
    );
  }
}

function planRandom(bars: readonly SpecialOf<'random'>[], columns: FormulaColumns): RandomTerm[] {
  const seen = new Set<string>();
  return bars.map(({ effects, grouping, place }) => {
    const group = grouping.variables.map(({ label }) => label).sort();
    for (const effect of [...(effects.intercept ? ['the intercept'] : []), ...effects.products.map(productLabel)]) {
      const key = JSON.stringify([effect, group]);
      if (seen.has(key)) {
        const advice = effect === 'the intercept' ? `; a slope alone is written (0 + x | ${grouping.label})` : '';
        throw new InputError(`${effect} already varies by ${grouping.label} in another term${advice}`, place);
      }
      seen.add(key);
    }
    return { terms: codeTerms(effects, columns.isFactor), grouping };
  });
}

function planRepeated(
  { structure, visit, subject }: RepeatedMeasures,
  columns: FormulaColumns,
  isFiltered: boolean,
): RepeatedMeasures {
  const { shape } = columns;
  // Where an id stands for several of the trial's subjects, or a larger unit has the covariance, they are its visits.
  const isOneSubject = subject.label === 'id' && !shape.sameSubjects;
  const isConstant = visit.columns.every((name) => columns.get(name).perSubject);
  if (isConstant && (isOneSubject || visit.label === 'id')) {
    refuse(
      visit,
      `${visit.label} is the same in all of a subject's rows, so it cannot tell their visits apart; the order is ${structure}(visit | id)`,
    );
  }
  if (shape.sameSubjects && shape.groups.length > 1 && subject.label === 'id' && !isConstant && !isFiltered) {
    refuse(
      subject.variables[0],
      `with sameSubjects each id has its visits in every group: write ${structure}(${visit.label} | id:group)`,
    );
  }
  const levels = columns.levelsOf(visit);
  const isText = visit.columns.some((name) => columns.get(name).levels);
  return {
    structure,
    visit,
    subject,
    schedule: levels && isText && structure === 'ar1' ? inOrderOfVisits(levels) : levels,
  };
}

/** Labels that nobody has put in order go by the numbers in them, so that 'Week 10' comes after 'Week 2'. */
function inOrderOfVisits(labels: readonly string[]): readonly string[] {
  if (labels.some((label, at) => at > 0 && label < labels[at - 1])) {
    return labels;
  }
  const padded = (label: string): string => label.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
  return labels.toSorted((a, b) => (padded(a) < padded(b) ? -1 : 1));
}

function planCox(formula: Formula, columns: FormulaColumns): RegressionModel {
  const { response } = formula;
  const status = formula.survival?.status;
  forbid(
    [...specialsOf(formula, 'random'), ...specialsOf(formula, 'repeated')],
    'a Cox model cannot have random effects or a covariance structure; strata(x) gives each level its own baseline',
  );
  const isTimeToEvent = response.columns.some((name) => columns.get(name).role === 'timeToEvent');
  if (isTimeToEvent && status) {
    refuse(status, `${response.label} knows its own censoring: write Surv(${response.label})`);
  }
  if (!isTimeToEvent && !status) {
    refuse(
      response,
      `${response.label} is not a time to event: write Surv(${response.label}, status), or make an outcome with 'take: timeToEvent'`,
    );
  }
  checkNumeric(response, columns, 'a time');
  const isLogical = status?.kind === 'column' && `${columns.levelsOf(status)}` === `${CONDITION_LEVELS}`;
  if (status && !isLogical) {
    checkNumeric(status, columns, 'a status');
  }
  const strata = specialsOf(formula, 'strata').flatMap(({ variables }) => variables);
  // Each interaction with the strata names them again.
  return { kind: 'cox', status, strata: [...new Map(strata.map((one) => [one.label, one])).values()] };
}
