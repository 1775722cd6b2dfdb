import { orderStatistics } from '../numerics/order.ts';
import { allocate } from '../numerics/slab.ts';
import type { LooksPlan, OutcomePlan } from '../outcomes/plan.ts';
import type { Look, Moment } from '../outcomes/replicate-result.ts';
import { outcomeColumn } from '../outcomes/values/outcome.ts';
import { rowColumn, subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';

/** Without accrual, everyone enters at once. */
export function entryTimes(trial: Trial): Float64Array {
  return trial.entry ?? new Float64Array(trial.subjectCount);
}

/** When each look falls in this trial. */
export function scheduleLooks(plan: LooksPlan, outcomes: readonly OutcomePlan[], trial: Trial): Look[] {
  const entry = entryTimes(trial);
  const lookAt = (time: number, reached: boolean): Look => ({
    time,
    subjects: countEntered(trial, entry, time),
    reached,
  });
  if (plan.by === 'time') {
    return plan.at.map((time) => lookAt(time, true));
  }
  const times = countedTimes(plan, outcomes, trial, entry);
  return orderStatistics(times, plan.at).map((time) => lookAt(time ?? endOf(trial).time, time !== undefined));
}

/** When the last record is taken. */
export function endOf(trial: Trial): Moment {
  const entry = entryTimes(trial);
  let time = 0;
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    time = Math.max(time, entry[subject] + lastRowTime(trial, subject));
  }
  return { time, subjects: trial.subjectCount };
}

function lastRowTime({ firstRow, time }: Trial, subject: number): number {
  return firstRow[subject + 1] > firstRow[subject] ? Math.max(0, time[firstRow[subject + 1] - 1]) : 0;
}

function countEntered(trial: Trial, entry: Float64Array, time: number): number {
  let count = 0;
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    count += +(entry[subject] <= time);
  }
  return count;
}

/** The calendar time of each thing that the looks count, or NaN. */
function countedTimes(
  plan: LooksPlan,
  outcomes: readonly OutcomePlan[],
  trial: Trial,
  entry: Float64Array,
): Float64Array {
  const { counted, finish } = plan;
  if (!counted) {
    const group = subjectColumn(trial, 'group').values;
    return entry.map((start, subject) => start + Math.max(finish[group[subject]], lastRowTime(trial, subject)));
  }
  if ('outcome' in counted) {
    const { values, seen } = outcomeColumn(outcomes[counted.outcome], { whole: trial, fits: [], seen: () => trial });
    return values.map((time, subject) => (seen?.[subject] ? entry[subject] + time : Number.NaN));
  }
  const events = rowColumn(trial, counted.output).values;
  let count = 0;
  for (let row = 0; row < trial.firstRow[trial.subjectCount]; row++) {
    count += +(events[row] > 0);
  }
  const times = allocate(Float64Array, count);
  for (let subject = 0, event = 0; subject < trial.subjectCount; subject++) {
    for (let row = trial.firstRow[subject]; row < trial.firstRow[subject + 1]; row++) {
      if (events[row] > 0) {
        times[event++] = entry[subject] + trial.time[row];
      }
    }
  }
  return times;
}
