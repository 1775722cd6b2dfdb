import type { FromSchema } from 'json-schema-to-ts';
import { choice, element, named, text } from '../../keys/schema.ts';

export const DECISION = element('What is decided when the trial ends.', {
  cases: named(
    'The first of these labels whose comparison succeeds is decided.',
    text('A comparison of one row, or one row of a comparison as `name.group`.'),
  ),
  otherwise: text('The label where no case succeeds. The default is none.'),
  choose: text('In place of cases: the endpoint by which a group is chosen.'),
  best: choice('Which value of that endpoint is the best.', ['highest', 'lowest']),
  among: text('The comparison that must succeed for a group to be chosen. By default, any group may be.'),
});

export type WrittenDecision = FromSchema<typeof DECISION>;
