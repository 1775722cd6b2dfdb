import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { Whitening } from '../../numerics/mcmc/whitening.ts';
import { fromFree, type Scale, scaleRange, scaleSlope, toFree } from '../../numerics/scale.ts';
import type { Estimates } from '../nonlinear/estimates.ts';
import { OWN_SCALE } from '../nonlinear/location-scales.ts';
import type { MethodPlan } from '../nonlinear/plan.ts';

/** The limit on the length of a step, in standard errors. */
const LONGEST_STEP = 1.5;

/** Cholesky's decomposition of the symmetrised matrix, or undefined unless that is positive definite. */
function decompose(entries: Float64Array): CholeskyDecomposition | undefined {
  const n = Math.sqrt(entries.length);
  const matrix = Matrix.from1DArray(n, n, entries);
  if (!entries.every(Number.isFinite)) {
    return undefined;
  }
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

/**
 * Measures the parameters that are free to move in standard errors: x = origin + C z, where x has each value on the
 * scale that it steps on, and C C' is the covariance of x.
 */
export interface Metric {
  readonly rows: readonly number[];
  /** Turns a gradient by the table's rows, taken at `values`, into the gradient by z. */
  whiten(values: Float64Array, byRow: Float64Array): Float64Array;
  /** Takes a step, cut short if it is long, and going at most half way to the end of any range. */
  move(values: Float64Array, step: Float64Array): Float64Array;
  /** The covariance of the values, given the Hessian by z: by default, the one that the metric was made from. */
  covarianceAt(values: Float64Array, hessian?: Float64Array): Estimates['covariance'];
}

export function metricOf(
  plan: MethodPlan,
  wanted: readonly Scale[],
  { values: origin, covariance }: Pick<Estimates, 'values' | 'covariance'>,
): Metric | undefined {
  const root = covariance && decompose(covariance.matrix)?.lowerTriangularMatrix;
  const precision = covariance && inverseOf(covariance.matrix);
  if (!covariance || !root || !precision) {
    return undefined;
  }
  const { rows } = covariance;
  const scales = rows.map((row, at): Scale => {
    const scale = wanted[row];
    // A value that is ill known even with the others held may be near an end of its range, where the free scale is flat.
    const isKnown = precision[at * (rows.length + 1)] * scaleSlope(scale, origin[row]) ** 2 > 1;
    return isKnown ? scale : OWN_SCALE;
  });
  const derivativesAt = (values: Float64Array): number[] => rows.map((row, at) => scaleSlope(scales[at], values[row]));
  const factor = root.divColumnVector(derivativesAt(origin));
  const whitening = new Whitening(new Float64Array(rows.length), Float64Array.from(factor.to1DArray()));
  const jacobianAt = (values: Float64Array): Matrix => factor.clone().mulColumnVector(derivativesAt(values));
  return {
    rows,
    whiten: (values, byRow) =>
      whitening.whitenGradient(
        Float64Array.from(derivativesAt(values), (derivative, at) => derivative * byRow[rows[at]]),
      ),
    move(values, step): Float64Array {
      const share = Math.min(1, LONGEST_STEP / Math.hypot(...step));
      const changes = whitening.toOriginal(step, new Float64Array(rows.length)).map((change) => share * change);
      const moved = values.slice();
      for (const [at, row] of rows.entries()) {
        const { low, high } = plan.parameters[row];
        const lowest = Math.max(low, scaleRange(scales[at])[0]);
        const [from, least, most] = [values[row], lowest, high].map((value) => toFree(scales[at], value));
        moved[row] = fromFree(
          scales[at],
          from + Math.min(Math.max(changes[at], (least - from) / 2), (most - from) / 2),
        );
      }
      return moved;
    },
    covarianceAt(values, hessian = Float64Array.from(Matrix.eye(rows.length).to1DArray())): Estimates['covariance'] {
      const matrix = inverseOf(hessian, jacobianAt(values));
      return matrix && { rows, matrix };
    },
  };
}
