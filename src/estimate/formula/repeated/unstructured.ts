import { cholesky } from '../../../numerics/dense.ts';
import { minimize, type Objective } from '../../../numerics/minimize.ts';
import { shrinkCorrelations } from '../../../numerics/ridge.ts';
import { varianceTerms } from '../estimates.ts';
import { joinEstimates } from '../satterthwaite.ts';
import { Unfittable } from '../unfittable.ts';
import { invertCurvature, NEAR_ENOUGH } from '../variance-search.ts';
import { ElementCurvature } from './curvature.ts';
import type { CovarianceFit, RepeatedDeviance } from './deviance.ts';

const MOST_ITERATIONS = 100;
/** A search that takes more steps than this goes on with the exact Hessian. */
const ROUGH_STEPS = 6;
/** The residuals have the variance 1, so a search that takes a visit's below this was on its way to 0. */
const NO_VARIANCE = 1e-8;

/**
 * Newton's method on the elements of Σ themselves, with scoring steps where the Hessian is not positive definite.
 * The covariance of two visits that nobody attended both of is left out.
 */
export function fitUnstructured(deviance: RepeatedDeviance, names: readonly string[]): CovarianceFit {
  const { covariance, derivatives, solution } = deviance;
  const visits = Math.sqrt(covariance.length);
  writeResidualCovariance(deviance, visits);
  const elements = [...covariance.keys()].filter((place) => !Number.isNaN(covariance[place]));
  const k = elements.length;
  const curvature = new ElementCurvature(deviance, elements);
  const objective: Objective = (point, gradient) => {
    for (let at = 0; at < k; at++) {
      covariance[elements[at]] = point[at];
    }
    const value = deviance.evaluate();
    for (let at = 0; at < k; at++) {
      gradient[at] = derivatives[elements[at]];
    }
    return value;
  };
  const factor = new Float64Array(k * k);
  let step = 0;
  const { value, promised } = minimize(objective, startingPoint(covariance, elements, visits), {
    newton: true,
    maxStep: Number.POSITIVE_INFINITY,
    maxIterations: MOST_ITERATIONS,
    tolerance: 1e-8,
    curvature(_, hessian): void {
      if (step > 0) {
        curvature.writeObserved(hessian, step > ROUGH_STEPS);
      }
      factor.set(hessian);
      if (step++ === 0 || !cholesky(factor, k)) {
        curvature.writeExpected(hessian);
      }
    },
  });
  curvature.writeObserved(factor, true);
  const ofElements = promised < NEAR_ENOUGH && invertCurvature(factor, k);
  const isComplete = k === (visits * (visits + 1)) / 2;
  if (!ofElements || (isComplete && !cholesky(covariance.slice(), visits))) {
    const cause = covariance.some((value, place) => place % (visits + 1) === 0 && value < NO_VARIANCE)
      ? "since the formula fits one of them exactly; if that is the baseline, leave it out with 'where'"
      : 'as when too few subjects attend one';
    throw new Unfittable(`the covariance matrix of the visits is singular, ${cause}`);
  }
  const variances = varianceTerms(names, covariance, false);
  const estimates = joinEstimates(variances, solution.covariance);
  const jacobian = elements.map((place, element) => {
    const derivative = new Float64Array(estimates.length);
    writeTermDerivatives(estimates, visits, Math.floor(place / visits), place % visits, derivative);
    curvature.writeCovarianceDerivative(element, derivative.subarray(variances.length));
    return derivative;
  });
  const covarianceDerivatives = (): Float64Array[] =>
    elements.map((place) => new Float64Array(covariance.length).fill(1, place, place + 1));
  return { variances, deviance: value, estimates, jacobian, covariance: ofElements, covarianceDerivatives };
}

/** The mean products of the least-squares residuals, in the lower triangle; NaN elsewhere, and where there are none. */
function writeResidualCovariance({ patterns, covariance, solution }: RepeatedDeviance, order: number): void {
  const m = solution.size;
  const counts = new Float64Array(covariance.length);
  for (const { visits, subjects, data } of patterns) {
    for (let j = 0; j < visits.length; j++) {
      for (let k = 0; k <= j; k++) {
        const place = visits[j] * order + visits[k];
        counts[place] += subjects;
        for (let y = m - 1; y < data.length; y += visits.length * m) {
          covariance[place] += data[y + j * m] * data[y + k * m];
        }
      }
    }
  }
  for (let place = 0; place < counts.length; place++) {
    covariance[place] /= counts[place];
  }
  for (let visit = 0; visit < order; visit++) {
    if (covariance[visit * order + visit] > 1e-20) {
      continue;
    }
    throw new Unfittable("the response does not vary at one visit; if that is the baseline, leave it out with 'where'");
  }
}

/** Products over different subjects need not make a covariance matrix, so the correlations shrink until they do. */
function startingPoint(covariance: Float64Array, elements: readonly number[], visits: number): Float64Array {
  const known = covariance.map((value) => value || 0);
  const shrunk = shrinkCorrelations(known, visits, 1e-4)?.shrunk ?? known;
  return Float64Array.from(elements, (place) => shrunk[place]);
}

/** The derivatives of the standard deviations and correlations by the covariance of visits i and j <= i. */
function writeTermDerivatives(
  terms: Float64Array,
  visits: number,
  i: number,
  j: number,
  derivative: Float64Array,
): void {
  const correlationAt = (low: number, high: number): number =>
    visits * (low + 1) - (low * (low + 1)) / 2 + high - low - 1;
  if (i !== j) {
    derivative[correlationAt(j, i)] = 1 / (terms[i] * terms[j]);
    return;
  }
  derivative[i] = 0.5 / terms[i];
  for (let other = 0; other < visits; other++) {
    if (other !== i) {
      const at = correlationAt(Math.min(i, other), Math.max(i, other));
      derivative[at] = (-0.5 * terms[at]) / terms[i] ** 2;
    }
  }
}
