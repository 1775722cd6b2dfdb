import { rowColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { EventOutcome } from '../plan.ts';

/** Missing for a subject of whose event nothing is recorded. */
export function eventOutcome({ output, take, toLastRow }: EventOutcome, trial: Trial): Column {
  const { subjectCount, firstRow, time } = trial;
  const events = rowColumn(trial, output).values;
  const values = new Float64Array(subjectCount);
  const seen = take === 'timeToEvent' ? new Uint8Array(subjectCount) : undefined;
  for (let subject = 0; subject < subjectCount; subject++) {
    let count = 0;
    let first = -1;
    let last = -1;
    for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
      if (Number.isNaN(events[row])) continue;
      if (first < 0 && events[row] > 0) first = row;
      count += events[row];
      last = row;
    }
    if (last < 0) {
      values[subject] = Number.NaN;
      continue;
    }
    // A 0 after the start, with nothing later, closes the follow-up itself.
    if (toLastRow && (events[last] > 0 || time[last] <= 0)) last = firstRow[subject + 1] - 1;
    if (seen && first >= 0) {
      seen[subject] = 1;
      last = first;
    }
    values[subject] = take === 'eventCount' ? count : time[last];
  }
  return { values, seen };
}
