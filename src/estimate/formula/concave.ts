import { addMultiple, cholesky, choleskyInverse, quadraticForm } from '../../numerics/dense.ts';
import { solveNewtonStep, takeHalvedStep } from '../../numerics/newton.ts';
import { Unfittable } from './unfittable.ts';

/** Gives a concave log-likelihood, and writes its gradient and its information. */
export type LogLikelihood = (coefficients: Float64Array, gradient: Float64Array, information: Float64Array) => number;

export interface Maximum {
  readonly coefficients: Float64Array;
  readonly logLikelihood: number;
  readonly covariance: Float64Array;
  /** Present if the likelihood rises for ever in some direction. The coefficients are then far along it. */
  readonly separation?: {
    /** Coefficients that can be held where they are with no loss of fit, so that the rest have a maximum. */
    readonly runaways: readonly number[];
    /** Whether a weighted sum of the coefficients has no finite estimate. */
    affects(weights: Float64Array): boolean;
  };
}

export const SEPARATED = 'the data are separated, so some coefficients have no finite estimate';

const MOST_ITERATIONS = 200;
/** This share of the first information is added to every later one, which separation would make singular. */
const RIDGE = 1e-12;
/** Separation makes a variance grow without limit; no ordinary fit's grows this many times from its start. */
const RUNAWAY_GROWTH = 1e6;

/** Newton's method with step halving, which tells separation by its slow finish and its vanishing information. */
export function maximiseConcave(logLikelihood: LogLikelihood, start: Float64Array): Maximum {
  const p = start.length;
  const coefficients = start.slice();
  const [gradient, step] = [new Float64Array(p), new Float64Array(p)];
  const factor = new Float64Array(p * p);
  let value = logLikelihood(coefficients, gradient, factor);
  const first = factor.slice();
  const tolerance = Math.max(1e-11, 1e-13 * (first[0] ?? 0));
  for (let iteration = 0, lastRise = Number.POSITIVE_INFINITY; iteration < MOST_ITERATIONS; iteration++) {
    addMultiple(first, RIDGE, factor);
    if (!cholesky(factor, p)) {
      break;
    }
    const rise =
      solveNewtonStep(
        factor,
        p,
        gradient.map((derivative) => -derivative),
        step,
      ) / 2;
    if (rise < tolerance) {
      addMultiple(step, 1, coefficients);
      const covariance = choleskyInverse(factor, p);
      const separation = rise > 1e-3 * lastRise ? findSeparation(first, factor, covariance, p) : undefined;
      return { coefficients, logLikelihood: value + rise, covariance, separation };
    }
    value = -takeHalvedStep(coefficients, step, -value, () => -logLikelihood(coefficients, gradient, factor));
    lastRise = rise;
  }
  throw new Unfittable('the search for the coefficients did not converge');
}

function findSeparation(
  first: Float64Array,
  factor: Float64Array,
  covariance: Float64Array,
  p: number,
): Maximum['separation'] {
  cholesky(first, p);
  const runaways = [...Array(p).keys()].filter((j) => (first[j * p + j] / factor[j * p + j]) ** 2 > RUNAWAY_GROWTH);
  if (runaways.length === 0) {
    return undefined;
  }
  const firstCovariance = choleskyInverse(first, p);
  return {
    runaways,
    affects: (weights) => quadraticForm(covariance, weights) > RUNAWAY_GROWTH * quadraticForm(firstCovariance, weights),
  };
}
