import { firstWhere } from './binary-search.ts';
import { allocate } from './slab.ts';

/** Past this many values in a bucket, insertion is slower than a comparison sort. */
const CROWDED = 32;

/** Scratch space for the buckets of a sort, which is reused since a trial with looks sorts at each of them. */
let space = new Int32Array(0);

/**
 * Sorts values into buckets of equal width, with a last one for NaN. Writes the bucket of each value, and into `starts`,
 * which comes as zeros, how many values are in the buckets before each. Gives the most values in a bucket of numbers.
 */
function fillBuckets(values: Float64Array, bucket: Int32Array, starts: Int32Array): number {
  const count = starts.length - 1;
  let least = Infinity;
  let most = -Infinity;
  for (let index = 0; index < values.length; index++) {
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
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    // NaN's product becomes 0 too. A branch on it would often be mispredicted.
    const own = (((value - least) * scale) | 0) + count * +Number.isNaN(value);
    bucket[index] = own;
    starts[own]++;
  }
  let fullest = 0;
  let sum = 0;
  for (let own = 0; own < count; own++) {
    const size = starts[own];
    if (size > fullest) {
      fullest = size;
    }
    starts[own] = sum;
    sum += size;
  }
  starts[count] = sum;
  return fullest;
}

/**
 * The positions of the values in ascending order, without those of NaN. Values are put into buckets by size first,
 * which for the few hundred of a trial is several times as fast as a comparison sort.
 */
export function ascendingOrder(values: Float64Array): Int32Array {
  const { length } = values;
  const count = 2 * length + 1;
  if (space.length <= length + count) {
    space = new Int32Array(length + count + 1);
  }
  const bucket = space.subarray(0, length);
  const next = space.subarray(length, length + count + 1).fill(0);
  const fullest = fillBuckets(values, bucket, next);
  const all = allocate(Int32Array, length);
  const order = all.subarray(0, next[count]);
  for (let index = 0; index < length; index++) {
    all[next[bucket[index]]++] = index;
  }
  if (fullest > CROWDED) {
    sortCrowded(order, next.subarray(0, count), values);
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

/** How many of the values are no greater than a limit. */
export function countUpTo(values: Float64Array, limit: number): number {
  let count = 0;
  for (let index = 0; index < values.length; index++) {
    count += +(values[index] <= limit);
  }
  return count;
}

/** A few ranks are asked of a ranking, so its buckets can be this full, which makes them quicker to count. */
const RANKED_PER_BUCKET = 8;

/** Gives the value of a rank, where 1 is the least. NaN is left out, and a rank past the last value gives undefined. */
export function ranking(values: Float64Array): (rank: number) => number | undefined {
  const bucket = allocate(Int32Array, values.length);
  const starts = allocate(Int32Array, Math.ceil(values.length / RANKED_PER_BUCKET) + 2);
  fillBuckets(values, bucket, starts);
  return (rank) => {
    if (rank > starts[starts.length - 1]) {
      return undefined;
    }
    const own = firstWhere(1, starts.length - 1, (next) => starts[next] >= rank) - 1;
    const members = allocate(Float64Array, starts[own + 1] - starts[own]);
    for (let member = 0, at = -1; member < members.length; member++) {
      at = bucket.indexOf(own, at + 1);
      members[member] = values[at];
    }
    return members.sort()[rank - 1 - starts[own]];
  };
}

function sortCrowded(order: Int32Array, ends: Int32Array, values: Float64Array): void {
  for (let bucket = 0, start = 0; bucket < ends.length; start = ends[bucket++]) {
    if (ends[bucket] - start <= CROWDED) {
      continue;
    }
    const members = order.subarray(start, ends[bucket]);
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
