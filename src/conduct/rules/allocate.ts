import type { Site } from '../../errors/site.ts';
import { element, number } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { chancesOfBest } from '../../outcomes/comparisons/posterior.ts';
import type { Rows } from './interim.ts';
import { groupsRead, type Rule, requireComparison, rowsOf } from './rule.ts';

const KEYS = {
  allocate: element(
    'Until the next look, allocates subjects by each group’s posterior probability of being the best.',
    {
      power: number('The power to which those probabilities are raised. The default is 1.', { minimum: 0 }),
      floor: number('The least chance that an open group has. The default is 0.', { minimum: 0, maximum: 1 }),
    },
  ),
} as const;

export interface Allocating {
  readonly rows: Rows;
  readonly groups: readonly number[];
  readonly power: number;
  readonly floor: number;
}

/** Chances in proportion to the weights, but that those below the floor are raised to it and the rest scaled down. */
export function chancesAbove(floor: number, weights: readonly number[]): number[] {
  let raised = weights.map(() => false);
  for (;;) {
    const rest = weights.reduce((sum, weight, group) => sum + (raised[group] ? 0 : weight), 0);
    const left = 1 - floor * raised.filter(Boolean).length;
    const chances = weights.map((weight, group) => (raised[group] ? floor : (weight * left) / rest));
    if (!chances.some((chance) => chance < floor)) {
      return chances;
    }
    raised = chances.map((chance) => chance <= floor);
  }
}

export const allocate: Rule<Allocating, typeof KEYS> = {
  label: 'response-adaptive allocation',
  keys: KEYS,
  plan(written: Written<typeof KEYS>, site: Site, context) {
    const { power = 1, floor = 0 } = written.allocate ?? {};
    const read = requireComparison(context, site, 'allocate');
    const { comparison } = read;
    const at: Site = site.at('allocate');
    if (comparison.kind !== 'groups' || comparison.test !== 'posterior' || comparison.hypothesis.benefit === 0) {
      at.failAtKey(
        `'allocate' goes by the chance of being the best, so '${comparison.name}' needs 'test: posterior' and an 'alternative'`,
      );
    }
    const groups = groupsRead(comparison, context.shape.groups.length);
    if (groups.length < 2) {
      at.failAtKey(`'allocate' can never act: '${comparison.name}' has only one group`);
    }
    if (!context.accrual) {
      at.failAtKey("'allocate' can never act without 'accrual': all subjects have entered before the first look");
    }
    if (context.shape.sameSubjects) {
      at.failAtKey("there is nothing to allocate with 'sameSubjects'");
    }
    if (floor * groups.length > 1) {
      at.at('floor').fail(`${groups.length} groups cannot each have a chance of ${floor}`);
    }
    return {
      options: { rows: rowsOf(read), groups, power, floor },
      description: `Allocates by the chance of being the best in ${comparison.name}, to the power ${power}${floor ? `, with a floor of ${floor}` : ''}`,
      shares: groups,
    };
  },
  act({ rows, groups, power, floor }, interim) {
    const comparison = interim.comparisonOf(rows);
    const isOpen = interim.openGroups();
    const open = groups.filter((group) => isOpen[group]);
    const best = open.length > 1 && comparison.kind === 'groups' && chancesOfBest(comparison, interim.analysis, open);
    if (!best) {
      return false;
    }
    // Dividing by the largest keeps a high power from taking all of them to 0.
    const weights = best.map((chance) => (chance / Math.max(...best)) ** power);
    const chances = chancesAbove(floor, weights);
    interim.weights = isOpen.map((_, group) => chances[open.indexOf(group)] ?? 0);
    return true;
  },
};
