import { quadraticForm } from '../../numerics/dense.ts';
import { blockDiagonal, type Estimates, type VarianceTerm } from './estimates.ts';
import { deltaCovariance, type VarianceOptimum } from './variance-search.ts';

/** What follows from a normal model's variance parameters, in one array: the variance terms, then Cov(β). */
export function joinObserved(variances: readonly VarianceTerm[], covariance: Float64Array): Float64Array {
  const observed = new Float64Array(variances.length + covariance.length);
  for (let at = 0; at < variances.length; at++) {
    observed[at] = variances[at].estimate;
  }
  observed.set(covariance, variances.length);
  return observed;
}

/**
 * The covariance and the degrees of freedom of a normal model's estimates, from an optimum that observed
 * `joinObserved`. A variance v has 2v²/Var(v) degrees of freedom, with Var(v) by the delta method (Satterthwaite, 1946;
 * Giesbrecht and Burns, 1985), as in lmerTest and mmrm.
 */
export function normalInference(
  { observed, slopes, covariance }: Pick<VarianceOptimum, 'observed' | 'slopes' | 'covariance'>,
  varianceCount: number,
): Pick<Estimates, 'covariance' | 'degreesOfFreedom'> {
  const ofCoefficients = observed.subarray(varianceCount);
  const coefficientSlopes = slopes.map((slope) => slope.subarray(varianceCount));
  const ofVariances = deltaCovariance(
    slopes.map((slope) => slope.subarray(0, varianceCount)),
    covariance,
  );
  const gradient = new Float64Array(slopes.length);
  return {
    covariance: blockDiagonal(ofCoefficients, ofVariances),
    degreesOfFreedom(weights: Float64Array): number {
      const variance = quadraticForm(ofCoefficients, weights);
      for (let at = 0; at < gradient.length; at++) {
        gradient[at] = quadraticForm(coefficientSlopes[at], weights) / variance;
      }
      return 2 / quadraticForm(covariance, gradient);
    },
  };
}
