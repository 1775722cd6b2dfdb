/** The distribution of the largest of several correlated t statistics that share one estimate of the variance. */
import { choleskySemidefinite } from './dense.ts';
import { normalCdf, normalDensity, normalQuantile, tCdf } from './distributions.ts';

/** The chance that the largest of some standard normals is above a level, as a multiple of the chance that one is. */
export type MaximumTail = (level: number) => number;

/** Quadrature stops where its weight has fallen by this much on the log scale. */
const NEGLIGIBLE = 18;

/**
 * P(max T > t), from the same chance for normals, averaged over the ratio s of the estimated to the true SD. It is
 * found as a multiple of one statistic's tail, by the trapezoid rule in log s, so it keeps its digits far out.
 */
export function maximumTTail(t: number, df: number, normalTail: MaximumTail): number {
  // Small values of s make most of a far tail, so the grid is centred where they do.
  const centre = t > 0 ? 1 / Math.sqrt(1 + (t * t) / df) : 1;
  const step = Math.min(0.25, 0.7 / Math.sqrt(df));
  let ofMaximum = 0;
  let ofOne = 0;
  for (const direction of [1, -1]) {
    for (let u = direction > 0 ? 0 : -step; df * (Math.expm1(2 * u) / 2 - u) < NEGLIGIBLE; u += direction * step) {
      const s = centre * Math.exp(u);
      const weight = Math.exp(df * (u - (s * s - centre * centre) / 2));
      const tail = weight * normalCdf(-t * s);
      ofMaximum += tail * normalTail(t * s);
      ofOne += tail;
    }
  }
  return ofOne > 0 ? Math.min(1, (tCdf(-t, df) * ofMaximum) / ofOne) : 0;
}

/**
 * For normals whose correlations are products of their loadings, as in comparisons with one control (Dunnett). Given
 * the part that they share, they are independent. With two sides it is the largest absolute value.
 */
export function sharedFactorTail(loadings: readonly number[], sides: 1 | 2): MaximumTail {
  const spreads = loadings.map((loading) => Math.sqrt(1 - loading * loading));
  const step = 0.8 * Math.min(...spreads);
  const integrate = (level: number): number => {
    const last = Math.ceil((Math.max(level, 0) * Math.max(...loadings) + 5) / step);
    let tail = 0;
    for (let node = sides === 2 ? 0 : -Math.ceil(5.5 / step); node <= last; node++) {
      const shared = node * step;
      let any = 0;
      let one = 0;
      for (let index = 0; index < loadings.length; index++) {
        if (index === 0 || loadings[index] !== loadings[index - 1]) {
          one = normalCdf((loadings[index] * shared - level) / spreads[index]);
          if (sides === 2) one += normalCdf((-loadings[index] * shared - level) / spreads[index]);
        }
        any += (1 - any) * one;
      }
      tail += (node === 0 ? 1 : sides) * step * normalDensity(shared) * any;
    }
    return tail;
  };
  return interpolated((level) => integrate(level) / normalCdf(-level), sides === 2 ? 0 : -FAR);
}

const SPACING = 1 / 4;
/** Beyond this level, a multiple hardly changes, and the tail that it multiplies is 0 or 1. */
const FAR = 30;
/** The reciprocal of each of six evenly spaced points' product of distances to the others. */
const LAGRANGE = [-1 / 120, 1 / 24, -1 / 12, 1 / 12, -1 / 24, 1 / 120];

/** A smooth function, by Lagrange's formula between grid points that are worked out when first needed. */
function interpolated(f: (level: number) => number, lowest: number): MaximumTail {
  const known = new Map<number, number>();
  return (level) => {
    const position = Math.min(Math.max(level, lowest), FAR) / SPACING;
    const first = Math.max(Math.floor(position) - 2, lowest / SPACING);
    let sum = 0;
    for (let point = 0; point < LAGRANGE.length; point++) {
      let term = known.get(first + point);
      if (term === undefined) {
        term = f((first + point) * SPACING);
        known.set(first + point, term);
      }
      for (let other = 0; other < LAGRANGE.length; other++) if (other !== point) term *= position - first - other;
      sum += LAGRANGE[point] * term;
    }
    return sum;
  };
}

const POINTS = 1024;
const BIN_WIDTH = 1 / 32;
const HALF_BINS = 256;
/** Statistics more alike than this are the same one. */
const ALIKE = 1 - 1e-9;

/**
 * For any correlation matrix, singular or not. Given how the others differ from it, normal j is the largest exactly
 * when it is above some height h, so the tail is Σⱼ E min(Φ(−level), Φ(−hⱼ)). The heights do not depend on the level:
 * they are tabulated once, over a fixed set of quasi-random points.
 */
export function correlatedTail(correlation: readonly (readonly number[])[]): MaximumTail {
  const distinct = [...correlation.keys()].filter((j) => correlation[j].findIndex((value) => value > ALIKE) === j);
  const count = distinct.length;
  const matrix = Float64Array.from(distinct.flatMap((i) => distinct.map((j) => correlation[i][j])));
  const shares = tabulateHeights(matrix, count);
  // For each bin, the share of the heights up to it, and the tail that the higher ones make.
  const below = shares.slice();
  const above = new Float64Array(shares.length);
  for (let bin = 1; bin < shares.length; bin++) below[bin] += below[bin - 1];
  for (let bin = shares.length - 1; bin > 0; bin--) {
    above[bin - 1] = above[bin] + (shares[bin] && shares[bin] * normalCdf((HALF_BINS - bin) * BIN_WIDTH));
  }
  return (level) => {
    const bin = Math.min(Math.max(Math.floor(level / BIN_WIDTH) + HALF_BINS, 0), shares.length - 1);
    return Math.max(1, below[bin] + (above[bin] && above[bin] / normalCdf(-level)));
  };
}

function tabulateHeights(matrix: Float64Array, count: number): Float64Array {
  const factor = matrix.slice();
  choleskySemidefinite(factor, count, 1e-7);
  const columns = Array.from({ length: count }, (_, column) => column).filter((j) => factor[j * count + j] > 0);
  const points = columns.map((_, dimension) => normalPoints(dimension));
  const slopes = matrix.map((correlation) => 1 / (1 - correlation));
  const shares = new Float64Array(2 * HALF_BINS + 2);
  const normals = new Float64Array(count);
  for (let point = 0; point < POINTS; point++) {
    for (let i = 0; i < count; i++) {
      let sum = 0;
      for (let k = 0; k < columns.length; k++) sum += factor[i * count + columns[k]] * points[k][point];
      normals[i] = sum;
    }
    for (let j = 0; j < count; j++) {
      const own = normals[j];
      let height = -HALF_BINS * BIN_WIDTH;
      for (let i = 0; i < count; i++) {
        const overtaken = own + (normals[i] - own) * slopes[i * count + j];
        if (i !== j && overtaken > height) height = overtaken;
      }
      const position = Math.min(height / BIN_WIDTH, HALF_BINS) + HALF_BINS;
      const bin = Math.floor(position);
      shares[bin] += (bin + 1 - position) / POINTS;
      shares[bin + 1] += (position - bin) / POINTS;
    }
  }
  return shares;
}

const pointsByDimension: Float64Array[] = [];

/** One coordinate of Hammersley's points, on the normal scale. */
function normalPoints(dimension: number): Float64Array {
  const base = dimension === 0 ? POINTS : prime(dimension);
  pointsByDimension[dimension] ??= Float64Array.from({ length: POINTS }, (_, point) => {
    let share = 0;
    let unit = 1;
    for (let rest = point, span = 1; span < POINTS; rest = Math.floor(rest / base), span *= base) {
      unit /= base;
      share += (rest % base) * unit;
    }
    return normalQuantile(share + unit / 2);
  });
  return pointsByDimension[dimension];
}

/** Counted from 1. */
function prime(rank: number): number {
  const primes: number[] = [];
  for (let candidate = 2; primes.length < rank; candidate++) {
    if (primes.every((divisor) => candidate % divisor !== 0)) primes.push(candidate);
  }
  return primes[rank - 1];
}
