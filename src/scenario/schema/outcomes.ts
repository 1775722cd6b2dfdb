import { choice, element, text } from '../../keys/schema.ts';
import { keysOf, namesOf } from '../../keys/variants.ts';
import { IGNORE_AFTER } from '../../outcomes/ignore-after.ts';
import { STATISTICS } from '../../outcomes/statistics/table.ts';
import { SHARED_KEYS } from '../../outcomes/values/keys.ts';
import { OUTCOME_KINDS, TAKES } from '../../outcomes/values/table.ts';

export const OUTCOME = element('One value per subject.', {
  ...SHARED_KEYS,
  take: choice('What to take of the output’s records or events.', TAKES),
  ...keysOf(OUTCOME_KINDS),
  ignoreAfter: IGNORE_AFTER,
});

export const ENDPOINT = element(
  'One value per group and replicate.',
  {
    outcome: text('The outcome that it summarises.'),
    statistic: choice('The summary. Those of a time to event are Kaplan-Meier estimates.', namesOf(STATISTICS)),
    ...keysOf(STATISTICS),
  },
  ['outcome', 'statistic'],
);
