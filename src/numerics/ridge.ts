import { cholesky } from './dense.ts';

/** The ridges to try on a matrix that is not positive definite as it is. */
export interface RidgeSchedule {
  /** The first ridge, the factor from each to the next, and the size at which to give up. */
  readonly first: number;
  readonly growth: number;
  readonly limit: number;
  /** What a ridge of 1 adds to a diagonal element of this size. By default, 1. */
  unit?(diagonal: number): number;
  /** As for `cholesky`. */
  readonly tolerance?: number;
}

/**
 * Writes the Cholesky factor of a symmetric matrix, after raising its diagonal by the first ridge that makes it positive
 * definite. Gives that ridge: 0 if none is needed, and NaN if none will do. The matrix is left as it is.
 */
export function ridgeCholesky(matrix: Float64Array, n: number, factor: Float64Array, schedule: RidgeSchedule): number {
  for (let ridge = 0; ridge < schedule.limit; ridge = ridge * schedule.growth || schedule.first) {
    for (let at = 0; at < n * n; at++) {
      factor[at] = matrix[at];
    }
    addRidge(factor, n, ridge, schedule);
    if (cholesky(factor, n, schedule.tolerance)) {
      return ridge;
    }
  }
  return Number.NaN;
}

/** Raises the diagonal of a matrix by a ridge, in the schedule's units. */
export function addRidge(matrix: Float64Array, n: number, ridge: number, { unit }: RidgeSchedule): void {
  for (let at = 0; at < n * n; at += n + 1) {
    matrix[at] += ridge * (unit?.(matrix[at]) ?? 1);
  }
}

/** Below this share of their size, correlations that still give no factor never will. */
const LEAST_SHARE = 1e-3;

/**
 * Shrinks the correlations of a covariance matrix, a tenth at a time, until it has a Cholesky factor within the
 * tolerance. Unlike a ridge, this keeps the variances. Undefined if it takes a share of them below `leastShare`.
 */
export function shrinkCorrelations(
  covariance: Float64Array,
  n: number,
  tolerance: number,
  leastShare = LEAST_SHARE,
): { shrunk: Float64Array; factor: Float64Array } | undefined {
  for (let share = 1; share > leastShare; share *= 0.9) {
    const shrunk = covariance.map((value, at) => (at % (n + 1) === 0 ? value : share * value));
    const factor = shrunk.slice();
    if (cholesky(factor, n, tolerance)) {
      return { shrunk, factor };
    }
  }
  return undefined;
}
