import { remembered } from '../numerics/cache.ts';
import { gatherColumn } from './select.ts';
import type { Column, Trial } from './trial.ts';

/** A column that planning has shown to have one value per subject. */
export function subjectColumn(trial: Trial, name: string): Column {
  const column = trial.subjects.get(name);
  if (!column) {
    throw new Error(`the trial has no column '${name}'`);
  }
  return column;
}

/** Consecutive subjects of one group, from the first up to the end. */
export interface GroupRun {
  readonly group: number;
  readonly subjects: readonly [first: number, end: number];
}

/** The looks and the replicates of a simulated trial all have one column of groups. */
const knownRuns = new WeakMap<Column, readonly GroupRun[]>();

/** A simulated trial goes group by group, and so has a run for each group. */
export function groupRuns(trial: Trial): readonly GroupRun[] {
  const column = subjectColumn(trial, 'group');
  return remembered(knownRuns, column, () => runsOf(column));
}

function runsOf({ values }: Column): GroupRun[] {
  const runs: GroupRun[] = [];
  for (let first = 0, end = 1; first < values.length; first = end++) {
    const group = values[first];
    while (end < values.length && values[end] === group) {
      end++;
    }
    runs.push({ group: group | 0, subjects: [first, end] });
  }
  return runs;
}

/** How many subjects each group has. */
export function groupSizes(trial: Trial): number[] {
  const sizes = trial.groups.map(() => 0);
  for (const { group, subjects } of groupRuns(trial)) {
    sizes[group] += subjects[1] - subjects[0];
  }
  return sizes;
}

/** Any column with one value per row: a subject's value is repeated over their rows. */
export function rowColumn(trial: Trial, name: string): Column {
  if (name === 'time') {
    return { values: trial.time };
  }
  const own = trial.rows.get(name);
  if (own) {
    return own;
  }
  const subjects = new Int32Array(trial.firstRow[trial.subjectCount]);
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    for (let row = trial.firstRow[subject]; row < trial.firstRow[subject + 1]; row++) {
      subjects[row] = subject;
    }
  }
  return gatherColumn(subjectColumn(trial, name), subjects);
}
