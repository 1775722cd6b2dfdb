/** Checks an outcome of a dosing interval against the times at which its output is recorded. */
import type { Site } from '../../../errors/site.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { rowColumn } from '../../../trial/columns.ts';
import type { ColumnShape } from '../../../trial/shape.ts';
import type { Trial } from '../../../trial/trial.ts';
import type { EvaluationContext } from '../../context.ts';
import { isCrossing, type Summary } from '../../summaries/summary.ts';
import { summaryOf } from '../../summaries/table.ts';
import { chosenIntervals, chosenSpans, type DosingInterval, type IntervalPlan, intervalsIn } from '../intervals.ts';
import type { Outcome } from '../kind.ts';
import { recordedTimes, timesBetween, withoutNextPeak } from './interval-windows.ts';
import type { IntervalRecords, RecordsOutcome } from './plan.ts';
import { MOST_LOST, requireBaseline } from './schedule.ts';
import { plannedVisits, recordedVisits, type Visits } from './visits.ts';

const shown = (time: number): number => Number(time.toPrecision(12));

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
    if (data && summaryOf(outcome.take).needs === 'bothEnds') {
      remarkOnShortened(outcome, interval, data, files);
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

/** Returns the last time that is read. */
function checkIntervals(
  { take }: RecordsOutcome,
  intervals: readonly DosingInterval[],
  visits: Visits,
  subject: string,
  site: Site,
  files: EvaluationContext['files'],
): number {
  const summary = summaryOf(take);
  const { needs, label } = summary;
  const fewest = needs === 'bothEnds' ? 2 : 1;
  const covered = intervals
    .map((one) => ({ ...one, times: timesBetween(visits.times, one.from, one.to) }))
    .filter(({ times }) => times.length >= fewest);
  if (covered.length === 0) {
    const { from, to } = intervals[0];
    const where =
      intervals.length > 1
        ? 'any interval'
        : `this interval, from ${shown(from)}${to < Infinity ? ` to ${shown(to)}` : ' on'}`;
    site.fail(`${subject} is not recorded ${fewest > 1 ? 'twice ' : ''}in ${where}`);
  }
  const shortened = covered.find((one) => isShortened(one, one.times, summary));
  if (needs === 'bothEnds' && shortened) {
    const { from, times } = shortened;
    files.remark(
      `the ${label} of ${subject} after the dose at ${shown(from)} covers only ${shown(times[0])} to ${shown(times[times.length - 1])}; add output times at the doses and at the last interval's end to cover it all.`,
    );
  }
  return covered[covered.length - 1].times.at(needs === 'firstRecord' ? 0 : -1) as number;
}

/** Whether the records leave out too much of the interval. */
function isShortened({ from, to }: DosingInterval, times: readonly number[], { extrapolates }: Summary): boolean {
  const [first, last] = [times[0], times[times.length - 1]];
  return first - from + (to < Infinity && !extrapolates ? to - last : 0) > MOST_LOST * (last - first);
}

/** A file's records seldom lie at the very times of its doses, and an area is not extended to them. */
function remarkOnShortened(
  { output, take, occasion }: RecordsOutcome,
  { needs, ...plan }: IntervalRecords,
  data: Trial,
  files: EvaluationContext['files'],
): void {
  const summary = summaryOf(take);
  const { values } = rowColumn(data, output);
  const shortened = chosenSpans(data, occasion).flatMap((span) => {
    const all = recordedTimes(data, values, span);
    return intervalsIn(plan, data, span, 0).flatMap((one) => {
      const times = timesBetween(all, one.from, one.to);
      const isLacking = times.length < 2 || (needs.stay && one.to < Infinity && isBefore(all[all.length - 1], one.to));
      return !isLacking && isShortened(one, times, summary) ? { ...one, times } : [];
    });
  });
  if (shortened.length > 0) {
    const [{ from, times }] = shortened;
    files.remark(
      `the ${summary.label} of '${output}' runs only from an interval's first record to its last, which shortens ${shortened.length} of the data's intervals: one from the dose at ${shown(from)} has ${shown(times[0])} to ${shown(times[times.length - 1])}.`,
    );
  }
}
