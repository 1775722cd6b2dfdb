import { cholesky } from '../../numerics/dense.ts';
import type { Covariance } from './estimates.ts';

/** The most that printing a correlation to three digits changes it. */
const ROUNDING = 5e-4;

/**
 * Builds a covariance matrix from printed figures. Their rounding can leave it slightly indefinite, so the correlations
 * are shrunk towards 0 by the little that mends it. A matrix that is further off is left for its user to refuse.
 */
export function covarianceFrom(
  errors: ReadonlyMap<string, number>,
  correlation: (a: string, b: string) => number,
): Covariance | undefined {
  const names = [...errors.keys()];
  const n = names.length;
  if (n === 0) return undefined;
  const shrunk = (by: number): Float64Array =>
    Float64Array.from(
      names.flatMap((a) => names.map((b) => (a === b ? 1 : (correlation(a, b) + correlation(b, a)) / 2 / (1 + by)))),
    );
  const mendings = [0, ...[1e-6, 1e-4, 1e-3, 1e-2, 0.1, 0.3, 1].map((share) => share * n * ROUNDING)];
  const correlations = shrunk(mendings.find((by) => cholesky(shrunk(by), n)) ?? 0);
  const sds = [...errors.values()];
  return { names, matrix: correlations.map((value, cell) => value * (sds[Math.floor(cell / n)] * sds[cell % n])) };
}
