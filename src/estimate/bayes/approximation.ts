import { cholesky, choleskyInverse } from '../../numerics/dense.ts';
import { differenceHessian } from '../../numerics/difference-hessian.ts';
import { minimize, type Objective } from '../../numerics/minimize.ts';
import { addRidge, type RidgeSchedule, ridgeCholesky } from '../../numerics/ridge.ts';
import { type MarginalLikelihood, MODE_TOLERANCE } from '../nonlinear/likelihood/marginal.ts';
import type { Population } from './population.ts';

/** The posterior's mode and the Cholesky factor of its covariance there: where chains start, and their first metric. */
export interface NormalApproximation {
  readonly mode: Float64Array;
  readonly factor: Float64Array;
}

const RIDGES: RidgeSchedule = {
  first: 1e-3,
  growth: 4,
  limit: Infinity,
  tolerance: 1e-10,
  unit: (diagonal) => Math.abs(diagonal) || 1,
};

/** Writes the Hessian, with its diagonal raised until it is positive definite, and gives its Cholesky factor. */
function writeCurvature(objective: Objective, point: Float64Array, hessian: Float64Array): Float64Array {
  const n = point.length;
  differenceHessian(objective, point, hessian);
  hessian.set(hessian.map((entry) => (Number.isFinite(entry) ? entry : 0)));
  const factor = new Float64Array(n * n);
  addRidge(hessian, n, ridgeCholesky(hessian, n, factor, RIDGES), RIDGES);
  return factor;
}

/** Finds the highest mode that the starts lead to, with the effects integrated out by Laplace. Undefined if no start has a density. */
export function approximate(
  population: Population,
  likelihood: MarginalLikelihood,
  starts: readonly Float64Array[],
): NormalApproximation | undefined {
  const n = population.rows.length;
  let anchor = likelihood.createEvaluation();
  const probed = likelihood.createEvaluation();
  const posterior = population.posterior((values, byRow) =>
    likelihood.evaluate(values, byRow, { from: anchor, into: probed, tolerance: MODE_TOLERANCE.tight }),
  );
  const gradient = new Float64Array(n);
  const found = starts.flatMap((values) => {
    let least = Infinity;
    const objective: Objective = (point, slope) => {
      const nll = posterior(point, slope);
      if (nll < least) {
        least = nll;
        anchor.copy(probed);
      }
      return nll;
    };
    anchor = likelihood.createEvaluation();
    const start = population.pointAt(values);
    if (!Number.isFinite(objective(start, gradient))) {
      return [];
    }
    const curvature = (point: Float64Array, hessian: Float64Array): void =>
      void writeCurvature(posterior, point, hessian);
    const options = { curvature, tolerance: 1e-3, maxStep: longestStep(population) };
    const first = minimize(objective, start, options);
    if (!likelihood.improveModes(anchor)) {
      return first;
    }
    least = Infinity;
    return minimize(objective, first.point, options);
  });
  const [best] = found.sort((a, b) => a.value - b.value);
  if (!best) {
    return undefined;
  }
  const factor = new Float64Array(n * n);
  choleskyInverse(writeCurvature(posterior, best.point, new Float64Array(n * n)), n, factor);
  cholesky(factor, n);
  return { mode: best.point, factor };
}

/** The limit on a step of the search. A parameter without bounds is in the user's units, which may be of any size. */
function longestStep({ coordinates }: Population): number {
  return coordinates.some(({ low, high }) => low === -Infinity && high === Infinity) ? 1e6 : 2;
}
