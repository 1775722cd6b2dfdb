import { GROUP, integer, SPREAD, table, text } from './parts.ts';

export const INTERVALS = table(
  'One row per outcome with `interval: each`, group and dosing interval, over the subjects who have it.',
  {
    name: text('The outcome.'),
    group: GROUP,
    interval: integer('The number of the dose at which it starts, from 1.'),
    ...SPREAD,
  },
);
