import { either } from '../numerics/either.ts';
import { countUpTo, ranking } from '../numerics/order.ts';
import { isBefore } from '../numerics/same-time.ts';
import { allocate } from '../numerics/slab.ts';
import type { CountedEvents, LooksPlan, OutcomePlan } from '../outcomes/plan.ts';
import type { Look } from '../outcomes/replicate-result.ts';
import { outcomeColumn } from '../outcomes/values/outcome.ts';
import { plannedTimes } from '../outcomes/values/times.ts';
import { groupRuns, rowColumn, subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';
import type { Enrolment } from './enrolment.ts';

export type ScheduledLook = Pick<Look, 'time' | 'reached'>;

/** The calendar times of what a clock counts, with NaN for what it leaves out. */
interface Counted {
  readonly times: Float64Array;
  /** The time at which the clock shows a count, if it ever does. */
  timeOf(count: number): number | undefined;
}

/**
 * When the looks fall if an enrolment stays as it is. Only the open groups' subjects and events are counted. A trial may
 * end or be amended at any look, so nothing is worked out until it is asked for, and then only once.
 */
export class Schedule {
  /** By the index of the clock. */
  private readonly counted: Counted[] = [];

  constructor(
    private readonly outcomes: readonly OutcomePlan[],
    readonly enrolment: Enrolment,
    /** How long after entry each subject has finished. */
    private stays?: Float64Array,
  ) {}

  /** The schedule under another enrolment. */
  under(enrolment: Enrolment): Schedule {
    const stays = enrolment.trial === this.enrolment.trial ? this.stays : undefined;
    return enrolment === this.enrolment ? this : new Schedule(this.outcomes, enrolment, stays);
  }

  lookAt(looks: LooksPlan, look: number): ScheduledLook {
    const { trial, entry } = this.enrolment;
    const atLatest = looks.atLatest[look];
    let time = 0;
    let reached = true;
    for (let clock = 0; clock < looks.clocks.length; clock++) {
      if (looks.clocks[clock].at[look] > 0) {
        const own = this.timeOn(looks, clock, look);
        reached &&= own !== undefined && own <= atLatest;
        time = Math.max(time, own ?? (atLatest < Infinity ? atLatest : endOf(trial, entry)));
      }
    }
    return { time: Math.min(time, atLatest), reached };
  }

  /** What a clock of events or of subjects shows at a calendar time. */
  countBy(looks: LooksPlan, clock: number, time: number): number {
    return countUpTo(this.countedBy(looks, clock).times, time);
  }

  /**
   * The calendar time at which a clock shows a look's count, if it ever does. A look at a share of the planned subjects
   * comes when that share of the open groups' subjects has finished. A look at all of them waits for the subjects of
   * closed groups too. Only the last look counts against the sizes as raised.
   */
  private timeOn(looks: LooksPlan, clock: number, look: number): number | undefined {
    const { by, at } = looks.clocks[clock];
    if (by !== 'subjects') {
      return by === 'time' ? at[look] : this.countedBy(looks, clock).timeOf(at[look]);
    }
    const { entry, open, planned, sizes } = this.enrolment;
    const total = planned.reduce((sum, size) => sum + size, 0);
    const own = look === at.length - 1 ? sizes : planned;
    if (at[look] === total && own === sizes) {
      return lastFinish(entry, this.staysOf(looks));
    }
    const inOpen = own.reduce((sum, size, group) => sum + (open[group] ? size : 0), 0);
    return this.countedBy(looks, clock).timeOf(Math.ceil((at[look] * inOpen) / total));
  }

  private countedBy(looks: LooksPlan, index: number): Counted {
    if (!this.counted[index]) {
      const { outcomes, enrolment } = this;
      const clock = looks.clocks[index];
      const times =
        clock.by === 'events'
          ? eventTimes(clock.counted, outcomes, enrolment)
          : finishTimes(openEntries(enrolment), this.staysOf(looks));
      this.counted[index] = { times, timeOf: ranking(times) };
    }
    return this.counted[index];
  }

  private staysOf(looks: LooksPlan): Float64Array {
    this.stays ??= staysIn(this.enrolment.trial, looks);
    return this.stays;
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
  return row >= firstRow[subject] && time[row] > 0 ? time[row] : 0;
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

function staysIn(trial: Trial, { finish, lastVisit }: LooksPlan): Float64Array {
  const stays = allocate(Float64Array, trial.subjectCount);
  for (const { group, subjects } of groupRuns(trial)) {
    const least = lastVisit[group];
    // Follow-up that has no end of its own does not keep a subject from having finished.
    const plannedBy = finish[group] < Infinity ? undefined : least;
    for (let subject = subjects[0], end = subjects[1]; subject < end; subject++) {
      stays[subject] = Math.max(least, lastRowTime(trial, subject, plannedBy));
    }
  }
  return stays;
}

function finishTimes(entry: Float64Array, stays: Float64Array): Float64Array {
  const times = allocate(Float64Array, entry.length);
  for (let subject = 0; subject < entry.length; subject++) {
    times[subject] = entry[subject] + stays[subject];
  }
  return times;
}

/** When all who enter have finished. */
function lastFinish(entry: Float64Array, stays: Float64Array): number {
  let last = 0;
  for (let subject = 0; subject < entry.length; subject++) {
    const time = entry[subject] + stays[subject];
    const finite = either(time < Infinity, time, 0);
    if (finite > last) {
      last = finite;
    }
  }
  return last;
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
  const times = allocate(Float64Array, firstRow[subjectCount]);
  let count = 0;
  for (let subject = 0, row = firstRow[0]; subject < subjectCount; subject++) {
    for (const end = firstRow[subject + 1]; row < end; row++) {
      // A row without an event is written over, since a branch on that would often be mispredicted.
      times[count] = entry[subject] + time[row];
      count += +(events[row] > 0);
    }
  }
  return times.subarray(0, count);
}
