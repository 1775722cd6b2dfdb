import { isBefore, sameTime } from '../../numerics/same-time.ts';
import { resolveBelowLimit } from '../../trial/below-limit.ts';
import { rowColumn, subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { Change, RecordsOutcome } from '../plan.ts';
import { addPoint, type Curve, emptyCurve, firstBeyond, SUMMARIES } from './curve.ts';
import { occasionsOf, plannedTimes, type Span } from './times.ts';

/** What an outcome reads of a trial. */
interface Records {
  readonly outcome: RecordsOutcome;
  readonly trial: Trial;
  readonly group: Float64Array;
  readonly planned: Float64Array;
  /** With a number, or none, for each value below the limit. */
  readonly values: Float64Array;
  readonly recorded: Float64Array;
  readonly dropsBaseline: boolean;
  /** Whether each span's planned times ascend, so that a time can be looked up. */
  readonly ordered: boolean;
}

/** The baseline's own change is fixed, so it would only distort these. */
export const WITHOUT_BASELINE: ReadonlySet<string> = new Set(['min', 'max', 'timeOfMin', 'timeOfMax', 'mean', 'sum']);

export function relate(value: number, baseline: number, change: Change | undefined): number {
  if (!change) return value;
  if (change.form === 'difference') return value - baseline;
  return change.form === 'ratio' ? value / baseline : (100 * (value - baseline)) / baseline;
}

/** One value per subject; or with `occasion: each` one per row, on the first row of each occasion. */
export function recordsOutcome(outcome: RecordsOutcome, trial: Trial, fallback: number): Column {
  const { take, threshold, occasion } = outcome;
  const column = rowColumn(trial, outcome.output);
  const records: Records = {
    outcome,
    trial,
    group: subjectColumn(trial, 'group').values,
    planned: plannedTimes(trial),
    values: resolveBelowLimit(column, outcome.belowLimit),
    recorded: column.values,
    dropsBaseline: WITHOUT_BASELINE.has(take),
    ordered: !trial.rows.has('nominalTime') && (occasion !== undefined || !trial.rows.has('occasion')),
  };
  const length = occasion === 'each' ? trial.firstRow[trial.subjectCount] : trial.subjectCount;
  const values = new Float64Array(length).fill(occasion === 'each' ? Number.NaN : fallback);
  const curve = emptyCurve();

  if (take === 'timeToAbove' || take === 'timeToBelow') {
    const seen = new Uint8Array(length);
    forEachSpan(trial, occasion, (span, slot) => {
      if (!readCurve(records, span, curve)) return;
      const point = firstBeyond(curve, threshold, take === 'timeToAbove' ? 1 : -1);
      values[slot] = curve.times[point < 0 ? curve.length - 1 : point];
      seen[slot] = point < 0 ? 0 : 1;
    });
    return { values, seen };
  }
  // Repeated observations at one time count as their mean, which categories do not have.
  const summarise = SUMMARIES[take !== 'at' ? take : column.levels ? 'last' : 'mean'];
  forEachSpan(trial, occasion, (span, slot) => {
    const value = readCurve(records, span, curve) ? summarise(curve, threshold) : Number.NaN;
    values[slot] = Number.isNaN(value) ? fallback : value;
  });
  return { values, levels: column.levels };
}

function forEachSpan(
  trial: Trial,
  occasion: RecordsOutcome['occasion'],
  visit: (span: Span, slot: number) => void,
): void {
  const whole: Span = { subject: 0, first: 0, end: 0, origin: 0 };
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    if (occasion === undefined) {
      whole.subject = subject;
      whole.first = trial.firstRow[subject];
      whole.end = trial.firstRow[subject + 1];
      visit(whole, subject);
      continue;
    }
    for (const span of occasionsOf(trial, subject)) {
      if (occasion === 'each') visit(span, span.first);
      else if (span.number === occasion) visit(span, subject);
    }
  }
}

/** Fills the curve with the span's values in the outcome's window. False if the subject lacks the outcome. */
function readCurve(records: Records, span: Span, curve: Curve): boolean {
  const { outcome, trial, planned, values, dropsBaseline, ordered } = records;
  const { change, between, carryTo } = outcome;
  const { origin } = span;
  const baseline = change ? valueAt(records, span, origin + change.baseline) : 0;
  if (Number.isNaN(baseline)) return false;
  const from = origin + between[0];
  const to = origin + between[1];

  curve.length = 0;
  let latest = -1;
  // A value that is carried forward may come from before the window.
  for (let row = carryTo ? span.first : firstRowFrom(records, span, from); row < span.end; row++) {
    const isPast = isBefore(to, planned[row]);
    if (isPast && ordered) break;
    if (isPast || Number.isNaN(values[row])) continue;
    latest = row;
    if (isBefore(planned[row], from)) continue;
    if (change && dropsBaseline && sameTime(planned[row], origin + change.baseline)) continue;
    addPoint(curve, trial.time[row] - origin, relate(values[row], baseline, change));
  }
  if (curve.length > 0 && !hasLeft(records, span)) return true;
  if (!carryTo || latest < 0) return false;
  for (const time of carryTo[records.group[span.subject]]) {
    if (isBefore(planned[latest], origin + time)) addPoint(curve, time, relate(values[latest], baseline, change));
  }
  return curve.length > 0;
}

/** No row of the span before this one is at that time or later. */
function firstRowFrom({ planned, ordered }: Records, { first, end }: Span, time: number): number {
  let low = first;
  for (let high = ordered ? end : first; low < high; ) {
    const middle = (low + high) >> 1;
    if (isBefore(planned[middle], time)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function valueAt(records: Records, span: Span, time: number): number {
  const { planned, values, ordered } = records;
  let sum = 0;
  let count = 0;
  for (let row = firstRowFrom(records, span, time); row < span.end; row++) {
    if (ordered && isBefore(time, planned[row])) break;
    if (Number.isNaN(values[row]) || !sameTime(planned[row], time)) continue;
    sum += values[row];
    count++;
  }
  return sum / count;
}

/** Real data does not say who left, so there it is whoever has no record at the window's end or later. */
function hasLeft({ outcome, trial, group, planned, recorded }: Records, span: Span): boolean {
  if (!outcome.stayUntil) return false;
  const until = span.origin + outcome.stayUntil[group[span.subject]];
  if (trial.leftAt && !isBefore(trial.leftAt[span.subject], until)) return false;
  for (let row = span.end - 1; row >= span.first; row--) {
    if (!Number.isNaN(recorded[row]) && !isBefore(planned[row], until)) return false;
  }
  return true;
}
