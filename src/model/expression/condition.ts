import { evaluateColumns } from './compile.ts';
import type { Expression } from './expression.ts';

/**
 * A filter's value in each row: 1, 0, or NaN where a missing value leaves it open. As in R, one side can settle `||` or
 * `&&`, so `AMT > 0 || DV > 0` holds in a row that has only one of the two.
 */
export function evaluateCondition(
  condition: Expression,
  columnOf: Parameters<typeof evaluateColumns>[1],
  length: number,
): Float64Array {
  const operator = condition.kind === 'chain' && condition.operators[0];
  if (condition.kind === 'unary' && condition.operator === '!')
    return evaluateCondition(condition.operands[0], columnOf, length).map((value) => 1 - value);
  if (condition.kind !== 'chain' || (operator !== '||' && operator !== '&&'))
    return evaluateColumns(condition, columnOf, length).map((value) => Math.abs(Math.sign(value)));
  const settling = operator === '||' ? 1 : 0;
  return condition.operands
    .map((operand) => evaluateCondition(operand, columnOf, length))
    .reduce((left, right) =>
      left.map((value, row) =>
        value === settling || right[row] === settling ? settling : Math.min(value, right[row]),
      ),
    );
}
