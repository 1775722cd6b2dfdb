import { firstWhere } from '../numerics/binary-search.ts';
import { ascendingOrder, firstIndices } from '../numerics/order.ts';
import { type IsLater, laterAmong } from '../numerics/rounding.ts';
import { allocate } from '../numerics/slab.ts';
import type { ValueWithVariance } from './statistics/statistic.ts';

/** The share free of the event just after each time at which there was one. */
export interface SurvivalCurve {
  readonly time: Float64Array;
  readonly survival: Float64Array;
  /** Each time's term of Greenwood's sum, d / (n(n − d)), or 0 where nobody is left. */
  readonly greenwoodTerms: Float64Array;
  /** The longest follow-up. */
  readonly end: number;
  readonly isLater: IsLater;
}

/** Survival this near a half counts as a half, as in R's survfit. */
const ROUNDING = Math.sqrt(Number.EPSILON);

/** The curve of times that are not missing, until it is below `lowest`. `seen` is 1 for an event and 0 if censored. */
export function kaplanMeier(times: Float64Array, seen: ArrayLike<number>, lowest = 0): SurvivalCurve {
  const order = isAscending(times) ? firstIndices(times.length) : ascendingOrder(times);
  const isLater = laterAmong(times, order);
  const time = allocate(Float64Array, times.length);
  const survival = allocate(Float64Array, times.length);
  const greenwoodTerms = allocate(Float64Array, times.length);
  let steps = 0;
  let share = 1;
  for (let start = 0, end = 1; start < times.length && share >= lowest; start = end++) {
    let events = seen[order[start]];
    for (; end < times.length && !isLater(times[order[end]], times[order[end - 1]]); end++) {
      events += seen[order[end]];
    }
    const atRisk = times.length - start;
    share *= 1 - events / atRisk;
    greenwoodTerms[steps] = events < atRisk ? events / (atRisk * (atRisk - events)) : 0;
    time[steps] = times[order[start]];
    survival[steps] = share;
    // A time without events is written over, since a branch on that would often be mispredicted.
    steps += +(events > 0);
  }
  return {
    time: time.subarray(0, steps),
    survival: survival.subarray(0, steps),
    greenwoodTerms: greenwoodTerms.subarray(0, steps),
    end: times[order[times.length - 1]],
    isLater,
  };
}

function isAscending(times: Float64Array): boolean {
  for (let index = 1; index < times.length; index++) {
    if (times[index] < times[index - 1]) {
      return false;
    }
  }
  return true;
}

/** The median is NaN if the curve stays above a half. Where the curve runs along a half, it is that stretch's middle. */
export function medianSurvival(times: Float64Array, seen: ArrayLike<number>): number {
  const { time, survival } = kaplanMeier(times, seen, 0.5 - ROUNDING);
  const step = firstWhere(0, survival.length, (index) => survival[index] < 0.5 + ROUNDING);
  if (step === survival.length) {
    return Number.NaN;
  }
  return survival[step] > 0.5 - ROUNDING && step + 1 < time.length ? (time[step] + time[step + 1]) / 2 : time[step];
}

/** The survival is NaN beyond the longest follow-up, unless nobody is left by then. */
export function survivalAt(curve: SurvivalCurve, at: number): ValueWithVariance {
  const { time, survival, greenwoodTerms, end, isLater } = curve;
  const steps = firstWhere(0, time.length, (step) => isLater(time[step], at));
  const share = steps > 0 ? survival[steps - 1] : 1;
  let greenwood = 0;
  for (let step = 0; step < steps; step++) {
    greenwood += greenwoodTerms[step];
  }
  return { value: share > 0 && isLater(at, end) ? Number.NaN : share, variance: share * share * greenwood };
}
