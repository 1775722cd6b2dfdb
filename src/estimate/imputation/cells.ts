import { remembered } from '../../numerics/cache.ts';
import { firstIndices } from '../../numerics/order.ts';
import { classesOf } from '../../numerics/partition.ts';
import { rowColumn, subjectColumn } from '../../trial/columns.ts';
import { hadEvent } from '../../trial/ignore-after.ts';
import { gather, gatherColumns } from '../../trial/select.ts';
import type { Trial } from '../../trial/trial.ts';
import { buildDesign } from '../formula/design/design.ts';
import { columnOf, type ModelFrame, selectFrame, toFactor, valuesOf } from '../formula/design/frame.ts';
import { gatherRows, type SparseRows, type SparseSlot } from '../formula/design/sparse-rows.ts';
import { Unfittable } from '../formula/unfittable.ts';
import type { VisitGrid } from './grid.ts';
import type { ImputationPlan } from './plan.ts';

/** The subjects who lack the same visits. */
export interface GapPattern {
  /** The codes of the visits that they have, and then of those that they lack. */
  readonly visits: readonly number[];
  readonly observed: number;
  /** The place of each of those visits among a subject's cells, which are in order of time. */
  readonly places: readonly number[];
  /** The place after that of the last visit that they have. */
  readonly left: number;
  /** Each subject's first cell, and whether the strategy applies to them. */
  readonly members: { readonly first: number; readonly follows: boolean }[];
}

/** All the cells of the subjects who lack a value, by subject and then in order of time. */
export interface Incomplete {
  readonly subject: Int32Array;
  /** The cell's row in the grid, and the value observed there, or NaN. */
  readonly row: Int32Array;
  readonly values: Float64Array;
  /** The rows of the design, and under a strategy what would be added to them in the reference group. */
  readonly own: SparseRows;
  readonly gaps?: SparseRows;
  readonly patterns: readonly GapPattern[];
}

/** A cell is one visit of a subject who has every covariate of the imputation model. */
export interface Cells {
  /** A row for each cell. The response of a missing one is 0. */
  readonly frame: ModelFrame;
  readonly design: SparseRows;
  readonly visits: number;
  /** The frame's rows that have a value. */
  readonly observed: Int32Array;
  readonly incomplete: Incomplete;
  /** The subjects who have visits, but lack a covariate. */
  readonly lacking: number;
}

export function findCells({ trial, visitOf, visits }: VisitGrid, plan: ImputationPlan): Cells {
  const recorded = rowColumn(trial, plan.output).values;
  const placeheld = new Float64Array(visitOf.length);
  for (let row = 0; row < visitOf.length; row++) {
    placeheld[row] = visitOf[row] < 0 ? Number.NaN : recorded[row] || 0;
  }
  const rows = new Map(Array.from(trial.rows).filter(([name]) => !plan.ofSubjects.includes(name)));
  const frame = selectFrame({ ...trial, rows: rows.set(plan.output, { values: placeheld }) }, plan.formula);
  if (frame.length === 0) {
    throw new Unfittable('no subject has a visit and every covariate');
  }
  const rowOf = frame.row as Int32Array;
  const values = gather(recorded, rowOf);
  const visit = toFactor(valuesOf(frame, plan.formula.model.visit));
  const inOrder = classesOf({ codes: gather(visitOf, rowOf), count: visits });
  const { start, members } = classesOf({ codes: frame.subject, count: trial.subjectCount }, inOrder.members);
  const follows = followersOf(trial, plan);
  const patterns = new Map<string, GapPattern>();
  const picked: number[] = [];
  const observed: number[] = [];
  let lacking = 0;
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const [count, before] = [start[subject + 1] - start[subject], observed.length];
    for (let cell = start[subject]; cell < start[subject + 1]; cell++) {
      if (!Number.isNaN(values[cell])) {
        observed.push(cell);
      }
    }
    if (count === 0) {
      lacking += Number(visitOf.subarray(trial.firstRow[subject], trial.firstRow[subject + 1]).some((at) => at >= 0));
    } else if (observed.length - before < count) {
      const own = Array.from(members.subarray(start[subject], start[subject + 1]));
      const codes = own.map((cell) => (Number.isNaN(values[cell]) ? ~visit.codes[cell] : visit.codes[cell]));
      const pattern = remembered(patterns, codes.join(), () => patternOf(codes));
      pattern.members.push({ first: picked.length, follows: follows?.[subject] === 1 });
      picked.push(...own);
    }
  }
  const { design, own, gaps } = designsOf(frame, picked, trial, plan);
  return {
    frame,
    design,
    visits: visit.count,
    observed: Int32Array.from(observed),
    incomplete: {
      subject: gather(frame.subject, picked),
      row: gather(rowOf, picked),
      values: gather(values, picked),
      own,
      gaps,
      patterns: [...patterns.values()],
    },
    lacking,
  };
}

/** `codes` has a subject's visits in order of time, with the bits of the missing ones flipped. */
function patternOf(codes: readonly number[]): GapPattern {
  const seen = [...codes.keys()].filter((place) => codes[place] >= 0);
  const places = [...seen, ...[...codes.keys()].filter((place) => codes[place] < 0)];
  const visits = places.map((place) => Math.max(codes[place], ~codes[place]));
  return { visits, observed: seen.length, places, left: (seen.at(-1) ?? -1) + 1, members: [] };
}

/** 1 for each subject to whom a reference-based strategy applies if they leave. */
function followersOf(trial: Trial, { strategy, reference, after }: ImputationPlan): Uint8Array | undefined {
  if (strategy === 'MAR') {
    return undefined;
  }
  const events = after?.map((name) => hadEvent(trial, name));
  return Uint8Array.from(subjectColumn(trial, 'group').values, (group, subject) =>
    Number(group !== reference && (events?.some((had) => had[subject]) ?? true)),
  );
}

/**
 * The design of all the cells, and those of the `picked` ones. In the reference group, any covariate
 * that goes with the group, such as its dose, has that group's value.
 */
function designsOf(
  frame: ModelFrame,
  picked: readonly number[],
  trial: Trial,
  { formula, strategy, reference, ofSubjects }: ImputationPlan,
): Pick<Cells, 'design'> & Pick<Incomplete, 'own' | 'gaps'> {
  if (strategy === 'MAR') {
    const { matrix } = buildDesign(frame, formula.fixed);
    return { design: matrix, own: gatherRows(matrix, picked) };
  }
  const group = gather(subjectColumn(trial, 'group').values, frame.subject);
  const examples = trial.groups.map((_, code) => group.indexOf(code));
  if (examples[reference] < 0) {
    throw new Unfittable('the reference group has no subjects');
  }
  // The two are built as one, so that their factors have the same levels.
  const stacked = firstIndices(frame.length + picked.length).slice();
  stacked.set(picked, frame.length);
  const columns = gatherColumns(frame.columns, stacked);
  for (const [name, column] of columns) {
    const { values } = columnOf(frame, name);
    if (ofSubjects.includes(name) && values.every((value, row) => value === values[examples[group[row]]])) {
      column.values.fill(values[examples[reference]], frame.length);
    }
  }
  const { matrix } = buildDesign({ ...frame, length: stacked.length, columns }, formula.fixed);
  const own = gatherRows(matrix, picked);
  const moved = gatherRows(matrix, firstIndices(stacked.length).subarray(frame.length));
  return { design: matrix, own, gaps: difference(moved, own) };
}

/** For `combineColumns` alone, since its slots may overlap. Terms that are the same in both, or zero, are left out. */
function difference(to: SparseRows, from: SparseRows): SparseRows {
  const columnAt = ({ column }: SparseSlot, row: number): number => (typeof column === 'number' ? column : column[row]);
  const slots = to.slots.flatMap((slot, at) => {
    const other = from.slots[at];
    const isSame = slot.values.every(
      (value, row) => value === other.values[row] && columnAt(slot, row) === columnAt(other, row),
    );
    return isSame ? [] : [slot, { ...other, values: other.values.map((value) => -value) }];
  });
  return { ...to, slots: slots.filter(({ values }) => values.some((value) => value !== 0)) };
}
