import type { FromSchema } from 'json-schema-to-ts';
import { ESCALATION_DESIGNS } from '../../conduct/escalation/table.ts';
import { choice, element, text } from '../../keys/schema.ts';
import { keysOf, namesOf } from '../../keys/variants.ts';

export const ESCALATION = element(
  'Treats cohort after cohort, each at the dose that the toxicities so far call for. The groups are the doses, rising.',
  {
    design: choice('How the next dose is chosen, and one selected at the end.', namesOf(ESCALATION_DESIGNS)),
    outcome: text('The outcome that is 1 for a dose-limiting toxicity, and otherwise 0.'),
    start: text('The group of the first cohort. By default, the first.'),
    ...keysOf(ESCALATION_DESIGNS),
  },
  ['design', 'outcome'],
);

export type WrittenEscalation = FromSchema<typeof ESCALATION>;
