/** Times closer than this, relative to their size, differ by rounding alone. */
const TIME_ROUNDING = 1e-12;

export function sameTime(a: number, b: number): boolean {
  return a === b || Math.abs(a - b) < TIME_ROUNDING * Math.max(Math.abs(a), Math.abs(b));
}

/** How far a time may be from this one, and be the same. */
export function timeTolerance(time: number): number {
  return TIME_ROUNDING * Math.abs(time);
}

/** Earlier by more than rounding. */
export function isBefore(a: number, b: number): boolean {
  return a < b && !sameTime(a, b);
}
