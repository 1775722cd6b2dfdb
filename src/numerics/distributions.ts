import betainc from '@stdlib/math-base-special-betainc';
import erfc from '@stdlib/math-base-special-erfc';
import erfcx from '@stdlib/math-base-special-erfcx';
import gammainc from '@stdlib/math-base-special-gammainc';
import normalQuantileOf from '@stdlib/stats-base-dists-normal-quantile';
import tQuantileOf from '@stdlib/stats-base-dists-t-quantile';

export const LOG_TWO_PI: number = Math.log(2 * Math.PI);

const ROOT_TWO_PI = Math.sqrt(2 * Math.PI);

/** Past this many degrees of freedom, the incomplete beta function loses more digits than t and z differ by. */
const NORMAL_DF = 1e9;

export function normalDensity(z: number): number {
  return Math.exp(-0.5 * z * z) / ROOT_TWO_PI;
}

/** Φ(z). For the upper tail take Φ(−z), which keeps its digits. */
export function normalCdf(z: number): number {
  return 0.5 * erfc(-z * Math.SQRT1_2);
}

/** log Φ(z), which stays finite where Φ underflows. */
export function logNormalCdf(z: number): number {
  if (z > 0) {
    return Math.log1p(-normalCdf(-z));
  }
  return Math.log(0.5 * erfcx(-z * Math.SQRT1_2)) - 0.5 * z * z;
}

export function normalQuantile(p: number): number {
  return normalQuantileOf(p, 0, 1);
}

/** P(T ≤ t) for Student's t. With infinite `df` it is the normal. */
export function tCdf(t: number, df: number): number {
  if (Number.isNaN(t) || !(df > 0)) {
    return Number.NaN;
  }
  if (df > NORMAL_DF) {
    return normalCdf(t);
  }
  const square = t * t;
  // The smaller of the two equivalent arguments is the one that is known to full precision.
  const bothTails =
    square < df
      ? betainc(square / (df + square), 0.5, df / 2, true, true)
      : betainc(df / (df + square), df / 2, 0.5, true, false);
  return t > 0 ? 1 - bothTails / 2 : bothTails / 2;
}

export function tQuantile(p: number, df: number): number {
  if (!(df > 0)) {
    return Number.NaN;
  }
  return df > NORMAL_DF || p === 0 || p === 1 ? normalQuantile(p) : tQuantileOf(p, df);
}

/** P(χ² > x). */
export function chiSquareTail(x: number, df: number): number {
  if (Number.isNaN(x) || !(df > 0)) {
    return Number.NaN;
  }
  if (x <= 0) {
    return 1;
  }
  return x === Number.POSITIVE_INFINITY ? 0 : gammainc(x / 2, df / 2, true, true);
}
