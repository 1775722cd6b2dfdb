import { DEFAULT_TOLERANCES } from '../../model/kernel/kernel.ts';
import { CompleteDensity, type Conditional } from '../nonlinear/complete-density.ts';
import type { Cluster } from '../nonlinear/likelihood/cluster.ts';
import { JointDensity, JointEvaluation, pointOf } from '../nonlinear/likelihood/joint.ts';

/** The solver's relative tolerance for draws. It takes about a third of the steps that the default takes. */
const COARSE_TOLERANCE = 1e-4;
/** In NLL, summed over the clusters: a change well below the Monte Carlo error of the likelihood. */
const HARMLESS = 0.02;

/** The coarse twin of each analysis's density, so that its kernels are compiled once for all replicates. */
const coarseTwins = new WeakMap<JointDensity, JointDensity>();

/**
 * The density at which draws are weighed. Monte Carlo error dwarfs that of an ODE solver, so the solver gets a coarser
 * tolerance, unless the user has set one or the coarse one changes the NLL at the clusters' modes.
 */
export function samplingDensity(
  density: CompleteDensity,
  clusters: readonly Cluster[],
  values: Float64Array,
  conditionals: readonly (readonly Conditional[])[],
): CompleteDensity {
  const { joint } = density;
  const { relative, absolute } = joint.plan.tolerances;
  const isDefault = relative === DEFAULT_TOLERANCES.relative && absolute === undefined;
  if (!isDefault || !clusters.some((cluster) => joint.isStepwise(cluster))) {
    return density;
  }
  const twin =
    coarseTwins.get(joint) ?? new JointDensity({ ...joint.plan, tolerances: { relative: COARSE_TOLERANCE } });
  coarseTwins.set(joint, twin);
  const coarse = new CompleteDensity(twin, density.scales);
  const evaluation = new JointEvaluation();
  const change = clusters.reduce((sum, cluster, index) => {
    const [{ latentClass, mode }] = conditionals[index];
    const [exact, rough] = [density, coarse].map((own) =>
      own.nll(cluster, latentClass, pointOf(cluster, values, mode), 0, evaluation),
    );
    return sum + cluster.weight * Math.abs(rough - exact);
  }, 0);
  return change < HARMLESS ? coarse : density;
}
