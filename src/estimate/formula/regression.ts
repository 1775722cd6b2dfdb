import { addMultiple, cholesky, choleskySolve, dot } from '../../numerics/dense.ts';
import { allocate } from '../../numerics/slab.ts';
import type { Fit } from '../fit.ts';
import type { DesignBasis } from './design/basis.ts';
import type { ModelFrame } from './design/frame.ts';
import { combineColumns, combineRows, scaleRows } from './design/sparse-rows.ts';
import { Unfittable } from './unfittable.ts';

/** What every kind of regression is given. */
export interface Regression {
  readonly frame: ModelFrame;
  readonly basis: DesignBasis;
  readonly response: Float64Array;
  /** Residuals whose squares add up to no more than this are the response's rounding error. */
  roundingSquares(): number;
  readonly offset: Float64Array | undefined;
  readonly restartFrom: Pick<Fit, 'terms'> | undefined;
}

export interface LeastSquares {
  readonly coefficients: Float64Array;
  /** The Cholesky factor of X'X. */
  readonly factor: Float64Array;
  readonly residuals: Float64Array;
  readonly sumOfSquares: number;
}

export function leastSquares(
  { matrix, gram }: DesignBasis,
  response: Float64Array,
  offset?: Float64Array,
): LeastSquares {
  const factor = gram.slice();
  if (!cholesky(factor, matrix.columns)) {
    throw new Unfittable('the columns of the design are nearly dependent');
  }
  const residuals = allocate(Float64Array, response.length);
  residuals.set(response);
  if (offset) {
    addMultiple(offset, -1, residuals);
  }
  const coefficients = new Float64Array(matrix.columns);
  const size = dot(residuals, residuals);
  let sumOfSquares = size;
  for (let pass = 0; pass < 2; pass++) {
    const step = combineRows(matrix, residuals);
    choleskySolve(factor, step.length, step);
    addMultiple(step, 1, coefficients);
    scaleRows(step, -1);
    combineColumns(matrix, step, residuals, residuals);
    sumOfSquares = dot(residuals, residuals);
    // A second pass recovers the digits that the normal equations lose when the residuals are small beside the mean.
    if (sumOfSquares > 1e-4 * size) {
      break;
    }
  }
  return { coefficients, factor, residuals, sumOfSquares };
}

/**
 * Least squares starts every normal model. Mixed models then fit its residuals, which keeps large means out of sums.
 */
export function fitMean({ basis, response, offset, roundingSquares }: Regression): LeastSquares {
  if (basis.matrix.rows <= basis.matrix.columns) {
    throw new Unfittable('there are no more rows than coefficients');
  }
  const fit = leastSquares(basis, response, offset);
  if (fit.sumOfSquares <= roundingSquares()) {
    throw new Unfittable('the model fits the response exactly, so it has no residual variance');
  }
  return fit;
}
