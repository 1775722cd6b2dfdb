import { fromFree, type Scale, scaleSlope, toFree } from '../../../numerics/scale.ts';
import { correlationTerm, deviationTerm, type VarianceTerm } from '../estimates.ts';
import { joinEstimates } from '../satterthwaite.ts';
import { Unfittable } from '../unfittable.ts';
import { searchVariances } from '../variance-search.ts';
import type { CovarianceFit, RepeatedDeviance } from './deviance.ts';

const STARTING_CORRELATION = 0.4;

/**
 * One variance, and correlations that are powers of one `rho`: AR(1), given the visits' `positions` in the schedule,
 * or else compound symmetry.
 */
export function fitHomogeneous(deviance: RepeatedDeviance, positions: readonly number[] | undefined): CovarianceFit {
  const { covariance, derivatives, solution, patterns } = deviance;
  if (patterns.every(({ visits }) => visits.length < 2)) {
    throw new Unfittable('no subject has two visits');
  }
  const visits = Math.sqrt(covariance.length);
  const scale: Scale = { kind: 'logit', min: positions ? -1 : -1 / (visits - 1), max: 1 };
  const power = (j: number, k: number): number =>
    positions ? Math.abs(positions[j] - positions[k]) : Math.min(1, j - k);
  let [variance, rho] = [1, STARTING_CORRELATION];
  const byRho = (j: number, k: number): number => variance * power(j, k) * rho ** (power(j, k) - 1);
  const variances = (): VarianceTerm[] => [deviationTerm('sigma', Math.sqrt(variance)), correlationTerm('rho', rho)];
  const optimum = searchVariances({
    start: Float64Array.of(0, toFree(scale, rho)),
    roots: 0,
    deriveEstimates: () => joinEstimates(variances(), solution.covariance),
    deviance(point: Float64Array, gradient: Float64Array): number {
      [variance, rho] = [Math.exp(point[0]), fromFree(scale, point[1])];
      for (let j = 0; j < visits; j++) {
        for (let k = 0; k <= j; k++) {
          covariance[j * visits + k] = variance * rho ** power(j, k);
        }
      }
      const value = deviance.evaluate();
      gradient.fill(0);
      for (let j = 0; j < visits; j++) {
        for (let k = 0; k <= j; k++) {
          const derivative = derivatives[j * visits + k];
          gradient[0] += derivative * covariance[j * visits + k];
          if (k < j) {
            gradient[1] += derivative * byRho(j, k);
          }
        }
      }
      gradient[1] *= scaleSlope(scale, rho);
      return value;
    },
  });
  const covarianceDerivatives = (): Float64Array[] => [
    covariance.slice(),
    covariance.map((_, at) => {
      const [j, k] = [Math.floor(at / visits), at % visits];
      return k < j ? byRho(j, k) * scaleSlope(scale, rho) : 0;
    }),
  ];
  return { ...optimum, variances: variances(), covarianceDerivatives };
}
