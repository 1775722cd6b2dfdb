import { cholesky, choleskyInverse, quadraticForm } from '../../numerics/dense.ts';
import { differenceHessian } from '../../numerics/difference-hessian.ts';
import { type Minimum, minimize, type Objective } from '../../numerics/minimize.ts';
import { Unfittable } from './unfittable.ts';

export interface VarianceProblem {
  /** −2 log-likelihood, in variables of like scale that are free to take any value. */
  readonly deviance: Objective;
  readonly start: Float64Array;
  /**
   * How many of the first variables are square roots of variances. The deviance is smooth across their zero, so a
   * minimum on the boundary is an ordinary one, and needs no constraint.
   */
  readonly roots: number;
  /** The estimates that follow from the point where the deviance was last evaluated. */
  deriveEstimates(): Float64Array;
}

/** The minimum, at which the deviance was last evaluated. */
export interface VarianceOptimum {
  readonly deviance: number;
  /** The covariance of the search's variables, from the Hessian. */
  readonly covariance: Float64Array;
  readonly estimates: Float64Array;
  /** For each variable, the derivatives of the estimates by it. */
  readonly jacobian: readonly Float64Array[];
}

/** A search that rounding stops is still accepted this close to the minimum. */
export const NEAR_ENOUGH = 1e-5;
/** A root this small is tried at zero, and left there if the deviance rises by less than `NEGLIGIBLE`. */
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
  /** The gradient at the search's present point. Undefined once differences have evaluated the deviance elsewhere. */
  let gradient: Float64Array | undefined;
  const remembering: Objective = (point, written) => {
    gradient = written;
    return deviance(point, written);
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

/**
 * Rounding in the gradient grows with the square of the largest root, which is about the exponential of its variable.
 */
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
  { deviance, deriveEstimates, roots }: VarianceProblem,
  { point, value, gradient }: Minimum,
): VarianceOptimum | undefined {
  const k = point.length;
  const estimates = deriveEstimates();
  const jacobian: Float64Array[] = [];
  const hessian = new Float64Array(k * k);
  const visit = (variable: number, weight: number): void => {
    jacobian[variable] = deriveEstimates().map((moved, at) => weight * (moved - estimates[at]));
  };
  differenceHessian(deviance, point, hessian, { step: differenceStep(point, roots), gradient, visit });
  // The curvature along a root at zero may vanish. No estimate depends on it, so it is raised to keep an inverse.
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
  return { deviance: value, covariance, estimates, jacobian };
}

/** The covariance of the estimates from the deviance's Hessian, which is spoilt, if that is positive definite. */
export function invertCurvature(hessian: Float64Array, order: number): Float64Array | undefined {
  if (!cholesky(hessian, order)) {
    return undefined;
  }
  return choleskyInverse(hessian, order).map((value) => 2 * value);
}

/** J V J', where `jacobian` holds the columns of J. A derivative that does not exist counts as none. */
export function deltaCovariance(jacobian: readonly Float64Array[], covariance: Float64Array): Float64Array {
  const k = jacobian.length;
  const size = jacobian[0].length;
  const result = new Float64Array(size * size);
  const row = new Float64Array(k);
  for (let i = 0; i < size; i++) {
    row.fill(0);
    for (let a = 0; a < k; a++) {
      const derivative = jacobian[a][i];
      if (derivative !== 0 && Number.isFinite(derivative)) {
        for (let b = 0; b < k; b++) {
          row[b] += derivative * covariance[a * k + b];
        }
      }
    }
    for (let b = 0; b < k; b++) {
      const column = jacobian[b];
      for (let j = 0; j < size; j++) {
        if (Number.isFinite(column[j])) {
          result[i * size + j] += row[b] * column[j];
        }
      }
    }
  }
  return result;
}
