import type { Expression } from './expression.ts';
import { evaluateRounded, type Input } from './rounded.ts';

/** A filter's value in each row: 1, 0, or NaN where it is open. `AMT > 0 || DV > 0` holds in a row that has only one of the two. */
export function evaluateCondition(
  condition: Expression,
  columnOf: (name: string) => Input,
  length: number,
): Float64Array {
  const { values } = evaluateRounded(condition, columnOf, length);
  for (let row = 0; row < length; row++) {
    values[row] = Math.abs(Math.sign(values[row]));
  }
  return values;
}
