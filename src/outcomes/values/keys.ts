import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { choice, flag, interval, number, text, usedAs } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import type { ColumnShape, TrialShape } from '../../trial/shape.ts';
import { isOutcome, isOutput } from '../context.ts';

export const BELOW_LIMIT = choice('What a value below the limit of quantification counts as.', [
  'half',
  'limit',
  'zero',
  'missing',
]);

/** The keys that several kinds of outcome have. Each kind says which of them it allows. */
export const SHARED_KEYS = {
  output: usedAs('column', text('The output that it is taken from.')),
  at: number('The time of the value: one of the output’s times, or any time for a forecast.'),
  between: interval('Uses only the records or doses from the first time to the second, both included.'),
  interval: {
    type: ['integer', 'string'],
    description:
      'Uses the time from the dose of this number to the next, or from the "last". Times taken count from its start. ' +
      '"each" gives the table of intervals.',
  },
  change: choice('Relates every value to the subject’s baseline first.', ['difference', 'ratio', 'percent']),
  baseline: number('The time of the baseline. The default is 0.'),
  partial: flag('Summarises the records of a subject who left before the window’s end.'),
  missing: {
    type: ['number', 'string'],
    description: 'For a subject who lacks the value: exclude (the default), last (carried forward), or a number.',
  },
  belowLimit: BELOW_LIMIT,
  occasion: {
    type: ['integer', 'string'],
    description:
      'Works within the subject’s occasion of this number, with times from its start. ' +
      '"each" gives a value in every occasion, for a formula.',
  },
} as const;

export type SharedKeys = Written<typeof SHARED_KEYS> & { readonly take?: string };

export function planWindow({ between }: SharedKeys, site: Site): readonly [number, number] {
  if (!between) {
    return [-Infinity, Infinity];
  }
  if (between[0] > between[1]) {
    site.at('between').fail(`'between' runs backwards, from ${between[0]} to ${between[1]}`);
  }
  return [between[0], between[1]];
}

export function findOutput(name: string, site: Site, shape: TrialShape): ColumnShape {
  const outputs = shape.columns.filter(
    (column) =>
      isOutput(column) || column.intercurrent || (!shape.simulated && column.role !== 'design' && !isOutcome(column)),
  );
  const column = outputs.find((candidate) => candidate.name === name);
  if (!column) {
    const isCovariate = shape.columns.some((other) => other.name === name && other.perSubject && !isOutcome(other));
    if (isCovariate) {
      site.fail(`'${name}' is no output, but one value per subject: write {expression: ${name}}`);
    }

    site.fail(
      `'${name}' is not among the ${shape.simulated ? "'outputs'" : "data's columns"}${suggest(name, outputs)}`,
    );
  }
  return column;
}

/** The column that an outcome's `output` names. It may hold categories only if the outcome `picks` one of its records. */
export function planOutput(
  { output, change, missing }: SharedKeys,
  site: Site,
  shape: TrialShape,
  picks = false,
): ColumnShape {
  const column = findOutput(output ?? site.fail("say which 'output' this is taken from"), site.at('output'), shape);
  const doesArithmetic = !picks || change || typeof missing === 'number';
  if (column.levels && doesArithmetic) {
    const remedy = `take its value 'at' a time, and compare that in an expression, as in final == '${column.levels[0]}'`;
    site.at('output').fail(`'${column.name}' holds categories, not numbers: ${remedy}`);
  }
  return column;
}
