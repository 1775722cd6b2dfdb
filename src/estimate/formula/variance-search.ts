import { cholesky, choleskyInverse, quadraticForm } from '../../numerics/dense.ts';
import { differenceHessian } from '../../numerics/difference-hessian.ts';
import { type Minimum, minimize, type Objective } from '../../numerics/minimize.ts';
import { Unfittable } from './estimates.ts';

export interface VarianceProblem {
  /** −2 log-likelihood, in variables of like scale that are free to take any value. */
  readonly deviance: Objective;
  readonly start: Float64Array;
  /**
   * The first so many variables are like standard deviations. The deviance is smooth across their zero, where a
   * minimum on the boundary is an ordinary one, and needs no constraint.
   */
  readonly roots: number;
  /** The estimates that follow from the point where the deviance was last evaluated. */
  observe(): Float64Array;
}

export interface VarianceOptimum {
  /** The deviance was last evaluated here. */
  readonly point: Float64Array;
  readonly deviance: number;
  /** Of the variables, from the curvature. */
  readonly covariance: Float64Array;
  readonly observed: Float64Array;
  /** For each variable, the slopes of what was observed. */
  readonly slopes: readonly Float64Array[];
}

/** A search that rounding stops is still accepted this close to the minimum. */
export const NEAR_ENOUGH = 1e-5;
/** A root this small is tried at zero, and left there if that costs less than `NEGLIGIBLE`. */
const SMALL_ROOT = 0.05;
const NEGLIGIBLE = 1e-8;
/** Where a variable's variance is above this, the likelihood is flat. */
const FLAT = 1e4;
/** Variables are logarithms of variances or the like, so a search that ends beyond this was running away. */
const UNBOUNDED = 12;
const ATTEMPTS = 3;

/** Finds a minimum that the curvature confirms. A search that ends at a saddle starts again from beside it. */
export function searchVariances(problem: VarianceProblem): VarianceOptimum {
  let { start } = problem;
  let reason = '';
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const minimum = descend(problem, start);
    const converged = minimum.promised < NEAR_ENOUGH;
    const optimum = converged && measureCurvature(problem, settleOnBoundary(problem, minimum));
    if (optimum) {
      return optimum;
    }
    if (minimum.point.some((value) => Math.abs(value) > UNBOUNDED)) {
      reason = 'the likelihood rises without limit, as for an output that has no residual error';
    } else if (converged) {
      reason = 'the data cannot tell the variances apart';
    } else {
      reason = 'the search for the variances did not converge';
    }
    const from = Number.isFinite(minimum.value) ? minimum.point : problem.start;
    start = from.map((value, at) => (at < problem.roots ? value / 2 + 0.2 * attempt : value));
  }
  throw new Unfittable(reason);
}

/** Leaves the deviance evaluated at the minimum. */
function descend({ deviance, roots }: VarianceProblem, start: Float64Array): Minimum {
  /** At the search's present point, unless differences have moved the deviance away from it. */
  let gradient: Float64Array | undefined;
  const remembering: Objective = (point, slopes) => {
    gradient = slopes;
    return deviance(point, slopes);
  };
  const minimum = minimize(remembering, start, {
    maxStep: 1,
    tolerance: 1e-9,
    curvature(point: Float64Array, hessian: Float64Array): void {
      differenceHessian(deviance, point, hessian, { step: differenceStep(point, roots), gradient });
      gradient = undefined;
    },
  });
  if (!gradient) {
    deviance(minimum.point, minimum.gradient);
  }
  return minimum;
}

/** Rounding in the gradient grows with the square of the largest root, which is about the exponential of its variable. */
function differenceStep(point: Float64Array, roots: number): number {
  let step = 1e-6;
  for (let at = 0; at < roots; at++) {
    step = Math.max(step, 5e-9 * Math.exp(Math.abs(point[at])));
  }
  return step;
}

function settleOnBoundary({ deviance, roots }: VarianceProblem, minimum: Minimum): Minimum {
  const { point, gradient } = minimum;
  const small = [...Array(roots).keys()].filter((at) => Math.abs(point[at]) < SMALL_ROOT);
  if (small.length === 0) {
    return minimum;
  }
  for (const at of small) {
    const found = point[at];
    point[at] = 0;
    if (!(deviance(point, gradient) <= minimum.value + NEGLIGIBLE)) {
      point[at] = found;
    }
  }
  return { ...minimum, value: deviance(point, gradient) };
}

function measureCurvature(
  { deviance, observe, roots }: VarianceProblem,
  { point, value, gradient }: Minimum,
): VarianceOptimum | undefined {
  const k = point.length;
  const observed = observe();
  const slopes: Float64Array[] = [];
  const hessian = new Float64Array(k * k);
  const visit = (variable: number, weight: number): void => {
    slopes[variable] = observe().map((moved, at) => weight * (moved - observed[at]));
  };
  differenceHessian(deviance, point, hessian, { step: differenceStep(point, roots), gradient, visit });
  // At zero the curvature may vanish, and nothing depends on it.
  for (let at = 0; at < roots; at++) {
    if (point[at] === 0) {
      hessian[at * k + at] += 10 / FLAT;
    }
  }
  const covariance = invertCurvature(hessian, k);
  if (!covariance || point.some((_, at) => covariance[at * k + at] > FLAT)) {
    return undefined;
  }
  if (quadraticForm(covariance, gradient) / 4 > NEAR_ENOUGH) {
    return undefined;
  }
  deviance(point, gradient);
  return { point, deviance: value, covariance, observed, slopes };
}

/** The covariance of the estimates from the deviance's Hessian, which is spoilt, if that is positive definite. */
export function invertCurvature(hessian: Float64Array, order: number): Float64Array | undefined {
  if (!cholesky(hessian, order)) {
    return undefined;
  }
  const inverse = new Float64Array(order * order);
  choleskyInverse(hessian, order, inverse);
  return inverse.map((value) => 2 * value);
}

/** J V J', for `slopes` that hold the columns of J. A slope that does not exist counts as none. */
export function deltaCovariance(slopes: readonly Float64Array[], covariance: Float64Array): Float64Array {
  const k = slopes.length;
  const size = slopes[0].length;
  const result = new Float64Array(size * size);
  const row = new Float64Array(k);
  for (let i = 0; i < size; i++) {
    row.fill(0);
    for (let a = 0; a < k; a++) {
      const slope = slopes[a][i];
      if (slope !== 0 && Number.isFinite(slope)) {
        for (let b = 0; b < k; b++) {
          row[b] += slope * covariance[a * k + b];
        }
      }
    }
    for (let b = 0; b < k; b++) {
      const column = slopes[b];
      for (let j = 0; j < size; j++) {
        if (Number.isFinite(column[j])) {
          result[i * size + j] += row[b] * column[j];
        }
      }
    }
  }
  return result;
}
