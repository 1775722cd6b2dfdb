import { addMultiple, dot, multiply } from './dense.ts';
import { backtrackShare, SUFFICIENT_FALL, solveNewtonStep } from './newton.ts';
import { ridgeCholesky } from './ridge.ts';
import { allocate } from './slab.ts';

/** Gives the value at `point` and writes the gradient there. Where the value is not finite, the search steps back. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

export interface MinimizeOptions {
  /** Done when the quadratic model promises a fall of less than this. Default 1e-10. */
  readonly tolerance?: number;
  /** Default 200, or 20 for each variable if that is more. */
  readonly maxIterations?: number;
  /** The longest first step. Default 2. The limit doubles whenever it holds back a step that does as it promised. */
  readonly maxStep?: number;
  /** A step's length. By default, the most that it moves any variable. */
  readonly lengthOf?: (step: Float64Array) => number;
  /** Bounds on the variables, infinite where there is none. */
  readonly lower?: Float64Array;
  readonly upper?: Float64Array;
  /**
   * Writes the Hessian, or an approximation such as the expected information, at the point where the objective was
   * last evaluated. It is asked for at the start, and again whenever the updates lose their way.
   */
  readonly curvature?: (point: Float64Array, hessian: Float64Array) => void;
  /** Asks for `curvature` at every step, which makes this Newton's method. */
  readonly newton?: boolean;
}

export interface Minimum {
  /** The search last evaluated the objective here; a `curvature` that evaluates it too may have done so since. */
  readonly point: Float64Array;
  readonly value: number;
  readonly gradient: Float64Array;
  readonly converged: boolean;
  /** The fall that the quadratic model still promises: small also where noise in the objective stopped the search. */
  readonly promised: number;
  readonly iterations: number;
}

/** Updates that have not converged in this many steps, and two for each variable, start again from `curvature`. */
const STALE_AFTER = 10;
const MOST_BACKTRACKS = 30;
/** A change in the objective below this share of it may be rounding alone. */
const ROUNDING = 1e-13;

interface Evaluated {
  readonly point: Float64Array;
  readonly gradient: Float64Array;
  value: number;
}

/**
 * Damped BFGS with a backtracking search, projected onto the bounds (Nocedal and Wright, Numerical Optimization,
 * chapters 16 and 18). Without `curvature`, the variables should be of like scale.
 */
export function minimize(objective: Objective, start: Float64Array, options: MinimizeOptions = {}): Minimum {
  const n = start.length;
  const { tolerance = 1e-10, maxIterations = Math.max(200, 20 * n), curvature, newton = false } = options;
  let here: Evaluated = { point: start.map((x, i) => clamp(x, i, options)), gradient: new Float64Array(n), value: 0 };
  let next: Evaluated = { point: new Float64Array(n), gradient: new Float64Array(n), value: 0 };
  const hessian = new Float64Array(n * n);
  const work = new Float64Array(n * n);
  const step = new Float64Array(n);
  here.value = objective(here.point, here.gradient);
  let { maxStep = 2 } = options;
  let promised = Number.POSITIVE_INFINITY;
  let fresh = true;
  let iterations = 0;
  for (; iterations < maxIterations && Number.isFinite(here.value); iterations++) {
    if (fresh && curvature) {
      curvature(here.point, hessian);
    } else if (fresh) {
      setDiagonal(hessian, n, 1);
    }
    promised = boundedNewtonStep(hessian, here, options, work, step);
    if (!(promised >= tolerance)) {
      break;
    }
    const share = Math.min(1, maxStep / (options.lengthOf ?? largestMove)(step));
    if (!searchLine(objective, here, step, share, options, next)) {
      here.value = objective(here.point, here.gradient);
      if (fresh) {
        break;
      }
      fresh = true;
      continue;
    }
    const fellAsPromised = here.value - next.value > 0.9 * promised * share * (2 - share);
    if (share < 0.5 && fellAsPromised) {
      maxStep *= 2;
    }
    if (!newton) {
      updateHessian(hessian, here, next, fresh && !curvature, step, work);
    }
    [here, next] = [next, here];
    const isStale = (iterations + 1) % (STALE_AFTER + 2 * n) === 0;
    fresh = newton || (curvature !== undefined && isStale);
  }
  return { ...here, converged: promised < tolerance, promised, iterations };
}

function largestMove(step: Float64Array): number {
  return step.reduce((most, move) => Math.max(most, Math.abs(move)), 0);
}

function clamp(value: number, index: number, { lower, upper }: MinimizeOptions): number {
  if (lower && value < lower[index]) {
    return lower[index];
  }
  return upper && value > upper[index] ? upper[index] : value;
}

function setDiagonal(matrix: Float64Array, n: number, value: number): void {
  matrix.fill(0);
  for (let i = 0; i < n; i++) {
    matrix[i * n + i] = value;
  }
}

/** Writes the step to the model's minimum over the variables not held at a bound, and gives the fall it promises. */
function boundedNewtonStep(
  hessian: Float64Array,
  { point, gradient }: Evaluated,
  options: MinimizeOptions,
  factor: Float64Array,
  step: Float64Array,
): number {
  const n = point.length;
  const blocked = (i: number, move: number): boolean =>
    move < 0 ? point[i] === options.lower?.[i] : move > 0 && point[i] === options.upper?.[i];
  let free: number[] = [];
  for (let i = 0; i < n; i++) {
    if (!blocked(i, -gradient[i])) {
      free.push(i);
    }
  }
  for (;;) {
    const size = free.length;
    if (!factorFreePart(hessian, n, free, factor)) {
      return Number.NaN;
    }
    const freeGradient = allocate(Float64Array, size);
    const solution = allocate(Float64Array, size);
    for (let k = 0; k < size; k++) {
      freeGradient[k] = gradient[free[k]];
    }
    const squaredLength = solveNewtonStep(factor, size, freeGradient, solution);
    step.fill(0);
    for (let k = 0; k < size; k++) {
      step[free[k]] = solution[k];
    }
    free = free.filter((i) => !blocked(i, step[i]));
    if (free.length === size) {
      return squaredLength / 2;
    }
  }
}

/**
 * Factors the free variables' part of the Hessian. If that is not positive definite, the Hessian's diagonal is raised
 * for good, since updates cannot mend it, and by twice what is just enough, which would leave it nearly singular.
 */
function factorFreePart(hessian: Float64Array, n: number, free: readonly number[], factor: Float64Array): boolean {
  const size = free.length;
  const part = size === n ? hessian : new Float64Array(size * size);
  let largest = 0;
  for (let a = 0; a < size; a++) {
    largest = Math.max(largest, Math.abs(hessian[free[a] * (n + 1)]));
    for (let b = 0; b <= a; b++) {
      part[a * size + b] = hessian[free[a] * n + free[b]];
    }
  }
  const unit = (diagonal: number): number => Math.max(Math.abs(diagonal), largest > 0 ? 1e-8 * largest : 1);
  const ridge = ridgeCholesky(part, size, factor, { first: 1e-6, growth: 2, limit: 1e12, tolerance: 1e-13, unit });
  if (!(ridge > 0)) {
    return ridge === 0;
  }
  for (const i of free) {
    hessian[i * (n + 1)] += 2 * ridge * unit(hessian[i * (n + 1)]);
  }
  return factorFreePart(hessian, n, free, factor);
}

function searchLine(
  objective: Objective,
  here: Evaluated,
  step: Float64Array,
  firstLength: number,
  options: MinimizeOptions,
  next: Evaluated,
): boolean {
  const n = step.length;
  for (let attempt = 0, length = firstLength; attempt < MOST_BACKTRACKS; attempt++) {
    let slope = 0;
    for (let i = 0; i < n; i++) {
      next.point[i] = clamp(here.point[i] + length * step[i], i, options);
      slope += here.gradient[i] * (next.point[i] - here.point[i]);
    }
    next.value = slope < 0 ? objective(next.point, next.gradient) : Number.NaN;
    const change = next.value - here.value;
    if (!Number.isFinite(change) || !Number.isFinite(dot(next.gradient, next.gradient))) {
      length /= 4;
      continue;
    }
    if (change <= SUFFICIENT_FALL * slope) {
      return true;
    }
    const noise = ROUNDING * Math.abs(here.value);
    // Where the values can no longer tell better from worse, the gradient still can.
    if (-slope < noise) {
      return change < noise && Math.abs(dot(next.gradient, step)) < -0.9 * dot(here.gradient, step);
    }
    length *= backtrackShare(change, slope);
  }
  return false;
}

/**
 * Powell's damping keeps the matrix definite where the objective curves the wrong way. As in Nocedal and Wright,
 * s is the step, y the change in gradient, and bs the Hessian times s.
 */
function updateHessian(
  hessian: Float64Array,
  from: Evaluated,
  to: Evaluated,
  rescale: boolean,
  s: Float64Array,
  bs: Float64Array,
): void {
  const n = s.length;
  const y = to.gradient.map((slope, i) => slope - from.gradient[i]);
  s.set(to.point);
  addMultiple(from.point, -1, s);
  let sy = dot(s, y);
  if (rescale && sy > 0) {
    setDiagonal(hessian, n, dot(y, y) / sy);
  }
  multiply(hessian, s, n, n, 1, bs);
  const sbs = dot(s, bs);
  if (!(sbs > 0)) {
    return;
  }
  if (sy < 0.2 * sbs) {
    const share = (0.8 * sbs) / (sbs - sy);
    for (let i = 0; i < n; i++) {
      y[i] = share * y[i] + (1 - share) * bs[i];
    }
    sy = 0.2 * sbs;
  }
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) {
      hessian[i * n + j] += (y[i] * y[j]) / sy - (bs[i] * bs[j]) / sbs;
    }
  }
}
