interface Histogram {
  readonly start: number;
  readonly width: number;
  readonly counts: readonly number[];
}

/** Equal bins from the least value to the greatest; none if the values do not vary. */
export function histogram(values: Float64Array, bins: number): Histogram {
  const start = values.reduce((least, value) => Math.min(least, value), Infinity);
  const width = (values.reduce((most, value) => Math.max(most, value), -Infinity) - start) / bins;
  if (!(width > 0)) {
    return { start, width, counts: [] };
  }
  const counts = new Array<number>(bins).fill(0);
  for (const value of values) {
    counts[Math.min(bins - 1, Math.floor((value - start) / width))]++;
  }
  return { start, width, counts };
}
