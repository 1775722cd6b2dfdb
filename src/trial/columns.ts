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

/** How many subjects each group has. They are counted by runs, since a simulated trial goes group by group. */
export function groupSizes(trial: Trial): number[] {
  const group = subjectColumn(trial, 'group').values;
  const sizes = trial.groups.map(() => 0);
  for (let first = 0, end = 1; first < group.length; first = end++) {
    while (end < group.length && group[end] === group[first]) {
      end++;
    }
    sizes[group[first] | 0] += end - first;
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
