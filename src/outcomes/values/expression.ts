import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { text, usedAs } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { checkExpression } from '../../model/expression/compile.ts';
import { type Expression, namesIn } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { evaluateRounded } from '../../model/expression/rounded.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import { isOutcome } from '../context.ts';
import type { SharedKeys } from './keys.ts';
import type { Outcome, OutcomeContext, OutcomeKind } from './kind.ts';

const KEYS = {
  expression: usedAs(
    'expression',
    text('An expression of other outcomes, covariates and individual parameters. A condition gives 0 or 1.'),
  ),
} as const;

export interface ExpressionOutcome {
  readonly expression: Expression;
  /** Whether it is a time to event in another unit or from another origin, and so is censored with that time. */
  readonly keepsCensoring?: boolean;
}

export const expression: OutcomeKind<ExpressionOutcome, typeof KEYS> = {
  label: 'an expression',
  keys: KEYS,
  chosenBy: { key: 'expression' },
  describe: ({ expression }: SharedKeys & Written<typeof KEYS>, say) => say.value(expression ?? ''),
  allows: ['missing'],
  plan: planExpression,
  values: (outcome, { whole }) => expressionOutcome(outcome, whole),
};

function planExpression(
  _written: SharedKeys,
  site: Site,
  { name, outcomes, shape }: OutcomeContext,
): ExpressionOutcome & Pick<Outcome, 'reads'> {
  const expression = parseExpression(site.at('expression').source());
  const columns = new Map(shape.columns.filter((column) => !isOutcome(column)).map((column) => [column.name, column]));
  // In an outcome that takes a column's name, that name is still the column.
  for (const column of outcomes) {
    if (column.name !== name || !columns.has(name)) {
      columns.set(column.name, column);
    }
  }
  const used = namesIn(expression).map(({ name: input, place }) => {
    const column = columns.get(input);
    if (column && !column.perSubject) {
      const remedy = isOutcome(column)
        ? `give it the number of one ${column.perInterval ? 'interval' : 'occasion'}`
        : `make an outcome of it first, such as {output: ${input}, take: last}`;
      throw new InputError(`'${input}' has several values per subject: ${remedy}`, place);
    }
    return column;
  });
  checkExpression(
    expression,
    [...columns.values()].filter(({ perSubject }) => perSubject),
  );
  const keepsCensoring = outcomes.find((outcome) => outcome.name === name)?.keepsCensoring;
  return {
    keepsCensoring,
    expression,
    reads: used.flatMap((column) => (column && isOutcome(column) ? [column.name] : [])),
  };
}

/**
 * The outcome is missing for a subject who lacks anything that it reads. A condition that censoring leaves open is not
 * lacking, so `ttp > 12 && os > 12` is 0 for a death at 5, although that censors `ttp`.
 */
function expressionOutcome({ expression, keepsCensoring }: ExpressionOutcome, trial: Trial): Column {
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
