import { InputError } from '../../../errors/input-error.ts';
import { type Expression, type ExpressionOf, namesIn } from '../../../model/expression/expression.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';

const COMPARISONS: readonly string[] = ['<', '<=', '>', '>=', '==', '!='];

type ColumnOf = (name: string) => ColumnShape | undefined;

/**
 * The first name at which an expression takes a censored time as if it were an event's, with the time to event behind
 * it. Only a comparison can allow for censoring: of the time itself, or in another unit or from another origin.
 */
export function computedTimeIn(
  expression: Expression,
  columnOf: ColumnOf,
  isCompared = false,
): { readonly at: ExpressionOf<'name'>; readonly time: string } | undefined {
  if (expression.kind === 'name') {
    const column = columnOf(expression.name);
    if (isCompared && (column?.role === 'timeToEvent' || column?.keepsCensoring)) {
      return undefined;
    }
    const time = column?.role === 'timeToEvent' ? column.name : column?.computedFrom;
    return time === undefined ? undefined : { at: expression, time };
  }
  if (!('operands' in expression)) {
    return undefined;
  }
  const isKept =
    expression.kind === 'chain' &&
    (COMPARISONS.includes(expression.operators[0]) || (isCompared && risesWithOneTime(expression, columnOf)));
  return expression.operands.map((operand) => computedTimeIn(operand, columnOf, isKept)).find(Boolean);
}

/** Whether a sum or a product has one time in it and is sure to rise with it, so that a censored time bounds it too. */
function risesWithOneTime({ operators, operands }: ExpressionOf<'chain'>, columnOf: ColumnOf): boolean {
  const isTime = (column?: ColumnShape): boolean => column?.role === 'timeToEvent' || Boolean(column?.computedFrom);
  const timed = operands.filter((operand) => namesIn(operand).some(({ name }) => isTime(columnOf(name))));
  if (timed.length !== 1) {
    return false;
  }
  const sign = operators[operands.indexOf(timed[0]) - 1];
  if (['+', '-'].includes(operators[0])) {
    return sign !== '-';
  }
  const isProduct = ['*', '/'].includes(operators[0]) && sign !== '/';
  return isProduct && operands.every((other) => other === timed[0] || isPositiveNumber(other));
}

function isPositiveNumber(expression: Expression): boolean {
  if (expression.kind !== 'chain') {
    return expression.kind === 'number' && expression.value > 0;
  }
  return ['*', '/'].includes(expression.operators[0]) && expression.operands.every(isPositiveNumber);
}

/** `what` names the outcome or the key that computes with the time. */
export function lostCensoring(what: string, time: string): string {
  return (
    `${what} computes with the time to event '${time}', and so would count censored times as events: ` +
    `for the earliest of several events, make an outcome {firstOf: [${time}, …]}; ` +
    `a condition may only shift one time or change its unit, as in ${time} / 30.4 > 12`
  );
}

export function refuseComputedTimes(condition: Expression, { columns }: TrialShape): void {
  const found = computedTimeIn(condition, (name) => columns.find((column) => column.name === name));
  if (found) {
    const { at, time } = found;
    throw new InputError(lostCensoring(at.name === time ? 'this condition' : `'${at.name}'`, time), at.place);
  }
}
