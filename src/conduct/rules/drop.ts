import { text } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { type Condition, meeting, planCondition } from './condition.ts';
import { type Rule, requireComparison } from './rule.ts';

const KEYS = { drop: text('Closes each group whose row meets this condition, such as z < 0.') } as const;

export const drop: Rule<Condition, typeof KEYS> = {
  label: 'dropping groups',
  keys: KEYS,
  plan(written: Written<typeof KEYS>, site, context) {
    const read = requireComparison(context, site, 'drop');
    return {
      options: planCondition(site.at('drop'), read, context),
      description: `Drops a group if ${read.comparison.name} has ${written.drop}`,
      closes: read.groupsOf.flat(),
    };
  },
  act: (condition, interim) =>
    interim.close(condition.rows, meeting(condition, interim.membersInPlay(condition.rows), interim)),
};
