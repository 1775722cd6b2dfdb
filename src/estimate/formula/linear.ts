import { choleskyInverse } from '../../numerics/dense.ts';
import { LOG_TWO_PI } from '../../numerics/distributions.ts';
import { blockDiagonal, deviationTerm, type RegressionEstimates } from './estimates.ts';
import { fitMean, type Regression } from './regression.ts';

/** R's `lm`. Its likelihood is at the maximum, and its `sigma` is on the residual degrees of freedom. */
export function fitLinear(regression: Regression): RegressionEstimates {
  const { rows, columns } = regression.basis.matrix;
  const { coefficients, factor, residuals, sumOfSquares } = fitMean(regression);
  const df = rows - columns;
  const variance = sumOfSquares / df;
  const bread = choleskyInverse(factor, columns).map((value) => value * variance);
  return {
    coefficients,
    variances: [deviationTerm('sigma', Math.sqrt(variance))],
    covariance: blockDiagonal(bread, Float64Array.of(variance / (2 * df))),
    minus2LogLikelihood: rows * (LOG_TWO_PI + Math.log(sumOfSquares / rows) + 1),
    degreesOfFreedom: () => df,
    influence: () => ({ scores: residuals.map((value) => value / variance), bread }),
    predict: () => {
      const fitted = regression.response.map((value, row) => value - residuals[row]);
      return {
        population: fitted,
        individual: fitted,
        weighted: residuals.map((value) => value / Math.sqrt(variance)),
      };
    },
  };
}
