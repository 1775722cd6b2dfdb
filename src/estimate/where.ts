import { evaluateColumns } from '../model/expression/compile.ts';
import { type Expression, namesIn } from '../model/expression/expression.ts';
import { rowColumn, subjectColumn } from '../trial/columns.ts';
import { keepRows } from '../trial/select.ts';
import type { Trial } from '../trial/trial.ts';

const holds = (value: number): boolean => value !== 0 && !Number.isNaN(value);

/** The rows that meet a condition. A missing value does not meet it. */
export function applyWhere(trial: Trial, condition: Expression): Trial {
  const { subjectCount, firstRow } = trial;
  const keep = new Uint8Array(firstRow[subjectCount]);
  const omitted = new Uint8Array(subjectCount);
  // Judged by subject where it can be, so that one who left before any record still counts, with their outcomes.
  const bySubject = namesIn(condition).every(({ name }) => name !== 'time' && trial.subjects.has(name));
  const values = bySubject
    ? evaluateColumns(condition, (name) => subjectColumn(trial, name), subjectCount)
    : evaluateColumns(condition, (name) => rowColumn(trial, name), keep.length);
  for (let subject = 0; subject < subjectCount; subject++) {
    let stays = bySubject && holds(values[subject]);
    for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
      if (!holds(values[bySubject ? subject : row])) continue;
      keep[row] = 1;
      stays = true;
    }
    omitted[subject] = !stays || trial.omitted?.[subject] ? 1 : 0;
  }
  return { ...keepRows(trial, keep), omitted };
}
