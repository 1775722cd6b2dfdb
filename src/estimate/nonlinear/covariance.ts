import type { Estimates } from './estimates.ts';

/** The covariance of the estimates of two rows of the parameter table. NaN if either has no standard error. */
export function covarianceOf({ covariance }: Estimates, first: number, second: number): number {
  const { rows = [], matrix = [] } = covariance ?? {};
  const [i, j] = [rows.indexOf(first), rows.indexOf(second)];
  return i < 0 || j < 0 ? Number.NaN : matrix[i * rows.length + j];
}

export const standardErrorOf = (estimates: Estimates, row: number): number =>
  Math.sqrt(covarianceOf(estimates, row, row));

/** Whether `values` are within so many standard errors of the estimates, in every row that has one. */
export function isWithin(distance: number, values: Float64Array, estimates: Estimates): boolean {
  return !values.some(
    (value, row) => Math.abs(value - estimates.values[row]) >= distance * standardErrorOf(estimates, row),
  );
}
