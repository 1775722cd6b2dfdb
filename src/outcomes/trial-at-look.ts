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
  const kept: number[] = [];
  const stillFollowed: number[] = [];
  for (let subject = 0; subject < subjectCount; subject++) {
    const unseen = firstUnseenRow(trial, subject, cutoff);
    for (let row = trial.firstRow[subject]; row < unseen; row++) {
      kept.push(row);
    }
    if (entry[subject] > time) {
      omitted[subject] = 1;
    } else if (unseen < trial.firstRow[subject + 1] && outputs.followed.length > 0) {
      // Regressors and the occasion hold from the row before.
      kept.push(Math.max(trial.firstRow[subject], unseen - 1));
      stillFollowed.push(subject);
    }
    firstRow[subject + 1] = kept.length;
  }
  const seen: Trial = {
    ...trial,
    firstRow,
    time: gather(trial.time, kept),
    rows: gatherColumns(trial.rows, kept),
    doses: doses && dosesBy(doses, subjectCount, cutoff),
    leftAt: leftAt?.map((left, subject) => (entry[subject] + left <= time ? left : Infinity)),
    omitted,
  };
  for (const subject of stillFollowed) {
    closeFollowUp(seen, trial, subject, cutoff, outputs);
  }
  return seen;
}

/** A trial whose follow-up has no end of its own, as its last look ends it. Nobody drops out after that. */
export function endedAt(trial: Trial, cutoff: Cutoff, outputs: Outputs): Trial {
  const seen = cutAt(trial, cutoff, outputs);
  const droppedOut = trial.droppedOut?.map((reason, subject) => (seen.leftAt?.[subject] === Infinity ? 0 : reason));
  return { ...seen, droppedOut, omitted: undefined };
}

/** Fills in the row that a subject was given at the look. */
function closeFollowUp(
  seen: Trial,
  whole: Trial,
  subject: number,
  cutoff: Cutoff,
  { outputs, followed }: Outputs,
): void {
  const row = seen.firstRow[subject + 1] - 1;
  const earlierRows = row - seen.firstRow[subject];
  seen.time[row] = Math.max(cutoff.time - cutoff.entry[subject], earlierRows > 0 ? seen.time[row - 1] : 0);
  plannedTimes(seen)[row] = seen.time[row];
  for (const name of outputs) {
    rowColumn(seen, name).values[row] = Number.NaN;
  }
  for (const name of followed) {
    const later = rowColumn(whole, name).values.subarray(
      whole.firstRow[subject] + earlierRows,
      whole.firstRow[subject + 1],
    );
    if (!later.every(Number.isNaN)) {
      rowColumn(seen, name).values[row] = 0;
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
