import { rowColumn } from './columns.ts';
import { keepRows } from './select.ts';
import type { Column, Trial } from './trial.ts';

/** Which records to take as missing. */
export interface IgnoredRecords {
  /** The columns of intercurrent events: 1 on the rows after the event, else 0. */
  readonly after: readonly string[];
  /** The columns of events that are followed without a break, whose follow-up is to be censored. */
  readonly followed: readonly string[];
}

/** 1 for each row that comes after none of the events. A row that does not say is like the row before it. */
function rowsBefore(trial: Trial, names: readonly string[]): Uint8Array {
  const { subjectCount, firstRow } = trial;
  const keep = new Uint8Array(firstRow[subjectCount]).fill(1);
  for (const name of names) {
    const marks = rowColumn(trial, name).values;
    for (let subject = 0; subject < subjectCount; subject++) {
      let isAfter = false;
      for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
        isAfter = Number.isNaN(marks[row]) ? isAfter : marks[row] === 1;
        if (isAfter) {
          keep[row] = 0;
        }
      }
    }
  }
  return keep;
}

/** 1 for each subject who had an intercurrent event, whether or not the rows after it have been left out. */
export function hadEvent(trial: Trial, name: string): Uint8Array {
  if (trial.ignored) {
    return hadEvent(trial.ignored.from, name);
  }
  const { subjectCount, firstRow } = trial;
  const marks = rowColumn(trial, name).values;
  const had = new Uint8Array(subjectCount);
  for (let subject = 0; subject < subjectCount; subject++) {
    for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
      had[subject] |= Number(marks[row] === 1);
    }
  }
  return had;
}

/** The trial as if each subject had left at the first of these intercurrent events. */
export function ignoreAfter(trial: Trial, { after, followed }: IgnoredRecords): Trial {
  const keep = rowsBefore(trial, after);
  const kept = keepRows(trial, keep);
  const until = new Float64Array(trial.subjectCount).fill(Infinity);
  const events = followed.map((name) => [rowColumn(trial, name).values, rowColumn(kept, name).values]);
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    let last = trial.firstRow[subject + 1] - 1;
    while (last >= trial.firstRow[subject] && !keep[last]) {
      last--;
    }
    if (last === trial.firstRow[subject + 1] - 1) {
      continue;
    }
    if (last < trial.firstRow[subject]) {
      until[subject] = -Infinity;
      continue;
    }
    until[subject] = trial.time[last];
    for (const [all, own] of events) {
      if (Number.isNaN(all[last]) && hasValue(all, last, trial.firstRow[subject + 1])) {
        own[kept.firstRow[subject + 1] - 1] = 0;
      }
    }
  }
  return {
    ...kept,
    subjects: withoutIgnoredValues(trial, kept, until),
    leftAt: trial.leftAt?.map((time, subject) => Math.min(time, until[subject])),
    ignored: { from: trial, until: until.map((time, at) => Math.min(time, trial.ignored?.until[at] ?? Infinity)) },
  };
}

function hasValue(values: Float64Array, from: number, to: number): boolean {
  for (let row = from; row < to; row++) {
    if (!Number.isNaN(values[row])) {
      return true;
    }
  }
  return false;
}

/** A file's column that is filled in at one visit alone counts as the subject's, but goes with that visit's row. */
function withoutIgnoredValues(trial: Trial, kept: Trial, until: Float64Array): Map<string, Column> {
  const subjects = new Map(trial.subjects);
  for (const [name, column] of trial.subjects) {
    const [all, own] = [trial.rows.get(name)?.values, kept.rows.get(name)?.values];
    if (!own || !all?.includes(Number.NaN)) {
      continue;
    }
    const isGone = (subject: number): boolean =>
      until[subject] < Infinity &&
      all.subarray(trial.firstRow[subject], trial.firstRow[subject + 1]).includes(Number.NaN) &&
      !hasValue(own, kept.firstRow[subject], kept.firstRow[subject + 1]);
    subjects.set(name, { ...column, values: column.values.map((value, at) => (isGone(at) ? Number.NaN : value)) });
  }
  return subjects;
}
