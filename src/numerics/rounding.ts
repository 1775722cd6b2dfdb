/**
 * The share of a number's size that the arithmetic behind it may have spoilt: a few hundred units in the last place.
 */
export const ROUNDING = 1e-13;

/** Times are often differences of far larger dates, so they have the wider tolerance of R's `timefix`. */
const TIME_ROUNDING = Math.sqrt(Number.EPSILON);

/** Numbers, with bounds on their rounding errors where they were computed from larger ones, as a change is. */
export interface Rounded {
  readonly values: ArrayLike<number>;
  readonly rounding?: ArrayLike<number>;
}

/** How far a value may be from what exact arithmetic would give, given the error that it inherited. */
export function roundingOf(value: number, inherited = 0): number {
  const bound = Math.max(ROUNDING * Math.abs(value), inherited);
  return bound < Infinity ? bound : 0;
}

export function roundingAt({ values, rounding }: Rounded, index: number): number {
  return roundingOf(values[index], rounding?.[index]);
}

/**
 * The short decimal that a value is but for its rounding error, as 7.3 - 7.8 is -0.5; or else the value. The decimal is
 * so much coarser than the error that hardly any value is near one by chance.
 */
export function withoutRounding(value: number, rounding: number): number {
  const scale = 10 ** -Math.ceil(Math.log10(1e4 * rounding));
  const decimal = Math.round(value * scale) / scale;
  return !Number.isInteger(value) && Math.abs(decimal - value) <= rounding / 10 ? decimal + 0 : value;
}

/** The largest sum of squared deviations that rounding alone can give. */
export function roundingSquares(numbers: Rounded): number {
  let sum = 0;
  for (let index = 0; index < numbers.values.length; index++) {
    sum += roundingAt(numbers, index) ** 2;
  }
  return sum;
}

/**
 * Two of these times that are no further apart than this are ties. As in R's `aeqSurv` it goes by their mean size, but
 * R's absolute tolerance is left out, since it would depend on the unit of time.
 */
export function timeRounding(times: ArrayLike<number>): number {
  let sum = 0;
  let count = 0;
  for (let index = 0; index < times.length; index++) {
    if (Number.isFinite(times[index])) {
      sum += Math.abs(times[index]);
      count++;
    }
  }
  return count > 0 ? (TIME_ROUNDING * sum) / count : 0;
}

/** Whether one time is later than another by more than rounding. */
export type IsLater = (time: number, other: number) => boolean;

/** Compares survival times within their tolerance for ties. `order` lists the times that count, ascending. */
export function laterAmong(times: Float64Array, order: Int32Array): IsLater {
  const largest = Math.max(Math.abs(times[order[0]]), Math.abs(times[order[order.length - 1]]));
  const clear = TIME_ROUNDING * largest;
  // Simulated times are seldom so close, so the pass over the distinct times is put off until two are.
  let rounding: number | undefined;
  return (time, other) => {
    const gap = time - other;
    if (gap > clear) {
      return true;
    }
    if (!(gap > 0)) {
      return false;
    }
    rounding ??= timeRounding([...new Set(Array.from(order, (index) => times[index]))]);
    return gap > rounding;
  };
}

/** The times, with each run of ties made equal to its earliest. */
export function mergeTies(times: Float64Array, order: Int32Array): Float64Array {
  const isLater = laterAmong(times, order);
  const merged = times.slice();
  for (let rank = 1; rank < order.length; rank++) {
    if (!isLater(times[order[rank]], times[order[rank - 1]])) {
      merged[order[rank]] = merged[order[rank - 1]];
    }
  }
  return merged;
}
