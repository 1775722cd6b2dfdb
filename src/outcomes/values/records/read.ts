import { firstWhere } from '../../../numerics/binary-search.ts';
import { firstIndices } from '../../../numerics/order.ts';
import { roundingOf } from '../../../numerics/rounding.ts';
import { isBefore, sameTime, timeTolerance } from '../../../numerics/same-time.ts';
import { allocate } from '../../../numerics/slab.ts';
import { resolveBelowLimit } from '../../../trial/below-limit.ts';
import { rowColumn, subjectColumn } from '../../../trial/columns.ts';
import type { Column, Trial } from '../../../trial/trial.ts';
import { addPoint, type Curve, emptyCurve, insertPoint } from '../../summaries/curve.ts';
import { isCrossing, type Summary } from '../../summaries/summary.ts';
import { summaryOf } from '../../summaries/table.ts';
import { relate, roundingOfChange } from '../change.ts';
import { type Cutoff, occasionsOf, plannedTimes, type Span } from '../times.ts';
import { createWindows, scheduledTimes } from './interval-windows.ts';
import type { RecordsOutcome } from './plan.ts';

/** So few rows are passed over sooner than they are searched. */
const FEW_ROWS = 4;

/** What an outcome reads of a trial. */
interface Records {
  readonly outcome: RecordsOutcome;
  readonly trial: Trial;
  readonly group: Float64Array;
  readonly planned: Float64Array;
  /** The output's values, in which those below the limit are replaced by the outcome's rule. */
  readonly values: Float64Array;
  readonly recorded: Float64Array;
  /** The values just before and just after the doses, if the outcome sees both. */
  readonly sides?: readonly Float64Array[];
  readonly summary: Summary;
  /** Whether each span's planned times ascend, so that a time can be looked up. */
  readonly ordered: boolean;
}

/**
 * One value per subject. With `occasion: each` it is one per row, on the first row of each occasion, and with
 * `interval: each` one per interval and subject.
 */
export function recordsOutcome(outcome: RecordsOutcome, trial: Trial, fallback: number, cutoff?: Cutoff): Column {
  const { take, options, occasion, interval } = outcome;
  const column = rowColumn(trial, outcome.output);
  // Repeated observations at one time count as their mean, which categories do not have.
  const summary = summaryOf(take === 'at' && column.levels ? 'last' : take);
  const records: Records = {
    outcome,
    trial,
    group: subjectColumn(trial, 'group').values,
    planned: interval ? scheduledTimes(interval, trial) : plannedTimes(trial),
    values: resolveBelowLimit(column, outcome.belowLimit),
    recorded: column.values,
    sides: (interval ? !summary.asRecorded : outcome.visitRange)
      ? column.sides?.map((side) => resolveBelowLimit(side, outcome.belowLimit))
      : undefined,
    summary,
    ordered: !trial.rows.has('nominalTime') && (occasion !== undefined || !trial.rows.has('occasion')),
  };
  const length = occasion === 'each' ? trial.firstRow[trial.subjectCount] : trial.subjectCount * (interval?.count ?? 1);
  const values = allocate(Float64Array, length).fill(
    occasion === 'each' || interval?.which === 'each' ? Number.NaN : fallback,
  );
  const curve = emptyCurve();
  const seen = isCrossing(summary) ? allocate(Uint8Array, length) : undefined;
  const rounding = !seen && (outcome.change || summary.isTime) ? allocate(Float64Array, length) : undefined;
  const write = (hasCurve: boolean, span: Span, slot: number): void => {
    const value = hasCurve ? summary.value(curve, options) : Number.NaN;
    if (Number.isNaN(value)) {
      values[slot] = seen && hasCurve ? curve.times[curve.length - 1] : fallback;
      return;
    }
    values[slot] = value;
    if (seen) {
      seen[slot] = 1;
    } else if (rounding) {
      rounding[slot] = summary.isTime
        ? roundingOf(trial.time[span.end - 1], outcome.timeRounding)
        : curve.rounding * (summary.magnification?.(curve) ?? 1);
    }
  };
  if (interval) {
    const windowsOf = createWindows(outcome, interval, trial, column.values);
    forEachSpan(trial, occasion, (span, first) => {
      for (const [index, window] of windowsOf(span).entries()) {
        const slot = first + index * trial.subjectCount;
        if (cutoff && cutoff.entry[span.subject] + window.due > cutoff.time) {
          values[slot] = Number.NaN;
        } else {
          const rows = window.endRow === undefined ? span : { ...span, end: window.endRow };
          write(
            window.outcome !== undefined && readInterval({ ...records, outcome: window.outcome }, rows, curve),
            span,
            slot,
          );
        }
      }
    });
  } else {
    const isAtOneTime = take === 'at' && !column.levels && !occasion;
    const subjects = isAtOneTime ? readOneTime(records, values, rounding) : undefined;
    forEachSpan(trial, occasion, (span, slot) => write(readCurve(records, span, curve), span, slot), subjects);
  }
  return seen ? { values, seen } : { values, rounding, levels: column.levels };
}

/**
 * Writes the outcome of each subject who has a value at its one time, which needs no curve. It is the commonest outcome
 * by far. Gives the other subjects, for whom a value may be carried forward.
 */
function readOneTime(records: Records, into: Float64Array, rounding: Float64Array | undefined): Int32Array {
  const { change, between } = records.outcome;
  const values = valuesAt(records, between[0]);
  const baselines = change && valuesAt(records, change.baseline);
  const others = allocate(Int32Array, into.length);
  let count = 0;
  for (let subject = 0; subject < into.length; subject++) {
    const value = baselines ? relate(values[subject], baselines[subject], change) : values[subject];
    if (Number.isNaN(value)) {
      others[count++] = subject;
      continue;
    }
    into[subject] = value;
    if (rounding && baselines) {
      rounding[subject] = roundingOfChange(baselines[subject], change);
    }
  }
  return others.subarray(0, count);
}

/** As `readCurve`, with times from the interval's start. One time alone gives no area, and not an area of 0. */
function readInterval(records: Records, span: Span, curve: Curve): boolean {
  if (!readCurve(records, span, curve)) {
    return false;
  }
  for (let point = 0; point < curve.length; point++) {
    curve.times[point] -= records.outcome.between[0];
  }
  return records.summary.needs !== 'bothEnds' || curve.times[curve.length - 1] > curve.times[0];
}

function forEachSpan(
  trial: Trial,
  occasion: RecordsOutcome['occasion'],
  visit: (span: Span, slot: number) => void,
  subjects: Int32Array = firstIndices(trial.subjectCount),
): void {
  const whole: Span = { subject: 0, first: 0, end: 0, origin: 0 };
  for (let place = 0; place < subjects.length; place++) {
    const subject = subjects[place];
    if (occasion === undefined) {
      whole.subject = subject;
      whole.first = trial.firstRow[subject];
      whole.end = trial.firstRow[subject + 1];
      visit(whole, subject);
      continue;
    }
    for (const span of occasionsOf(trial, subject)) {
      if (occasion === 'each') {
        visit(span, span.first);
      } else if (span.number === occasion) {
        visit(span, subject);
      }
    }
  }
}

/** Fills the curve with the span's values in the outcome's window. False if the subject lacks the outcome. */
function readCurve(records: Records, span: Span, curve: Curve): boolean {
  const { outcome, trial, planned, values, sides, ordered } = records;
  const { change, between, carryTo, timeRounding } = outcome;
  const { origin } = span;
  const baseline = change ? valueAt(records, span, origin + change.baseline) : 0;
  if (Number.isNaN(baseline)) {
    return false;
  }
  const from = origin + between[0] - timeRounding;
  const to = origin + between[1] + timeRounding;

  curve.length = 0;
  if (change) {
    curve.rounding = roundingOfChange(baseline, change);
  }
  let latest = -1;
  // A value that is carried forward may come from before the window.
  for (let row = carryTo ? span.first : firstRowFrom(records, span, from); row < span.end; row++) {
    const isPast = isBefore(to, planned[row]);
    if (isPast && ordered) {
      break;
    }
    if (isPast) {
      continue;
    }
    const hasValue = !Number.isNaN(values[row]);
    if (hasValue) {
      latest = row;
    }
    if (isBefore(planned[row], from)) {
      continue;
    }
    if (sides && !Object.is(sides[0][row], sides[1][row])) {
      addJump(records, span, row, baseline, curve);
    } else if (hasValue && !(change && isDroppedBaseline(records, span, row))) {
      addPoint(curve, trial.time[row] - origin, relate(values[row], baseline, change));
    }
  }
  if (outcome.needed && !fillMissedVisits(records, span, baseline, curve)) {
    return false;
  }
  if (curve.length > 0 && !hasLeft(records, span)) {
    return true;
  }
  if (!carryTo || latest < 0) {
    return false;
  }
  for (const time of carryTo[records.group[span.subject]]) {
    if (isBefore(planned[latest] + timeRounding, origin + time)) {
      addPoint(curve, time, relate(values[latest], baseline, change));
    }
  }
  return curve.length > 0;
}

/** Whether the curve has every visit that the outcome needs, once `missing: last` has filled the missed ones. */
function fillMissedVisits(records: Records, span: Span, baseline: number, curve: Curve): boolean {
  const { outcome, planned, values, recorded } = records;
  const { needed, carryTo, change, timeRounding } = outcome;
  // The visits after a subject has left are not missed, and have their own rule.
  const leftAt = hasLeft(records, span) ? lastValueTime(records, span) : Infinity;
  let last = Number.NaN;
  let row = span.first;
  for (const time of needed?.[records.group[span.subject]]?.[(span.number ?? 1) - 1] ?? []) {
    const due = span.origin + time;
    if (isBefore(leftAt, due)) {
      break;
    }
    let isAttended = false;
    for (; row < span.end; row++) {
      if (Number.isNaN(recorded[row])) {
        continue;
      }
      if (isBefore(due + timeRounding, planned[row])) {
        break;
      }
      isAttended = isAt(planned[row], due, timeRounding);
      if (!Number.isNaN(values[row])) {
        last = values[row];
      }
    }
    if (isAttended) {
      continue;
    }
    if (!carryTo || Number.isNaN(last)) {
      return false;
    }
    insertPoint(curve, time, relate(last, baseline, change));
  }
  return true;
}

function lastValueTime({ planned, values }: Records, { first, end }: Span): number {
  for (let row = end - 1; row >= first; row--) {
    if (!Number.isNaN(values[row])) {
      return planned[row];
    }
  }
  return -Infinity;
}

function isDroppedBaseline({ outcome, planned, summary }: Records, { origin }: Span, row: number): boolean {
  const { change, timeRounding } = outcome;
  return (
    change !== undefined && summary.dropsBaseline === true && isAt(planned[row], origin + change.baseline, timeRounding)
  );
}

/** Adds a row at which a dose makes the values jump. The other side of a baseline is no baseline. */
function addJump(records: Records, span: Span, row: number, baseline: number, curve: Curve): void {
  const { outcome, trial, values, recorded } = records;
  if (Number.isNaN(recorded[row])) {
    return;
  }
  for (const value of acrossDose(records, span, row)) {
    if (Number.isNaN(value) || (value === values[row] && isDroppedBaseline(records, span, row))) {
      continue;
    }
    addPoint(curve, trial.time[row] - span.origin, relate(value, baseline, outcome.change));
  }
}

/** What a window sees where a dose makes the values jump: what follows at its start, what precedes at its end, else both. */
function acrossDose(records: Records, span: Span, row: number): number[] {
  const [before, after] = records.sides ?? [];
  const { between, visitRange = [] } = records.outcome;
  const visits = visitRange[records.group[span.subject]];
  const isAtEdge = (side: 0 | 1): boolean =>
    sameTime(records.planned[row], span.origin + (Number.isFinite(between[side]) ? between[side] : visits[side]));
  // The last value of a subject who leaves at a dose is to be like the others', and not that dose's peak.
  const isEarly = isBefore(records.planned[row], span.origin + visits[1]);
  const closes = isAtEdge(1) || (records.summary.needs === 'lastRecord' && isEarly);
  if (isAtEdge(0)) {
    return [closes ? records.values[row] : after[row]];
  }
  return closes ? [before[row]] : [before[row], after[row]];
}

function isAt(time: number, other: number, rounding: number): boolean {
  return Math.abs(time - other) <= rounding || sameTime(time, other);
}

/** The row at which to start a search for this time: no earlier row of the span is that late. */
function firstRowFrom({ planned, ordered }: Records, { first, end }: Span, time: number): number {
  return ordered && end - first > FEW_ROWS ? searchRows(planned, first, end, time) : first;
}

/** It is apart from its caller, which would otherwise allocate for the closure even where it does not search. */
function searchRows(planned: Float64Array, first: number, end: number, time: number): number {
  return firstWhere(first, end, (row) => !isBefore(planned[row], time));
}

/** The mean of the values from `row` up to `end` whose times are from `from` to `to`, or NaN if there are none. */
function meanWithin({ planned, values, ordered }: Records, row: number, end: number, from: number, to: number): number {
  let sum = 0;
  let count = 0;
  for (let at = row; at < end && !(ordered && planned[at] > to); at++) {
    if (planned[at] >= from && planned[at] <= to && !Number.isNaN(values[at])) {
      sum += values[at];
      count++;
    }
  }
  return count === 1 ? sum : sum / count;
}

function valueAt(records: Records, span: Span, time: number): number {
  const reach = records.outcome.timeRounding + timeTolerance(time);
  return meanWithin(records, firstRowFrom(records, span, time - reach), span.end, time - reach, time + reach);
}

/** Every subject's value at a time. Most have the rows of the subject before, so the search starts where theirs ended. */
function valuesAt(records: Records, time: number): Float64Array {
  const { planned, values, ordered } = records;
  const { subjectCount, firstRow } = records.trial;
  const reach = records.outcome.timeRounding + timeTolerance(time);
  const from = time - reach;
  const to = time + reach;
  const found = allocate(Float64Array, subjectCount);
  for (let subject = 0, passed = 0; subject < subjectCount; subject++) {
    const first = firstRow[subject];
    const end = firstRow[subject + 1];
    let row = first + passed;
    const isThere = ordered && row < end && planned[row] >= from && planned[row] <= to;
    if (isThere && (row === first || planned[row - 1] < from) && (row + 1 === end || planned[row + 1] > to)) {
      found[subject] = values[row];
      continue;
    }
    row = Math.min(row, end);
    while (row > first && planned[row - 1] >= from) {
      row--;
    }
    while (ordered && row < end && planned[row] < from) {
      row++;
    }
    passed = row < end ? row - first : passed;
    found[subject] = meanWithin(records, row, end, from, to);
  }
  return found;
}

/** Real data does not say who left, so there it is whoever has no record at the window's end or later. */
function hasLeft({ outcome, trial, group, planned, recorded }: Records, span: Span): boolean {
  if (!outcome.stayUntil) {
    return false;
  }
  const until = span.origin + outcome.stayUntil[group[span.subject]] - outcome.timeRounding;
  if (trial.leftAt && !isBefore(trial.leftAt[span.subject], outcome.recordsMove ? Infinity : until)) {
    return false;
  }
  for (let row = span.end - 1; row >= span.first; row--) {
    if (!Number.isNaN(recorded[row]) && !isBefore(planned[row], until)) {
      return false;
    }
  }
  return true;
}
