import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import type { Estimates } from '../nonlinear/estimates.ts';
import type { PlannedParameter } from '../nonlinear/plan.ts';

/** In standard errors. */
const LONGEST_STEP = 1.5;

/** Undefined unless the matrix is positive definite, of which the library would say nothing. */
function decompose(entries: Float64Array): CholeskyDecomposition | undefined {
  const n = Math.sqrt(entries.length);
  const matrix = Matrix.from1DArray(n, n, entries);
  if (!entries.every(Number.isFinite)) return undefined;
  const cholesky = new CholeskyDecomposition(Matrix.add(matrix, matrix.transpose()).div(2));
  return cholesky.isPositiveDefinite() ? cholesky : undefined;
}

/** C H⁻¹ C', by default with C the identity. Undefined unless H is positive definite. */
export function inverseOf(
  hessian: Float64Array,
  outer: Matrix = Matrix.eye(Math.sqrt(hessian.length)),
): Float64Array | undefined {
  const solved = decompose(hessian)?.solve(outer.transpose());
  return solved && Float64Array.from(outer.mmul(solved).to1DArray());
}

/** Measures the parameters that are free to move in standard errors: values = origin + C w, with C C' their covariance. */
export interface Metric {
  readonly rows: readonly number[];
  readonly factor: Matrix;
  /** C' g, for a gradient by the table's rows. */
  whiten(byRow: Float64Array): Float64Array;
  /** Takes a step, cut short if it is long, and going at most half way to the end of any range. */
  move(values: Float64Array, step: Float64Array): Float64Array;
}

export function metricOf(
  parameters: readonly PlannedParameter[],
  covariance: Estimates['covariance'],
): Metric | undefined {
  const factor = covariance && decompose(covariance.matrix)?.lowerTriangularMatrix;
  if (!covariance || !factor) return undefined;
  const { rows } = covariance;
  return {
    rows,
    factor,
    whiten: (byRow) =>
      Float64Array.from(
        Matrix.rowVector(rows.map((row) => byRow[row]))
          .mmul(factor)
          .to1DArray(),
      ),
    move(values, step): Float64Array {
      const share = Math.min(1, LONGEST_STEP / Math.hypot(...step));
      const changes = factor.mmul(Matrix.columnVector(step)).mul(share).to1DArray();
      const moved = values.slice();
      for (const [at, row] of rows.entries()) {
        const { low, high } = parameters[row];
        moved[row] += Math.min(Math.max(changes[at], (low - values[row]) / 2), (high - values[row]) / 2);
      }
      return moved;
    },
  };
}
