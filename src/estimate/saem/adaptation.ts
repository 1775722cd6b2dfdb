import { cholesky, choleskyInverse, choleskySolve, dot } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import type { CompleteDensity, Conditional, ModeApproximation } from '../nonlinear/complete-density.ts';
import { explainedShares } from '../nonlinear/effect-map.ts';
import type { Cluster } from '../nonlinear/likelihood/cluster.ts';
import { JointEvaluation, pointOf, SCORING } from '../nonlinear/likelihood/joint.ts';
import { Proposal } from './proposal.ts';

const MOST_ROUNDS = 12;
const PAIRS = 125;
/** The effective share of the draws that is good enough: at first, and how much less with each round. */
const EFFICIENT = { atFirst: 0.7, lessByRound: 0.05 } as const;
/** An approximation so far counts for this many effective draws, for each effect, against a round's. */
const KEPT = 2;
/** A draw with this share of a round's weight lies where too little is proposed, and gets a peak with `NEW_SHARE`. */
const HEAVY_DRAW = 0.05;
const NEW_SHARE = 0.15;
/** For each effect, the pairs of draws that show how the effects follow the parameters. */
const PAIRS_FOR_SLOPES = 30;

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
  let found = first;
  for (let round = 0; round < MOST_ROUNDS && cluster.effectCount > 0; round++) {
    const proposal = new Proposal(density, cluster, values, [found]);
    const draws = proposal.drawPairs(random, PAIRS);
    const weights = normalised(proposal.logWeights(draws, values));
    if (!weights) {
      break;
    }
    const { mode, latentClass } = found;
    const effects = draws.map(({ variate }) => variate.offset.map((offset, a) => mode[a] + offset));
    const peaks = found.peaks.map((peak, term) => {
      const own = weights.map(
        (weight, at) => weight * draws[at].component.mixture.responsibility(term, draws[at].variate),
      );
      return movePeak(peak, effects, own);
    });
    const heaviest = weights.indexOf(Math.max(...weights));
    if (weights[heaviest] > HEAVY_DRAW) {
      peaks.push(...peakAt(density, cluster, latentClass, values, effects[heaviest]));
    }
    const total = peaks.reduce((sum, { share }) => sum + share, 0);
    const shared = peaks.map((peak) => ({ ...peak, share: peak.share / total }));
    found = { ...found, mode: peaks[0].mode, factor: peaks[0].factor, peaks: shared };
    if (1 / dot(weights, weights) > draws.length * (EFFICIENT.atFirst - round * EFFICIENT.lessByRound)) {
      break;
    }
  }
  return found;
}

/**
 * Has the effects follow the parameters as the mass does on average, where the best mode's own slope says little of it.
 * The slopes are the regression of the score on the gradient by the effects, which leaves the score its least variance.
 */
export function followMass(
  density: CompleteDensity,
  cluster: Cluster,
  values: Float64Array,
  found: Conditional,
  random: Random,
): Conditional {
  const { joint } = density;
  const { mode, latentClass } = found;
  const [q, size] = [cluster.effectCount, cluster.effectCount + cluster.parameters.length];
  const draws = new Proposal(density, cluster, values, [found]).drawPairs(random, q * PAIRS_FOR_SLOPES);
  const sites = draws.map(({ variate }) => ({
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
  joint.nlls(cluster, sites, 1, evaluation, (index, nll) => {
    const gradient = evaluation.gradient.subarray(0, size);
    if (!(Number.isFinite(nll) && gradient.every(Number.isFinite))) {
      return;
    }
    logWeights[index] = draws[index].variate.nll - nll;
    gradients[index].set(gradient);
  });
  const weights = normalised(logWeights);
  if (!weights || 1 / dot(weights, weights) < KEPT * q) {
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

/** Weights that add up to 1, unless there are none. */
function normalised(logWeights: Float64Array): Float64Array | undefined {
  const greatest = Math.max(...logWeights);
  const weights = logWeights.map((logWeight) => Math.exp(logWeight - greatest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return total > 0 ? weights.map((weight) => weight / total) : undefined;
}

/** Towards the weighted moments of the draws, the further the more of them count. */
function movePeak(peak: ModeApproximation, effects: readonly Float64Array[], weights: Float64Array): ModeApproximation {
  const q = peak.mode.length;
  const mass = weights.reduce((sum, weight) => sum + weight);
  const effective = mass ** 2 / dot(weights, weights);
  if (!(effective > 0 && effective < Infinity)) {
    return peak;
  }
  const gain = effective / (effective + KEPT * q);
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

/** As wide as the information at these effects says. None if the model has no derivatives there. */
function peakAt(
  density: CompleteDensity,
  cluster: Cluster,
  latentClass: number,
  values: Float64Array,
  mode: Float64Array,
): ModeApproximation[] {
  const { joint } = density;
  const point = pointOf(cluster, values, mode);
  const evaluation = new JointEvaluation();
  const nll = joint.nll(cluster, latentClass, point, SCORING, evaluation);
  const factor = evaluation.hessian.slice(0, mode.length ** 2);
  return Number.isFinite(nll) && cholesky(factor, mode.length) ? [{ mode, factor, share: NEW_SHARE }] : [];
}
