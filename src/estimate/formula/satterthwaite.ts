import { quadraticForm } from '../../numerics/dense.ts';
import { blockDiagonal, type RegressionEstimates, type VarianceTerm } from './estimates.ts';
import { deltaCovariance, type VarianceOptimum } from './variance-search.ts';

/**
 * All that is differentiated by a normal model's variance parameters, as one vector: the variance terms, then Cov(β).
 */
export function joinEstimates(variances: readonly VarianceTerm[], covariance: Float64Array): Float64Array {
  const estimates = new Float64Array(variances.length + covariance.length);
  for (let at = 0; at < variances.length; at++) {
    estimates[at] = variances[at].estimate;
  }
  estimates.set(covariance, variances.length);
  return estimates;
}

/**
 * The covariance and the degrees of freedom of a normal model's estimates, from an optimum whose estimates are
 * `joinEstimates`. A variance v has 2v²/Var(v) degrees of freedom, with Var(v) by the delta method (Satterthwaite,
 * 1946; Giesbrecht and Burns, 1985), as in lmerTest and mmrm. Kenward and Roger's `correction` is added to Cov(β);
 * for one term, their degrees of freedom are these.
 */
export function normalInference(
  { estimates, jacobian, covariance }: VarianceOptimum,
  varianceCount: number,
  correction?: Float64Array,
): Pick<RegressionEstimates, 'covariance' | 'degreesOfFreedom'> {
  const ofCoefficients = estimates.subarray(varianceCount);
  const coefficientJacobian = jacobian.map((column) => column.subarray(varianceCount));
  const ofVariances = deltaCovariance(
    jacobian.map((column) => column.subarray(0, varianceCount)),
    covariance,
  );
  const gradient = new Float64Array(jacobian.length);
  return {
    covariance: blockDiagonal(
      correction?.map((value, at) => value + ofCoefficients[at]) ?? ofCoefficients,
      ofVariances,
    ),
    degreesOfFreedom(weights: Float64Array): number {
      const variance = quadraticForm(ofCoefficients, weights);
      for (let at = 0; at < gradient.length; at++) {
        gradient[at] = quadraticForm(coefficientJacobian[at], weights) / variance;
      }
      return 2 / quadraticForm(covariance, gradient);
    },
  };
}
