import { kaplanMeier, type SurvivalCurve, survivalAt } from '../kaplan-meier.ts';
import type { Statistic, ValueWithVariance } from './statistic.ts';
import { AT } from './survival.ts';

export const rmst: Statistic<typeof AT> = {
  label: 'restricted mean survival',
  keys: AT,
  describe: (outcome, { at = 0 }, say) => `the restricted mean of ${outcome} up to ${say.time(at)}`,
  ofTimeToEvent: true,
  usualTests: { independent: 'milestone', paired: 'milestone' },
  checkArgument(at, site) {
    if (!(at > 0)) {
      site.fail(`the restricted mean is the area from 0 to 'at', which must be above 0, not ${at}`);
    }
  },
  value: ({ values, seen }, { argument }) => restrictedMean(kaplanMeier(values, seen), argument).value,
  withVariance: ({ values, seen }, { argument }) => restrictedMean(kaplanMeier(values, seen), argument),
};

/** The area under the curve from 0 to `at`, with survRM2's variance. It is NaN wherever the survival at `at` is. */
export function restrictedMean(curve: SurvivalCurve, at: number): ValueWithVariance {
  if (Number.isNaN(survivalAt(curve, at).value)) {
    return { value: Number.NaN, variance: Number.NaN };
  }
  const { time, survival, greenwoodTerms, isLater } = curve;
  // The area is summed from the end, since each event's part in the variance goes by the area after it.
  let area = 0;
  let variance = 0;
  let until = at;
  for (let step = time.findLastIndex((when) => isLater(at, when)); step >= 0; step--) {
    const from = Math.max(0, time[step]);
    area += survival[step] * (until - from);
    variance += area * area * greenwoodTerms[step];
    until = from;
  }
  return { value: area + until, variance };
}
