import { cholesky, choleskyInverse, dot } from '../../numerics/dense.ts';
import type { PlannedParameter } from '../nonlinear/plan.ts';

/** In standard errors. */
const LONGEST_STEP = 1.5;

/** Measures the parameters that are free to move in standard errors: values = origin + C w, with C C' their covariance. */
export class Metric {
  readonly rows: readonly number[];
  private readonly parameters: readonly PlannedParameter[];
  private readonly factor: Float64Array;

  private constructor(parameters: readonly PlannedParameter[], rows: readonly number[], factor: Float64Array) {
    this.parameters = parameters;
    this.rows = rows;
    this.factor = factor;
  }

  /** Undefined unless the matrix is positive definite. */
  static fromCovariance(
    parameters: readonly PlannedParameter[],
    rows: readonly number[],
    covariance: Float64Array,
  ): Metric | undefined {
    const factor = covariance.slice();
    return cholesky(factor, rows.length) ? new Metric(parameters, rows, factor) : undefined;
  }

  /** C' g, for a gradient by the table's rows. */
  whiten(byRow: Float64Array): Float64Array {
    const { rows, factor } = this;
    const white = new Float64Array(rows.length);
    for (const [i, row] of rows.entries())
      for (let j = 0; j <= i; j++) white[j] += factor[i * rows.length + j] * byRow[row];
    return white;
  }

  /** Takes a step, cut short if it is long, and going at most half way to the end of any range. */
  move(values: Float64Array, step: Float64Array): Float64Array {
    const share = Math.min(1, LONGEST_STEP / Math.sqrt(dot(step, step)));
    const moved = values.slice();
    for (const [i, row] of this.rows.entries()) {
      const { low, high } = this.parameters[row];
      const change = share * dot(this.factor.subarray(i * step.length), step, i + 1);
      moved[row] += Math.min(Math.max(change, (low - values[row]) / 2), (high - values[row]) / 2);
    }
    return moved;
  }

  /** C H⁻¹ C', for a Hessian in standard errors. Undefined unless that is positive definite. */
  covariance(hessian: Float64Array): Float64Array | undefined {
    const n = this.rows.length;
    const inverse = invert(hessian, n);
    if (!inverse) return undefined;
    const rowOf = (i: number): Float64Array => this.factor.slice(i * n, (i + 1) * n).fill(0, i + 1);
    const left = this.rows.map((_, i) => rowOf(i).map((_, j) => dot(rowOf(i), inverse.subarray(j * n), n)));
    return hessian.map((_, at) => dot(left[Math.floor(at / n)], rowOf(at % n)));
  }
}

export function invert(matrix: Float64Array, n: number): Float64Array | undefined {
  const factor = matrix.slice();
  if (!cholesky(factor, n, 1e-12)) return undefined;
  const inverse = new Float64Array(n * n);
  choleskyInverse(factor, n, inverse);
  return inverse;
}
