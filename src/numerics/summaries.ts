import { normalQuantile } from './distributions.ts';

/** The mean is NaN if there are no values. */
export function mean(values: ArrayLike<number>): number {
  // Summing about the first value keeps the mean of equal values exact, and so their variance 0.
  const origin = Number.isFinite(values[0]) ? values[0] : 0;
  let sum = 0;
  for (let index = 0; index < values.length; index++) {
    sum += values[index] - origin;
  }
  return origin + sum / values.length;
}

export function sumOfSquares(values: ArrayLike<number>, about: number): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) {
    const deviation = values[index] - about;
    sum += deviation * deviation;
  }
  return sum;
}

/** The sample variance, with the divisor n − 1. It is NaN for fewer than two values. */
export function variance(values: ArrayLike<number>): number {
  return values.length < 2 ? Number.NaN : sumOfSquares(values, mean(values)) / (values.length - 1);
}

export function standardDeviation(values: ArrayLike<number>): number {
  return Math.sqrt(variance(values));
}

/** R's default quantile (type 7) of values in ascending order; NaN if there are none. */
export function quantileOfSorted(sorted: ArrayLike<number>, p: number): number {
  if (sorted.length === 0) {
    return Number.NaN;
  }
  const position = (sorted.length - 1) * p;
  const below = Math.floor(position);
  const share = position - below;
  if (share === 0 || sorted[below] === sorted[below + 1]) {
    return sorted[below];
  }
  return (1 - share) * sorted[below] + share * sorted[below + 1];
}

/** R's default quantile (type 7) of values in any order. */
export function quantile(values: ArrayLike<number>, p: number): number {
  return quantileOfSorted(Float64Array.from(values).sort(), p);
}

/** Wilson's score interval for a share. */
export function wilsonInterval(successes: number, trials: number, level = 0.95): { lower: number; upper: number } {
  const z = normalQuantile(0.5 + level / 2);
  const centre = (successes + (z * z) / 2) / (trials + z * z);
  const reach = (z * Math.sqrt((successes * (trials - successes)) / trials + (z * z) / 4)) / (trials + z * z);
  return { lower: successes === 0 ? 0 : centre - reach, upper: successes === trials ? 1 : centre + reach };
}
