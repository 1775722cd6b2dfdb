import { branch, createRandom, type Stream, streamAt } from '../../numerics/random.ts';
import type { FitContext } from '../fit.ts';
import { CompleteDensity, type Conditional } from '../nonlinear/complete-density.ts';
import type { Cluster } from '../nonlinear/likelihood/cluster.ts';
import { LAPLACE } from '../nonlinear/likelihood/integrator.ts';
import { type MarginalLikelihood, MODE_TOLERANCE } from '../nonlinear/likelihood/marginal.ts';
import { marginalOf, type Problem } from '../nonlinear/problem.ts';
import { adapt } from './adaptation.ts';
import { sampledNll } from './importance.ts';
import { Proposal } from './proposal.ts';
import { massBeyond, surveyorOf } from './ridges.ts';
import { samplingDensity } from './sampling-density.ts';

/** Quadrature nodes for the likelihood, by the number of effects in a cluster. With more effects it is sampled. */
const NODES = [1, 21, 11, 7, 5];
/** The share of a cluster's mass that may lie along a ridge beyond the nodes. */
const MOST_MISSED = 0.02;
/** The branch of a fit's stream that its likelihood is sampled from. The earlier branches belong to SAEM's iterations. */
const LIKELIHOOD_BRANCH = 3;

/** For each cluster, the conditional distribution of its effects in each latent class. */
export type Conditionals = readonly (readonly Conditional[])[];

export const clustersOf = ({ sample, analysis }: Problem): Cluster[] => [...sample.clusters, ...analysis.history];

/** Follows the modes of the `nearby` conditionals, or else searches for them. Undefined if the model has no value for some cluster. */
export function conditionalsAt(
  problem: Problem,
  density: CompleteDensity,
  values: Float64Array,
  nearby?: Conditionals,
): Conditionals | undefined {
  const conditionals = clustersOf(problem).map((cluster, index, { length }) => {
    problem.monitor.announce('finding modes', index, length);
    return density.conditionals(cluster, values, nearby?.[index]);
  });
  return conditionals.some(({ length }) => length === 0) ? undefined : conditionals;
}

const mostEffects = (conditionals: Conditionals): number =>
  conditionals.reduce((most, [{ mode }]) => Math.max(most, mode.length), 0);

/** Whether one normal approximation can place each cluster's nodes, and no cluster has too many effects for them. */
export function suitsQuadrature(problem: Problem, values: Float64Array, conditionals: Conditionals): boolean {
  const { joint } = problem.analysis;
  const effects = mostEffects(conditionals);
  const hasOneMode = conditionals.every((classes) => classes.every(({ peaks }) => peaks.length === 1));
  if (!hasOneMode || joint.structure.hasBreakpoints || effects >= NODES.length) {
    return false;
  }
  // Gauss-Hermite nodes account for about 2√n SDs on either side. A lone effect has no ridge to curve away.
  const reach = 2 * Math.sqrt(NODES[effects]);
  const missedMass = (cluster: Cluster, found: Conditional): number =>
    found.share * massBeyond(reach, surveyorOf(joint, cluster, found.latentClass, values), found);
  return clustersOf(problem).every(
    (cluster, index) =>
      cluster.effectCount < 2 || conditionals[index].every((found) => missedMass(cluster, found) < MOST_MISSED),
  );
}

export function quadratureOf(
  problem: Problem,
  values: Float64Array,
  conditionals: Conditionals,
): MarginalLikelihood | undefined {
  if (!suitsQuadrature(problem, values, conditionals)) {
    return undefined;
  }
  return marginalOf(problem, { ...LAPLACE, nodes: NODES[mostEffects(conditionals)] });
}

export const streamOf = ({ seed, replicate }: FitContext): Stream => branch(streamAt(seed, 'saem'), replicate);

/** Minus the log-likelihood at given values, by quadrature or importance sampling. It depends only on them and on the seed. */
export function exactNllAt(problem: Problem, values: Float64Array, context: FitContext): number {
  const density = new CompleteDensity(problem.analysis.joint);
  const clusters = clustersOf(problem);
  const conditionals = conditionalsAt(problem, density, values);
  if (!conditionals) {
    return Number.NaN;
  }
  const quadrature = quadratureOf(problem, values, conditionals);
  if (quadrature) {
    return quadrature.evaluateAtBestModes(values, values.slice(), { tolerance: MODE_TOLERANCE.search });
  }
  const stream = branch(streamOf(context), LIKELIHOOD_BRANCH);
  const sampling = samplingDensity(density, clusters, values, conditionals);
  return clusters.reduce((nll, cluster, index) => {
    problem.monitor.announce('sampling the likelihood', index, clusters.length);
    const random = createRandom(branch(stream, index));
    const adapted = conditionals[index].map((found) => adapt(sampling, cluster, values, found, random));
    return (
      nll +
      cluster.weight * sampledNll(new Proposal(sampling, cluster, values, adapted), values, random, clusters.length)
    );
  }, density.joint.penalty(values));
}
