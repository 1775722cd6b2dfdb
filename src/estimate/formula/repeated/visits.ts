import { compressRows } from '../../../numerics/compress-rows.ts';
import { type Classes, classesOf, type Partition } from '../../../numerics/partition.ts';
import { type Factor, type ModelFrame, partitionOf, toFactor, valuesOf } from '../design/frame.ts';
import type { SparseRows, SparseSlot } from '../design/sparse-rows.ts';
import type { RepeatedMeasures } from '../plan.ts';
import { Unfittable } from '../unfittable.ts';

/** The subjects who attended one set of visits. */
export interface Pattern {
  /** The visits' codes, ascending. */
  readonly visits: readonly number[];
  readonly subjects: number;
  /** The rows of [X y], visit by visit, of a few made-up subjects who have the same cross-products as the real ones. */
  readonly data: Float64Array;
}

export interface Attendance {
  readonly visit: Factor;
  readonly subjects: number;
  readonly patterns: readonly Pattern[];
}

export const MOST_VISITS = { us: 50, ar1: 500, cs: 500 } as const;

export function findAttendance(frame: ModelFrame, model: RepeatedMeasures, x: SparseRows, y: Float64Array): Attendance {
  const visit = toFactor(valuesOf(frame, model.visit));
  const most = MOST_VISITS[model.structure];
  if (visit.count > most) {
    throw new Unfittable(`${model.structure}() is past its limit of ${most} different visits`);
  }
  const subject = partitionOf(frame, model.subject.variables);
  const rowsOf = classesOf(subject, classesOf(visit).members);
  const alike = findPatterns(rowsOf, visit, model);
  const { start, members } = classesOf(alike);
  const slots = [...x.slots, { column: x.columns, values: y }];
  const patterns = Array.from({ length: alike.count }, (_, pattern) =>
    gatherPattern(members.subarray(start[pattern], start[pattern + 1]), rowsOf, visit, slots, x.columns + 1),
  );
  return { visit, subjects: subject.count, patterns };
}

function gatherPattern(
  subjects: Int32Array,
  rowsOf: Classes,
  visit: Factor,
  slots: readonly SparseSlot[],
  m: number,
): Pattern {
  const { start, members } = rowsOf;
  const count = subjects.length;
  const visits = Array.from(members.subarray(start[subjects[0]], start[subjects[0] + 1]), (row) => visit.codes[row]);
  const columns = new Float64Array(count * visits.length * m);
  const rows = new Int32Array(count);
  for (let k = 0; k < visits.length; k++) {
    for (let at = 0; at < count; at++) {
      rows[at] = members[start[subjects[at]] + k];
    }
    for (const { column, values } of slots) {
      for (let at = 0; at < count; at++) {
        const j = typeof column === 'number' ? column : column[rows[at]];
        columns[(k * m + j) * count + at] += values[rows[at]];
      }
    }
  }
  return { visits, subjects: count, data: compressRows(columns, visits.length * m) };
}

/** Divides the subjects by the visits that they attended. Each subject's visits are a path in a prefix tree. */
function findPatterns({ start, members }: Classes, visit: Factor, model: RepeatedMeasures): Partition {
  const children: number[][] = [[]];
  const patternAt: number[] = [];
  const codes = new Int32Array(start.length - 1);
  let count = 0;
  for (let subject = 0; subject < codes.length; subject++) {
    let node = 0;
    for (let at = start[subject], last = -1; at < start[subject + 1]; at++) {
      const code = visit.codes[members[at]];
      if (code === last) {
        throw new Unfittable(`one ${model.subject.label} has two rows with the same ${model.visit.label}`);
      }
      children[node][code] ??= children.push([]) - 1;
      node = children[node][code];
      last = code;
    }
    patternAt[node] ??= count++;
    codes[subject] = patternAt[node];
  }
  return { codes, count };
}
