import { either } from '../../numerics/either.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { allocate } from '../../numerics/slab.ts';
import { groupRuns, subjectColumn } from '../../trial/columns.ts';
import { ignoreAfter } from '../../trial/ignore-after.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import { censoredAt } from './events.ts';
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

/**
 * Whether what a look has of an outcome follows from its final value. The value at one visit cannot change once it is
 * due, and a time to event that is followed without a break is only censored sooner.
 */
export function followsFromFinal(outcome: OutcomePlan): boolean {
  if (outcome.ignoring) {
    return false;
  }
  return outcome.kind === 'event'
    ? outcome.isTimeToEvent && outcome.ends === 'anyTime' && !outcome.until && Number.isNaN(outcome.fallback)
    : outcome.kind === 'records' && outcome.take === 'at' && !(outcome.occasion || outcome.interval);
}

/** What a look has of an outcome that `followsFromFinal`, given its column in the whole trial. */
export function columnAtLook(outcome: OutcomePlan, final: Column, view: View, cutoff: Cutoff): Column {
  const column = final.seen ? censoredAt(cutoff, final.values, final.seen) : copyOf(final);
  clearNotYetDue(column.values, outcome, view);
  return column;
}

function copyOf({ values: final, rounding, levels }: Column): Column {
  const values = allocate(Float64Array, final.length);
  values.set(final);
  return { values, rounding, levels };
}

/** At a look, a condition that is still open for a subject who has not left is not yet missing. */
function isStillFollowed({ whole, cutoff }: View, subject: number): boolean {
  return cutoff !== undefined && firstUnseenRow(whole, subject, cutoff) < whole.firstRow[subject + 1];
}

function clearNotYetDue(values: Float64Array, outcome: OutcomePlan, view: View): void {
  const { whole, cutoff = { time: Number.MAX_VALUE, entry: allocate(Float64Array, whole.subjectCount) } } = view;
  if (!isPerOccasion(outcome)) {
    overwrite(values, Number.NaN, 'not due', whole, cutoff, outcome.due);
    return;
  }
  const { firstRow } = view.seen();
  const marks = allocate(Float64Array, whole.subjectCount);
  overwrite(marks, 1, 'not due', whole, cutoff, outcome.due);
  for (let subject = 0; subject < marks.length; subject++) {
    if (marks[subject]) {
      values.fill(Number.NaN, firstRow[subject], firstRow[subject + 1]);
    }
  }
}

/** Writes `filler` over the values of the subjects whose visit at their group's time is, or is not, `dueBy` a look. */
export function overwrite(
  values: Float64Array,
  filler: number,
  whose: 'due' | 'not due',
  whole: Trial,
  cutoff: Cutoff,
  times: readonly number[],
): void {
  const { entry, time: now } = cutoff;
  const mayRunLate = plannedTimes(whole) !== whole.time;
  const ofDue = +(whose === 'due');
  for (const { group, subjects } of groupRuns(whole)) {
    const time = times[group];
    for (let subject = subjects[0], end = subjects[1]; subject < end; subject++) {
      let isDue = +(entry[subject] + time <= now);
      if (mayRunLate && isDue && isRunningLate(whole, subject, time, cutoff)) {
        isDue = 0;
      }
      values[subject] = either(isDue === ofDue, filler, values[subject]);
    }
  }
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
