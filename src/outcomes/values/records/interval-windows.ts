import { remembered } from '../../../numerics/cache.ts';
import { isBefore, sameTime } from '../../../numerics/same-time.ts';
import { countBefore, indexOfTime } from '../../../numerics/times.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import { type Delay, delayOf } from '../../../trial/prescriptions.ts';
import type { Trial } from '../../../trial/trial.ts';
import { isCrossing } from '../../summaries/summary.ts';
import { summaryOf } from '../../summaries/table.ts';
import { chosenIntervals, type DosingInterval, delaysOf, intervalsIn } from '../intervals.ts';
import { plannedTimes, type Span } from '../times.ts';
import type { IntervalRecords, RecordsOutcome } from './plan.ts';
import { neededTimes } from './schedule.ts';

/** A record just after a bolus is that dose's peak, so the interval before it ends with the record before. */
export function withoutNextPeak(
  one: DosingInterval,
  times: readonly number[],
  afterBolus?: readonly boolean[],
): DosingInterval {
  const record = afterBolus && !one.isLast ? indexOfTime(times, one.to) : -1;
  return afterBolus?.[record] ? { ...one, to: times[record - 1] ?? one.from } : one;
}

export function recordedTimes({ time }: Trial, values: Float64Array, { first, end }: Span): number[] {
  return Array.from(time.subarray(first, end)).filter((_, row) => !Number.isNaN(values[first + row]));
}

export function timesBetween(times: readonly number[], from: number, to: number): number[] {
  return times.slice(countBefore(times, from), countBefore(times, to, true));
}

/**
 * The time for which each row was set in the end: its planned one, or later if it follows a delayed dose. A file has
 * only the doses' actual times, so its rows go by theirs.
 */
export function scheduledTimes({ times = [], follows, doseTimes }: IntervalRecords, trial: Trial): Float64Array {
  const planned = doseTimes ? plannedTimes(trial) : trial.time;
  if (!follows) {
    return planned;
  }
  const scheduled = planned.slice();
  const groups = subjectColumn(trial, 'group').values;
  for (const [subject, group] of groups.entries()) {
    const delays = delaysOf(trial, subject);
    for (let row = trial.firstRow[subject]; delays.length > 0 && row < trial.firstRow[subject + 1]; row++) {
      scheduled[row] += delayOf(delays, follows[group][indexOfTime(times[group], planned[row])]);
    }
  }
  return scheduled;
}

/** One dosing interval of one span. */
export interface IntervalWindow {
  /** The outcome of that window. It is absent if the subject cannot have it. */
  readonly outcome?: RecordsOutcome;
  /** How long after entry a look may use it. */
  readonly due: number;
  /** In a file, the row from which the span's records belong to the next dose. */
  readonly endRow?: number;
}

/** By the time of each dose that has a record of its own time listed before it, the first row after the dose. */
function rowsAfterTroughs({ doses, firstRow, time }: Trial, values: Float64Array, span: Span): Map<number, number> {
  const rows = new Map<number, number>();
  for (let dose = doses?.first[span.subject] ?? 0; doses && dose < doses.first[span.subject + 1]; dose++) {
    const after = firstRow[span.subject] + doses.rowsBefore[dose];
    for (let row = after - 1; after < span.end && row >= span.first && sameTime(time[row], doses.time[dose]); row--) {
      if (!Number.isNaN(values[row])) {
        rows.set(doses.time[dose], after);
      }
    }
  }
  return rows;
}

/** Gives the windows of each span. Subjects who keep to their group's plan share them. */
export function createWindows(
  outcome: RecordsOutcome,
  interval: IntervalRecords,
  trial: Trial,
  values: Float64Array,
): (span: Span) => readonly IntervalWindow[] {
  const groups = subjectColumn(trial, 'group').values;
  const shared = new Map<number, readonly IntervalWindow[]>();
  const ofFile = (span: Span): IntervalWindow[] => {
    const times = recordedTimes(trial, values, span);
    const endRows = rowsAfterTroughs(trial, values, span);
    return intervalsIn(interval, trial, span, 0).map((one) => ({
      ...windowOf(outcome, interval, one, times, span, groups[span.subject]),
      endRow: endRows.get(one.to),
    }));
  };
  const ofPlan = (span: Span, group: number, delays: readonly Delay[]): IntervalWindow[] => {
    const all = interval.times?.[group] ?? [];
    const moved = all.map((time, record) => time + delayOf(delays, interval.follows?.[group][record]));
    const next = interval.occasionStarts?.[span.number ?? Infinity] ?? Infinity;
    const times = moved.slice(0, countBefore(moved, next));
    const asPlanned = chosenIntervals(interval, interval.doseTimes?.[group][(span.number ?? 1) - 1] ?? []);
    return intervalsIn(interval, trial, span, group).map((one, index) => {
      // A delay can take an interval past the output's last time, which cuts it short as leaving would.
      const overrun = (to: number, last = -Infinity): number => Math.max(to, last) - last;
      const isCut =
        one.to < Infinity && isBefore(1 + overrun(asPlanned[index].to, all.at(-1)), 1 + overrun(one.to, moved.at(-1)));
      const own = withoutNextPeak(one, moved, interval.afterBolus?.[group]);
      const lacksEnd = (interval.needs.stay && isCut) || (own !== one && summaryOf(outcome.take).readsEnd);
      return lacksEnd ? { due: one.from } : windowOf(outcome, interval, own, times, span, group);
    });
  };
  return (span) => {
    const group = groups[span.subject];
    const delays = delaysOf(trial, span.subject);
    if (!interval.doseTimes || delays.length > 0) {
      return interval.doseTimes ? ofPlan(span, group, delays) : ofFile(span);
    }
    return remembered(shared, group + trial.groups.length * (span.number ?? 0), () => ofPlan(span, group, delays));
  };
}

/** A list by group or by occasion, of which only one item will be read. */
function at<Value>(index: number, value: Value): Value[] {
  return new Array(index + 1).fill(value);
}

/** `visits` are the output's times: those planned in a simulation, and in a file those that the subject has. */
function windowOf(
  outcome: RecordsOutcome,
  { needs, skippable, doseTimes }: IntervalRecords,
  { from, to }: DosingInterval,
  visits: readonly number[],
  { origin, number = 1 }: Span,
  group: number,
): IntervalWindow {
  const summary = summaryOf(outcome.take);
  const { timeRounding } = outcome;
  const times = timesBetween(visits, from - timeRounding, to + timeRounding).map((time) => time - origin);
  if (times.length === 0 && doseTimes) {
    return { due: from };
  }
  const last = times.at(-1) ?? from - origin;
  const end = doseTimes || to === Infinity ? last : to - origin;
  const isKnownEarly = isCrossing(summary) || summary.needs === 'firstRecord';
  return {
    due: isKnownEarly ? from : origin + end,
    outcome: {
      ...outcome,
      between: [from - origin, to - origin],
      stayUntil: needs.stay ? at(group, end) : undefined,
      needed: needs.stay && skippable ? at(group, at(number - 1, neededTimes(summary, times))) : undefined,
      carryTo: needs.carry ? at(group, doseTimes ? times : [end]) : undefined,
      visitRange: summary.asRecorded ? undefined : at(group, [times[0], last] as const),
    },
  };
}
