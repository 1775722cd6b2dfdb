/**
 * The search for a curve with no random effects: Levenberg and Marquardt's method on the exact Jacobian, with a
 * second-order correction to each step (geodesic acceleration), so that it follows a curved valley.
 */

import { dot } from '../../../numerics/dense.ts';
import type { Minimum } from '../../../numerics/minimize.ts';
import { sharesErrors } from '../likelihood/cluster.ts';
import { JointEvaluation, pointOf } from '../likelihood/joint.ts';
import type { MarginalEvaluation } from '../likelihood/marginal-evaluation.ts';
import { isNormal } from '../likelihood/structure.ts';
import { combine } from './basis.ts';
import { addByCoordinates } from './coordinates.ts';
import { restrain } from './information.ts';
import { visitJacobian } from './jacobian.ts';
import { InformationRoot } from './root.ts';
import type { Surface } from './surface.ts';

const MOST_TRIALS = 2000;
/** The damping is a share of the information's diagonal. */
const FIRST_DAMPING = 1e-3;
const LEAST_DAMPING = 1e-26;
/** A ridge of this many times its column's length holds a parameter still. */
const HOLD = 1e30;
/** An error model that promises less than this for each record is of about the right size. */
const ROUGH_ERROR = 0.02;
/** A step is too long if its correction is more than this share of it. */
const MOST_CORRECTION = 0.2;
/** A step that falls by this share of its promise needs no correction. */
const GOOD_FALL = 0.75;
/** The search has stalled if this many trials together gain less than would be enough to end it. */
const MOST_IDLE_TRIALS = 25;
/** Near the end, it stops at the third failure in a row: the damping's growth doubles with each. */
const LAST_GROWTH = 8;
/** An SD of less than this share of the predictions is their rounding error. */
const ROUNDING = 4e-15;

/** The predictions and their Jacobian at a point. The rows, and `precisions`, carry the records' weights over their SDs. */
interface Linearisation {
  readonly point: Float64Array;
  readonly gradient: Float64Array;
  readonly value: number;
  readonly evaluation: MarginalEvaluation;
  readonly predictions: number[];
  readonly precisions: number[];
  readonly rows: number[];
  readonly root: InformationRoot;
}

interface Descent extends Pick<Minimum, 'point' | 'gradient' | 'value'> {
  /** `exact` says that the curve passes through the data, so that the likelihood has no limit. */
  readonly end: 'converged' | 'stalled' | 'exact';
}

/** Steps go on until less than `aim` is promised, but with less than `enough` they end at the first that fails. */
interface Goal {
  readonly enough: number;
  readonly aim: number;
  isHeld(entry: number): boolean;
}

export function isLeastSquares({ likelihood: { joint, clusters } }: Surface): boolean {
  const { effects, classes } = joint.parameterModel;
  return (
    effects.length === 0 &&
    classes.length === 1 &&
    joint.plan.model.penalty === undefined &&
    !clusters.some(sharesErrors) &&
    joint.plan.model.observations.every(isNormal)
  );
}

function linearise(surface: Surface, point: Float64Array): Linearisation | undefined {
  const { joint, clusters } = surface.likelihood;
  const n = point.length;
  const gradient = new Float64Array(n);
  const evaluation = surface.likelihood.createEvaluation();
  const value = surface.probe(point, gradient, evaluation);
  if (Number.isNaN(value)) {
    return undefined;
  }
  const [values, jacobian] = [surface.values(point), surface.jacobianByRow(point)];
  const root = new InformationRoot(n);
  const found: Linearisation = { point, gradient, value, evaluation, predictions: [], precisions: [], rows: [], root };
  const density = new JointEvaluation();
  const row = new Float64Array(n);
  for (const cluster of clusters) {
    const weight = Math.sqrt(cluster.weight);
    const site = { cluster, latentClass: 0, point: pointOf(cluster, values) };
    visitJacobian(joint, site, density, (byCluster, prediction, sd) => {
      row.fill(0);
      addByCoordinates(jacobian, cluster.parameters, weight, byCluster, 0, row);
      if (prediction !== undefined && sd !== undefined) {
        found.predictions.push(prediction);
        found.precisions.push(weight / sd);
        for (let k = 0; k < n; k++) {
          found.rows.push(row[k]);
        }
      }
      root.add(row);
    });
  }
  return root.isFinite ? found : undefined;
}

/** The further move that takes back, as far as the damped model can, what the predictions strayed from their tangent. */
function correctionOf(
  from: Linearisation,
  to: Linearisation,
  step: Float64Array,
  damped: InformationRoot,
): Float64Array {
  const { rows, predictions, precisions } = from;
  const n = step.length;
  const pull = new Float64Array(n);
  for (let i = 0; i < predictions.length && to.predictions.length === predictions.length; i++) {
    let strayed = (to.predictions[i] - predictions[i]) * precisions[i];
    for (let k = 0; k < n; k++) {
      strayed -= rows[i * n + k] * step[k];
    }
    for (let k = 0; k < n; k++) {
      pull[k] += rows[i * n + k] * strayed;
    }
  }
  return damped.step(pull);
}

/** The geometric mean of the records' weights over their SDs, with which every row of the Jacobian grows. */
function meanPrecision({ precisions }: Linearisation): number {
  return Math.exp(
    precisions.reduce((sum, precision) => sum + Math.log(Math.abs(precision)), 0) / (precisions.length || 1),
  );
}

function isExact({ predictions, precisions }: Linearisation): boolean {
  const squares = predictions.reduce((sum, prediction, i) => sum + (prediction * precisions[i]) ** 2, 0);
  return squares * ROUNDING ** 2 > predictions.length;
}

/**
 * Leaves the surface anchored where it ends. In a curved valley the curvature means little until the gradient is very
 * small, and these steps are cheap, so they go on to the square of the tolerance.
 */
export function descendByLeastSquares(surface: Surface, start: Float64Array, tolerance: number): Descent {
  const first = linearise(surface, start);
  if (!first) {
    const gradient = start.slice();
    return { point: start, gradient, value: surface.settle(start, gradient), end: 'stalled' };
  }
  surface.anchorAt(first.evaluation);
  // An error model that is far off would gain so much by each step as to hide what the curve lost by it.
  const isCurve = (k: number): boolean => surface.role(k) !== 'error';
  const rough = ROUGH_ERROR * Math.max(1, first.predictions.length);
  const fitted = iterate(surface, first, { enough: rough, aim: rough, isHeld: isCurve });
  if (fitted.end === 'exact') {
    return fitted;
  }
  return iterate(surface, fitted, { enough: tolerance, aim: tolerance ** 2, isHeld: () => false });
}

function iterate(surface: Surface, start: Linearisation, { enough, aim, isHeld }: Goal): Linearisation & Descent {
  let here = start;
  let [damping, growth, converged] = [FIRST_DAMPING, 2, false];
  let lastGain = { trial: 0, value: here.value };
  let scaling = here.root.norms();
  for (let trial = 0; trial < MOST_TRIALS && trial < lastGain.trial + MOST_IDLE_TRIALS; trial++) {
    const { point, gradient, value } = here;
    surface.noteScales(here.root.norms().map((norm) => 1 / norm));
    const restrained = restrain(here.root, surface, point, gradient, 1e-11);
    const root = restrained.withRidge(restrained.norms().map((norm, k) => (isHeld(k) ? HOLD * norm : 0)));
    const left = root.promise(gradient);
    converged = left < enough;
    if (left < aim) {
      break;
    }
    const damped = root.withRidge(scaling.map((scale) => Math.sqrt(damping) * scale));
    const step = damped.step(gradient).map((move, k) => (isHeld(k) ? 0 : move));
    const promised = -dot(gradient, step) - root.lengthOf(step) ** 2 / 2;
    const next = takeCorrectedStep(surface, here, step, promised, damped, scaling);
    if (!next) {
      if (converged && growth >= LAST_GROWTH) {
        break;
      }
      damping *= growth;
      growth *= 2;
      continue;
    }
    surface.stepTo(next.evaluation);
    // Nielsen's rule: the nearer the fall is to its promise, the more the damping eases.
    const share = (value - next.value) / promised;
    const easing = Math.max(0.1, 1 - (2 * share - 1) ** 3);
    // Damping that holds nothing back stays, since it keeps rounding error from moving a ridge's parameters along it.
    if (easing > 1 || promised < 0.999 * left) {
      damping = Math.max(LEAST_DAMPING, damping * easing);
    }
    growth = 2;
    if (next.value < lastGain.value - enough) {
      lastGain = { trial, value: next.value };
    }
    // A parameter whose column fades is damped by what the column was, or it would run off to where it has no effect.
    const rescale = meanPrecision(next) / meanPrecision(here);
    scaling = next.root.norms().map((norm, k) => Math.max(norm, rescale * scaling[k]));
    here = next;
    if (rescale > 1 && isExact(here)) {
      return { ...here, end: 'exact' };
    }
  }
  return { ...here, end: converged ? 'converged' : 'stalled' };
}

/** Undefined if the step is too long. */
function takeCorrectedStep(
  surface: Surface,
  here: Linearisation,
  step: Float64Array,
  promised: number,
  damped: InformationRoot,
  scaling: Float64Array,
): Linearisation | undefined {
  const straight = linearise(surface, combine([step], [1], here.point));
  if (!straight) {
    return undefined;
  }
  const correction = correctionOf(here, straight, step, damped);
  const size = (move: Float64Array): number => Math.hypot(...move.map((entry, k) => entry * scaling[k]));
  if (!(size(correction) <= MOST_CORRECTION * size(step))) {
    return undefined;
  }
  if (here.value - straight.value > GOOD_FALL * promised) {
    return straight;
  }
  const corrected = linearise(surface, combine([step, correction], [1, 1], here.point));
  return corrected && corrected.value < here.value ? corrected : undefined;
}
