import type { Site } from '../../../errors/site.ts';
import type { ImputationOutline } from '../../../estimate/imputation/plan.ts';
import { type Expression, namesIn } from '../../../model/expression/expression.ts';
import type { OutcomePlan } from '../../../outcomes/plan.ts';
import { outcomesReading } from '../../../outcomes/reworking.ts';
import type { Take } from '../../../outcomes/summaries/table.ts';

export const NOT_LINEAR = 'conditionalMean is right only for an analysis that is linear in the imputed values';

const LINEAR_TAKES: readonly Take[] = ['at', 'first', 'last', 'mean', 'sum', 'auc'];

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
  if (!imputation.needsLinear) {
    return;
  }
  // A baseline is not imputed: it is a covariate of the imputation model, or comes no later than time 0.
  const reworked = outcomesReading(outcomes, read, output, (time) => time > 1e-6).filter(
    ({ name }) => !covariates.includes(name),
  );
  const isImputed = (name: string): boolean => name === output || reworked.some((outcome) => outcome.name === name);
  const isLinearOutcome = (outcome: OutcomePlan): boolean =>
    outcome.kind === 'expression'
      ? isLinear(outcome.expression, isImputed)
      : outcome.kind === 'records' && LINEAR_TAKES.includes(outcome.take);
  const curved = isLinear(response.expression, isImputed)
    ? reworked.find((outcome) => !isLinearOutcome(outcome))?.name
    : response.label;
  const misused = others.find(isImputed);
  if (curved ?? misused) {
    const flaw = curved ? `which '${curved}' is not` : `but here '${misused}' is a predictor or chooses the rows`;
    site.at('impute', 'method').fail(`${NOT_LINEAR}, ${flaw}: use 'method: rubin'`);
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
