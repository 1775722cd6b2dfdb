import { LOG_TWO_PI } from '../../numerics/distributions.ts';
import { JointEvaluation, pointOf } from './likelihood/joint.ts';
import { squaredResiduals } from './likelihood/residuals.ts';
import type { Problem } from './problem.ts';

/**
 * The objective function as NONMEM defines it: twice the NLL with the model's prior in it, less log 2π for each record
 * that has a normal density. A record that could not have been otherwise adds nothing to either.
 */
export function objectiveOf(
  { analysis: { joint, history }, sample }: Problem,
  values: Float64Array,
  nll: number,
): number {
  const evaluation = new JointEvaluation();
  let records = 0;
  for (const cluster of [...sample.clusters, ...history]) {
    const { count } = squaredResiduals(joint, cluster, 0, pointOf(cluster, values), evaluation);
    records += cluster.weight * cluster.power * count;
  }
  return 2 * nll - records * LOG_TWO_PI;
}
