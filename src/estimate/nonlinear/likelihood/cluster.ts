import type { Schedule } from '../../../model/kernel/kernel.ts';

/**
 * All the data that share the effects of one id: a subject, or under `levels: {id: trial}` a trial. Clusters are
 * independent. A cluster's *point* holds its standardised effects, then the values of its `parameters`; gradients are in
 * the same order.
 */
export interface Cluster {
  /** How many effects it has: those of the id, then those of each occasion. */
  readonly effectCount: number;
  /** The rows of the parameter table on which it depends. */
  readonly parameters: Int32Array;
  readonly timeCourses: readonly TimeCourse[];
  /** The power of its marginal likelihood: a history's weight, or the number of like clusters that it stands for. */
  readonly weight: number;
  /** The power of the data's density given the effects: a conditional history's weight, or 1. */
  readonly power: number;
  /** The part of minus the log density that no parameter changes: the Jacobian of the observations' scale. */
  readonly constant: number;
  /** Whether all its observations are continuous and none is censored. */
  readonly gaussian: boolean;
}

/** What one call of the kernel covers. */
export interface TimeCourse {
  readonly design: Design;
  /** Occasion after occasion, where each variable of the parameter model stands in the cluster's point. */
  readonly variableOf: Int32Array;
  /** Occasion after occasion, the model's covariates. */
  readonly covariates: Float64Array;
  readonly records: readonly ScoredRecord[];
  /** Those of the records whose errors are their own, and the groups that the others form. */
  readonly independent: readonly ScoredRecord[];
  readonly groups: readonly ErrorGroup[];
}

/** Measured records that share their errors. Each has a node for each of so many `loadings`, after its prediction and SD. */
export interface ErrorGroup {
  readonly records: readonly ScoredRecord[];
  readonly loadings: number;
}

/** A schedule, shared by the time courses that have the same one. */
export interface Design {
  /** Equal for equal schedules. */
  readonly key: string;
  readonly schedule: Schedule;
  readonly occasionCount: number;
  /** The nodes that the kernel writes for all its records. */
  readonly nodeCount: number;
  /** The kernels' timelines by order of derivative, each made when it is first needed. */
  readonly timelines: unknown[];
}

/** How a record's density follows from its nodes, and what its `value` and `bound` are. */
export const RecordKind = {
  /** Nodes: prediction and SD. `value` is the observation; both are on the observation's scale. */
  measured: 0,
  /** Nodes: prediction and SD. The observation lies between `value` and `bound`. */
  censored: 1,
  /** The node is the log density itself. */
  logDensity: 2,
  /**
   * The node is log survival, and so is the `earlier` one. `value` events came between them, or at least that many if
   * `bound` is 1. With an `earlier` of -1, it only starts follow-up.
   */
  eventCount: 3,
  /** The nodes are the rates among `bound` states. The chain made the `move` in the time `value`. */
  transition: 4,
} as const;

export interface ScoredRecord {
  readonly kind: (typeof RecordKind)[keyof typeof RecordKind];
  /** The first of its nodes among those of the time course. */
  readonly node: number;
  readonly value: number;
  readonly bound: number;
  readonly earlier: number;
  /** A Markov chain's step, as from · states + to. */
  readonly move: number;
  /** The trial's row that it comes from, and the channel of its nodes. */
  readonly row: number;
  readonly channel: number;
}

/** An observation that could not have been otherwise, such as a zero before the first dose under a proportional error. */
export function isCertain(value: number, prediction: number, sd: number): boolean {
  return value === prediction && (sd === 0 || !Number.isFinite(value));
}

export const sharesErrors = ({ timeCourses }: Cluster): boolean => timeCourses.some(({ groups }) => groups.length > 0);

/** One of a cluster's points, within one latent class. A search for a mode moves the point's effects in place. */
export interface ClusterSite {
  readonly cluster: Cluster;
  readonly latentClass: number;
  readonly point: Float64Array;
}

/** Copies the cluster's parameters from a vector of the whole table to their places in its point. */
export function loadParameters(cluster: Cluster, values: Float64Array, point: Float64Array): void {
  const { effectCount, parameters } = cluster;
  for (let k = 0; k < parameters.length; k++) {
    point[effectCount + k] = values[parameters[k]];
  }
}
