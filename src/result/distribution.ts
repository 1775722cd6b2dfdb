import { ascendingOrder } from '../numerics/order.ts';
import { streamAt, uniformAt } from '../numerics/random.ts';
import { quantileOfSorted } from '../numerics/summaries.ts';
import { addValue, addValues, countOf, type Moments, meanOf, mergeMoments, noMoments, sdOf } from './moments.ts';
import type { PointResult, ResultRow } from './result.ts';
import { finite } from './result.ts';
import type { SPREAD } from './schema/parts.ts';

/**
 * The moments of all values, and a uniform sample of them for percentiles. Each value has a rank, hashed from its
 * index, that is r or more with probability 2^−r. The sample is the values whose rank reaches a floor, which rises
 * as values come, so that it holds all of them, or between about a target and twice as many.
 */
export interface Distribution {
  readonly moments: Moments;
  /** The lowest rank that is sampled. */
  floor: number;
  /** The number of values at which the floor rises next. */
  ceiling: number;
  /** How many of `values` and `ranks` are in use. */
  size: number;
  values: Float64Array | number[];
  ranks: Uint8Array | number[];
  /** The percentiles, once the sample has been let go to save memory. */
  readonly percentiles?: readonly (number | null)[];
}

/** What merging reads of a distribution. */
export type RankedSample = Readonly<Pick<Distribution, 'moments' | 'floor' | 'size' | 'values' | 'ranks'>>;

export type Spread = Pick<ResultRow<PointResult, 'endpoints'>, keyof typeof SPREAD>;

/** This target is seven standard deviations above 1,000, so a sample is all but sure to hold that many values. */
const USUAL_TARGET = 1250;

const NO_VALUES = new Float64Array(0);
const NO_RANKS = new Uint8Array(0);
/**
 * A typed array takes 200 bytes of its own, which a million small samples cannot afford. They are slices of these plain
 * arrays instead.
 */
const SMALL_VALUES = Array.from(new Float64Array(24).fill(0.5));
const SMALL_RANKS = Array.from(new Uint8Array(24));
const RANKS = streamAt(0, 'summary sample');

/** What decides which of a replicate's values are sampled. */
export interface Ranks {
  readonly hash: number;
  /** The number of replicates up to this one, over the number of them in this block. */
  readonly reach: number;
}

export function ranksOf(replicate: number, firstInBlock: number): Ranks {
  return {
    hash: (uniformAt(RANKS, replicate, 0) * 2 ** 32) | 0,
    reach: (replicate + 1) / (replicate + 1 - firstInBlock),
  };
}

/**
 * A subject's rank, by Fibonacci hashing from the replicate's hash, which spreads the ranks evenly over its subjects.
 */
export function rankOf({ hash }: Ranks, subject: number): number {
  return rankFrom(hash, subject);
}

function rankFrom(hash: number, subject: number): number {
  return Math.clz32((hash + Math.imul(subject, 0x9e3779b9)) | 0);
}

export function noDistribution(target = USUAL_TARGET): Distribution {
  return { moments: noMoments(), floor: 0, ceiling: 2 * target, size: 0, values: NO_VALUES, ranks: NO_RANKS };
}

/** The sampled values. */
export function sampleOf({ values, size }: Readonly<Distribution>): Float64Array {
  return Array.isArray(values) ? new Float64Array(values.slice(0, size)) : values.slice(0, size);
}

function makeRoom(distribution: Distribution, capacity: number): void {
  const { values, ranks, size } = distribution;
  const isSmall = capacity <= SMALL_VALUES.length;
  distribution.values = isSmall ? SMALL_VALUES.slice(0, capacity) : new Float64Array(capacity);
  distribution.ranks = isSmall ? SMALL_RANKS.slice(0, capacity) : new Uint8Array(capacity);
  for (let index = 0; index < size; index++) {
    distribution.values[index] = values[index];
    distribution.ranks[index] = ranks[index];
  }
}

/**
 * Appends the first `count` values of a sample whose ranks reach the floor. The sample may be the distribution's own.
 */
function sift(distribution: Distribution, { values, ranks }: RankedSample, count: number): void {
  for (let index = 0; index < count; index++) {
    if (ranks[index] >= distribution.floor) {
      distribution.values[distribution.size] = values[index];
      distribution.ranks[distribution.size++] = ranks[index];
    }
  }
}

function raiseFloor(distribution: Distribution, total: number, atLeast: number): void {
  if (total < distribution.ceiling && distribution.floor >= atLeast) {
    return;
  }
  while (total >= distribution.ceiling || distribution.floor < atLeast) {
    distribution.floor++;
    distribution.ceiling *= 2;
  }
  const { size } = distribution;
  distribution.size = 0;
  sift(distribution, distribution, size);
}

/** `count` is how many values the block has had, with this one. */
function addToSample(distribution: Distribution, value: number, rank: number, count: number, { reach }: Ranks): void {
  if (distribution.size === distribution.values.length) {
    makeRoom(distribution, 2 * distribution.size + 2);
  }
  distribution.values[distribution.size] = value;
  distribution.ranks[distribution.size++] = rank;
  if (count * reach >= distribution.ceiling) {
    // Earlier blocks are taken to be as full as a lower confidence limit on this one, so that late blocks stay small.
    const assured = Math.max(0, Math.sqrt(count) - 2);
    raiseFloor(distribution, Math.max(count, assured * assured * reach), 0);
  }
}

/** Adds a value of one of a replicate's subjects, or by default of the replicate itself. */
export function addRanked(distribution: Distribution, value: number, ranks: Ranks, subject = 0): void {
  addValue(distribution.moments, value);
  const rank = rankOf(ranks, subject);
  if (rank >= distribution.floor && Number.isFinite(value)) {
    addToSample(distribution, value, rank, countOf(distribution.moments), ranks);
  }
}

/** As `addRanked` for the subjects from `from` up to `to`, whose values are in the same places from `offset` on. */
export function addSubjects(
  distribution: Distribution,
  values: Float64Array,
  ranks: Ranks,
  [from, to]: readonly [number, number],
  offset = 0,
): void {
  const before = countOf(distribution.moments);
  addValues(distribution.moments, values, offset + from, offset + to);
  const after = countOf(distribution.moments);
  for (let subject = from; subject < to; subject++) {
    subject = nextSampled(ranks.hash | 0, distribution.floor, subject, to);
    if (subject < to && Number.isFinite(values[offset + subject])) {
      const count = Math.min(after, before + subject + 1 - from);
      addToSample(distribution, values[offset + subject], rankOf(ranks, subject), count, ranks);
    }
  }
}

/** The first subject from `from` on whose rank reaches the floor, or else `to`. Nearly all are passed over. */
function nextSampled(hash: number, floor: number, from: number, to: number): number {
  let subject = from;
  while (subject < to && rankFrom(hash, subject) < floor) {
    subject++;
  }
  return subject;
}

/** Merging into an empty distribution makes an exact copy with no room to spare, which is how a block is stored. */
export function mergeDistributions(distribution: Distribution, later: RankedSample): void {
  const copying = countOf(distribution.moments) === 0;
  mergeMoments(distribution.moments, later.moments);
  raiseFloor(distribution, copying ? 0 : countOf(distribution.moments), later.floor);
  let needed = distribution.size;
  for (let index = 0; index < later.size; index++) {
    if (later.ranks[index] >= distribution.floor) {
      needed++;
    }
  }
  if (needed > distribution.values.length) {
    makeRoom(distribution, copying ? needed : 2 * needed);
  }
  sift(distribution, later, later.size);
}

function sortedSample(distribution: Readonly<Distribution>): Float64Array {
  const { values, size } = distribution;
  const sample = sampleOf(distribution);
  const order = ascendingOrder(sample);
  for (let place = 0; place < size; place++) {
    sample[place] = values[order[place]];
  }
  return sample;
}

function percentilesOf(distribution: Readonly<Distribution>): readonly (number | null)[] {
  if (distribution.percentiles) {
    return distribution.percentiles;
  }
  const sorted = sortedSample(distribution);
  return [0.05, 0.25, 0.5, 0.75, 0.95].map((p) => finite(quantileOfSorted(sorted, p)));
}

/** Keeps the moments and percentiles, and lets the sample go. Nothing can be added afterwards. */
export function settled(distribution: Readonly<Distribution>): Distribution {
  const { moments, floor, ceiling } = distribution;
  return {
    moments,
    floor,
    ceiling,
    size: 0,
    values: NO_VALUES,
    ranks: NO_RANKS,
    percentiles: percentilesOf(distribution),
  };
}

/** The room that the sample of so many values is all but sure to fit in. */
function capacityFor(count: number): number {
  return Math.min(count, Math.ceil(2.25 * USUAL_TARGET));
}

/** About the bytes that the sample of so many values takes, once it has been reserved. */
export function sampleBytes(count: number): number {
  return 9 * capacityFor(count) + 10 * Math.min(count, SMALL_VALUES.length);
}

/** Gives empty distributions the room for so many values each, in one piece, so that none leaves garbage by growing. */
export function reserveSamples(distributions: readonly Distribution[], count: number): void {
  const capacity = capacityFor(count);
  if (capacity <= SMALL_VALUES.length) {
    return;
  }
  const values = new Float64Array(capacity * distributions.length);
  const ranks = new Uint8Array(values.length);
  for (const [index, distribution] of distributions.entries()) {
    distribution.values = values.subarray(index * capacity, (index + 1) * capacity);
    distribution.ranks = ranks.subarray(index * capacity, (index + 1) * capacity);
  }
}

export function spreadOf(distribution: Readonly<Distribution>): Spread {
  const { moments } = distribution;
  const [p5, p25, p50, p75, p95] = percentilesOf(distribution);
  return { n: countOf(moments), mean: finite(meanOf(moments)), sd: finite(sdOf(moments)), p5, p25, p50, p75, p95 };
}
