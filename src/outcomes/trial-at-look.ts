import { rowColumn } from '../trial/columns.ts';
import { gather, gatherColumns, gatherDoses } from '../trial/select.ts';
import type { Doses, Trial } from '../trial/trial.ts';
import type { LooksPlan } from './plan.ts';
import { type Cutoff, firstUnseenRow, plannedTimes } from './values/times.ts';

type Outputs = Pick<LooksPlan, 'outputs' | 'followed'>;

/**
 * The trial as it is known at a look. Those who have not entered keep their place, with no rows. Those who are still
 * followed for an event get a row at the look, which ends their follow-up.
 */
export function cutAt(trial: Trial, cutoff: Cutoff, outputs: Outputs): Trial {
  const { subjectCount, doses, leftAt } = trial;
  const { time, entry } = cutoff;
  const omitted = new Uint8Array(subjectCount);
  const firstRow = new Int32Array(subjectCount + 1);
  // A row at the look stands for at least one unseen row, so the whole trial's count is room enough.
  const sources = new Int32Array(trial.firstRow[subjectCount]);
  let count = 0;
  const stillFollowed: number[] = [];
  for (let subject = 0; subject < subjectCount; subject++) {
    const unseen = firstUnseenRow(trial, subject, cutoff);
    for (let row = trial.firstRow[subject]; row < unseen; row++) {
      sources[count++] = row;
    }
    if (entry[subject] > time) {
      omitted[subject] = 1;
    } else if (unseen < trial.firstRow[subject + 1] && outputs.followed.length > 0) {
      // Regressors and the occasion hold from the row before.
      sources[count++] = Math.max(trial.firstRow[subject], unseen - 1);
      stillFollowed.push(subject);
    }
    firstRow[subject + 1] = count;
  }
  const kept = sources.subarray(0, count);
  const seen: Trial = {
    ...trial,
    firstRow,
    time: gather(trial.time, kept),
    rows: gatherColumns(trial.rows, kept),
    doses: doses && dosesBy(doses, subjectCount, cutoff),
    leftAt: leftAt && departuresBy(leftAt, cutoff),
    omitted,
  };
  closeFollowUp(seen, trial, stillFollowed, cutoff, outputs);
  return seen;
}

function departuresBy(leftAt: Float64Array, { time, entry }: Cutoff): Float64Array {
  const known = new Float64Array(leftAt.length);
  for (let subject = 0; subject < known.length; subject++) {
    known[subject] = entry[subject] + leftAt[subject] <= time ? leftAt[subject] : Infinity;
  }
  return known;
}

/** A trial whose follow-up has no end of its own, as its last look ends it. Nobody drops out after that. */
export function endedAt(trial: Trial, cutoff: Cutoff, outputs: Outputs): Trial {
  const seen = cutAt(trial, cutoff, outputs);
  const { leftAt } = seen;
  const droppedOut = trial.droppedOut?.slice();
  for (let subject = 0; droppedOut && leftAt && subject < leftAt.length; subject++) {
    if (leftAt[subject] === Infinity) {
      droppedOut[subject] = 0;
    }
  }
  return { ...seen, droppedOut, omitted: undefined };
}

/** Fills in the rows that these subjects were given at the look. */
function closeFollowUp(
  seen: Trial,
  whole: Trial,
  subjects: readonly number[],
  cutoff: Cutoff,
  { outputs, followed }: Outputs,
): void {
  if (subjects.length === 0) {
    return;
  }
  const planned = plannedTimes(seen);
  const blanked = outputs.map((name) => rowColumn(seen, name).values);
  const events = followed.map((name) => ({ all: rowColumn(whole, name).values, known: rowColumn(seen, name).values }));
  for (const subject of subjects) {
    const row = seen.firstRow[subject + 1] - 1;
    const earlierRows = row - seen.firstRow[subject];
    seen.time[row] = Math.max(cutoff.time - cutoff.entry[subject], earlierRows > 0 ? seen.time[row - 1] : 0);
    planned[row] = seen.time[row];
    for (const values of blanked) {
      values[row] = Number.NaN;
    }
    for (const { all, known } of events) {
      for (let later = whole.firstRow[subject] + earlierRows; later < whole.firstRow[subject + 1]; later++) {
        if (!Number.isNaN(all[later])) {
          known[row] = 0;
          break;
        }
      }
    }
  }
}

function dosesBy(doses: Doses, subjectCount: number, { time, entry }: Cutoff): Doses {
  const first = new Int32Array(subjectCount + 1);
  const kept: number[] = [];
  for (let subject = 0; subject < subjectCount; subject++) {
    for (let dose = doses.first[subject]; dose < doses.first[subject + 1]; dose++) {
      if (entry[subject] + Math.max(0, doses.time[dose]) <= time) {
        kept.push(dose);
      }
    }
    first[subject + 1] = kept.length;
  }
  return gatherDoses(doses, first, kept);
}
