/** An outcome of a dosing interval is an outcome of a window, which differs between groups or between subjects. */
import type { Site } from '../../../errors/site.ts';
import { remembered } from '../../../numerics/cache.ts';
import { isBefore, sameTime } from '../../../numerics/same-time.ts';
import { countBefore, indexOfTime } from '../../../numerics/times.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import { type Delay, delayOf } from '../../../trial/prescriptions.ts';
import type { ColumnShape } from '../../../trial/shape.ts';
import type { Trial } from '../../../trial/trial.ts';
import type { EvaluationContext } from '../../context.ts';
import { isCrossing } from '../../summaries/summary.ts';
import { summaryOf } from '../../summaries/table.ts';
import { chosenIntervals, type DosingInterval, delaysOf, type IntervalPlan, intervalsIn } from '../intervals.ts';
import type { Outcome } from '../kind.ts';
import { plannedTimes, type Span } from '../times.ts';
import type { IntervalRecords, RecordsOutcome } from './plan.ts';
import { MOST_LOST, neededTimes, requireBaseline } from './schedule.ts';
import { plannedVisits, recordedVisits, type Visits } from './visits.ts';

const shown = (time: number): number => Number(time.toPrecision(12));

/** Checks the intervals against the output's times. */
export function scheduleIntervals(
  outcome: RecordsOutcome,
  plan: IntervalPlan,
  site: Site,
  column: ColumnShape,
  { shape, data, files }: EvaluationContext,
  needs: IntervalRecords['needs'],
): { interval: IntervalRecords } & Pick<Outcome, 'due'> {
  const { change, occasion } = outcome;
  const { times, follows, afterBolus, skippable } = column;
  const occasionStarts = shape.columns.find(({ name }) => name === 'occasion')?.times?.[0];
  const interval = { ...plan, needs, times, follows, afterBolus, skippable, occasionStarts };
  if (!plan.doseTimes) {
    if (change && data) {
      requireBaseline(change, site, recordedVisits(column.name, data, occasion), `'${column.name}'`);
    }
    return { interval, due: shape.groups.map(() => 0) };
  }
  const due = shape.groups.map(() => Infinity);
  for (const visits of plannedVisits(column, shape, occasion)) {
    const subject = `'${column.name}'${shape.groups.length > 1 ? ` in group '${shape.groups[visits.group].name}'` : ''}`;
    const whole = chosenIntervals(plan, plan.doseTimes[visits.group][visits.occasion - 1]);
    const intervals = whole.map((one) => withoutNextPeak(one, times?.[visits.group] ?? [], afterBolus?.[visits.group]));
    const open = whole.find((one, index) => one !== intervals[index]);
    const { readsEnd, label } = summaryOf(outcome.take);
    if (open && readsEnd) {
      site
        .at('interval')
        .fail(
          `the ${label} needs the trough at ${shown(open.to)}, but ${subject} is then recorded just after the next bolus: give the output 'beforeDose: true'`,
        );
    }
    if (change) {
      requireBaseline(change, site, visits, subject);
    }
    if (intervals.length > 0) {
      const last = checkIntervals(outcome, intervals, visits, subject, site.at('interval'), files);
      const isKnownEarly = plan.which === 'each' || isCrossing(summaryOf(outcome.take));
      due[visits.group] = Math.max(0, isKnownEarly ? intervals[0].from : last, visits.origin + (change?.baseline ?? 0));
    }
  }
  return { interval, due };
}

/** A record just after a bolus is that dose's peak, so the interval before it ends with the record before. */
function withoutNextPeak(
  one: DosingInterval,
  times: readonly number[],
  afterBolus?: readonly boolean[],
): DosingInterval {
  const record = afterBolus && !one.isLast ? indexOfTime(times, one.to) : -1;
  return afterBolus?.[record] ? { ...one, to: times[record - 1] ?? one.from } : one;
}

/** Returns the last time that is read. */
function checkIntervals(
  { take }: RecordsOutcome,
  intervals: readonly DosingInterval[],
  visits: Visits,
  subject: string,
  site: Site,
  files: EvaluationContext['files'],
): number {
  const { needs, extrapolates, label } = summaryOf(take);
  const fewest = needs === 'bothEnds' ? 2 : 1;
  const covered = intervals
    .map(({ from, to }) => ({ from, to, times: timesBetween(visits.times, from, to) }))
    .filter(({ times }) => times.length >= fewest);
  if (covered.length === 0) {
    const { from, to } = intervals[0];
    const where =
      intervals.length > 1
        ? 'any interval'
        : `this interval, from ${shown(from)}${to < Infinity ? ` to ${shown(to)}` : ' on'}`;
    site.fail(`${subject} is not recorded ${fewest > 1 ? 'twice ' : ''}in ${where}`);
  }
  const shortened = covered.find(({ from, to, times }) => {
    const [first, last] = [times[0], times[times.length - 1]];
    return first - from + (to < Infinity && !extrapolates ? to - last : 0) > MOST_LOST * (last - first);
  });
  if (needs === 'bothEnds' && shortened) {
    const { from, times } = shortened;
    files.remark(
      `the ${label} of ${subject} after the dose at ${shown(from)} covers only ${shown(times[0])} to ${shown(times[times.length - 1])}; add output times at the doses and at the last interval's end to cover it all.`,
    );
  }
  return covered[covered.length - 1].times.at(needs === 'firstRecord' ? 0 : -1) as number;
}

function timesBetween(times: readonly number[], from: number, to: number): number[] {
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
    const times = Array.from(trial.time.subarray(span.first, span.end)).filter(
      (_, row) => !Number.isNaN(values[span.first + row]),
    );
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
