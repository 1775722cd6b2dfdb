import type { JointDensity } from './joint.ts';
import { isCertain } from './records.ts';
import { RecordKind, type Unit } from './unit.ts';

/** The sum of a unit's squared standardised residuals at a point, and the number of measured values that have one. */
export function squaredResiduals(
  joint: JointDensity,
  unit: Unit,
  latentClass: number,
  point: Float64Array,
): { squares: number; count: number } {
  joint.cost(unit, latentClass, point, 0);
  let [squares, count, at] = [0, 0, 0];
  for (const piece of unit.pieces) {
    at += joint.directionsOf(piece).stageSize;
    for (const { kind, node, value } of piece.records) {
      const [prediction, sd] = [joint.work[at + node], joint.work[at + node + 1]];
      if (kind !== RecordKind.measured || isCertain(value, prediction, sd)) {
        continue;
      }
      squares += ((value - prediction) / sd) ** 2;
      count++;
    }
    at += piece.design.nodeCount;
  }
  return { squares, count };
}
