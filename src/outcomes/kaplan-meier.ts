import { ascendingOrder, firstIndices } from '../numerics/order.ts';
import { type IsLater, laterAmong } from '../numerics/rounding.ts';
import type { ValueWithVariance } from './statistics/statistic.ts';

/** The share free of the event just after each time at which there was one. */
export interface SurvivalCurve {
  readonly time: readonly number[];
  readonly survival: readonly number[];
  /** Greenwood's variance of each of those shares. */
  readonly variance: readonly number[];
  /** Each time's term of Greenwood's sum, d / (n(n − d)), or 0 where nobody is left. */
  readonly greenwoodTerms: readonly number[];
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
  const time: number[] = [];
  const survival: number[] = [];
  const variance: number[] = [];
  const greenwoodTerms: number[] = [];
  let share = 1;
  let greenwood = 0;
  for (let start = 0, end = 1; start < times.length && share >= lowest; start = end++) {
    let events = seen[order[start]];
    for (; end < times.length && !isLater(times[order[end]], times[order[end - 1]]); end++) {
      events += seen[order[end]];
    }
    if (events === 0) {
      continue;
    }
    const atRisk = times.length - start;
    share *= 1 - events / atRisk;
    const term = events < atRisk ? events / (atRisk * (atRisk - events)) : 0;
    greenwood += term;
    greenwoodTerms.push(term);
    time.push(times[order[start]]);
    survival.push(share);
    variance.push(share * share * greenwood);
  }
  return { time, survival, variance, greenwoodTerms, end: times[order[times.length - 1]], isLater };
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
  const step = survival.findIndex((share) => share < 0.5 + ROUNDING);
  if (step < 0) {
    return Number.NaN;
  }
  return survival[step] > 0.5 - ROUNDING && step + 1 < time.length ? (time[step] + time[step + 1]) / 2 : time[step];
}

/** The survival is NaN beyond the longest follow-up, unless nobody is left by then. */
export function survivalAt({ time, survival, variance, end, isLater }: SurvivalCurve, at: number): ValueWithVariance {
  const step = time.findLastIndex((when) => !isLater(when, at));
  const share = survival[step] ?? 1;
  return { value: share > 0 && isLater(at, end) ? Number.NaN : share, variance: variance[step] ?? 0 };
}
