/**
 * Running sums about the first value. That value lies among the others, so the variance suffers no cancellation
 * (Chan, Golub and LeVeque's shifted-data algorithm), and unlike Welford's update there is no division. It is a tuple
 * because V8 stores an array's doubles in place, and boxes those of an object.
 */
export type Moments = [n: number, origin: number, sum: number, squares: number];

export function noMoments(): Moments {
  return [0, Number.NaN, 0, 0];
}

/** A value that is not finite is passed over. */
export function addValue(moments: Moments, value: number): void {
  if (!Number.isFinite(value)) {
    return;
  }
  if (moments[0]++ === 0) {
    moments[1] = value;
  }
  const deviation = value - moments[1];
  moments[2] += deviation;
  moments[3] += deviation * deviation;
}

/** As `addValue` for each of the values from `from` up to `to`, with the sums kept in registers. */
export function addValues(moments: Moments, values: Float64Array, from: number, to: number): void {
  let at = from;
  for (; at < to && moments[0] === 0; at++) {
    addValue(moments, values[at]);
  }
  let n = moments[0];
  let sum = moments[2];
  let squares = moments[3];
  for (const origin = moments[1]; at < to; at++) {
    const deviation = values[at] - origin;
    if (Number.isFinite(deviation)) {
      n++;
      sum += deviation;
      squares += deviation * deviation;
    }
  }
  moments[0] = n;
  moments[2] = sum;
  moments[3] = squares;
}

export function mergeMoments(moments: Moments, [n, origin, sum, squares]: Readonly<Moments>): void {
  if (n === 0) {
    return;
  }
  if (moments[0] === 0) {
    moments[1] = origin;
  }
  const shift = origin - moments[1];
  moments[0] += n;
  moments[2] += sum + n * shift;
  moments[3] += squares + shift * (2 * sum + n * shift);
}

export function countOf(moments: Readonly<Moments>): number {
  return moments[0];
}

export function meanOf([n, origin, sum]: Readonly<Moments>): number {
  return origin + sum / n;
}

function centredSquares([n, , sum, squares]: Readonly<Moments>): number {
  return Math.max(0, squares - (sum * sum) / n);
}

export function sdOf(moments: Readonly<Moments>): number {
  return Math.sqrt(centredSquares(moments) / (countOf(moments) - 1));
}

export function rootMeanSquareOf(moments: Readonly<Moments>): number {
  const mean = meanOf(moments);
  return Math.sqrt(mean * mean + centredSquares(moments) / countOf(moments));
}
