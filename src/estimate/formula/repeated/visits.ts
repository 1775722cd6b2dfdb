import { compressRows } from '../../../numerics/compress-rows.ts';
import { type Factor, type Frame, partitionOf, toFactor, valuesOf } from '../design/frame.ts';
import { type Classes, classesOf, type Partition } from '../design/levels.ts';
import { addRow, type SparseRows } from '../design/sparse-rows.ts';
import { Unfittable } from '../estimates.ts';
import type { RepeatedMeasures } from '../plan.ts';

/** The subjects who attended one set of visits. */
export interface Pattern {
  /** Ascending. */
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

export function findAttendance(frame: Frame, model: RepeatedMeasures, x: SparseRows, y: Float64Array): Attendance {
  const visit = toFactor(valuesOf(frame, model.visit));
  const most = MOST_VISITS[model.structure];
  if (visit.count > most) throw new Unfittable(`${model.structure}() is past its limit of ${most} different visits`);
  const subject = partitionOf(frame, model.subject.variables);
  const rowsOf = classesOf(subject, classesOf(visit).members);
  const alike = findPatterns(rowsOf, visit, model);
  const { start, members } = classesOf(alike);
  const m = x.columns + 1;
  const patterns = Array.from({ length: alike.count }, (_, pattern): Pattern => {
    const example = members[start[pattern]];
    const visits = Array.from(
      rowsOf.members.subarray(rowsOf.start[example], rowsOf.start[example + 1]),
      (row) => visit.codes[row],
    );
    const subjects = start[pattern + 1] - start[pattern];
    const data = new Float64Array(subjects * visits.length * m);
    for (let at = start[pattern], line = 0; at < start[pattern + 1]; at++) {
      for (let k = 0; k < visits.length; k++, line += m) {
        const row = rowsOf.members[rowsOf.start[members[at]] + k];
        addRow(x, row, 1, data, line);
        data[line + m - 1] = y[row];
      }
    }
    return { visits, subjects, data: compressRows(data, visits.length * m) };
  });
  return { visit, subjects: subject.count, patterns };
}

/** Subjects by the visits that they attended, which are a path in a tree. */
function findPatterns({ start, members }: Classes, visit: Factor, model: RepeatedMeasures): Partition {
  const children: number[][] = [[]];
  const patternAt: number[] = [];
  const codes = new Int32Array(start.length - 1);
  let count = 0;
  for (let subject = 0; subject < codes.length; subject++) {
    let node = 0;
    for (let at = start[subject], last = -1; at < start[subject + 1]; at++) {
      const code = visit.codes[members[at]];
      if (code === last)
        throw new Unfittable(`one ${model.subject.label} has two rows with the same ${model.visit.label}`);
      children[node][code] ??= children.push([]) - 1;
      node = children[node][code];
      last = code;
    }
    patternAt[node] ??= count++;
    codes[subject] = patternAt[node];
  }
  return { codes, count };
}
