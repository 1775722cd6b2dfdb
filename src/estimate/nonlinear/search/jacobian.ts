import { remembered } from '../../../numerics/cache.ts';
import { type ClusterSite, isCertain, RecordKind } from '../likelihood/cluster.ts';
import type { Directions } from '../likelihood/directions.ts';
import type { JointDensity, JointEvaluation } from '../likelihood/joint.ts';
import { RecordScorer } from '../likelihood/records.ts';

/**
 * Gets a row of a cluster's Jacobian, by the cluster's point, which it may spoil. A row that is a prediction's gradient over
 * its SD comes with the two.
 */
export type RowVisitor = (row: Float64Array, prediction?: number, sd?: number) => void;

const scorers = new WeakMap<Directions, RecordScorer>();

/**
 * Visits the rows of a matrix J such that J'J is the information in a cluster's records, given its effects. A measured value
 * with prediction f and SD s gives the rows f′/s and √2 s′/s, and any other record gives its score. False where the model
 * cannot be worked out.
 */
export function visitJacobian(
  joint: JointDensity,
  site: ClusterSite,
  into: JointEvaluation,
  visit: RowVisitor,
): boolean {
  if (!Number.isFinite(joint.nllAt(site, 1, into))) {
    return false;
  }
  const { cluster, point } = site;
  const { work } = into;
  const row = new Float64Array(point.length);
  let at = 0;
  for (const timeCourse of cluster.timeCourses) {
    const directions = joint.directionsOf(timeCourse);
    const scorer = remembered(scorers, directions, () => new RecordScorer(directions, false));
    const { width } = directions.kernel(1);
    const [derivativesAt, output] = [at + directions.derivativesOffset, at + directions.outputOffset];
    const chain = (byInputs: Float64Array, from: number, factor: number): Float64Array => {
      row.fill(0);
      for (const { direction, variable, slot } of directions.jacobian) {
        row[timeCourse.variableOf[variable]] += factor * byInputs[from + direction] * work[derivativesAt + slot];
      }
      return row;
    };
    const power = Math.sqrt(cluster.power);
    for (const record of timeCourse.records) {
      const f = output + record.node * width;
      const s = f + width;
      if (record.kind !== RecordKind.measured) {
        scorer.score([record], work, output, width);
        visit(chain(scorer.gradient, 0, power));
      } else if (!isCertain(record.value, work[f], work[s])) {
        visit(chain(work, f + 1, power / work[s]), work[f], work[s] / power);
        visit(chain(work, s + 1, (Math.SQRT2 * power) / work[s]));
      }
    }
    at = output + timeCourse.design.nodeCount * width;
  }
  return true;
}
