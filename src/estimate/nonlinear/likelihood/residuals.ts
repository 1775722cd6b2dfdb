import { type Cluster, isCertain, RecordKind } from './cluster.ts';
import type { JointDensity, JointEvaluation } from './joint.ts';

/** The sum of a cluster's squared standardised residuals at a point, and the number of measured values that have one. */
export function squaredResiduals(
  joint: JointDensity,
  cluster: Cluster,
  latentClass: number,
  point: Float64Array,
  into: JointEvaluation,
): { squares: number; count: number } {
  joint.nll(cluster, latentClass, point, 0, into);
  let [squares, count, at] = [0, 0, 0];
  for (const timeCourse of cluster.timeCourses) {
    at += joint.directionsOf(timeCourse).outputOffset;
    for (const { kind, node, value } of timeCourse.records) {
      const [prediction, sd] = [into.work[at + node], into.work[at + node + 1]];
      if (kind !== RecordKind.measured || isCertain(value, prediction, sd)) {
        continue;
      }
      squares += ((value - prediction) / sd) ** 2;
      count++;
    }
    at += timeCourse.design.nodeCount;
  }
  return { squares, count };
}
