import { orderStatistics } from '../numerics/order.ts';
import { isBefore } from '../numerics/same-time.ts';
import { allocate } from '../numerics/slab.ts';
import type { CountedEvents, LookClock, LooksPlan, OutcomePlan } from '../outcomes/plan.ts';
import type { Look } from '../outcomes/replicate-result.ts';
import { outcomeColumn } from '../outcomes/values/outcome.ts';
import { plannedTimes } from '../outcomes/values/times.ts';
import { groupSizes, rowColumn, subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';
import type { Enrolment } from './enrolment.ts';

export type ScheduledLook = Pick<Look, 'time' | 'reached'>;

/** When each look falls if the enrolment stays as it is. Only the open groups' subjects and events are counted. */
export function scheduleLooks(
  looks: LooksPlan,
  outcomes: readonly OutcomePlan[],
  planned: Trial,
  enrolment: Enrolment,
): ScheduledLook[] {
  const reachedAt = looks.clocks.map((clock) => timesOn(clock, looks, outcomes, planned, enrolment));
  return looks.atLatest.map((atLatest, look) => {
    let time = 0;
    let reached = true;
    for (const [clock, { at }] of looks.clocks.entries()) {
      if (at[look] > 0) {
        const own = reachedAt[clock][look];
        reached &&= own !== undefined && own <= atLatest;
        time = Math.max(time, own ?? (atLatest < Infinity ? atLatest : endOf(planned, enrolment.entry)));
      }
    }
    return { time: Math.min(time, atLatest), reached };
  });
}

/** The calendar time at which a clock shows each look's count, if it ever does. */
function timesOn(
  clock: LookClock,
  looks: LooksPlan,
  outcomes: readonly OutcomePlan[],
  planned: Trial,
  enrolment: Enrolment,
): readonly (number | undefined)[] {
  switch (clock.by) {
    case 'time':
      return clock.at;
    case 'subjects':
      return timesBySubjects(clock.at, looks, planned, enrolment);
    case 'events':
      return orderStatistics(eventTimes(clock.counted, outcomes, planned, openEntries(planned, enrolment)), clock.at);
  }
}

/** The calendar time of the last record of those who enter. */
export function endOf(trial: Trial, entry: Float64Array): number {
  let time = 0;
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    if (entry[subject] < Infinity) {
      time = Math.max(time, entry[subject] + lastRowTime(trial, subject));
    }
  }
  return time;
}

/** A subject who is followed without end, and has no event, has a last row that never comes. */
function lastRowTime(trial: Trial, subject: number, plannedBy?: number): number {
  const { firstRow, time } = trial;
  let row = firstRow[subject + 1] - 1;
  while (
    row >= firstRow[subject] &&
    (plannedBy === undefined ? time[row] === Infinity : isBefore(plannedBy, plannedTimes(trial)[row]))
  ) {
    row--;
  }
  return row >= firstRow[subject] ? Math.max(0, time[row]) : 0;
}

/** The entry times, with NaN for the subjects of closed groups, which takes them out of every count. */
function openEntries(planned: Trial, { entry, open }: Enrolment): Float64Array {
  const group = subjectColumn(planned, 'group').values;
  return open.includes(false) ? entry.map((time, subject) => (open[group[subject]] ? time : Number.NaN)) : entry;
}

/**
 * A look at a share of the planned subjects comes when that share of the open groups' subjects has finished. A look at
 * all of them waits for the subjects of closed groups too.
 */
function timesBySubjects(
  at: readonly number[],
  { finish, lastVisit }: LooksPlan,
  planned: Trial,
  enrolment: Enrolment,
): (number | undefined)[] {
  const group = subjectColumn(planned, 'group').values;
  const finished = (entry: number, subject: number): number => {
    const own = group[subject];
    // Follow-up that has no end of its own does not keep a subject from having finished.
    const last = lastRowTime(planned, subject, finish[own] < Infinity ? undefined : lastVisit[own]);
    return entry + Math.max(lastVisit[own], last);
  };
  const openSize = groupSizes(planned).reduce((sum, size, index) => sum + (enrolment.open[index] ? size : 0), 0);
  const counts = at.map((count) => Math.ceil((count * openSize) / planned.subjectCount));
  const times = orderStatistics(openEntries(planned, enrolment).map(finished), counts);
  if (openSize < planned.subjectCount && at.includes(planned.subjectCount)) {
    const ends = enrolment.entry.map(finished).filter(Number.isFinite);
    const end = ends.reduce((latest, time) => Math.max(latest, time), 0);
    return times.map((time, look) => (at[look] === planned.subjectCount ? end : time));
  }
  return times;
}

/** The calendar time of each event that the looks count, or NaN. */
function eventTimes(
  counted: CountedEvents,
  outcomes: readonly OutcomePlan[],
  trial: Trial,
  entry: Float64Array,
): Float64Array {
  if ('outcome' in counted) {
    const { values, seen } = outcomeColumn(outcomes[counted.outcome], { whole: trial, fits: [], seen: () => trial });
    return values.map((time, subject) => (seen?.[subject] ? entry[subject] + time : Number.NaN));
  }
  const { subjectCount, firstRow, time } = trial;
  const events = rowColumn(trial, counted.output).values;
  let count = 0;
  for (let row = 0; row < firstRow[subjectCount]; row++) {
    count += +(events[row] > 0);
  }
  const times = allocate(Float64Array, count);
  for (let subject = 0, event = 0; subject < subjectCount; subject++) {
    for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
      if (events[row] > 0) {
        times[event++] = entry[subject] + time[row];
      }
    }
  }
  return times;
}
