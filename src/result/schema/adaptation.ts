import { choice, figure, integer, number, table, text, textOrNull } from './parts.ts';

export const ADAPTATION_TABLES = {
  rules: table('One row per rule of `adapt`.', {
    rule: integer('Its place in the list, from 1.'),
    kind: text('Its key, such as keep.'),
    looks: text('The looks at which it acts.'),
    comparison: textOrNull('The comparison that it reads, unless it reads an analysis.'),
    description: text('What it does, in words.'),
    acted: number('The share of replicates in which it changed anything.'),
  }),
  finalSizes: table('With `adapt`, one row per size at which a trial ended.', {
    unit: choice('The subjects who were enrolled, or the events that the last look was to wait for.', [
      'subjects',
      'events',
    ]),
    count: integer('How many.'),
    share: number('The share of replicates with that count.'),
  }),
  selection: table(
    'One row per comparison and group that `keep` or `drop` can close.',
    {
      name: text('The comparison.'),
      group: text('The group.'),
      kept: integer('The replicates in which no rule closed the group, and it has an estimate.'),
      meanIfKept: figure('The mean of its uncorrected estimate in those. The means of a ratio are geometric.'),
      meanAsPlanned: figure('The mean estimate over all replicates, had they run to their planned end with no rules.'),
      bias: figure('The first mean less the second. For a ratio, it is the difference of their logarithms.'),
    },
    { biasError: figure('Its Monte Carlo standard error, if the two means were independent, which overstates it.') },
  ),
} as const;
