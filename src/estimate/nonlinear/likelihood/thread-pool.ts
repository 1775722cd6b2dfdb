import { remembered } from '../../../numerics/cache.ts';
import type { Approximation, MethodPlan } from '../plan.ts';
import type { Cluster, Design } from './cluster.ts';

/** All that another thread needs to evaluate a marginal likelihood's clusters, in place. It can be cloned. */
export interface SharedLikelihood {
  readonly plan: MethodPlan;
  readonly clusters: readonly Cluster[];
  readonly approximation: Approximation;
  /** The buffers of the evaluation that the modes start from, and of the one that is filled. */
  readonly memory: readonly SharedArrayBuffer[];
}

export interface Shareable {
  readonly clusterCount: number;
  /** Each cluster's result goes to its own place and depends on no other's, so it does not matter who evaluates which. */
  evaluateClusters(from: number, to: number): void;
  describe(): SharedLikelihood;
}

/** Other threads that share the work of one large fit. */
export interface ThreadPool {
  /** Returns when every cluster has been evaluated, by this thread or another. */
  share(likelihood: Shareable): void;
}

/** The clusters without their timelines, which belong to one thread's kernels. */
export function portableClusters(clusters: readonly Cluster[]): Cluster[] {
  const copies = new Map<Design, Design>();
  const copyOf = (design: Design): Design => remembered(copies, design, () => ({ ...design, key: '', timelines: [] }));
  return clusters.map((cluster) => ({
    ...cluster,
    timeCourses: cluster.timeCourses.map((timeCourse) => ({ ...timeCourse, design: copyOf(timeCourse.design) })),
  }));
}
