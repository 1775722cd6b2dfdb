import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import type { FormulaPlan } from '../../estimate/formula/plan.ts';
import { parseFormula, variablesOf } from '../../estimate/formula/syntax/parse.ts';
import type { ImputationOutline, ImputationPlan } from '../../estimate/imputation/plan.ts';
import { STRATEGIES } from '../../estimate/imputation/strategies.ts';
import type { Files } from '../../formats/files.ts';
import { indexOfName, refuseKeys } from '../../keys/checks.ts';
import { listed } from '../../keys/variants.ts';
import { type Expression, namesIn } from '../../model/expression/expression.ts';
import { isOutcome } from '../../outcomes/context.ts';
import { planEventColumns } from '../../outcomes/ignore-after.ts';
import { rowColumn } from '../../trial/columns.ts';
import type { ColumnShape, TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import { DEFAULT_IMPUTATIONS, type WrittenImputation } from '../schema/imputation.ts';
import { NOT_LINEAR } from './evaluation/imputed-outcomes.ts';
import { refuse } from './formula/columns.ts';
import { planFormula } from './formula.ts';
import { planWhere } from './where.ts';

/** The jackknife fits the imputation model once for each subject. */
const MOST_JACKKNIFED = 10_000;

interface ImputationContext {
  readonly shape: TrialShape;
  /** The file's trial, if there is `data`. */
  readonly trial: Trial | undefined;
  readonly files: Files;
  /** The analysis that is wrapped. */
  readonly analysis: { readonly formula: FormulaPlan; readonly where?: Expression };
}

/** `site` is that of `impute`. `reads` are the outcomes that the imputation model reads. */
export function planImputation(
  written: WrittenImputation,
  site: Site,
  context: ImputationContext,
): { plan: ImputationPlan; outline: ImputationOutline; reads: string[] } {
  const { shape, analysis } = context;
  refuseCensored(site.at('formula'), shape);
  const { plan: fitted, outline } = planFormula({ formula: written.formula }, site, { name: 'impute', shape });
  const { formula, output, visit } = checkModel(fitted, site.at('formula'), context);
  const filter = written.where === undefined ? undefined : planWhere(site.at('where'), shape);
  const ofSubjects = shape.columns.filter(({ perSubject }) => perSubject).map(({ name }) => name);
  const isKnownAtVisits = knownAtVisits(visit, output, context);
  const read = [formula, analysis.formula].flatMap(({ columns }) => columns);
  const conditions = [filter?.where, analysis.where].flatMap((where) => (where ? namesIn(where) : []));
  const ofVisits = [...new Set([...read, ...conditions.map(({ name }) => name)])].filter(
    (name) => name !== output && !ofSubjects.includes(name),
  );
  const unknown = ofVisits.find((name) => !isKnownAtVisits(name));
  if (unknown) {
    throw new InputError(
      `'${unknown}' changes within subjects and does not follow from ${visit}, so it has no value at a missed visit: with 'impute', ` +
        "formulas and conditions can read the visit, outcomes, and covariates that are constant within subjects; to drop rows, use 'ignoreAfter' or the 'where' of 'data'",
      conditions.find(({ name }) => name === unknown)?.place ?? site.place,
    );
  }
  if (filter && namesIn(filter.where).some(({ name }) => name === output)) {
    site.at('where').fail(`this chooses the visits to fill in, so it cannot read '${output}', which is missing there`);
  }
  const delta = shape.groups.map(() => 0);
  for (const [group, amount, at] of site.at('delta').entries(written.delta)) {
    delta[indexOfName(group, shape.groups, 'group', at)] = amount;
  }
  const plan = {
    formula,
    where: filter?.where,
    output,
    visit,
    ofSubjects,
    ofVisits,
    ...planStrategy(written, site, formula, context),
    imputations: planMethod(written, site, context),
    delta,
  };
  const { response, predictorColumns, model } = analysis.formula;
  const imputed = shape.columns.find(({ name }) => name === output);
  return {
    plan,
    outline: {
      description: describe(plan, shape),
      output,
      covariates: formula.predictorColumns,
      response,
      others: [...predictorColumns, ...(analysis.where ? namesIn(analysis.where).map(({ name }) => name) : [])],
      needsLinear: plan.imputations === undefined,
      isBinary: imputed?.binary ?? imputed?.distinct?.length === 2,
      hasFamily: 'family' in model || model.kind === 'ordinal',
    },
    reads: [...outline.reads, ...(filter?.outcomes ?? [])],
  };
}

function refuseCensored(site: Site, { columns }: TrialShape): void {
  for (const variable of variablesOf(parseFormula(site.source()))) {
    const censored = columns.find(({ name, censored }) => censored && variable.columns.includes(name));
    if (censored) {
      refuse(
        variable,
        `'${censored.name}' has values beyond a limit of quantification, which the imputation model cannot take`,
      );
    }
  }
}

function checkModel(
  formula: FormulaPlan,
  site: Site,
  { shape, trial }: ImputationContext,
): Pick<ImputationPlan, 'formula' | 'output' | 'visit'> {
  const { model, response, offsets } = formula;
  const columnOf = (name: string): ColumnShape => shape.columns.find((column) => column.name === name) as ColumnShape;
  if (model.kind !== 'repeated') {
    site.fail('the imputation model is an MMRM: add us(time | id), or ar1() or cs()');
  }
  const column =
    response.expression.kind === 'name' && !response.scaled ? columnOf(response.expression.name) : undefined;
  if (!column || isOutcome(column) || column.perSubject || column.role === 'event') {
    refuse(
      response,
      `${response.label} cannot be imputed: the response here is a continuous output itself, and outcomes and the analysis's own formula may transform it`,
    );
  }
  if (shape.columns.some(({ name }) => name === 'occasion')) {
    site.fail("'impute' is for visits that follow each other in one period, but this trial has occasions");
  }
  if (offsets.length > 0) {
    refuse(offsets[0], 'the imputation model takes no offset');
  }
  if (model.visit.expression.kind !== 'name') {
    refuse(model.visit, `the visits of the imputation model are a column, as in ${model.structure}(time | id)`);
  }
  const outside = model.subject.variables.find(({ columns }) => columns.some((name) => !columnOf(name).perSubject));
  if (outside) {
    refuse(
      outside,
      `the imputation model joins each subject's visits: write ${model.structure}(${model.visit.label} | id)`,
    );
  }
  const visit = columnOf(model.visit.expression.name);
  if (visit.levels && !visit.ordered && trial?.time.every((time) => time === trial.time[0])) {
    refuse(
      model.visit,
      `the data have no times to put the visits in order: list them in 'data', as in 'order: {${visit.name}: [${visit.levels.slice(0, 10).join(', ')}]}'`,
    );
  }
  return { formula: { ...formula, model }, output: column.name, visit: visit.name };
}

/** Whether a column that changes within subjects has a value at a visit that has no row. */
function knownAtVisits(visit: string, output: string, { trial }: ImputationContext): (name: string) => boolean {
  return (name) => {
    if (name === visit || name === 'nominalTime' || !trial) {
      return name === visit || name === 'nominalTime';
    }
    const [values, visits, recorded] = [name, visit, output].map((column) => rowColumn(trial, column).values);
    const valueAt = new Map<number, number>();
    const agrees = (value: number, row: number): boolean => {
      const earlier = valueAt.get(visits[row]) ?? value;
      valueAt.set(visits[row], value);
      return Object.is(earlier, value);
    };
    return values.every((value, row) => Number.isNaN(recorded[row] + visits[row]) || agrees(value, row));
  };
}

function planStrategy(
  written: WrittenImputation,
  site: Site,
  { predictorColumns }: FormulaPlan,
  { shape, trial, files }: ImputationContext,
): Pick<ImputationPlan, 'strategy' | 'reference' | 'after'> {
  const { strategy = 'MAR' } = written;
  const reference =
    written.reference === undefined ? 0 : indexOfName(written.reference, shape.groups, 'group', site.at('reference'));
  if (written.strategy === undefined) {
    refuseKeys(written, site, ['reference'], "needs a 'strategy', such as jumpToReference");
  }
  if (strategy === 'MAR') {
    refuseKeys(written, site, ['after'], 'has no effect under MAR: it limits a reference-based strategy');
    return { strategy, reference };
  }
  if (written.reference === undefined) {
    site.at('strategy').fail(`${strategy} needs a 'reference': the group whose means it borrows`);
  }
  if (!predictorColumns.includes('group')) {
    site
      .at('formula')
      .fail(`${strategy} borrows the reference's means, so this formula must read 'group', as in group*time`);
  }
  const after =
    written.after && planEventColumns(written.after, site.at('after'), { shape, data: trial, files }, 'whether');
  return { strategy, reference, after };
}

/** The number of imputations, or nothing for conditional means. */
function planMethod(
  written: WrittenImputation,
  site: Site,
  { analysis, shape }: ImputationContext,
): number | undefined {
  if (written.method !== 'conditionalMean') {
    return written.imputations ?? DEFAULT_IMPUTATIONS;
  }
  refuseKeys(written, site, ['imputations'], 'has no effect on conditionalMean, which draws nothing');
  if (!['linear', 'mixed', 'repeated'].includes(analysis.formula.model.kind)) {
    site.at('method').fail(`${NOT_LINEAR}, which one with a 'family' or Surv() is not: use 'method: rubin'`);
  }
  if (shape.groups.reduce((sum, { size }) => sum + size, 0) > MOST_JACKKNIFED) {
    site
      .at('method')
      .fail("conditionalMean is past its limit of 10,000 subjects, since it refits without each: use 'method: rubin'");
  }
  return undefined;
}

function describe(plan: ImputationPlan, { groups }: TrialShape): string {
  const { output, strategy, reference, after, imputations, delta } = plan;
  const limit = after ? ` after ${listed(after, 'or')}, and otherwise as missing at random` : '';
  const assumed = `${strategy === 'MAR' ? 'as' : 'by'} ${STRATEGIES[strategy].label}`;
  const shifts = delta.flatMap((amount, group) => (amount === 0 ? [] : [`${amount} in ${groups[group].name}`]));
  return [
    `${output} ${assumed}${strategy === 'MAR' ? '' : ` (${groups[reference].name})${limit}`}`,
    ...(shifts.length > 0 ? [`shifted by ${listed(shifts, 'and')}`] : []),
    `with ${imputations ? `${imputations} draws and Rubin's rules` : 'conditional means and the jackknife'}`,
  ].join(', ');
}
