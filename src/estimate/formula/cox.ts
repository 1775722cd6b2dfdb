import { createPartialLikelihood } from '../../numerics/partial-likelihood.ts';
import { maximiseConcave, SEPARATED } from './concave.ts';
import { denseColumns } from './design/sparse-rows.ts';
import type { Survival } from './design/survival.ts';
import type { RegressionEstimates } from './estimates.ts';
import type { Regression } from './regression.ts';

/** R's `coxph`, with Efron's ties. */
export function fitCox(
  { basis: { matrix }, offset }: Regression,
  { time, order, seen, stratum, events }: Survival,
): RegressionEstimates {
  const likelihood = createPartialLikelihood({ time, order, seen, stratum, offset, columns: denseColumns(matrix) });
  const { coefficients, covariance, logLikelihood, separation } = maximiseConcave(
    likelihood,
    new Float64Array(matrix.columns),
  );
  return {
    coefficients,
    variances: [],
    covariance,
    minus2LogLikelihood: -2 * logLikelihood,
    bicCount: events,
    boundary: separation && SEPARATED,
    isSeparated: separation?.affects,
  };
}
