import { roundingOf } from '../../numerics/rounding.ts';
import type { CurveSummary, Summary } from '../plan.ts';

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

/** The summaries that are times. */
export const TIMES: ReadonlySet<string> = new Set(['timeOfMin', 'timeOfMax', 'timeAbove', 'timeBelow']);

/** Each is for a curve with at least one point. */
export const SUMMARIES: Record<Summary | CurveSummary, (curve: Curve, threshold: number) => number> = {
  first: ({ values }) => values[0],
  last: ({ values, length }) => values[length - 1],
  min: (curve) => curve.values[peak(curve, -1)],
  max: (curve) => curve.values[peak(curve, 1)],
  timeOfMin: (curve) => curve.times[peak(curve, -1)],
  timeOfMax: (curve) => curve.times[peak(curve, 1)],
  mean: (curve) => sum(curve) / curve.length,
  sum,
  auc: area,
  timeAbove: (curve, threshold) => timeBeyond(curve, threshold, 1),
  timeBelow: (curve, threshold) => timeBeyond(curve, threshold, -1),
};

/** A bound on the rounding error that a summary inherits from the curve's values, or from its times. */
export function inheritedRounding(take: string, { times, length, rounding }: Curve, ofTimes: number): number {
  if (TIMES.has(take)) {
    return ofTimes;
  }
  return rounding * (take === 'auc' ? times[length - 1] - times[0] : take === 'sum' ? length : 1);
}

function sum({ values, length }: Curve): number {
  let total = 0;
  for (let point = 0; point < length; point++) {
    total += values[point];
  }
  return total;
}

/** How far a point is above a level: 0 if they differ by rounding alone. */
function excess({ values, rounding }: Curve, point: number, level: number): number {
  const gap = values[point] - level;
  return Math.abs(gap) <= roundingOf(level, rounding) ? 0 : gap;
}

/** The first of the highest points, or with `sign` -1 of the lowest. */
function peak(curve: Curve, sign: 1 | -1): number {
  let best = 0;
  for (let point = 1; point < curve.length; point++) {
    if (sign * excess(curve, point, curve.values[best]) > 0) {
      best = point;
    }
  }
  return best;
}

function area({ times, values, length }: Curve): number {
  let total = 0;
  for (let point = 1; point < length; point++) {
    total += ((times[point] - times[point - 1]) * (values[point] + values[point - 1])) / 2;
  }
  return total;
}

function timeBeyond(curve: Curve, threshold: number, sign: 1 | -1): number {
  const { times, length } = curve;
  let total = 0;
  for (let point = 1; point < length; point++) {
    const before = sign * excess(curve, point - 1, threshold);
    const after = sign * excess(curve, point, threshold);
    const [low, high] = before < after ? [before, after] : [after, before];
    if (high > 0) {
      total += (times[point] - times[point - 1]) * (low >= 0 ? 1 : high / (high - low));
    }
  }
  return total;
}

/** The first point strictly beyond the threshold, or -1. */
export function firstBeyond(curve: Curve, threshold: number, sign: 1 | -1): number {
  for (let point = 0; point < curve.length; point++) {
    if (sign * excess(curve, point, threshold) > 0) {
      return point;
    }
  }
  return -1;
}
