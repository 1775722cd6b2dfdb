import { firstWhere } from './binary-search.ts';
import { allocate } from './slab.ts';

/** Past this many values in a bucket, insertion is slower than a comparison sort. */
const CROWDED = 32;

/** Values sorted into buckets of equal width. NaN has a last bucket of its own. */
interface Buckets {
  /** The bucket of each value, and how many came into that bucket before it. */
  readonly bucket: Int32Array;
  readonly place: Int32Array;
  /** How many values are in the buckets before each. */
  readonly starts: Int32Array;
  readonly crowded: boolean;
}

/** Scratch space for the buckets, which is reused since a trial with looks sorts several times in each replicate. */
let space = new Int32Array(0);

/** The buckets are views of the scratch space, so they must not leave this file. */
function fillBuckets(values: Float64Array): Buckets {
  const { length } = values;
  const count = 2 * length;
  let least = Infinity;
  let most = -Infinity;
  for (let index = 0; index < length; index++) {
    const value = values[index];
    if (value < least) {
      least = value;
    }
    if (value > most) {
      most = value;
    }
  }
  // With an infinite or empty range, the product below is NaN or 0, which puts every value in the first bucket.
  const scale = (count - 1) / (most - least);
  if (space.length < 2 * length + count + 2) {
    space = new Int32Array(2 * length + count + 2);
  }
  const bucket = space.subarray(0, length);
  const place = space.subarray(length, 2 * length);
  const starts = space.subarray(2 * length, 2 * length + count + 2).fill(0);
  for (let index = 0; index < length; index++) {
    const value = values[index];
    const own = Number.isNaN(value) ? count : ((value - least) * scale) | 0;
    bucket[index] = own;
    place[index] = starts[own + 1]++;
  }
  let crowded = false;
  for (let next = 1, sum = 0; next <= count; next++) {
    const size = starts[next];
    if (size > CROWDED) {
      crowded = true;
    }
    sum += size;
    starts[next] = sum;
  }
  return { bucket, place, starts: starts.subarray(0, count + 1), crowded };
}

/**
 * The positions of the values in ascending order, without those of NaN. Values are put into buckets by size first,
 * which for the few hundred of a trial is several times as fast as a comparison sort.
 */
export function ascendingOrder(values: Float64Array): Int32Array {
  const { bucket, place, starts, crowded } = fillBuckets(values);
  const all = allocate(Int32Array, values.length);
  for (let index = 0; index < all.length; index++) {
    all[starts[bucket[index]] + place[index]] = index;
  }
  const order = all.subarray(0, starts[starts.length - 1]);
  if (crowded) {
    sortCrowded(order, starts, values);
  }
  sortByInsertion(order, values);
  return order;
}

/** 0, 1, 2, and so on. */
export function firstIndices(count: number): Int32Array {
  const indices = allocate(Int32Array, count);
  for (let index = 0; index < count; index++) {
    indices[index] = index;
  }
  return indices;
}

/** The value of each rank, where 1 is the least. NaN is left out, and a rank past the last value gives undefined. */
export function orderStatistics(values: Float64Array, ranks: readonly number[]): (number | undefined)[] {
  const { bucket, starts } = fillBuckets(values);
  return ranks.map((rank) => {
    if (rank > starts[starts.length - 1]) {
      return undefined;
    }
    const own = firstWhere(1, starts.length - 1, (next) => starts[next] >= rank) - 1;
    const members: number[] = [];
    for (let at = bucket.indexOf(own); at >= 0; at = bucket.indexOf(own, at + 1)) {
      members.push(values[at]);
    }
    return members.sort((a, b) => a - b || 0)[rank - 1 - starts[own]];
  });
}

function sortCrowded(order: Int32Array, starts: Int32Array, values: Float64Array): void {
  for (let bucket = 0; bucket + 1 < starts.length; bucket++) {
    if (starts[bucket + 1] - starts[bucket] <= CROWDED) {
      continue;
    }
    const members = order.subarray(starts[bucket], starts[bucket + 1]);
    const isTied = members.every((index) => values[index] === values[members[0]]);
    if (!isTied) {
      members.sort((a, b) => values[a] - values[b] || 0);
    }
  }
}

function sortByInsertion(order: Int32Array, values: Float64Array): void {
  let highest = -Infinity;
  for (let next = 0; next < order.length; next++) {
    const index = order[next];
    const value = values[index];
    if (value >= highest) {
      highest = value;
      continue;
    }
    let place = next;
    for (; place > 0 && values[order[place - 1]] > value; place--) {
      order[place] = order[place - 1];
    }
    order[place] = index;
  }
}
