import { BoundedCache } from './cache.ts';
import { choleskySemidefinite } from './dense.ts';
import { normalCdf, normalQuantile } from './distributions.ts';
import type { MaximumTail } from './maximum-t.ts';

const BIN_WIDTH = 1 / 32;
const HALF_BINS = 256;
/** Statistics more alike than this are the same one. */
const ALIKE = 1 - 1e-6;

/**
 * The tail of the largest of some normals with any correlation matrix, singular or not. Given how the others differ
 * from it, normal j is the largest exactly when it is above some height hⱼ, so the tail is Σⱼ E min(Φ(−level), Φ(−hⱼ)).
 * The heights are the same at any level: they are tabulated once, over a fixed set of quasi-random points.
 */
export function correlatedTail(correlation: readonly (readonly number[])[]): MaximumTail {
  const distinct = [...correlation.keys()].filter((j) => correlation[j].findIndex((value) => value > ALIKE) === j);
  const count = distinct.length;
  const matrix = Float64Array.from(distinct.flatMap((i) => distinct.map((j) => correlation[i][j])));
  const shares = tabulateHeights(matrix, count);
  // For each bin, the share of the heights up to it, and the tail that the higher ones make.
  const below = shares.slice();
  const above = new Float64Array(shares.length);
  for (let bin = 1; bin < shares.length; bin++) {
    below[bin] += below[bin - 1];
  }
  for (let bin = shares.length - 1; bin > 0; bin--) {
    above[bin - 1] = above[bin] + (shares[bin] && shares[bin] * normalCdf((HALF_BINS - bin) * BIN_WIDTH));
  }
  return (level) => {
    const bin = Math.min(Math.max(Math.floor(level / BIN_WIDTH) + HALF_BINS, 0), shares.length - 1);
    return Math.max(1, below[bin] + (above[bin] && above[bin] / normalCdf(-level)));
  };
}

/** The chance that the largest of some normals is above one level. Up to three need no table of heights. */
export function chanceAbove(level: number, correlation: readonly (readonly number[])[]): number {
  const isFew = correlation.length <= 3 && correlation.every((row) => row.every((value) => value >= 0));
  return Math.min(1, isFew ? plackettTail(level, correlation) : normalCdf(-level) * correlatedTail(correlation)(level));
}

const PLACKETT_NODES = 24;

/**
 * Normals that are all the same have one normal's tail. As a pair's correlation falls from 1, the tail grows by the
 * pair's density at the level, times the chance that the third is then below it (Plackett's identity). The correlations
 * fall together as s², which takes away the density's pole at s = 0, and the midpoint rule integrates over s.
 */
function plackettTail(level: number, correlation: readonly (readonly number[])[]): number {
  let tail = normalCdf(-level);
  for (let i = 1; i < correlation.length; i++) {
    for (let j = 0; j < i; j++) {
      const third = correlation.at(3 - i - j);
      const gap = Math.max(0, 1 - correlation[i][j]);
      for (let node = 0; node < PLACKETT_NODES; node++) {
        const fallen = ((node + 0.5) / PLACKETT_NODES) ** 2;
        const own = fallen * gap;
        let below = 1;
        if (third && gap > 0) {
          const [a, b] = [fallen * (1 - third[i]), fallen * (1 - third[j])];
          // The floor keeps rounding from deciding which of two equal normals is the larger.
          const variance = Math.max(1e-12, (2 * (a + b) - own - 2 * a * b - (a - b) ** 2 / own) / (2 - own));
          below = normalCdf((level * (a + b - own)) / (2 - own) / Math.sqrt(variance));
        }
        tail +=
          (below * Math.exp((-level * level) / (2 - own)) * Math.sqrt(gap / (2 - own))) / (Math.PI * PLACKETT_NODES);
      }
    }
  }
  return tail;
}

function tabulateHeights(matrix: Float64Array, count: number): Float64Array {
  const factor = matrix.slice();
  choleskySemidefinite(factor, count, 1e-7);
  const columns = Array.from({ length: count }, (_, column) => column).filter((j) => factor[j * count + j] > 0);
  // So many points give the tail to half a percent.
  const pointCount = columns.length <= 3 ? 1024 : 4096;
  const points = columns.map((_, dimension) => normalPoints(pointCount, dimension));
  const slopes = matrix.map((correlation) => 1 / (1 - correlation));
  const shares = new Float64Array(2 * HALF_BINS + 2);
  const normals = new Float64Array(count);
  for (let point = 0; point < pointCount; point++) {
    for (let i = 0; i < count; i++) {
      let sum = 0;
      for (let k = 0; k < columns.length; k++) {
        sum += factor[i * count + columns[k]] * points[k][point];
      }
      normals[i] = sum;
    }
    for (let j = 0; j < count; j++) {
      const own = normals[j];
      let height = -HALF_BINS * BIN_WIDTH;
      for (let i = 0; i < count; i++) {
        const overtaken = own + (normals[i] - own) * slopes[i * count + j];
        if (i !== j && overtaken > height) {
          height = overtaken;
        }
      }
      const position = Math.min(height / BIN_WIDTH, HALF_BINS) + HALF_BINS;
      const bin = Math.floor(position);
      shares[bin] += (bin + 1 - position) / pointCount;
      shares[bin + 1] += (position - bin) / pointCount;
    }
  }
  return shares;
}

const knownCoordinates = new BoundedCache<Float64Array>(64);

/** One coordinate of Hammersley's points, on the normal scale. */
function normalPoints(count: number, dimension: number): Float64Array {
  const base = dimension === 0 ? count : prime(dimension);
  const coordinate = (_: unknown, point: number): number => {
    let share = 0;
    let unit = 1;
    for (let rest = point, span = 1; span < count; rest = Math.floor(rest / base), span *= base) {
      unit /= base;
      share += (rest % base) * unit;
    }
    return normalQuantile(share + unit / 2);
  };
  return knownCoordinates.get(`${count} ${base}`, () => Float64Array.from({ length: count }, coordinate));
}

/** The prime of this rank, where 2 is the first. */
function prime(rank: number): number {
  const primes: number[] = [];
  for (let candidate = 2; primes.length < rank; candidate++) {
    if (primes.every((divisor) => candidate % divisor !== 0)) {
      primes.push(candidate);
    }
  }
  return primes[rank - 1];
}
