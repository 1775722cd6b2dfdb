import { normalDensity, normalQuantile } from '../../numerics/distributions.ts';
import { wilsonInterval } from '../../numerics/summaries.ts';

/** What the search has seen at one step of its grid. */
export interface Probe {
  readonly step: number;
  readonly replicates: number;
  readonly successes: number;
  readonly undecided: number;
}

/** Strict, because a step that is taken for clearly off the target cuts away all that lies beyond it. */
const CLEAR_LEVEL = 0.999;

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
 * Near the answer, the probit of the power is close to a straight line. This fits it to the probes, which are in order
 * of step, by Berkson's weighted least squares, and gives the fractional step at which the line reaches a rate. A line
 * that does not rise reaches it everywhere or nowhere.
 */
export function fitPowerLine(probes: readonly Probe[], power: number): (rate: number) => number {
  const points = aroundCrossing(probes, power).map(({ step, successes, replicates }) => {
    const rate = (successes + 0.5) / (replicates + 1);
    const probit = normalQuantile(rate);
    return { step, probit, weight: (replicates * normalDensity(probit) ** 2) / (rate * (1 - rate)) };
  });
  const total = points.reduce((sum, { weight }) => sum + weight, 0);
  const average = (of: (point: (typeof points)[number]) => number): number =>
    points.reduce((sum, point) => sum + point.weight * of(point), 0) / total;
  const meanStep = average(({ step }) => step);
  const meanProbit = average(({ probit }) => probit);
  const slope =
    average(({ step, probit }) => (step - meanStep) * probit) / average(({ step }) => (step - meanStep) ** 2);
  return (rate) => {
    const rise = normalQuantile(Math.min(1, Math.max(0, rate))) - meanProbit;
    if (points.length > 1 && slope > 0) return meanStep + rise / slope;
    return rise > 0 ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
  };
}
