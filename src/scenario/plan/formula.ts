import type { Site } from '../../errors/site.ts';
import type { AnalysisOutline } from '../../estimate/fit.ts';
import { columnsRead } from '../../estimate/formula/design/frame.ts';
import type { FormulaPlan, ModelTerm, Variable } from '../../estimate/formula/plan.ts';
import { type Formula, parseFormula, predictorsOf, variablesOf } from '../../estimate/formula/syntax/parse.ts';
import { codeTerms } from '../../estimate/formula/syntax/terms.ts';
import { isOutcome } from '../../outcomes/context.ts';
import { checkBelowLimit } from '../../outcomes/values/below-limit.ts';
import type { TrialShape } from '../../trial/shape.ts';
import type { WrittenFormula } from '../schema/formula.ts';
import { checkVariable, type FormulaColumns, formulaColumns, refuse } from './formula/columns.ts';
import { planContrasts } from './formula/contrasts.ts';
import { planRegression } from './formula/regression.ts';
import { planSuccessLevel } from './formula/success-level.ts';
import { listTerms } from './formula/term-names.ts';

/** Checks a formula against the trial's columns. `site` is that of the whole analysis. */
export function planFormula(
  written: WrittenFormula,
  site: Site,
  { name, shape }: { readonly name: string; readonly shape: TrialShape },
): { plan: FormulaPlan; outline: AnalysisOutline } {
  const formula = parseFormula(site.at('formula').source());
  const columns = formulaColumns(formula, shape, written.family === 'ordinal');
  const { response } = formula;
  const predictors = predictorsOf(formula);
  const variables = variablesOf(formula);
  for (const variable of variables) {
    checkVariable(variable, columns, variable === response && formula.survival !== undefined);
  }
  const repeated = predictors.find(({ label }) => label === response.label);
  if (repeated) {
    refuse(repeated, `${response.label} is the response, so it cannot be a predictor too`);
  }
  const model = planRegression(formula, written, site, columns);
  const names = columnsRead(variables);
  checkBelowLimit(written.belowLimit, site, names.map(columns.get), shape);
  const intercept = formula.fixed.intercept || model.kind === 'ordinal';
  const fixed =
    model.kind === 'cox' ? coxTerms(formula, columns) : codeTerms({ ...formula.fixed, intercept }, columns.isFactor);
  const terms = listTerms({ response, fixed, model }, columns, site.at('formula'));
  const contrasts = planContrasts(written.contrasts, site.at('contrasts'), {
    fixed,
    model,
    columns,
    taken: terms.terms,
  });
  return {
    plan: {
      response,
      fixed,
      offsets: formula.specials.flatMap((special) => (special.kind === 'offset' ? [special.variable] : [])),
      model,
      columns: names,
      predictorColumns: columnsRead(predictors),
      releveled: columns.releveled,
      ...planRows(response, variables, columns),
      belowLimit: written.belowLimit,
      computed: variables.filter(({ expression, scaled }) => scaled || expression.kind !== 'name'),
      contrasts,
      sandwich: written.standardErrors === 'sandwich',
    },
    outline: {
      name,
      reads: names.filter((column) => isOutcome(columns.get(column))),
      terms: [...terms.terms, ...contrasts.map((contrast) => contrast.name)],
      unlisted: terms.unlisted,
      likelihood: describeLikelihood(response, model, written),
      successLevel: written.family === 'binomial' ? planSuccessLevel(response, columns) : undefined,
      restricted: 'reml' in model && model.reml,
      bayesian: false,
      averaged: false,
      forecasts: [],
    },
  };
}

/** An intercept and the strata settle how the other terms are coded. R names a stratum of text by its level alone. */
function coxTerms({ fixed }: Formula, columns: FormulaColumns): ModelTerm[] {
  const isStratum = ({ variable }: ModelTerm[number]): boolean => variable.levelPrefix !== undefined;
  const named = ({ variable, full }: ModelTerm[number]): ModelTerm[number] => {
    const isText = variable.expression.kind === 'name' && columns.get(variable.expression.name).levels !== undefined;
    return { variable: isText && variable.levelPrefix ? { ...variable, levelPrefix: '' } : variable, full };
  };
  return codeTerms({ ...fixed, intercept: true }, columns.isFactor)
    .filter((term) => term.length === 0 || !term.every(isStratum))
    .map((term) => term.map(named));
}

/** An outcome has one value for each subject, or in a crossover for each occasion, and its formula as many rows. */
function planRows(
  response: Variable,
  variables: readonly Variable[],
  columns: FormulaColumns,
): Pick<FormulaPlan, 'perSubject' | 'rowsOf'> {
  const read = (variable: Variable) => variable.columns.map(columns.get);
  const outcomes = read(response).filter(isOutcome);
  const rowsOf = outcomes.find(({ perSubject }) => !perSubject)?.name;
  const ofSubjects = outcomes.length > 0 && read(response).every(({ perSubject }) => perSubject);
  for (const variable of variables) {
    const varying = read(variable).filter(({ perSubject }) => !perSubject);
    if (ofSubjects && varying.length > 0) {
      refuse(
        variable,
        `${response.label} has one value for each subject, but '${varying[0].name}' has several: make an outcome of it, or use the output as the response`,
      );
    }
    const ofOccasions = varying.find(({ role }) => role === 'outcome');
    if (ofOccasions && rowsOf === undefined) {
      refuse(
        variable,
        `'${ofOccasions.name}' has one value for each occasion, so the response must be such an outcome too`,
      );
    }
  }
  return { perSubject: variables.flatMap(read).every(({ perSubject }) => perSubject), rowsOf };
}

/** Poisson counts are negative binomial ones, and a model without random effects is a Laplace fit that is exact. */
function describeLikelihood(
  response: Variable,
  model: FormulaPlan['model'],
  { family, belowLimit }: WrittenFormula,
): string {
  const of = `${response.label.replace(/^I\((.*)\)$/, '$1')}${belowLimit ? ` with belowLimit: ${belowLimit}` : ''}`;
  if (model.kind === 'ordinal') {
    return `an ordinal regression's of ${of}`;
  }
  if (model.kind !== 'cox') {
    return `a ${family === undefined ? 'normal' : family === 'binomial' ? family : 'count'} regression's of ${of}`;
  }
  const strata = model.strata.map(({ label }) => label).sort();
  return `the partial likelihood of ${of}${model.status ? ` and ${model.status.label}` : ''}${strata.length > 0 ? ` within ${strata.join(' and ')}` : ''}`;
}
