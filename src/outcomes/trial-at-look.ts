import { either } from '../numerics/either.ts';
import { allocate } from '../numerics/slab.ts';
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
  const { firstRow, sources, stillFollowed } = rowsBy(trial, cutoff, outputs.followed.length > 0);
  const omitted = allocate(Uint8Array, subjectCount);
  for (let subject = 0; subject < subjectCount; subject++) {
    omitted[subject] = +(cutoff.entry[subject] > cutoff.time);
  }
  // Naming every field is many times as fast as a spread that adds one.
  const seen: Trial = {
    groups: trial.groups,
    subjectCount,
    subjects: trial.subjects,
    firstRow,
    time: gather(trial.time, sources),
    rows: gatherColumns(trial.rows, sources),
    doses: doses && dosesBy(doses, subjectCount, cutoff),
    prescriptions: trial.prescriptions,
    leftAt: leftAt && departuresBy(leftAt, cutoff),
    droppedOut: trial.droppedOut,
    omitted,
    ignored: trial.ignored,
    entry: trial.entry,
  } satisfies Record<keyof Trial, unknown>;
  closeFollowUp(seen, trial, stillFollowed, cutoff, outputs);
  return seen;
}

/** The rows that a look has, as the whole trial's rows that they are copied from, and who gets a row at the look. */
function rowsBy(
  trial: Trial,
  cutoff: Cutoff,
  follows: boolean,
): Record<'firstRow' | 'sources' | 'stillFollowed', Int32Array> {
  const { subjectCount, firstRow: allRows } = trial;
  const { time, entry } = cutoff;
  const firstRow = allocate(Int32Array, subjectCount + 1);
  // A row at the look stands for at least one unseen row, so the whole trial's count is room enough.
  const sources = allocate(Int32Array, allRows[subjectCount]);
  const stillFollowed = allocate(Int32Array, subjectCount);
  let count = 0;
  let followedCount = 0;
  for (let subject = 0; subject < subjectCount; subject++) {
    const unseen = firstUnseenRow(trial, subject, cutoff);
    for (let row = allRows[subject]; row < unseen; row++) {
      sources[count++] = row;
    }
    if (follows && unseen < allRows[subject + 1] && entry[subject] <= time) {
      // Regressors and the occasion hold from the row before.
      sources[count++] = Math.max(allRows[subject], unseen - 1);
      stillFollowed[followedCount++] = subject;
    }
    firstRow[subject + 1] = count;
  }
  return { firstRow, sources: sources.subarray(0, count), stillFollowed: stillFollowed.subarray(0, followedCount) };
}

function departuresBy(leftAt: Float64Array, { time, entry }: Cutoff): Float64Array {
  const known = allocate(Float64Array, leftAt.length);
  for (let subject = 0; subject < known.length; subject++) {
    known[subject] = either(entry[subject] + leftAt[subject] <= time, leftAt[subject], Infinity);
  }
  return known;
}

/** A trial whose follow-up has no end of its own, as its last look ends it. Nobody drops out after that. */
export function endedAt(trial: Trial, cutoff: Cutoff, outputs: Outputs): Trial {
  const seen = cutAt(trial, cutoff, outputs);
  const { leftAt } = seen;
  const droppedOut = trial.droppedOut && allocate(Uint8Array, trial.subjectCount);
  for (let subject = 0; droppedOut && trial.droppedOut && subject < droppedOut.length; subject++) {
    droppedOut[subject] = trial.droppedOut[subject] * +(leftAt?.[subject] !== Infinity);
  }
  return { ...seen, droppedOut, omitted: undefined };
}

/** Fills in the rows that these subjects were given at the look. */
function closeFollowUp(
  seen: Trial,
  whole: Trial,
  subjects: Int32Array,
  cutoff: Cutoff,
  { outputs, followed }: Outputs,
): void {
  if (subjects.length === 0) {
    return;
  }
  const { firstRow, time } = seen;
  const planned = plannedTimes(seen);
  const rows = allocate(Int32Array, subjects.length);
  for (let place = 0; place < subjects.length; place++) {
    const subject = subjects[place];
    const row = firstRow[subject + 1] - 1;
    time[row] = Math.max(cutoff.time - cutoff.entry[subject], row > firstRow[subject] ? time[row - 1] : 0);
    planned[row] = time[row];
    rows[place] = row;
  }
  for (const name of outputs) {
    const known = rowColumn(seen, name).values;
    const all = followed.includes(name) ? rowColumn(whole, name).values : undefined;
    for (let place = 0; place < subjects.length; place++) {
      const subject = subjects[place];
      const end = whole.firstRow[subject + 1];
      // An event is still followed if a later row says anything of it.
      let later = all ? whole.firstRow[subject] + rows[place] - firstRow[subject] : end;
      while (all && later < end && Number.isNaN(all[later])) {
        later++;
      }
      known[rows[place]] = later < end ? 0 : Number.NaN;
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
