import { Matrix } from 'ml-matrix';
import { choleskyInverse, multiply } from '../../../numerics/dense.ts';
import type { CovarianceFit, PatternState, RepeatedDeviance } from './deviance.ts';
import { errorComponents } from './error-components.ts';

/**
 * What Kenward and Roger (1997) add to Φ = Cov(β), without the second derivatives of Σ: mmrm's Kenward-Roger-Linear.
 * That is 2Φ(Σ W_rs Q_rs)Φ − 2 Σ W_rs J_r Φ⁻¹ J_s, where J_r is the derivative of Φ by the variance parameter r, and W
 * is their covariance. The deviance must be at the fit's optimum.
 */
export function repeatedCorrection({ solution, patterns }: RepeatedDeviance, fit: CovarianceFit): Float64Array {
  const p = solution.size - 1;
  const square = (values: Float64Array): Matrix => Matrix.from1DArray(p, p, values);
  const components = errorComponents(fit);
  const standardised = new Float64Array(p * p);
  for (const pattern of patterns) {
    addWeightedSquares(pattern, meanSquaredError(pattern, components), standardised);
  }
  const root = square(solution.factor);
  const inverseRoot = square(choleskyInverse(solution.factor, p)).mmul(root);
  const correction = inverseRoot.mmul(square(standardised)).mmul(inverseRoot.transpose());
  const derivatives = fit.jacobian.map((column) => square(column.subarray(fit.variances.length)).mmul(root));
  for (const [r, derivative] of derivatives.entries()) {
    const weighted = Matrix.zeros(p, p);
    for (const [s, other] of derivatives.entries()) {
      weighted.add(Matrix.mul(other, fit.covariance[r * derivatives.length + s]));
    }
    correction.sub(derivative.mmul(weighted.transpose()));
  }
  return Float64Array.from(correction.mul(2).to1DArray());
}

/** The mean of E Σ⁻¹ E, where E is the error of the estimated Σ at the pattern's visits. */
function meanSquaredError({ visits, precision }: PatternState, components: readonly Float64Array[]): Float64Array {
  const t = visits.length;
  const order = Math.sqrt(components[0].length);
  const [error, half, whole, sum] = Array.from({ length: 4 }, () => new Float64Array(t * t));
  for (const component of components) {
    for (let j = 0; j < t; j++) {
      for (let k = 0; k <= j; k++) {
        error[j * t + k] = error[k * t + j] = component[visits[j] * order + visits[k]];
      }
    }
    multiply(error, precision, t, t, t, half);
    multiply(half, error, t, t, t, whole);
    for (let at = 0; at < sum.length; at++) {
      sum[at] += whole[at];
    }
  }
  return sum;
}

/** Adds Z' N Z over the pattern's subjects, where Z is the part of `weighted` that belongs to X. */
function addWeightedSquares({ visits, weighted }: PatternState, weights: Float64Array, sum: Float64Array): void {
  const t = visits.length;
  const p = Math.sqrt(sum.length);
  const m = p + 1;
  const product = new Float64Array(t * m);
  for (let first = 0; first < weighted.length; first += t * m) {
    multiply(weights, weighted.subarray(first), t, t, m, product);
    for (let j = 0; j < t; j++) {
      for (let a = 0; a < p; a++) {
        for (let b = 0; b < p; b++) {
          sum[a * p + b] += weighted[first + j * m + a] * product[j * m + b];
        }
      }
    }
  }
}
