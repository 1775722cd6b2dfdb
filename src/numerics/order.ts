/** Past this many values in a bucket, insertion is slower than a comparison sort. */
const CROWDED = 32;

/**
 * The positions of the values in ascending order, without those of NaN. Values are dealt into buckets by size first,
 * which for the few hundred of a trial is several times as fast as a comparison sort.
 */
export function ascendingOrder(values: Float64Array): Int32Array {
  const { length } = values;
  let least = Infinity;
  let most = -Infinity;
  for (let index = 0; index < length; index++) {
    if (values[index] < least) least = values[index];
    if (values[index] > most) most = values[index];
  }
  const buckets = 2 * length;
  // With an infinite or empty range, the product below is NaN or 0, which puts every value in the first bucket.
  const scale = (buckets - 1) / (most - least);
  const space = new Int32Array(2 * length + buckets + 1);
  const bucketOf = space.subarray(length, 2 * length);
  // NaN has a last bucket of its own.
  const ends = space.subarray(2 * length);
  let crowded = false;
  for (let index = 0; index < length; index++) {
    bucketOf[index] = Number.isNaN(values[index]) ? buckets : ((values[index] - least) * scale) | 0;
    if (++ends[bucketOf[index]] > CROWDED && bucketOf[index] < buckets) crowded = true;
  }
  const order = space.subarray(0, length - ends[buckets]);
  for (let bucket = 0, sum = 0; bucket <= buckets; bucket++) {
    sum += ends[bucket];
    ends[bucket] = sum;
  }
  for (let index = length - 1; index >= 0; index--) space[--ends[bucketOf[index]]] = index;
  if (crowded) sortCrowded(order, ends, values);
  sortByInsertion(order, values);
  return order;
}

function sortCrowded(order: Int32Array, starts: Int32Array, values: Float64Array): void {
  for (let bucket = 0; bucket + 1 < starts.length; bucket++) {
    if (starts[bucket + 1] - starts[bucket] <= CROWDED) continue;
    const members = order.subarray(starts[bucket], starts[bucket + 1]);
    const isTied = members.every((index) => values[index] === values[members[0]]);
    if (!isTied) members.sort((a, b) => values[a] - values[b] || 0);
  }
}

function sortByInsertion(order: Int32Array, values: Float64Array): void {
  for (let next = 1; next < order.length; next++) {
    const index = order[next];
    const value = values[index];
    let place = next;
    for (; place > 0 && values[order[place - 1]] > value; place--) order[place] = order[place - 1];
    order[place] = index;
  }
}
