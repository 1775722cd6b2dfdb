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

/** Between these degrees of freedom, `tTails` has 11 digits and takes a fraction of the library's time. */
const USUAL_DF = { least: 20, most: 5000 };

/** The continued fraction by which xᵃ(1 − x)ᵇ / (a B(a, b)) is divided to give Iₓ(a, b). */
function betaFraction(x: number, a: number, b: number): number {
  // Lentz's method, with the ratios of successive numerators and of successive denominators.
  let numerators = 1 - ((a + b) * x) / (a + 1);
  let denominators = 1;
  let fraction = numerators;
  for (let m = 1, change = 0; Math.abs(change - 1) > 1e-15; m++) {
    const even = (m * (b - m) * x) / ((a + 2 * m - 1) * (a + 2 * m));
    const odd = -((a + m) * (a + b + m) * x) / ((a + 2 * m) * (a + 2 * m + 1));
    const upper = 1 + even / numerators;
    const lower = 1 + even / denominators;
    numerators = 1 + odd / upper;
    denominators = 1 + odd / lower;
    change = (upper * numerators) / (lower * denominators);
    fraction *= change;
  }
  return fraction;
}

/** P(T² > square), which is Iₓ(df/2, ½) at x = df / (df + square). */
function tTails(square: number, df: number): number {
  const a = df / 2;
  const u = 1 / (a * a);
  // Stirling's series for log Γ(a + ½) − log Γ(a) − ½ log a.
  const logRatio = (-1 / 8 + u * (1 / 192 + u * (-1 / 640 + u * (17 / 14336 - (u * 31) / 18432)))) / a;
  const beyond = square / (df + square);
  const front = Math.exp(logRatio - a * Math.log1p(square / df)) * Math.sqrt((a * beyond) / Math.PI);
  // Each fraction converges quickly on its own side. Up to the switch the tails are above 0.01, so subtracting is safe.
  return square < 6
    ? 1 - (2 * front) / betaFraction(beyond, 0.5, a)
    : front / a / betaFraction(df / (df + square), a, 0.5);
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
  const isUsual = df >= USUAL_DF.least && df <= USUAL_DF.most && square < Infinity;
  // The smaller of the two equivalent arguments is the one that is known to full precision.
  const bothTails = isUsual
    ? tTails(square, df)
    : square < df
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
