import type { Fit } from '../../estimate/fit.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { ForecastOutcome, OutcomePlan } from '../plan.ts';
import { dosesOutcome } from './doses.ts';
import { eventOutcome, firstEvent } from './events.ts';
import { expressionOutcome } from './expression.ts';
import { recordsOutcome, relate, roundingOfChange } from './records/read.ts';
import { type Cutoff, firstUnseenRow, plannedTimes } from './times.ts';

export function isPerOccasion(outcome: OutcomePlan): boolean {
  return outcome.kind === 'records' && outcome.occasion === 'each';
}

/** A trial as it is known at some moment. */
export interface View {
  /** With the outcomes so far among its subjects' columns. Its rows and doses go on beyond a look. */
  readonly whole: Trial;
  readonly cutoff?: Cutoff;
  readonly fits: readonly Fit[];
  /** The same without anything after the look. It is cut only if asked for. */
  seen(): Trial;
}

/** One value per subject; or with `occasion: each`, per row that is seen. */
export function outcomeColumn(outcome: OutcomePlan, view: View): Column {
  const column = valuesOf(outcome, view);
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

/** At a look, a condition that is still open for a subject who has not left is not yet missing. */
function isStillFollowed({ whole, cutoff }: View, subject: number): boolean {
  return cutoff !== undefined && firstUnseenRow(whole, subject, cutoff) < whole.firstRow[subject + 1];
}

function clearNotYetDue(values: Float64Array, outcome: OutcomePlan, view: View): void {
  const { whole, cutoff } = view;
  const { due } = outcome;
  const firstRow = isPerOccasion(outcome) ? view.seen().firstRow : undefined;
  const group = subjectColumn(whole, 'group').values;
  const { time, entry } = cutoff ?? { time: Number.MAX_VALUE, entry: new Float64Array(whole.subjectCount) };
  const lateAt = plannedTimes(whole) === whole.time ? undefined : cutoff;
  for (let subject = 0; subject < whole.subjectCount; subject++) {
    const wait = due[group[subject] | 0];
    if (entry[subject] + wait <= time && !(lateAt && isRunningLate(whole, subject, wait, lateAt))) {
      continue;
    }
    if (firstRow) {
      values.fill(Number.NaN, firstRow[subject], firstRow[subject + 1]);
    } else {
      values[subject] = Number.NaN;
    }
  }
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

function valuesOf(outcome: OutcomePlan, view: View): Column {
  const { whole } = view;
  switch (outcome.kind) {
    case 'records':
      return recordsOutcome(outcome, view.seen(), outcome.fallback);
    case 'event':
      return eventOutcome(outcome, whole, view.cutoff);
    case 'doses':
      return dosesOutcome(outcome, view.seen());
    case 'expression':
      return expressionOutcome(outcome, whole);
    case 'firstOf':
      return firstEvent(
        outcome.parts.map((part) => outcomeColumn(part, view)),
        whole.subjectCount,
      );
    case 'forecast':
      return forecast(outcome, view.fits[outcome.analysis]);
  }
}

function forecast({ output, at, change }: ForecastOutcome, fit: Fit): Column {
  if (!fit.forecast) {
    throw new Error(`the fit cannot forecast '${output}'`);
  }
  const values = fit.forecast(output, at).slice();
  if (!change) {
    return { values };
  }
  const baselines = fit.forecast(output, change.baseline);
  return {
    values: values.map((value, subject) => relate(value, baselines[subject], change)),
    rounding: baselines.map((baseline) => roundingOfChange(baseline, change)),
  };
}
