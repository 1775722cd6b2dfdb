import { countBefore, distinctTimes } from '../../numerics/times.ts';
import type { Batch } from '../batch.ts';
import type { BatchSimulator } from '../batch-simulator.ts';
import { happenedAt, justAfter } from '../intercurrent/timing.ts';
import { type Events, eventDefinition } from '../observation/events.ts';
import { type FollowedEvent, type GroupPlan, lastTime, regressorChanges, type SimulationPlan } from '../plan.ts';
import { startTime } from '../subject-schedule.ts';

/** The times that need a row whether or not anything is observed, for a fit to follow what was simulated. */
function designTimes({ model, occasions }: SimulationPlan, group: GroupPlan): number[] {
  const start = startTime(model, group);
  const earliest = model.startTime === undefined ? start : -Infinity;
  const last = lastTime(group);
  const changes = group.regressors.flatMap((regressor) =>
    'times' in regressor && regressor.times.length > 1 ? Array.from(regressor.times) : [],
  );
  const startsWithDose = group.treatments.some(({ times }) => times[0] === start);
  const startsUnseen = model.states.length > 0 && model.startTime === undefined && !startsWithDose;
  const times = [...changes, ...(occasions?.starts ?? [])].map((time) => Math.max(time, earliest));
  if (startsUnseen || regressorChanges(group).length > 0) {
    times.push(start);
  }
  return distinctTimes(times).filter((time) => time <= last);
}

/** What one subject's rows must show besides their visits: changes in the design, and events, in order of time. */
export class ExtraRows {
  readonly times: number[] = [];
  /** The event's column, or -1 for a change in the design. */
  readonly columns: number[] = [];
  readonly values: number[] = [];
  count = 0;
  /** Whether any subject of the group can have an extra row. */
  readonly possible: boolean;
  /** Whether each subject has exactly one extra row: at a single event's time, or else the end of its follow-up. */
  readonly single: boolean;
  private readonly batch: Batch;
  private readonly events: Events;
  private readonly designTimes: readonly number[];
  private readonly mostEvents: readonly number[];

  constructor({ batch, events }: BatchSimulator) {
    const { plan, group } = batch;
    this.batch = batch;
    this.events = events;
    this.designTimes = designTimes(plan, group);
    this.mostEvents = group.followed.map(({ event, terminal }) =>
      terminal ? 1 : eventDefinition(plan, event).maxEvents,
    );
    const hasChanges = this.designTimes.length + group.intercurrent.length > 0 || group.stopTreatment !== undefined;
    this.possible = hasChanges || group.followed.length > 0;
    const lone = plan.events.length === 1 && this.mostEvents[0] === 1 && !group.followed[0].assessments;
    this.single = lone && !hasChanges;
  }

  /** Lists the extra rows of a subject whose records stop at `end`. */
  gather(lane: number, end: number): void {
    const { designTimes, batch } = this;
    const { followed, stopTreatment, intercurrent } = batch.group;
    this.count = 0;
    for (let index = 0; index < designTimes.length && designTimes[index] <= end; index++) {
      this.add(designTimes[index], -1, 0);
    }
    if (stopTreatment && batch.stoppedAt[lane] <= Math.min(end, stopTreatment.until)) {
      this.add(batch.stoppedAt[lane], -1, 0);
    }
    // The row at an intercurrent event is where `ignoreAfter` ends follow-up. The row after it shows that it happened,
    // even to a subject who leaves there.
    for (let event = 0; event < intercurrent.length; event++) {
      const time = happenedAt(batch, lane, event);
      if (time < Infinity) {
        this.add(time, -1, 0);
        this.add(justAfter(time), -1, 0);
      }
    }
    for (let index = 0; index < followed.length; index++) {
      if (followed[index].assessments) {
        this.addAssessments(lane, followed[index], this.mostEvents[index]);
      } else {
        this.addEvents(lane, followed[index], this.mostEvents[index], end);
      }
    }
  }

  /** A 1 at each event, then a 0 at the end of follow-up if another could still have come. */
  private addEvents(lane: number, { event, until }: FollowedEvent, most: number, end: number): void {
    const { counts, times, room } = this.events.processes[event];
    let seen = 0;
    for (; seen < counts[lane] && times[lane * room + seen] <= end; seen++) {
      this.add(times[lane * room + seen], event, 1);
    }
    if (seen < most) {
      this.add(Math.max(Math.min(until, end), 0), event, 0);
    }
  }

  /** At each assessment, a 1 for each event since the one before, or else a 0. */
  private addAssessments(lane: number, { event, terminal, assessments = [] }: FollowedEvent, most: number): void {
    const { counts, times, room } = this.events.processes[event];
    const { leftAt, endedAt } = this.batch;
    const attended = countBefore(
      assessments,
      terminal && counts[lane] > 0 ? leftAt[lane] : Math.min(leftAt[lane], endedAt[lane]),
      true,
    );
    if (attended === 0) {
      this.add(0, event, 0);
    }
    for (let assessment = 0, seen = 0; assessment < attended && seen < most; assessment++) {
      const time = assessments[assessment];
      const before = seen;
      for (; seen < counts[lane] && times[lane * room + seen] <= time; seen++) {
        this.add(time, event, 1);
      }
      if (seen === before) {
        this.add(time, event, 0);
      }
    }
  }

  private add(time: number, column: number, value: number): void {
    const { times, columns, values } = this;
    let place = this.count++;
    for (; place > 0 && times[place - 1] > time; place--) {
      times[place] = times[place - 1];
      columns[place] = columns[place - 1];
      values[place] = values[place - 1];
    }
    times[place] = time;
    columns[place] = column;
    values[place] = value;
  }
}
