import { ascendingOrder } from '../numerics/order.ts';
import { isBefore } from './values/times.ts';

/** The share free of the event just after each time at which there was one. */
export interface SurvivalCurve {
  readonly time: readonly number[];
  readonly survival: readonly number[];
  /** The longest follow-up. */
  readonly end: number;
}

/** Survival this near a half is a half, as in R's survfit. */
const ROUNDING = Math.sqrt(Number.EPSILON);

/** `seen` is 1 for an event and 0 for a censored time. */
export function kaplanMeier(times: ArrayLike<number>, seen: ArrayLike<number>): SurvivalCurve {
  const order = ascendingOrder(new Float64Array(times));
  const time: number[] = [];
  const survival: number[] = [];
  let share = 1;
  for (let start = 0, end = 0; start < order.length; start = end) {
    let events = 0;
    const now = times[order[start]];
    for (; end < order.length && times[order[end]] === now; end++) events += seen[order[end]];
    if (events === 0) continue;
    share *= 1 - events / (order.length - start);
    time.push(now);
    survival.push(share);
  }
  return { time, survival, end: times[order[order.length - 1]] };
}

/** NaN if the curve stays above a half. Where it runs along a half, the middle of that stretch. */
export function medianSurvival({ time, survival }: SurvivalCurve): number {
  const step = survival.findIndex((share) => share < 0.5 + ROUNDING);
  if (step < 0) return Number.NaN;
  return survival[step] > 0.5 - ROUNDING && step + 1 < time.length ? (time[step] + time[step + 1]) / 2 : time[step];
}

/** NaN beyond the longest follow-up, unless nobody is left by then. */
export function survivalAt({ time, survival, end }: SurvivalCurve, at: number): number {
  const share = survival[time.findLastIndex((when) => !isBefore(at, when))] ?? 1;
  return share > 0 && isBefore(end, at) ? Number.NaN : share;
}
