import { text } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { type Condition, meeting, planCondition } from './condition.ts';
import { type Rule, requireComparison } from './rule.ts';

const KEYS = {
  win: text('Stops each row that meets this condition as a success, such as probability > 0.99.'),
} as const;

export const win: Rule<Condition, typeof KEYS> = {
  label: 'winning',
  keys: KEYS,
  actsAtEnd: true,
  plan(written: Written<typeof KEYS>, site, context) {
    const read = requireComparison(context, site, 'win');
    const { name, sequential } = read.comparison;
    const looks = sequential?.fractions.length ?? context.looks.count;
    if (context.at.some((look) => look >= looks)) {
      site.at('look').fail(`'${name}' is last tested at look ${looks}, so it cannot win after that`);
    }
    return {
      options: planCondition(site.at('win'), read, context),
      description: `Declares success if ${name} has ${written.win}`,
    };
  },
  act(condition, interim) {
    const { index, groupsOf } = condition.rows;
    const { monitor } = interim;
    // A row that has just passed its last look without success can still win there.
    const open = [...groupsOf.keys()].filter(
      (member) => monitor.isOpen(index, member) || monitor.memberOf(index, member).stopped === 'end',
    );
    const winners = meeting(condition, open, interim);
    for (const member of winners) {
      monitor.stop(index, member, 'efficacy');
    }
    return winners.length > 0;
  },
};
