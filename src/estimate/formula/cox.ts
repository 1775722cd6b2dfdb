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
  const { rows, columns } = matrix;
  const design = new Float64Array(rows * columns);
  for (const [j, values] of denseColumns(matrix).entries()) {
    for (let row = 0; row < rows; row++) {
      design[row * columns + j] = values[row];
    }
  }
  const likelihood = createPartialLikelihood({ time, order, seen, stratum, offset, design, columns });
  const { coefficients, covariance, logLikelihood, separation } = maximiseConcave(
    likelihood,
    new Float64Array(columns),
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
