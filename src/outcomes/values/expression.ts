import { namesIn } from '../../model/expression/expression.ts';
import { evaluateRounded } from '../../model/expression/rounded.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { ExpressionOutcome } from '../plan.ts';

/**
 * Missing for a subject who lacks anything that it reads. A condition that censoring leaves open is not lacking, so
 * `ttp > 12 && os > 12` is 0 for a death at 5, although that censors `ttp`.
 */
export function expressionOutcome({ expression, keepsCensoring }: ExpressionOutcome, trial: Trial): Column {
  const columnOf = (name: string): Column => subjectColumn(trial, name);
  const { values, rounding, censored } = evaluateRounded(expression, columnOf, trial.subjectCount);
  const inputs = namesIn(expression).map(({ name }) => columnOf(name));
  const tooEarly = inputs.some((input) => input.seen || input.tooEarly)
    ? Uint8Array.from(values, (value) => Number(Number.isNaN(value)))
    : undefined;
  for (const input of inputs) {
    for (let subject = 0; subject < values.length; subject++) {
      if (!Number.isNaN(input.values[subject]) || input.tooEarly?.[subject]) {
        continue;
      }
      values[subject] = Number.NaN;
      if (tooEarly) {
        tooEarly[subject] = 0;
      }
    }
  }
  // A number that `missing` supplies is not censored.
  const seen = keepsCensoring
    ? censored.map((isCensored, subject) => Number(!isCensored || Number.isNaN(values[subject])))
    : undefined;
  return { values, rounding, seen, tooEarly };
}
