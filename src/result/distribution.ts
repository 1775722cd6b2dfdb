import { streamAt, uniformAt } from '../numerics/random.ts';
import { quantileOfSorted } from '../numerics/summaries.ts';
import { addValue, type Moments, meanOf, mergeMoments, noMoments, sdOf } from './moments.ts';
import { finite } from './result.ts';

/**
 * The moments of all values, and a uniform sample of them for percentiles. Each value has a rank, hashed from its
 * index, that is r or more with probability 2^−r. The sample is the values whose rank reaches a floor, which rises
 * as values come, so that it holds all of them, or between about `target` and twice as many.
 */
export interface Distribution extends Moments {
  readonly target: number;
  floor: number;
  values: number[];
  ranks: number[];
}

export interface Spread {
  readonly n: number;
  readonly mean: number | null;
  readonly sd: number | null;
  readonly p5: number | null;
  readonly p25: number | null;
  readonly p50: number | null;
  readonly p75: number | null;
  readonly p95: number | null;
}

/** Seven standard deviations above the 1,000 values that percentiles are promised. */
const USUAL_TARGET = 1250;

const RANKS = streamAt(0, 'summary sample');

export function rankOf(replicate: number, subject: number): number {
  return Math.clz32(uniformAt(RANKS, subject, replicate) * 0x1_0000_0000);
}

export function noDistribution(target = USUAL_TARGET): Distribution {
  const { n, origin, sum, squares } = noMoments();
  return { n, origin, sum, squares, target, floor: 0, values: [], ranks: [] };
}

function raiseFloor(distribution: Distribution, total: number, atLeast = 0): void {
  let floor = Math.max(distribution.floor, atLeast);
  while (total >= distribution.target * 2 * 2 ** floor) floor++;
  if (floor === distribution.floor) return;
  const { values, ranks } = distribution;
  distribution.floor = floor;
  distribution.values = values.filter((_, index) => ranks[index] >= floor);
  distribution.ranks = ranks.filter((rank) => rank >= floor);
}

function keep(distribution: Distribution, value: number, rank: number, reach: number): void {
  distribution.values.push(value);
  distribution.ranks.push(rank);
  // Earlier blocks are taken to be as full as a lower confidence limit on this one, so that late blocks stay small.
  const assured = Math.max(0, Math.sqrt(distribution.n) - 2);
  raiseFloor(distribution, Math.max(distribution.n, assured * assured * reach));
}

/** `reach` is the number of replicates up to this one, over the number of them in this block. */
export function addRanked(distribution: Distribution, value: number, rank: number, reach: number): void {
  addValue(distribution, value);
  if (rank >= distribution.floor && Number.isFinite(value)) keep(distribution, value, rank, reach);
}

export function mergeDistributions(distribution: Distribution, later: Readonly<Distribution>): void {
  // Merging into an empty distribution must copy exactly, so that a block can be continued.
  raiseFloor(distribution, distribution.n === 0 ? 0 : distribution.n + later.n, later.floor);
  mergeMoments(distribution, later);
  later.ranks.forEach((rank, index) => {
    if (rank < distribution.floor) return;
    distribution.values.push(later.values[index]);
    distribution.ranks.push(rank);
  });
}

export function spreadOf(distribution: Readonly<Distribution>): Spread {
  const sorted = Float64Array.from(distribution.values).sort();
  const [p5, p25, p50, p75, p95] = [0.05, 0.25, 0.5, 0.75, 0.95].map((p) => finite(quantileOfSorted(sorted, p)));
  return {
    n: distribution.n,
    mean: finite(meanOf(distribution)),
    sd: finite(sdOf(distribution)),
    p5,
    p25,
    p50,
    p75,
    p95,
  };
}
