import { InputError } from '../../../errors/input-error.ts';
import type { Site } from '../../../errors/site.ts';
import type { ImputationOutline } from '../../../estimate/imputation/plan.ts';
import { type Expression, namesIn, partsOf } from '../../../model/expression/expression.ts';
import type { OutcomePlan } from '../../../outcomes/plan.ts';
import { outcomesReading } from '../../../outcomes/reworking.ts';
import type { Take } from '../../../outcomes/summaries/table.ts';

export const NOT_LINEAR = 'conditionalMean is right only for an analysis that is linear in the imputed values';

const LINEAR_TAKES: readonly Take[] = ['at', 'first', 'last', 'mean', 'sum', 'auc'];

function isLinearSummary(outcome: OutcomePlan): boolean {
  return outcome.kind === 'records' && LINEAR_TAKES.includes(outcome.take) && outcome.options !== 'linearUpLogDown';
}

/** The checks of `impute` that need the outcomes' plans. `site` is that of the analysis. */
export function checkImputedOutcomes(
  imputation: ImputationOutline,
  outcomes: readonly OutcomePlan[],
  site: Site,
): void {
  const { output, covariates, response, others } = imputation;
  const read = [...response.columns, ...others];
  if (!read.includes(output) && outcomesReading(outcomes, read, output, () => true).length === 0) {
    site.at('impute').failAtKey(`'impute' has no effect: the analysis reads neither '${output}' nor an outcome of it`);
  }
  // A baseline is not imputed: it is a covariate of the imputation model, or comes no later than time 0.
  const reworked = outcomesReading(outcomes, read, output, (time) => time > 1e-6).filter(
    ({ name }) => !covariates.includes(name),
  );
  const isImputed = (name: string): boolean => name === output || reworked.some((outcome) => outcome.name === name);
  const isLinearOutcome = (outcome: OutcomePlan): boolean =>
    outcome.kind === 'expression' ? isLinear(outcome.expression, isImputed) : isLinearSummary(outcome);
  const curved = isLinear(response.expression, isImputed)
    ? reworked.find((outcome) => !isLinearOutcome(outcome))?.name
    : response.label;
  const misused = others.find(isImputed);
  checkRealValued(imputation, reworked, curved !== undefined, site);
  if (imputation.needsLinear && (curved ?? misused)) {
    const flaw = curved ? `which '${curved}' is not` : `but here '${misused}' is a predictor or chooses the rows`;
    site.at('impute', 'method').fail(`${NOT_LINEAR}, ${flaw}: use 'method: rubin'`);
  }
}

/** Refuses an analysis that takes the imputed values for categories or counts. A curved response is not linear in them. */
function checkRealValued(
  { output, response, isBinary, hasFamily }: ImputationOutline,
  reworked: readonly OutcomePlan[],
  isCurved: boolean,
  site: Site,
): void {
  const real = `an imputed '${output}' is any real number, from a normal distribution`;
  if (isBinary && (isCurved || hasFamily)) {
    site
      .at('impute')
      .failAtKey(`${real}, and never 0 or 1: analyse it with a linear model, or give its outcome 'missing'`);
  }
  const values = [output, ...reworked.flatMap((one) => (isLinearSummary(one) ? one.name : []))];
  const isValue = (part: Expression): boolean => part.kind === 'name' && values.includes(part.name);
  const equality = [
    response.expression,
    ...reworked.flatMap((one) => (one.kind === 'expression' ? one.expression : [])),
  ]
    .flatMap(partsOf)
    .find((part) => part.kind === 'chain' && ['==', '!='].includes(part.operators[0]) && part.operands.some(isValue));
  if (equality) {
    throw new InputError(`${real}, and equals no given value: compare it with < or >`, equality.place);
  }
  if (hasFamily && !isCurved && response.columns.some((name) => values.includes(name))) {
    site
      .at('family')
      .fail(`${real}, and no category or count: leave out 'family', or analyse a condition such as ${output} > 2.5`);
  }
}

/** Whether the expression is a sum of constant multiples of the names that vary, and of a constant. */
function isLinear(expression: Expression, varies: (name: string) => boolean): boolean {
  const isVarying = (part: Expression): boolean => namesIn(part).some(({ name }) => varies(name));
  if (!('operands' in expression) || !isVarying(expression)) {
    return true;
  }
  const varying = expression.operands.filter(isVarying);
  if (expression.kind === 'call' || !varying.every((part) => isLinear(part, varies))) {
    return false;
  }
  if (expression.kind === 'unary') {
    return expression.operator === '-';
  }
  const { operators, operands } = expression;
  if (operators.every((operator) => operator === '+' || operator === '-')) {
    return true;
  }
  const isProduct = operators.every((operator) => operator === '*' || operator === '/');
  return isProduct && varying.length === 1 && operators[operands.indexOf(varying[0]) - 1] !== '/';
}
