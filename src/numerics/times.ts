import { firstWhere } from './binary-search.ts';
import { isBefore, sameTime } from './same-time.ts';

/** How many of some ascending times are before `time`, or with `orAt` not after it. */
export function countBefore(times: ArrayLike<number>, time: number, orAt = false): number {
  return firstWhere(0, times.length, (at) => (orAt ? isBefore(time, times[at]) : !isBefore(times[at], time)));
}

/** Where a time stands among ascending ones, or -1. */
export function indexOfTime(times: ArrayLike<number>, time: number): number {
  const index = countBefore(times, time);
  return index < times.length && sameTime(times[index], time) ? index : -1;
}

/** In order, with those that differ only by rounding taken once. */
export function distinctTimes(times: Iterable<number>): number[] {
  const sorted = Float64Array.from(times).sort();
  return Array.from(sorted).filter((time, index) => index === 0 || isBefore(sorted[index - 1], time));
}
