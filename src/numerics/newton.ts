/** Newton's step, and the safeguards that keep it from going too far. Each search has its own rule for when to stop. */
import { addMultiple, choleskySolve, dot } from './dense.ts';

/**
 * Writes the step −H⁻¹g to the minimum of a quadratic, from the Cholesky factor of H. Gives g'H⁻¹g: the step's squared
 * length in standard errors, and twice the fall that it promises.
 */
export function solveNewtonStep(factor: Float64Array, n: number, gradient: Float64Array, step: Float64Array): number {
  for (let k = 0; k < n; k++) {
    step[k] = -gradient[k];
  }
  choleskySolve(factor, n, step);
  return -dot(step, gradient, n);
}

const MOST_HALVINGS = 40;

/**
 * Moves `point` by a step, which is halved until the objective is no higher than `value`, but for rounding. Gives the
 * objective there. `objective` reads the point itself.
 */
export function takeHalvedStep(
  point: Float64Array,
  step: Float64Array,
  value: number,
  objective: () => number,
): number {
  const ceiling = value + 1e-9 * (1 + Math.abs(value));
  addMultiple(step, 1, point);
  let reached = objective();
  for (let halving = 1; !(reached <= ceiling) && halving <= MOST_HALVINGS; halving++) {
    addMultiple(step, -(0.5 ** halving), point);
    reached = objective();
  }
  return reached;
}

/** Armijo's condition: a step must bring this share of the fall that the slope at its start predicts. */
export const SUFFICIENT_FALL = 1e-4;

/**
 * The share of a failed step to try next: the minimum of the parabola with the `change` that the step brought and the
 * change that its slope `predicted`, kept between a tenth and a half.
 */
export function backtrackShare(change: number, predicted: number): number {
  const share = -predicted / (2 * (change - predicted));
  return share > 0.1 ? Math.min(share, 0.5) : 0.1;
}

/** Safeguards Newton's steps towards the root of a monotone function of one variable. */
export class NewtonBracket {
  private low = -Infinity;
  private high = Infinity;
  /** The longest step allowed, which doubles each time, since steps overshoot where the function is flat. */
  private reach: number;

  constructor(firstReach: number) {
    this.reach = firstReach;
  }

  /** Where to go from x, given Newton's step there. It bisects if the step leaves the bracket; NaN once that closes. */
  next(x: number, step: number): number {
    if (step > 0) {
      this.low = x;
    } else {
      this.high = x;
    }
    const { low, high, reach } = this;
    this.reach *= 2;
    const stepped = x + Math.max(-reach, Math.min(reach, step));
    const next = stepped > low && stepped < high ? stepped : (low + high) / 2;
    return next > low && next < high ? next : Number.NaN;
  }
}
