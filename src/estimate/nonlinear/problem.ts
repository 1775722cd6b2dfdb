import type { Trial } from '../../trial/trial.ts';
import { type Monitor, UNMONITORED } from '../monitor.ts';
import { readModelData } from './data/columns.ts';
import { poolClusters } from './data/pool.ts';
import { readSample, type Sample } from './data/sample.ts';
import type { Cluster } from './likelihood/cluster.ts';
import { JointDensity } from './likelihood/joint.ts';
import { MarginalLikelihood } from './likelihood/marginal.ts';
import type { MarginalEvaluation } from './likelihood/marginal-evaluation.ts';
import type { ThreadPool } from './likelihood/thread-pool.ts';
import type { Approximation, MethodPlan } from './plan.ts';

/** All of an analysis that is the same for every trial. */
export interface Analysis {
  readonly plan: MethodPlan;
  readonly joint: JointDensity;
  /** The history's clusters, with its weight in them. None at weight 0. */
  readonly history: readonly Cluster[];
  readonly pooledHistory: readonly Cluster[];
}

/** An analysis and one trial: what every estimator starts from. */
export interface Problem {
  readonly analysis: Analysis;
  readonly sample: Sample;
  /** For an estimator that draws random numbers. */
  readonly seed: number;
  readonly threadPool?: ThreadPool;
  readonly monitor: Monitor;
  /** The modes of the sample's clusters, where they are not simply the best ones that a search finds. */
  readonly modes?: () => MarginalEvaluation;
}

/** A problem's likelihood, with the rows of the parameter table that are estimated. The other rows are held. */
export interface Target {
  readonly problem: Problem;
  readonly likelihood: MarginalLikelihood;
  readonly active: readonly number[];
  /** Whether the maximum only starts a method that counts all of each cluster's modes, so that it matters little which is best. */
  readonly isPreliminary?: boolean;
}

export function compileAnalysis(plan: MethodPlan): Analysis {
  const { model, levels, history } = plan;
  const joint = new JointDensity(plan);
  const clusters =
    history && history.weight > 0
      ? readSample(joint, readModelData(history.trial, history.binding, model, levels), history).clusters
      : [];
  return { plan, joint, history: clusters, pooledHistory: poolClusters(joint, clusters) };
}

/** Throws a DataMismatch for values that do not fit the model. */
export function poseProblem(analysis: Analysis, trial: Trial, seed: number): Problem {
  const { binding, model, levels } = analysis.plan;
  const sample = readSample(analysis.joint, readModelData(trial, binding, model, levels));
  return { analysis, sample, seed, monitor: UNMONITORED };
}

/** The likelihood of the trial and its history, with like clusters pooled. It is of no use for individual effects. */
export function marginalOf(
  { analysis: { plan, joint, pooledHistory }, sample, threadPool }: Problem,
  approximation: Approximation = plan.approximation,
): MarginalLikelihood {
  return new MarginalLikelihood(joint, [...poolClusters(joint, sample.clusters), ...pooledHistory], approximation, {
    threadPool,
  });
}

export function targetOf(problem: Problem, active: readonly number[]): Target {
  return { problem, likelihood: marginalOf(problem), active };
}

/** The rows of the parameter table on which some cluster depends: those that are not fixed. */
export function rowsOf(clusters: readonly Cluster[]): number[] {
  return [...new Set(clusters.flatMap(({ parameters }) => [...parameters]))].sort((a, b) => a - b);
}

/** NaN where the plan has no starting value. */
export function initialValues({ parameters }: MethodPlan): Float64Array {
  return Float64Array.from(parameters, ({ initial }) => initial);
}
