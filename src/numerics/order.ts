/** Past this many values in a bucket, insertion is slower than a comparison sort. */
const CROWDED = 32;

/**
 * The positions of the values in ascending order, without those of NaN. Values are dealt into buckets by size first,
 * which for the few hundred of a trial is several times as fast as a comparison sort.
 */
export function ascendingOrder(values: Float64Array): number[] {
  let least = Infinity;
  let most = -Infinity;
  for (let index = 0; index < values.length; index++) {
    if (values[index] < least) least = values[index];
    if (values[index] > most) most = values[index];
  }
  // With an infinite or empty range, the product below is NaN or 0, which puts every value in the first bucket.
  const scale = (values.length - 1) / (most - least);
  const free: number[] = new Array(values.length + 1).fill(0);
  for (let index = 0; index < values.length; index++) {
    if (!Number.isNaN(values[index])) free[(((values[index] - least) * scale) | 0) + 1]++;
  }
  for (let bucket = 0; bucket < values.length; bucket++) free[bucket + 1] += free[bucket];
  const order: number[] = new Array(free[values.length]).fill(0);
  for (let index = 0; index < values.length; index++) {
    if (!Number.isNaN(values[index])) order[free[((values[index] - least) * scale) | 0]++] = index;
  }
  for (let bucket = 0, start = 0; start < order.length; start = free[bucket++]) {
    if (free[bucket] - start > CROWDED) sortByComparison(order, start, free[bucket], values);
  }
  sortByInsertion(order, values);
  return order;
}

function sortByComparison(order: number[], start: number, end: number, values: Float64Array): void {
  const sorted = order.slice(start, end).sort((a, b) => values[a] - values[b] || 0);
  for (let place = start; place < end; place++) order[place] = sorted[place - start];
}

function sortByInsertion(order: number[], values: Float64Array): void {
  for (let next = 1; next < order.length; next++) {
    const index = order[next];
    let place = next;
    for (; place > 0 && values[order[place - 1]] > values[index]; place--) order[place] = order[place - 1];
    order[place] = index;
  }
}
