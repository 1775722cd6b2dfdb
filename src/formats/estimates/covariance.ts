import { EigenvalueDecomposition } from 'ml-matrix';
import type { Site } from '../../errors/site.ts';
import type { Covariance } from './estimates.ts';

/** The most that printing a correlation to three digits changes it. */
export const ROUNDING = 5e-4;
/** The least eigenvalue that a mended matrix is left with, so that it can be inverted. */
const LEAST_EIGENVALUE = 1e-8;

/**
 * Builds a covariance matrix from printed figures. Their rounding can leave it slightly indefinite, so the correlations
 * are shrunk towards 0 by the little that mends it. A matrix that is further off is left for its user to refuse.
 * `correlation` gives NaN for one that is not known.
 */
export function covarianceFrom(
  errors: ReadonlyMap<string, number>,
  correlation: (a: string, b: string) => number,
  rounding = ROUNDING,
): Covariance | undefined {
  const names = [...errors.keys()];
  const n = names.length;
  if (n === 0) {
    return undefined;
  }
  const printed = names.map((a) => names.map((b) => (a === b ? 1 : (correlation(a, b) + correlation(b, a)) / 2)));
  const eigenvalues = new EigenvalueDecomposition(printed.map((row) => row.map((r) => r || 0))).realEigenvalues;
  // Dividing the correlations by 1 + s turns each eigenvalue λ into (λ + s)/(1 + s).
  const shortfall = LEAST_EIGENVALUE - Math.min(...eigenvalues);
  const shrinkage = shortfall > 0 && shortfall <= n * rounding ? shortfall : 0;
  const sds = [...errors.values()];
  const cells = printed.flatMap((row, i) => row.map((r, j) => (i === j ? r : r / (1 + shrinkage)) * (sds[i] * sds[j])));
  return { names, matrix: Float64Array.from(cells) };
}

/** The same standard errors, with every correlation taken as 0. */
export function withoutCorrelations({ names, matrix }: Covariance): Covariance {
  return { names, matrix: matrix.map((cell, at) => (at % (names.length + 1) === 0 ? cell : 0)) };
}

/** Refuses to use some rows of a matrix together unless their correlations are known: 0 may be far from the truth. */
export function requireCorrelations({ names, matrix }: Covariance, rows: readonly number[], site: Site): void {
  for (const i of rows) {
    const j = rows.find((other) => Number.isNaN(matrix[i * names.length + other]));
    if (j !== undefined) {
      const which = i === j ? `the terms that make up '${names[i]}'` : `'${names[i]}' and '${names[j]}'`;
      site.fail(
        `these results have standard errors, but lack the correlations of ${which}: put the file that holds them beside the estimates, or say 'correlations: none' to take the estimates as independent`,
      );
    }
  }
}
