import { roundingOf } from '../../numerics/rounding.ts';

/** One subject's values in order of time. The arrays are reused, and only the first `length` count. */
export interface Curve {
  readonly times: number[];
  readonly values: number[];
  length: number;
  /** The rounding error that the values inherit from a baseline. */
  rounding: number;
}

export function emptyCurve(): Curve {
  return { times: [], values: [], length: 0, rounding: 0 };
}

export function addPoint(curve: Curve, time: number, value: number): void {
  curve.times[curve.length] = time;
  curve.values[curve.length++] = value;
}

/** Adds a point in its place among the others. */
export function insertPoint(curve: Curve, time: number, value: number): void {
  let place = curve.length++;
  for (; place > 0 && curve.times[place - 1] > time; place--) {
    curve.times[place] = curve.times[place - 1];
    curve.values[place] = curve.values[place - 1];
  }
  curve.times[place] = time;
  curve.values[place] = value;
}

/** How far a point is above a level: 0 if they differ by rounding alone. */
export function excess({ values, rounding }: Curve, point: number, level: number): number {
  const gap = values[point] - level;
  return Math.abs(gap) <= roundingOf(level, rounding) ? 0 : gap;
}
