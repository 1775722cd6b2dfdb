import type { Site } from '../../errors/site.ts';
import { integer } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { checkQuantity, lacksP } from './condition.ts';
import type { Rows } from './interim.ts';
import { benefitZ } from './power.ts';
import { type Rule, requireComparison, rowsOf } from './rule.ts';

const KEYS = {
  keep: integer('Closes all but this many groups, those with the highest z for benefit.', { minimum: 1 }),
} as const;

export interface Keeping {
  readonly rows: Rows;
  readonly count: number;
  /** A direct comparison has no z, and ranks by the estimate alone. */
  readonly byZ: boolean;
}

export const keep: Rule<Keeping, typeof KEYS> = {
  label: 'keeping the best groups',
  keys: KEYS,
  plan({ keep: count = 1 }: Written<typeof KEYS>, site: Site, context) {
    const read = requireComparison(context, site, 'keep');
    const { comparison, groupsOf } = read;
    const at: Site = site.at('keep');
    if (count >= groupsOf.length) {
      const has =
        groupsOf.length === 1 ? "one row, which 'drop' can close" : `${groupsOf.length} groups to choose from`;
      at.fail(`keeping ${count} can never close a group: '${comparison.name}' has only ${has}`);
    }
    const byZ = !lacksP(comparison, context) || comparison.hypothesis.benefit === 0;
    if (byZ) {
      checkQuantity('z', read, context, (reason) => at.failAtKey(`'keep' ranks the groups by z, but ${reason}`));
    }
    return {
      options: { rows: rowsOf(read), count, byZ },
      description: `Keeps the best ${count > 1 ? `${count} groups` : 'group'} of ${comparison.name}`,
      closes: groupsOf.flat(),
    };
  },
  act({ rows, count, byZ }, interim) {
    const comparison = interim.comparisonOf(rows);
    const orLast = (value: number): number => (Number.isNaN(value) ? -Infinity : value);
    const ranked = interim.membersInPlay(rows).map((member) => {
      const result = interim.resultOf(rows, member);
      const gain = result.test.estimate * comparison.hypothesis.benefit;
      return { member, z: byZ ? orLast(benefitZ(result, comparison)) : 0, gain: orLast(gain) };
    });
    // Far out, p rounds to 0 or 1 and z is infinite, so the estimate breaks ties. After that the first group wins.
    ranked.sort((a, b) => b.z - a.z || b.gain - a.gain || 0);
    const worst = ranked.slice(count).map(({ member }) => member);
    return interim.close(rows, worst);
  },
};
