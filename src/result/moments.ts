/**
 * Running sums about the first value. That value lies among the others, so the variance suffers no cancellation
 * (Chan, Golub and LeVeque's shifted-data algorithm), and unlike Welford's update there is no division.
 */
export interface Moments {
  n: number;
  origin: number;
  sum: number;
  squares: number;
}

export function noMoments(): Moments {
  return { n: 0, origin: 0, sum: 0, squares: 0 };
}

/** A value that is not finite is passed over. */
export function addValue(moments: Moments, value: number): void {
  if (!Number.isFinite(value)) return;
  if (moments.n++ === 0) moments.origin = value;
  const deviation = value - moments.origin;
  moments.sum += deviation;
  moments.squares += deviation * deviation;
}

export function mergeMoments(moments: Moments, later: Readonly<Moments>): void {
  if (later.n === 0) return;
  if (moments.n === 0) moments.origin = later.origin;
  const shift = later.origin - moments.origin;
  moments.n += later.n;
  moments.sum += later.sum + later.n * shift;
  moments.squares += later.squares + shift * (2 * later.sum + later.n * shift);
}

export function meanOf({ n, origin, sum }: Readonly<Moments>): number {
  return origin + sum / n;
}

function centredSquares({ n, sum, squares }: Readonly<Moments>): number {
  return Math.max(0, squares - (sum * sum) / n);
}

export function sdOf(moments: Readonly<Moments>): number {
  return Math.sqrt(centredSquares(moments) / (moments.n - 1));
}

export function rootMeanSquareOf(moments: Readonly<Moments>): number {
  const mean = meanOf(moments);
  return Math.sqrt(mean * mean + centredSquares(moments) / moments.n);
}
