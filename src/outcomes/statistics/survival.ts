import { number } from '../../keys/schema.ts';
import { kaplanMeier, medianSurvival as medianOfCurve, survivalAt } from '../kaplan-meier.ts';
import type { Statistic } from './statistic.ts';

export const medianSurvival: Statistic = {
  label: 'median survival',
  describe: (outcome) => `the Kaplan-Meier median of ${outcome}`,
  ofTimeToEvent: true,
  usualTests: { independent: 'logrank', paired: 'logrank' },
  value: ({ values, seen }) => medianOfCurve(values, seen),
  // At the constant hazard that gives the curve's last value.
  extrapolated({ values, seen }) {
    const { survival, end } = kaplanMeier(values, seen);
    return end / Math.log2(1 / (survival.at(-1) ?? 1));
  },
};

export const AT = { at: number('The time of survival, or up to which its mean is restricted.') } as const;

/** It has no usual test, since a protocol may mean the curves at that time or the whole of them. */
export const survival: Statistic<typeof AT> = {
  label: 'survival',
  keys: AT,
  describe: (outcome, { at = 0 }, say) => `the Kaplan-Meier share without an event of ${outcome} at ${say.time(at)}`,
  ofTimeToEvent: true,
  isShare: true,
  value: ({ values, seen }, { argument }) => survivalAt(kaplanMeier(values, seen), argument).value,
  withVariance: ({ values, seen }, { argument }) => survivalAt(kaplanMeier(values, seen), argument),
};
