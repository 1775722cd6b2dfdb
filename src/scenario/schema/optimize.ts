import type { FromSchema } from 'json-schema-to-ts';
import { element, interval, list, number, text } from '../../keys/schema.ts';

export const OPTIMIZE = element(
  "Moves an output's sampling times to those that tell most, before any replicate runs.",
  {
    analysis: text('The analysis, with method: fisher, whose precision counts.'),
    output: text('The output whose times move. Each group keeps its number of samples.'),
    between: interval('The earliest and the latest time.'),
    by: number('The step of the grid of times, which starts at the earliest.', { exclusiveMinimum: 0 }),
    terms: list(
      'The terms to be made precise, derived ones too. By default, all that are estimated.',
      text('A term of the analysis.'),
    ),
  },
  ['analysis', 'output', 'between', 'by'],
);

export type WrittenOptimize = FromSchema<typeof OPTIMIZE>;
