import { multiply, multiplyRows, quadraticForm } from '../../numerics/dense.ts';
import { crossProduct } from './design/sparse-rows.ts';
import type { Influence, RegressionEstimates } from './estimates.ts';
import type { Regression } from './regression.ts';

/** Below this share of the model's own variance, a sandwich variance is the rounding error of residuals that are 0. */
const VANISHING = 1e-10;

export function influenceOf({ influence }: RegressionEstimates): Influence {
  if (!influence) {
    throw new Error('only a model of independent rows has their influences');
  }
  return influence();
}

/**
 * `vcovHC(type = "HC0")`: the coefficients' covariance C becomes C X′ diag(score²) X C, and their tests z tests.
 * A term that rests on rows without any residual is not tested.
 */
export function withSandwich({ basis: { matrix } }: Regression, estimates: RegressionEstimates): RegressionEstimates {
  const { scores, bread } = influenceOf(estimates);
  const p = matrix.columns;
  const [half, sandwich] = [new Float64Array(p * p), new Float64Array(p * p)];
  multiply(bread, crossProduct(matrix, multiplyRows(scores, scores)), p, p, p, half);
  multiply(half, bread, p, p, p, sandwich);
  const covariance = estimates.covariance.slice();
  for (let j = 0; j < p; j++) {
    covariance.set(sandwich.subarray(j * p, (j + 1) * p), j * (p + estimates.variances.length));
  }
  const degreesOfFreedom = (weights: Float64Array): number =>
    weights.length === p && quadraticForm(sandwich, weights) < VANISHING * quadraticForm(bread, weights)
      ? Number.NaN
      : Infinity;
  return { ...estimates, covariance, degreesOfFreedom };
}
