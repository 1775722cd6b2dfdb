import { RULES } from '../../conduct/rules/table.ts';
import { element, list, text } from '../../keys/schema.ts';
import { keysOf } from '../../keys/variants.ts';

export const RULE = element(
  'A rule: when it acts, what it reads, and one thing that it does.',
  {
    look: {
      description: 'The look after whose tests it acts, from 1; a list of them; or each, which is all but the last.',
      type: ['integer', 'array', 'string'],
      items: { type: 'integer' },
    },
    comparison: text('The comparison whose rows it reads.'),
    analysis: text('For resize with to: the analysis whose terms it reads.'),
    ...keysOf(RULES),
  },
  ['look'],
);

export const ADAPT = {
  ...list('Rules that change the trial at its looks, in the order in which they act.', RULE),
  maxItems: 100,
} as const;
