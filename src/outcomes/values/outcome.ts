import { either } from '../../numerics/either.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { allocate } from '../../numerics/slab.ts';
import { groupRuns, subjectColumn } from '../../trial/columns.ts';
import { ignoreAfter } from '../../trial/ignore-after.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { Ignoring, OutcomeKind, View } from './kind.ts';
import { OUTCOME_KINDS, type OutcomePlan } from './table.ts';
import { type Cutoff, firstUnseenRow, plannedTimes } from './times.ts';

export function isPerOccasion(outcome: OutcomePlan): boolean {
  return outcome.kind === 'records' && outcome.occasion === 'each';
}

/** The view without the records after some intercurrent events, and with the outcomes that those records bore on. */
export function viewIgnoring(view: View, ignoring: Ignoring): View {
  const records = ignoreAfter({ ...view.whole, subjects: view.given ?? view.whole.subjects }, ignoring);
  const subjects = new Map(records.subjects);
  const whole = { ...records, subjects };
  let cut: Trial | undefined;
  const seen = (): Trial => {
    cut ??= view.cutoff ? { ...ignoreAfter(view.seen(), ignoring), subjects } : whole;
    return cut;
  };
  const own: View = { whole, given: records.subjects, cutoff: view.cutoff, fits: view.fits, seen };
  for (const input of ignoring.inputs as readonly OutcomePlan[]) {
    // A forecast is its own analysis's, whatever another ignores.
    const column = input.kind === 'forecast' ? subjectColumn(view.whole, input.name) : outcomeColumn(input, own);
    if (isPerOccasion(input)) {
      cut = { ...seen(), rows: new Map(seen().rows).set(input.name, column) };
    } else {
      subjects.set(input.name, column);
    }
  }
  return own;
}

/** One value per subject; or with `occasion: each`, per row that is seen. */
export function outcomeColumn(outcome: OutcomePlan, full: View): Column {
  const view = outcome.ignoring ? viewIgnoring(full, outcome.ignoring) : full;
  const kind: OutcomeKind = OUTCOME_KINDS[outcome.kind];
  const column = kind.values(outcome, view, (other) => outcomeColumn(other as OutcomePlan, view));
  const { values, tooEarly } = column;
  const { fallback } = outcome;
  // An outcome of records has its fallback already, on just the rows where it belongs.
  if (!Number.isNaN(fallback) && outcome.kind !== 'records') {
    for (let subject = 0; subject < values.length; subject++) {
      if (Number.isNaN(values[subject]) && !(tooEarly?.[subject] && isStillFollowed(view, subject))) {
        values[subject] = fallback;
      }
    }
  }
  if (view.cutoff || outcome.due.includes(Infinity)) {
    clearNotYetDue(values, outcome, view);
  }
  return column;
}

/** Whether a look that has the outcome at all has its final value. The value at one visit cannot change later. */
export function isFinalOnceDue(outcome: OutcomePlan): boolean {
  return (
    outcome.kind === 'records' && outcome.take === 'at' && !(outcome.occasion || outcome.interval || outcome.ignoring)
  );
}

/** What a look has of an outcome that is final once due, given its column in the whole trial. */
export function columnAtLook(outcome: OutcomePlan, { values: final, rounding, levels }: Column, view: View): Column {
  const values = allocate(Float64Array, final.length);
  values.set(final);
  clearNotYetDue(values, outcome, view);
  return { values, rounding, levels };
}

/** At a look, a condition that is still open for a subject who has not left is not yet missing. */
function isStillFollowed({ whole, cutoff }: View, subject: number): boolean {
  return cutoff !== undefined && firstUnseenRow(whole, subject, cutoff) < whole.firstRow[subject + 1];
}

function clearNotYetDue(values: Float64Array, outcome: OutcomePlan, view: View): void {
  const { whole, cutoff = { time: Number.MAX_VALUE, entry: allocate(Float64Array, whole.subjectCount) } } = view;
  const isDue = dueSubjects(whole, cutoff, outcome.due);
  if (!isPerOccasion(outcome)) {
    for (let subject = 0; subject < isDue.length; subject++) {
      values[subject] = either(isDue[subject] === 1, values[subject], Number.NaN);
    }
    return;
  }
  const { firstRow } = view.seen();
  for (let subject = 0; subject < isDue.length; subject++) {
    if (!isDue[subject]) {
      values.fill(Number.NaN, firstRow[subject], firstRow[subject + 1]);
    }
  }
}

/** As `dueBy`, for all subjects at once: 1 for each of whom a look should have the visit at their group's time. */
export function dueSubjects(whole: Trial, cutoff: Cutoff, times: readonly number[]): Uint8Array {
  const { entry, time: now } = cutoff;
  const isDue = allocate(Uint8Array, whole.subjectCount);
  const mayRunLate = plannedTimes(whole) !== whole.time;
  for (const { group, subjects } of groupRuns(whole)) {
    const time = times[group];
    for (let subject = subjects[0], end = subjects[1]; subject < end; subject++) {
      isDue[subject] = +(entry[subject] + time <= now);
      if (mayRunLate && isDue[subject] && isRunningLate(whole, subject, time, cutoff)) {
        isDue[subject] = 0;
      }
    }
  }
  return isDue;
}

/** Gives the test of whether a look should have a subject's visit at a planned time. */
export function dueBy(whole: Trial, cutoff: Cutoff): (subject: number, time: number) => boolean {
  const { entry, time: now } = cutoff;
  const mayRunLate = plannedTimes(whole) !== whole.time;
  return (subject, time) =>
    entry[subject] + time <= now && !(mayRunLate && isRunningLate(whole, subject, time, cutoff));
}

/** A visit that was planned by this time, and is still to come, is not yet missing. */
function isRunningLate(trial: Trial, subject: number, time: number, cutoff: Cutoff): boolean {
  const planned = plannedTimes(trial);
  for (let row = firstUnseenRow(trial, subject, cutoff); row < trial.firstRow[subject + 1]; row++) {
    if (!isBefore(time, planned[row])) {
      return true;
    }
  }
  return false;
}
