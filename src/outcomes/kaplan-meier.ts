import { ascendingOrder } from '../numerics/order.ts';
import { isBefore } from '../numerics/same-time.ts';

/** The share free of the event just after each time at which there was one. */
export interface SurvivalCurve {
  readonly time: readonly number[];
  readonly survival: readonly number[];
  /** The longest follow-up. */
  readonly end: number;
}

/** Survival this near a half is a half, as in R's survfit. */
const ROUNDING = Math.sqrt(Number.EPSILON);

/** No time is missing. `seen` is 1 for an event and 0 for a censored time. */
export function kaplanMeier(times: Float64Array, seen: ArrayLike<number>): SurvivalCurve {
  const order = isAscending(times) ? undefined : ascendingOrder(times);
  const at = (rank: number): number => (order ? order[rank] : rank);
  const time: number[] = [];
  const survival: number[] = [];
  let share = 1;
  for (let start = 0, end = 0; start < times.length; start = end) {
    let events = 0;
    const now = times[at(start)];
    for (; end < times.length && times[at(end)] === now; end++) events += seen[at(end)];
    if (events === 0) continue;
    share *= 1 - events / (times.length - start);
    time.push(now);
    survival.push(share);
  }
  return { time, survival, end: times[at(times.length - 1)] };
}

function isAscending(times: Float64Array): boolean {
  for (let index = 1; index < times.length; index++) if (times[index] < times[index - 1]) return false;
  return true;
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
