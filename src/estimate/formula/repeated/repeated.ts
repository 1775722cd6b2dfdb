import { combineColumns, scaleRows } from '../design/sparse-rows.ts';
import { type Predictions, type RegressionEstimates, varianceNames } from '../estimates.ts';
import type { NormalMixed, RepeatedMeasures } from '../plan.ts';
import { fitMean, type Regression } from '../regression.ts';
import { normalInference } from '../satterthwaite.ts';
import { type CovarianceFit, RepeatedDeviance } from './deviance.ts';
import { fitHomogeneous } from './homogeneous.ts';
import { repeatedCorrection } from './kenward-roger.ts';
import { fitUnstructured } from './unstructured.ts';
import { type Attendance, findAttendance } from './visits.ts';

/** The best Σ for the residuals of least squares, which the search sees with variance 1, whatever their `unit`. */
export interface RepeatedOptimum {
  readonly leastSquares: Float64Array;
  readonly unit: number;
  readonly attendance: Attendance;
  readonly deviance: RepeatedDeviance;
  readonly fit: CovarianceFit;
}

export function fitCovariance(regression: Regression, model: RepeatedMeasures, reml: boolean): RepeatedOptimum {
  const { frame, basis } = regression;
  const { rows, columns } = basis.matrix;
  const mean = fitMean(regression);
  const unit = Math.sqrt(mean.sumOfSquares / rows);
  scaleRows(mean.residuals, 1 / unit);
  const attendance = findAttendance(frame, model, basis.matrix, mean.residuals);
  const { levels } = attendance.visit;
  const deviance = new RepeatedDeviance(attendance, columns, reml);
  const fit =
    model.structure === 'us'
      ? fitUnstructured(deviance, unstructuredNames(model, levels))
      : fitHomogeneous(deviance, model.structure === 'ar1' ? positionsOf(levels, model.schedule) : undefined);
  return { leastSquares: mean.coefficients, unit, attendance, deviance, fit };
}

/** R's `mmrm`. */
export function fitRepeated(regression: Regression, model: RepeatedMeasures & NormalMixed): RegressionEstimates {
  const { basis, response, offset } = regression;
  const { rows, columns } = basis.matrix;
  const { reml } = model;
  const { leastSquares, unit, attendance, deviance, fit } = fitCovariance(regression, model, reml);
  const { codes, count } = attendance.visit;
  const correction = model.kenwardRoger
    ? repeatedCorrection(deviance, fit).map((value) => value * unit * unit)
    : undefined;
  const units = fit.variances.map(({ scale }) => (scale?.kind === 'log' ? unit : 1));
  for (const values of [fit.estimates, ...fit.jacobian]) {
    for (let at = 0; at < values.length; at++) {
      values[at] *= at < units.length ? units[at] : unit * unit;
    }
  }
  const coefficients = leastSquares.map((value, j) => value + unit * deviance.solution.coefficients[j]);
  return {
    coefficients,
    variances: fit.variances.map((term, at) => ({ ...term, estimate: fit.estimates[at] })),
    ...normalInference(fit, units.length, correction),
    minus2LogLikelihood:
      fit.deviance + 2 * (reml ? rows - columns : rows) * Math.log(unit) + (reml ? basis.logScale : 0),
    bicCount: attendance.subjects,
    boundary: fit.variances.some(({ mark }) => mark)
      ? 'nobody attended both of two visits, so their correlation is unknown'
      : undefined,
    predict(): Predictions {
      const fitted = combineColumns(basis.matrix, coefficients, offset);
      const deviation = (row: number): number => unit * Math.sqrt(deviance.covariance[codes[row] * (count + 1)]);
      return {
        population: fitted,
        individual: fitted,
        weighted: fitted.map((value, row) => (response[row] - value) / deviation(row)),
      };
    },
  };
}

export function unstructuredNames({ visit, subject }: RepeatedMeasures, levels: readonly string[]): string[] {
  return varianceNames(
    levels.map((level) => visit.label + level),
    subject.label,
  );
}

/** Each visit's place in the schedule, so that a visit that nobody attended still keeps its neighbours apart. */
function positionsOf(levels: readonly string[], schedule: readonly string[] = []): number[] {
  const positions = levels.map((level) => schedule.indexOf(level));
  return positions.includes(-1) ? [...levels.keys()] : positions;
}
