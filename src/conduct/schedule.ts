import { orderStatistics } from '../numerics/order.ts';
import { isBefore } from '../numerics/same-time.ts';
import { allocate } from '../numerics/slab.ts';
import type { CountedEvents, LookClock, LooksPlan, OutcomePlan } from '../outcomes/plan.ts';
import type { Look } from '../outcomes/replicate-result.ts';
import { outcomeColumn } from '../outcomes/values/outcome.ts';
import { plannedTimes } from '../outcomes/values/times.ts';
import { rowColumn, subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';
import type { Enrolment } from './enrolment.ts';

export type ScheduledLook = Pick<Look, 'time' | 'reached'>;

/** When each look falls if the enrolment stays as it is. Only the open groups' subjects and events are counted. */
export function scheduleLooks(
  looks: LooksPlan,
  outcomes: readonly OutcomePlan[],
  enrolment: Enrolment,
): ScheduledLook[] {
  const reachedAt = looks.clocks.map((clock) => timesOn(clock, looks, outcomes, enrolment));
  return looks.atLatest.map((atLatest, look) => {
    let time = 0;
    let reached = true;
    for (const [clock, { at }] of looks.clocks.entries()) {
      if (at[look] > 0) {
        const own = reachedAt[clock][look];
        reached &&= own !== undefined && own <= atLatest;
        time = Math.max(time, own ?? (atLatest < Infinity ? atLatest : endOf(enrolment.trial, enrolment.entry)));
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
  enrolment: Enrolment,
): readonly (number | undefined)[] {
  switch (clock.by) {
    case 'time':
      return clock.at;
    case 'subjects':
      return timesBySubjects(clock.at, looks, enrolment);
    case 'events':
      return orderStatistics(eventTimes(clock.counted, outcomes, enrolment), clock.at);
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

/** The entry times, with NaN for those who never enter and the subjects of closed groups, which no count includes. */
function openEntries({ trial, entry, open }: Enrolment): Float64Array {
  if (!open.includes(false) && !entry.includes(Infinity)) {
    return entry;
  }
  const group = subjectColumn(trial, 'group').values;
  const counted = allocate(Float64Array, entry.length);
  for (let subject = 0; subject < entry.length; subject++) {
    counted[subject] = open[group[subject] | 0] && entry[subject] < Infinity ? entry[subject] : Number.NaN;
  }
  return counted;
}

/**
 * A look at a share of the planned subjects comes when that share of the open groups' subjects has finished. A look at
 * all of them waits for the subjects of closed groups too. Only the last look counts against the sizes as raised.
 */
function timesBySubjects(
  at: readonly number[],
  { finish, lastVisit }: LooksPlan,
  enrolment: Enrolment,
): (number | undefined)[] {
  const { trial, entry, open, planned, sizes } = enrolment;
  const group = subjectColumn(trial, 'group').values;
  const counted = openEntries(enrolment);
  const finished = allocate(Float64Array, entry.length);
  let end = 0;
  for (let subject = 0; subject < entry.length; subject++) {
    const own = group[subject] | 0;
    // Follow-up that has no end of its own does not keep a subject from having finished.
    const stay = Math.max(
      lastVisit[own],
      lastRowTime(trial, subject, finish[own] < Infinity ? undefined : lastVisit[own]),
    );
    finished[subject] = counted[subject] + stay;
    if (entry[subject] + stay < Infinity) {
      end = Math.max(end, entry[subject] + stay);
    }
  }
  const total = planned.reduce((sum, size) => sum + size, 0);
  const sizesAt = (look: number): readonly number[] => (look === at.length - 1 ? sizes : planned);
  const counts = at.map((count, look) =>
    Math.ceil((count * sizesAt(look).reduce((sum, size, own) => sum + (open[own] ? size : 0), 0)) / total),
  );
  return orderStatistics(finished, counts).map((time, look) =>
    at[look] === total && sizesAt(look) === sizes ? end : time,
  );
}

/** How many events the open groups have had by a calendar time. */
export function eventsBy(
  time: number,
  counted: CountedEvents,
  outcomes: readonly OutcomePlan[],
  enrolment: Enrolment,
): number {
  const times = eventTimes(counted, outcomes, enrolment);
  let count = 0;
  for (let event = 0; event < times.length; event++) {
    count += +(times[event] <= time);
  }
  return count;
}

/** The calendar time of each event that the looks count, or NaN. */
function eventTimes(counted: CountedEvents, outcomes: readonly OutcomePlan[], enrolment: Enrolment): Float64Array {
  const { trial } = enrolment;
  const entry = openEntries(enrolment);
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
