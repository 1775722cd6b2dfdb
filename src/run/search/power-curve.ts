import { normalDensity, normalQuantile } from '../../numerics/distributions.ts';
import { wilsonInterval } from '../../numerics/summaries.ts';
import type { Counts } from '../../result/rate.ts';

/** What the search has seen at one step of its grid. */
export interface Probe extends Counts {
  readonly step: number;
}

/** Strict, because a step that is taken for clearly off the target cuts away all that lies beyond it. */
export const CLEAR_LEVEL = 0.999;

/** How far the true curve may bend away from the line, in probits, at one probit from the power. */
const MISFIT = 0.3;
/** Power flattens as the variable grows, so the line is drawn against the log of the step plus this share of the range. */
const LOG_OFFSET = 0.05;

export const rateOf = ({ successes, replicates }: Probe): number => successes / replicates;

/** −1 if the probe's Wilson interval lies below the power, 1 if it reaches it as a whole, 0 if it holds it. */
export function sideOf({ successes, replicates }: Probe, power: number, level = 0.95): -1 | 0 | 1 {
  const { lower, upper } = wilsonInterval(successes, replicates, level);
  return upper < power ? -1 : lower >= power ? 1 : 0;
}

/** The probes around the first crossing of the power: out to the nearest on each side that is clearly off it. */
function aroundCrossing(probes: readonly Probe[], power: number): Probe[] {
  const sides = probes.map((probe) => sideOf(probe, power, CLEAR_LEVEL));
  const last = sides.includes(1) ? sides.indexOf(1) : probes.length - 1;
  return probes.slice(Math.max(0, sides.slice(0, last).lastIndexOf(-1)), last + 1);
}

/**
 * Fits a line to the probits of the probes, which are in order of step, by weighted least squares. A probe counts for
 * less the fewer its replicates and the further it is from the power. Gives the fractional step at which the line
 * reaches a rate; a line that does not rise reaches it everywhere or nowhere. `caution` flattens the line by
 * that many standard errors of its slope.
 */
export function fitPowerCurve(
  search: {
    readonly probes: readonly Probe[];
    readonly power: number;
    readonly lastStep: number;
  },
  caution = 0,
): (rate: number) => number {
  const offset = 1 + LOG_OFFSET * search.lastStep;
  const target = normalQuantile(search.power);
  const points = aroundCrossing(search.probes, search.power).map(({ step, successes, replicates }) => {
    const rate = (successes + 0.5) / (replicates + 1);
    const probit = normalQuantile(rate);
    const variance = (rate * (1 - rate)) / (replicates * normalDensity(probit) ** 2);
    return { place: Math.log(step + offset), probit, weight: 1 / (variance + (MISFIT * (probit - target) ** 2) ** 2) };
  });
  const total = points.reduce((sum, { weight }) => sum + weight, 0);
  const average = (of: (point: (typeof points)[number]) => number): number =>
    points.reduce((sum, point) => sum + point.weight * of(point), 0) / total;
  const meanPlace = average(({ place }) => place);
  const meanProbit = average(({ probit }) => probit);
  const spread = average(({ place }) => (place - meanPlace) ** 2);
  const fitted = average(({ place, probit }) => (place - meanPlace) * (probit - meanProbit)) / spread;
  const slope = fitted - caution / Math.sqrt(total * spread);
  return (rate) => {
    const rise = normalQuantile(Math.min(1, Math.max(0, rate))) - meanProbit;
    if (points.length > 1 && slope > 0) {
      return Math.exp(meanPlace + rise / slope) - offset;
    }
    return rise > 0 ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
  };
}
