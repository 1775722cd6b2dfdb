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
  const { subjectCount, doses, leftAt, firstRow: allRows } = trial;
  const { time, entry } = cutoff;
  const omitted = allocate(Uint8Array, subjectCount);
  const firstRow = allocate(Int32Array, subjectCount + 1);
  // A row at the look stands for at least one unseen row, so the whole trial's count is room enough.
  const sources = allocate(Int32Array, allRows[subjectCount]);
  const stillFollowed = allocate(Int32Array, subjectCount);
  const follows = outputs.followed.length > 0;
  let count = 0;
  let followedCount = 0;
  for (let subject = 0; subject < subjectCount; subject++) {
    const unseen = firstUnseenRow(trial, subject, cutoff);
    for (let row = allRows[subject]; row < unseen; row++) {
      sources[count++] = row;
    }
    if (entry[subject] > time) {
      omitted[subject] = 1;
    } else if (follows && unseen < allRows[subject + 1]) {
      // Regressors and the occasion hold from the row before.
      sources[count++] = Math.max(allRows[subject], unseen - 1);
      stillFollowed[followedCount++] = subject;
    }
    firstRow[subject + 1] = count;
  }
  const kept = sources.subarray(0, count);
  // A spread that adds a field is many times slower than this.
  const seen: Trial = Object.assign({}, trial, {
    firstRow,
    time: gather(trial.time, kept),
    rows: gatherColumns(trial.rows, kept),
    doses: doses && dosesBy(doses, subjectCount, cutoff),
    leftAt: leftAt && departuresBy(leftAt, cutoff),
    omitted,
  });
  closeFollowUp(seen, trial, stillFollowed.subarray(0, followedCount), cutoff, outputs);
  return seen;
}

function departuresBy(leftAt: Float64Array, { time, entry }: Cutoff): Float64Array {
  const known = allocate(Float64Array, leftAt.length);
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
  return Object.assign(seen, { droppedOut, omitted: undefined });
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
