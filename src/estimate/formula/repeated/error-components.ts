import { addMultiple, cholesky } from '../../../numerics/dense.ts';
import { Unfittable } from '../unfittable.ts';
import type { CovarianceFit } from './deviance.ts';

/**
 * The error of the estimated Σ as a sum of independent parts: each matrix, of which only the lower triangle is written,
 * times a standard normal.
 */
export function errorComponents({ covariance, covarianceDerivatives }: CovarianceFit): Float64Array[] {
  const derivatives = covarianceDerivatives();
  const count = derivatives.length;
  const root = covariance.slice();
  if (!cholesky(root, count)) {
    throw new Unfittable('the data cannot tell the variances apart');
  }
  return derivatives.map(({ length }, component) => {
    const sum = new Float64Array(length);
    for (let variable = component; variable < count; variable++) {
      addMultiple(derivatives[variable], root[variable * count + component], sum);
    }
    return sum;
  });
}
