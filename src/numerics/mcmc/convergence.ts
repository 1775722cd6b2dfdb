import { BoundedCache } from '../cache.ts';
import { normalQuantile } from '../distributions.ts';
import { ascendingOrder } from '../order.ts';
import { mean, quantileOfSorted, variance } from '../summaries.ts';

/** The diagnostics of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). */
export interface Convergence {
  readonly rhat: number;
  readonly bulkEss: number;
  readonly tailEss: number;
}

/** Each chain's two halves. The middle draw of an odd number is left out. */
function split(draws: Float64Array, chains: number): Float64Array[] {
  const length = draws.length / chains;
  const half = length >> 1;
  return Array.from({ length: 2 * chains }, (_, piece) => {
    const start = (piece >> 1) * length + (piece % 2) * (length - half);
    return draws.subarray(start, start + half);
  });
}

const knownScores = new BoundedCache<Float64Array>(1);

/** Normal scores by twice the rank, since ties share a mean rank. Every term of a fit needs the same ones. */
function scoresFor(count: number): Float64Array {
  const scoreAt = (_: number, twice: number): number => normalQuantile((twice / 2 + 5 / 8) / (count + 1 / 4));
  return knownScores.get(`${count}`, () => new Float64Array(2 * count).map(scoreAt));
}

function rankNormalise(draws: Float64Array): Float64Array {
  const order = ascendingOrder(draws);
  const scores = scoresFor(draws.length);
  const normal = new Float64Array(draws.length);
  for (let first = 0, last = 0; first < order.length; first = ++last) {
    while (last + 1 < order.length && draws[order[last + 1]] === draws[order[first]]) {
      last++;
    }
    for (let at = first; at <= last; at++) {
      normal[order[at]] = scores[first + last];
    }
  }
  return normal;
}

function variances(pieces: readonly Float64Array[]): { within: number; total: number } {
  const within = mean(pieces.map(variance));
  return { within, total: within * (1 - 1 / pieces[0].length) + variance(pieces.map(mean)) };
}

function potentialReduction(pieces: readonly Float64Array[]): number {
  const { within, total } = variances(pieces);
  return Math.sqrt(total / within);
}

/** By Geyer's initial monotone sequence, which seldom needs more than a few lags. */
function effectiveSize(pieces: readonly Float64Array[]): number {
  const { within, total } = variances(pieces);
  const { length } = pieces[0];
  const count = length * pieces.length;
  const means = pieces.map(mean);
  const correlation = (lag: number): number => {
    let sum = 0;
    for (const [at, piece] of pieces.entries()) {
      for (let k = lag; k < length; k++) {
        sum += (piece[k] - means[at]) * (piece[k - lag] - means[at]);
      }
    }
    return lag === 0 ? 1 : 1 - (within - sum / count) / total;
  };
  let time = -1;
  for (let lag = 0, pairs = 1, ceiling = Infinity; lag + 1 < length; lag += 2 * pairs) {
    ceiling = Math.min(ceiling, correlation(lag) + correlation(lag + 1));
    if (!(ceiling > 0)) {
      break;
    }
    // Far out, one pair stands for several, or chains that disagree would take quadratic time.
    pairs = 1 + Math.floor(lag / 100);
    time += 2 * pairs * ceiling;
  }
  return total > 0 ? count / Math.max(time, 1 / Math.log10(count)) : Number.NaN;
}

/** `draws` holds chain after chain. All is NaN for draws that never vary. */
export function convergenceOf(draws: Float64Array, chains: number): Convergence {
  const sorted = draws.toSorted();
  const median = quantileOfSorted(sorted, 0.5);
  const bulk = split(rankNormalise(draws), chains);
  const folded = split(rankNormalise(draws.map((value) => Math.abs(value - median))), chains);
  const tails = [0.05, 0.95].map((p) => {
    const limit = quantileOfSorted(sorted, p);
    return effectiveSize(
      split(
        draws.map((value) => Number(value <= limit)),
        chains,
      ),
    );
  });
  return {
    rhat: Math.max(potentialReduction(bulk), potentialReduction(folded)),
    bulkEss: effectiveSize(bulk),
    tailEss: Math.min(...tails),
  };
}
