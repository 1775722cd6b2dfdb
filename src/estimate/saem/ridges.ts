import { addMultiple, cholesky, choleskyInverse, choleskySolve, dot, logDeterminant } from '../../numerics/dense.ts';
import type { Conditional, ModeApproximation } from '../nonlinear/complete-density.ts';
import type { Cluster } from '../nonlinear/likelihood/cluster.ts';
import { type JointDensity, JointEvaluation, pointOf, SCORING } from '../nonlinear/likelihood/joint.ts';
import { squaredDistance } from '../nonlinear/peak-mixture.ts';

/** A walk takes steps of this `length` in conditional SDs, and at `most` so many. */
const WALK = { length: 1, most: 12 } as const;
/** A walk ends where the NLL has risen by this much: to `cover` a ridge, or only to `weigh` it. */
const RISE = { cover: 8, weigh: 4 } as const;
/** A point needs a peak of its own if the normal approximation about every other peak overstates its NLL by this much. */
const UNCOVERED = 1.5;
/** The steps back onto the ridge after each step along it: at `most` so many, while they promise this `fall` in NLL. */
const CORRECTIONS = { most: 3, fall: 0.5 } as const;

/** A cluster's effects, with the joint NLL, its gradient and the Cholesky factor of the information there. */
export interface Foothold {
  readonly mode: Float64Array;
  readonly nll: number;
  readonly gradient: Float64Array;
  readonly factor: Float64Array;
}

/** Gives undefined where the model has no derivatives. */
export type Surveyor = (effects: Float64Array) => Foothold | undefined;

export function surveyorOf(joint: JointDensity, cluster: Cluster, latentClass: number, values: Float64Array): Surveyor {
  const q = cluster.effectCount;
  const evaluation = new JointEvaluation();
  return (mode) => {
    const nll = joint.nll(cluster, latentClass, pointOf(cluster, values, mode), SCORING, evaluation);
    const factor = evaluation.hessian.slice(0, q * q);
    const gradient = evaluation.gradient.slice(0, q);
    return Number.isFinite(nll) && cholesky(factor, q) ? { mode, nll, gradient, factor } : undefined;
  };
}

/** How all the effects move when one of them moves by its conditional SD. */
function regressionOn(effect: number, { mode: { length: q }, factor }: Foothold): Float64Array {
  const covariance = new Float64Array(q * q);
  choleskyInverse(factor, q, covariance);
  return covariance.slice(effect * q, (effect + 1) * q).map((entry) => entry / Math.sqrt(covariance[effect * (q + 1)]));
}

/** The next point of one effect's profile: that effect moves by so many conditional SDs, and the others go to their best. */
function stepAlong(survey: Surveyor, from: Foothold, effect: number, length: number): Foothold | undefined {
  const predicted = from.mode.slice();
  addMultiple(regressionOn(effect, from), length, predicted);
  let reached = survey(predicted);
  for (let count = 0; reached && count < CORRECTIONS.most; count++) {
    const { mode, gradient, factor, nll } = reached;
    const step = gradient.slice();
    choleskySolve(factor, mode.length, step, 0);
    const along = regressionOn(effect, reached);
    addMultiple(along, -step[effect] / along[effect], step);
    if (dot(step, gradient) / 2 < CORRECTIONS.fall) {
      break;
    }
    const corrected = survey(mode.map((entry, a) => entry - step[a]));
    if (!(corrected && corrected.nll < nll)) {
      break;
    }
    reached = corrected;
  }
  return reached;
}

/** The points of one effect's profile on both sides of the top, as far as the NLL has risen by less than `rise`. */
function* profile(survey: Surveyor, top: Foothold, effect: number, rise: number): Generator<Foothold> {
  for (const length of [-WALK.length, WALK.length]) {
    let reached = stepAlong(survey, top, effect, length);
    for (let count = 0; reached && reached.nll < top.nll + rise && count < WALK.most; count++) {
      yield reached;
      reached = stepAlong(survey, reached, effect, length);
    }
  }
}

/** The mass of the normal approximation about a point, over that of the one about the top. */
function relativeMass({ nll, factor, mode: { length: q } }: Foothold, top: Foothold): number {
  return Math.exp(top.nll - nll + (logDeterminant(top.factor, q) - logDeterminant(factor, q)) / 2);
}

/** Roughly the mass that lies along a ridge further than `reach` conditional SDs from the mode, as a share of that about it. */
export function massBeyond(reach: number, survey: Surveyor, { mode }: Conditional): number {
  const top = survey(mode);
  if (!top) {
    return 0;
  }
  const masses = Array.from(mode, (_, effect) =>
    [...profile(survey, top, effect, RISE.weigh)]
      .filter((reached) => squaredDistance(reached.mode, mode, top.factor) > reach ** 2)
      .reduce((sum, reached) => sum + relativeMass(reached, top), 0),
  );
  return (Math.max(0, ...masses) * WALK.length) / Math.sqrt(2 * Math.PI);
}

/**
 * Adds peaks along the ridges that curve away from the best mode. Such a ridge can hold a tenth of the mass and have no
 * mode of its own. Draws about the mode all but never land on it, so their weights look even and give no warning.
 */
export function coverRidges(survey: Surveyor, found: Conditional): readonly ModeApproximation[] {
  const peaks = [...found.peaks];
  const centres = peaks.flatMap(({ mode }) => survey(mode) ?? []);
  const [top] = centres;
  // A lone effect has no ridge to curve away, and more peaks would only dilute its proposal.
  if (!top || top.mode.length === 1) {
    return peaks;
  }
  const isUncovered = ({ mode, nll }: Foothold): boolean =>
    centres.every((centre) => centre.nll + squaredDistance(mode, centre.mode, centre.factor) / 2 > nll + UNCOVERED);
  for (const effect of top.mode.keys()) {
    for (const reached of profile(survey, top, effect, RISE.cover)) {
      if (isUncovered(reached)) {
        const share = peaks[0].share * Math.min(relativeMass(reached, top), 1);
        centres.push(reached);
        peaks.push({ mode: reached.mode, factor: reached.factor, share });
      }
    }
  }
  return peaks;
}
