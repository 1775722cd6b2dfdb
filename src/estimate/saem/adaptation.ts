import { cholesky, choleskyInverse, choleskySolve, dot } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import { normalisedWeights } from '../../numerics/weights.ts';
import type { CompleteDensity, Conditional, ModeApproximation } from '../nonlinear/complete-density.ts';
import { explainedShares } from '../nonlinear/effect-map.ts';
import type { Cluster } from '../nonlinear/likelihood/cluster.ts';
import { JointEvaluation, pointOf } from '../nonlinear/likelihood/joint.ts';
import { Proposal } from './proposal.ts';
import { coverRidges, surveyorOf } from './ridges.ts';

const MOST_ROUNDS = 12;
const PAIRS = 125;
/** Adaptation stops once the effective sample size is this share of the draws. Each round lowers the share. */
const EFFICIENT = { atFirst: 0.7, lessByRound: 0.05 } as const;
/** Against a round's draws, the approximation so far counts as this many effective draws for each effect. */
const PRIOR_DRAWS = 2;
/** A draw with this share of a round's weight lies where too little is proposed, and gets a peak with `NEW_SHARE`. */
const HEAVY_DRAW = 0.05;
const NEW_SHARE = 0.15;
/** For each effect, the pairs of draws in the regression that gives the effects' sensitivity to the parameters. */
const PAIRS_FOR_SENSITIVITY = 30;

/**
 * Fits the peaks of a conditional distribution to its mass, by rounds of importance sampling. Each peak moves to the mean
 * and covariance of the draws that it accounts for, and peaks are added where a ridge or a plateau runs out of their reach.
 */
export function adapt(
  density: CompleteDensity,
  cluster: Cluster,
  values: Float64Array,
  first: Conditional,
  random: Random,
): Conditional {
  if (cluster.effectCount === 0) {
    return first;
  }
  const survey = surveyorOf(density.joint, cluster, first.latentClass, values);
  let found = withPeaks(first, coverRidges(survey, first));
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const proposal = new Proposal(density, cluster, values, [found]);
    const draws = proposal.drawPairs(random, PAIRS);
    const weights = normalisedWeights(proposal.logWeights(draws, values));
    if (Number.isNaN(weights[0])) {
      break;
    }
    const { mode } = found;
    const effects = draws.map(({ variate }) => variate.offset.map((offset, a) => mode[a] + offset));
    const peaks = found.peaks.map((peak, term) => {
      const own = weights.map(
        (weight, at) => weight * draws[at].component.mixture.responsibility(term, draws[at].variate),
      );
      return movePeak(peak, effects, own);
    });
    const heaviest = weights.indexOf(Math.max(...weights));
    const beyond = weights[heaviest] > HEAVY_DRAW && survey(effects[heaviest]);
    if (beyond) {
      peaks.push({ mode: beyond.mode, factor: beyond.factor, share: NEW_SHARE });
    }
    found = withPeaks(found, peaks);
    if (effectiveSize(weights) > draws.length * (EFFICIENT.atFirst - round * EFFICIENT.lessByRound)) {
      break;
    }
  }
  return found;
}

/**
 * Replaces the best mode's sensitivity to the parameters with that of the whole distribution, which may be very different.
 * It is the regression of the score on the gradient by the effects, and so leaves the score its least variance.
 */
export function regressSensitivity(
  density: CompleteDensity,
  cluster: Cluster,
  values: Float64Array,
  found: Conditional,
  random: Random,
): Conditional {
  const { joint } = density;
  const { mode, latentClass } = found;
  const [q, size] = [cluster.effectCount, cluster.effectCount + cluster.parameters.length];
  const draws = new Proposal(density, cluster, values, [found]).drawPairs(random, q * PAIRS_FOR_SENSITIVITY);
  const points = draws.map(({ variate }) => ({
    latentClass,
    point: pointOf(
      cluster,
      values,
      variate.offset.map((offset, a) => mode[a] + offset),
    ),
  }));
  const logWeights = new Float64Array(draws.length).fill(-Infinity);
  const gradients = draws.map(() => new Float64Array(size));
  const evaluation = new JointEvaluation();
  joint.nlls(cluster, points, 1, evaluation, (index, nll) => {
    const gradient = evaluation.gradient.subarray(0, size);
    if (Number.isFinite(nll) && gradient.every(Number.isFinite)) {
      logWeights[index] = draws[index].variate.nll - nll;
      gradients[index].set(gradient);
    }
  });
  const weights = normalisedWeights(logWeights);
  if (!(effectiveSize(weights) >= PRIOR_DRAWS * q)) {
    return found;
  }
  const means = new Float64Array(size).map((_, k) =>
    gradients.reduce((sum, gradient, at) => sum + weights[at] * gradient[k], 0),
  );
  const covariances = new Float64Array(size * q);
  for (const [at, gradient] of gradients.entries()) {
    for (let k = 0; k < size; k++) {
      for (let a = 0; a < q; a++) {
        covariances[k * q + a] += weights[at] * (gradient[k] - means[k]) * (gradient[a] - means[a]);
      }
    }
  }
  const factor = covariances.slice(0, q * q);
  if (!cholesky(factor, q)) {
    return found;
  }
  const sensitivity = covariances.slice(q * q).map((covariance) => -covariance);
  for (let at = 0; at < sensitivity.length; at += q) {
    choleskySolve(factor, q, sensitivity, at);
  }
  return { ...found, sensitivity, centring: explainedShares(found.factor, q) };
}

/** The effective sample size of draws whose weights add up to 1. */
const effectiveSize = (weights: Float64Array): number => 1 / dot(weights, weights);

/** Moves a peak towards the weighted mean and covariance of the draws, the further the greater their effective size. */
function movePeak(peak: ModeApproximation, effects: readonly Float64Array[], weights: Float64Array): ModeApproximation {
  const q = peak.mode.length;
  const mass = weights.reduce((sum, weight) => sum + weight);
  const effective = mass ** 2 / dot(weights, weights);
  if (!(effective > 0 && effective < Infinity)) {
    return peak;
  }
  const gain = effective / (effective + PRIOR_DRAWS * q);
  const covariance = new Float64Array(q * q);
  choleskyInverse(peak.factor, q, covariance);
  const root = covariance.map((entry) => (1 - gain) * entry);
  const shift = new Float64Array(q);
  for (const [at, drawn] of effects.entries()) {
    for (let a = 0; a < q; a++) {
      const weighted = ((gain * weights[at]) / mass) * (drawn[a] - peak.mode[a]);
      shift[a] += weighted;
      for (let b = 0; b <= a; b++) {
        root[a * q + b] += weighted * (drawn[b] - peak.mode[b]);
      }
    }
  }
  for (let a = 0; a < q; a++) {
    for (let b = 0; b <= a; b++) {
      root[a * q + b] -= shift[a] * shift[b];
    }
  }
  const factor = new Float64Array(q * q);
  if (!cholesky(root, q)) {
    return peak;
  }
  choleskyInverse(root, q, factor);
  if (!cholesky(factor, q)) {
    return peak;
  }
  return { mode: peak.mode.map((centre, a) => centre + shift[a]), factor, share: (peak.share + mass) / 2 };
}

/** The distribution with other peaks, whose shares are made to add up to 1. The first peak is its centre. */
function withPeaks(found: Conditional, peaks: readonly ModeApproximation[]): Conditional {
  const total = peaks.reduce((sum, { share }) => sum + share, 0);
  const shared = peaks.map((peak) => ({ ...peak, share: peak.share / total }));
  return { ...found, mode: peaks[0].mode, factor: peaks[0].factor, peaks: shared };
}
