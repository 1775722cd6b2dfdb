import { evaluateCondition } from '../model/expression/condition.ts';
import { type Expression, namesIn } from '../model/expression/expression.ts';
import { timeRounding } from '../numerics/rounding.ts';
import { rowColumn, subjectColumn } from '../trial/columns.ts';
import { keepRows } from '../trial/select.ts';
import type { Column, Trial } from '../trial/trial.ts';

/** A file's column that is one mark, such as Y, or else empty is about the rows that bear it, not their subjects. */
function flagsRows(column: Column | undefined): boolean {
  if (!column?.values.includes(Number.NaN)) {
    return false;
  }
  const mark = column.values.find((value) => !Number.isNaN(value));
  return column.values.every((value) => value === mark || Number.isNaN(value));
}

function timeColumn({ time }: Trial): Column {
  return { values: time, rounding: new Float64Array(time.length).fill(timeRounding(time)) };
}

/** Marks the rows that meet a condition, and the subjects whom it leaves out. A missing value does not meet it. */
export function rowsMeeting(trial: Trial, condition: Expression): { keep: Uint8Array; omitted: Uint8Array } {
  const { subjectCount, firstRow } = trial;
  const keep = new Uint8Array(firstRow[subjectCount]);
  const omitted = new Uint8Array(subjectCount);
  // Judged by subject where it can be, so that one who left before any record still counts, with their outcomes.
  const bySubject = namesIn(condition).every(
    ({ name }) => name !== 'time' && trial.subjects.has(name) && !flagsRows(trial.rows.get(name)),
  );
  const values = bySubject
    ? evaluateCondition(condition, (name) => subjectColumn(trial, name), subjectCount)
    : evaluateCondition(
        condition,
        (name) => (name === 'time' ? timeColumn(trial) : rowColumn(trial, name)),
        keep.length,
      );
  for (let subject = 0; subject < subjectCount; subject++) {
    let stays = bySubject && values[subject] === 1;
    for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
      if (values[bySubject ? subject : row] === 1) {
        keep[row] = 1;
        stays = true;
      }
    }
    omitted[subject] = !stays || trial.omitted?.[subject] ? 1 : 0;
  }
  return { keep, omitted };
}

export function applyWhere(trial: Trial, condition: Expression): Trial {
  const { keep, omitted } = rowsMeeting(trial, condition);
  return { ...keepRows(trial, keep), omitted };
}
