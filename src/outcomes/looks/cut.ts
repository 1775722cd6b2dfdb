import { rowColumn } from '../../trial/columns.ts';
import { gather, gatherColumn } from '../../trial/select.ts';
import type { Column, Doses, Trial } from '../../trial/trial.ts';
import type { View } from '../examination.ts';
import type { LooksPlan } from '../plan.ts';
import { plannedTimes } from '../values/times.ts';
import { entryTimes } from './schedule.ts';

/** A look is this much later than stated, so that rounding cannot hide the very event that set its time. */
const SLACK = 1 + 1e-12;

/** The rows that a look has, as rows of the whole trial. */
interface Cut {
  readonly source: number[];
  readonly firstRow: Int32Array;
  /** For each subject who is still followed, the first row not seen; else -1. Their last row marks the look itself. */
  readonly firstUnseen: number[];
}

/**
 * The trial as it is known at a calendar time. Those who have not entered keep their place, with no rows. Those who
 * are still followed for an event get a row at the look, which ends their follow-up.
 */
export function cutAt(trial: Trial, time: number, plan: Pick<LooksPlan, 'outputs' | 'followed'>): View {
  const entry = entryTimes(trial);
  const { subjectCount } = trial;
  const planned = plannedTimes(trial);
  const settled = new Float64Array(subjectCount);
  const omitted = new Uint8Array(subjectCount);
  const cut: Cut = {
    source: [],
    firstRow: new Int32Array(subjectCount + 1),
    firstUnseen: new Array(subjectCount).fill(-1),
  };
  const reach = time * SLACK;
  for (let subject = 0; subject < subjectCount; subject++) {
    const elapsed = elapsedAt(reach, entry[subject]);
    const [first, end] = [trial.firstRow[subject], trial.firstRow[subject + 1]];
    let row = first;
    for (; row < end && trial.time[row] <= elapsed; row++) cut.source.push(row);
    if (elapsed < 0) omitted[subject] = 1;
    else if (row < end && plan.followed.length > 0) {
      // Regressors and the occasion hold from the row before.
      cut.source.push(Math.max(first, row - 1));
      cut.firstUnseen[subject] = row;
    }
    cut.firstRow[subject + 1] = cut.source.length;
    // A visit that is running late is not yet missing.
    settled[subject] = row < end && planned[row] <= elapsed ? planned[row] - 1e-9 * (1 + elapsed) : elapsed;
  }
  const seen: Trial = {
    ...trial,
    firstRow: cut.firstRow,
    time: gather(trial.time, cut.source),
    rows: new Map(
      Array.from(trial.rows, ([name, column]): [string, Column] => [name, gatherColumn(column, cut.source)]),
    ),
    doses: trial.doses && dosesBy(trial.doses, reach, entry.subarray(0, subjectCount)),
    leftAt: trial.leftAt && leftBy(trial.leftAt, reach, entry),
    omitted,
  };
  markLook(seen, trial, cut, time, plan);
  return { trial: seen, settled };
}

/** A subject's own time; -Infinity before they enter. */
function elapsedAt(time: number, entry: number): number {
  return entry <= time ? time - entry : -Infinity;
}

/** Fills in the rows that were added at the look. */
function markLook(
  seen: Trial,
  whole: Trial,
  cut: Cut,
  time: number,
  plan: Pick<LooksPlan, 'outputs' | 'followed'>,
): void {
  const entry = entryTimes(whole);
  const planned = plannedTimes(seen);
  const outputs = plan.outputs.map((name) => rowColumn(seen, name).values);
  const events = plan.followed.map((name) => ({
    seen: rowColumn(seen, name).values,
    whole: rowColumn(whole, name).values,
  }));
  for (let subject = 0; subject < whole.subjectCount; subject++) {
    const unseen = cut.firstUnseen[subject];
    if (unseen < 0) continue;
    const row = cut.firstRow[subject + 1] - 1;
    seen.time[row] = Math.max(time - entry[subject], row > cut.firstRow[subject] ? seen.time[row - 1] : 0);
    planned[row] = seen.time[row];
    for (const values of outputs) values[row] = Number.NaN;
    for (const event of events) {
      let later = unseen;
      while (later < whole.firstRow[subject + 1] && Number.isNaN(event.whole[later])) later++;
      if (later < whole.firstRow[subject + 1]) event.seen[row] = 0;
    }
  }
}

function leftBy(leftAt: Float64Array, time: number, entry: Float64Array): Float64Array {
  const known = leftAt.slice();
  for (let subject = 0; subject < known.length; subject++) {
    if (known[subject] > elapsedAt(time, entry[subject])) known[subject] = Infinity;
  }
  return known;
}

function dosesBy(doses: Doses, time: number, entry: Float64Array): Doses {
  const first = new Int32Array(entry.length + 1);
  const kept: number[] = [];
  for (let subject = 0; subject < entry.length; subject++) {
    const elapsed = elapsedAt(time, entry[subject]);
    for (let dose = doses.first[subject]; dose < doses.first[subject + 1] && doses.time[dose] <= elapsed; dose++) {
      kept.push(dose);
    }
    first[subject + 1] = kept.length;
  }
  return {
    first,
    time: gather(doses.time, kept),
    amount: gather(doses.amount, kept),
    adm: gather(doses.adm, kept),
    duration: gather(doses.duration, kept),
    steadyState: gather(doses.steadyState, kept),
    reset: gather(doses.reset, kept),
    rowsBefore: gather(doses.rowsBefore, kept),
  };
}
