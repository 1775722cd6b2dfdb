/** The distribution of the largest of several correlated t statistics that share one estimate of the variance. */
import { choleskySemidefinite } from './dense.ts';
import { normalCdf, normalDensity, normalQuantile, tCdf } from './distributions.ts';

/** The chance that the largest of some standard normals is above a level. */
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
      ofMaximum += weight * normalTail(t * s);
      ofOne += weight * normalCdf(-t * s);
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
  return (level) => {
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
}

const POINTS = 4096;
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
  const tails = Float64Array.from(shares, (_, bin) => normalCdf((HALF_BINS - bin) * BIN_WIDTH));
  return (level) => {
    const ofOne = normalCdf(-level);
    let tail = 0;
    for (let bin = 0; bin < shares.length; bin++) tail += shares[bin] * Math.min(ofOne, tails[bin]);
    return Math.max(tail, ofOne);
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
      normals[i] = 0;
      for (let k = 0; k < columns.length; k++) normals[i] += factor[i * count + columns[k]] * points[k][point];
    }
    for (let j = 0; j < count; j++) {
      let height = -HALF_BINS * BIN_WIDTH;
      for (let i = 0; i < count; i++) {
        if (i !== j) height = Math.max(height, normals[j] + (normals[i] - normals[j]) * slopes[i * count + j]);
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
