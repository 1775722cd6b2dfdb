import { isBefore, sameTime } from '../../numerics/same-time.ts';
import type { Dose, RecordRequest, RegressorCourse, Schedule } from './kernel.ts';
import type { Scope } from './system/scope.ts';

/** What an item does. The fast path takes the actions up to `dose`, so those must come first. */
export enum Action {
  record,
  /** A record that comes before every dose of its instant. */
  earlyRecord,
  dose,
  /** Empties or resets the states that a dose clears. */
  clear,
  /** Brings the dose to steady state and, unless it is superposed, the other such doses of its instant. */
  steadyState,
  regressor,
  occasion,
  washout,
  /** The start and the end of a hazard's follow-up. */
  follow,
  unfollow,
}

/** Items of every action have one shape, which keeps the loop over them fast. */
export interface TimelineItem {
  readonly time: number;
  readonly action: Action;
  /** The index of the record, dose, regressor, occasion or hazard. */
  readonly index: number;
  /** For a record: its channel, and how many nodes are written before it. */
  readonly channel: number;
  readonly offset: number;
  /** A regressor's value, or what a record observed. */
  readonly value: number;
  /** A regressor's slope from this knot on. */
  readonly slope: number;
}

/** A schedule as one list of things to do, in order. Items of one instant have exactly the same time. */
export interface Timeline {
  readonly items: readonly TimelineItem[];
  readonly doses: readonly Dose[];
  /** When the states take their initial values, unless the model states its own start time. */
  readonly start: number;
  /** The position of the last record among the items, or -1. */
  readonly lastRecord: number;
  /** The longest interval of any steady-state dose, or 0. */
  readonly longestInterval: number;
  /** The regressors that are interpolated. */
  readonly interpolated: readonly number[];
}

/** What the kernel's request adds to a schedule. */
interface TimelineRules {
  readonly scope: Scope;
  /** The number of nodes in each channel. */
  readonly channelSizes: readonly number[];
  /** The values of `adm` whose doses empty or reset states. */
  readonly clearingAdms: ReadonlySet<number>;
}

const NONE: readonly number[] = [];

export const isSteady = ({ steadyState, steadyRate }: Dose): boolean => steadyState > 0 || steadyRate !== undefined;

/** At one instant regressors change; then come washouts, doses, the states that doses clear, and last the records. */
export function buildTimeline(schedule: Schedule, rules: TimelineRules): Timeline {
  return new TimelineBuilder(schedule, rules).build();
}

/** An item for anything but a record. */
function plainItem(time: number, action: Action, index: number, value = 0, slope = 0): TimelineItem {
  return { time, action, index, channel: 0, offset: 0, value, slope };
}

function knotItem(time: number, index: number, value: number, slope = 0): TimelineItem {
  return plainItem(time, Action.regressor, index, value, slope);
}

function timeAt(list: readonly { readonly time: number }[], position: number): number {
  return position < list.length ? list[position].time : Infinity;
}

/** The first position from `from` on that is later than a time. */
function endOfInstant(list: readonly { readonly time: number }[], from: number, time: number): number {
  let end = from;
  while (end < list.length && (list[end].time <= time || sameTime(list[end].time, time))) {
    end++;
  }
  return end;
}

/** The first position that does not come before its instant's washout or new occasion. */
function firstAfterBreak(list: readonly { readonly beforeBreak?: boolean }[], from: number, end: number): number {
  let position = from;
  while (position < end && list[position].beforeBreak) {
    position++;
  }
  return position;
}

function hasSlope({ linear, values }: RegressorCourse): boolean {
  for (let knot = 1; linear && knot < values.length; knot++) {
    if (values[knot] !== values[0]) {
      return true;
    }
  }
  return false;
}

/** The items for everything but doses and records, in order of time. A regressor's first value holds from minus infinity. */
function listChanges(schedule: Schedule, scope: Scope): TimelineItem[] {
  const changes: TimelineItem[] = [];
  for (const index of scope.regressors) {
    addKnots(changes, index, schedule.regressors[index]);
  }
  for (const [position, time] of schedule.occasionStarts.entries()) {
    changes.push(plainItem(time, Action.occasion, position + 1));
  }
  for (const time of schedule.resets) {
    changes.push(plainItem(time, Action.washout, 0));
  }
  for (const [index, { event, channels, chain }] of scope.hazards.entries()) {
    const read = (record: RecordRequest): boolean => channels.includes(record.channel);
    const end = (event === undefined ? schedule.records.findLast(read)?.time : schedule.followUp?.[event]) ?? 0;
    const start = chain === undefined ? 0 : (schedule.records.find(read)?.time ?? 0);
    if (end > start) {
      changes.push(plainItem(start, Action.follow, index), plainItem(end, Action.unfollow, index));
    }
  }
  const sorted = changes.every(({ time }, position) => position === 0 || changes[position - 1].time <= time);
  return sorted ? changes : changes.sort((a, b) => (a.time === b.time ? 0 : a.time - b.time));
}

function addKnots(changes: TimelineItem[], index: number, { times, values, linear }: RegressorCourse): void {
  let held = knotItem(-Infinity, index, values.length > 0 ? values[0] : Number.NaN);
  changes.push(held);
  for (let knot = 0; knot < times.length; knot++) {
    const runs = linear && knot + 1 < times.length && !sameTime(times[knot], times[knot + 1]);
    const slope = runs ? (values[knot + 1] - values[knot]) / (times[knot + 1] - times[knot]) : 0;
    if (slope === 0 && held.slope === 0 && values[knot] === held.value) {
      continue;
    }
    held = knotItem(times[knot], index, values[knot], slope);
    changes.push(held);
  }
}

/** Merges a schedule's records, doses and changes, instant by instant. */
class TimelineBuilder {
  private readonly items: TimelineItem[] = [];
  /** For each regressor, its last knot so far. */
  private readonly knots: TimelineItem[] = [];
  /** The first record and the first dose of the schedule that are not among the items yet. */
  private nextRecord = 0;
  private nextDose = 0;
  /** How many nodes the records before `nextRecord` write. */
  private nodeCount = 0;
  private lastRecord = -1;
  private longestInterval = 0;

  constructor(
    private readonly schedule: Schedule,
    private readonly rules: TimelineRules,
  ) {}

  build(): Timeline {
    const { schedule } = this;
    const { records } = schedule;
    const { scope } = this.rules;
    const doses = scope.states.length > 0 || scope.readsDoses ? schedule.doses : [];
    const changes = listChanges(schedule, scope);
    const endOfFollowUp = changes.findLast(({ action }) => action === Action.unfollow)?.time ?? -Infinity;
    const end = Math.max(records.at(-1)?.time ?? -Infinity, endOfFollowUp);
    for (let next = 0; ; ) {
      const firstDose = this.nextDose;
      const time = Math.min(timeAt(records, this.nextRecord), timeAt(doses, firstDose), timeAt(changes, next));
      if (isBefore(end, time)) {
        break;
      }
      const endRecord = endOfInstant(records, this.nextRecord, time);
      const endDose = endOfInstant(doses, firstDose, time);
      for (const endChange = endOfInstant(changes, next, time); next < endChange; next++) {
        const { action, index, value, slope } = changes[next];
        if (action === Action.occasion || action === Action.washout) {
          const recordAfter = firstAfterBreak(records, this.nextRecord, endRecord);
          this.addRecordsAndDoses(time, recordAfter, firstAfterBreak(doses, this.nextDose, endDose), firstDose);
        }
        const added = changes[next].time === time ? changes[next] : plainItem(time, action, index, value, slope);
        if (action === Action.regressor) {
          this.knots[index] = added;
        }
        this.items.push(added);
      }
      this.addRecordsAndDoses(time, endRecord, endDose, firstDose);
    }
    const interpolated =
      scope.regressors.length === 0 ? NONE : scope.regressors.filter((index) => hasSlope(schedule.regressors[index]));
    const { items, lastRecord, longestInterval } = this;
    const start = Math.min(schedule.start, timeAt(schedule.doses, 0));
    return { items, doses: schedule.doses, start, lastRecord, longestInterval, interpolated };
  }

  /** Adds the records up to `endRecord`, each in its place among the doses up to `endDose`. All are of one instant. */
  private addRecordsAndDoses(time: number, endRecord: number, endDose: number, firstDoseOfInstant: number): void {
    const { records, doses } = this.schedule;
    const firstDose = this.nextDose;
    // One item brings to steady state all the doses that replace the states, and it names the first of them.
    let replacing = -1;
    let hasTrough = false;
    for (let index = endDose - 1; index >= firstDose; index--) {
      const dose = doses[index];
      this.longestInterval = Math.max(this.longestInterval, dose.steadyState);
      if (isSteady(dose) && !dose.superposed) {
        replacing = index;
        hasTrough ||= dose.steadyState > 0;
      }
    }
    // A record just before a dose at steady state is its trough, so that state is reached first.
    if (hasTrough) {
      this.addDoseItem(time, Action.steadyState, replacing);
      replacing = -1;
    }
    const alreadyGiven = firstDose - firstDoseOfInstant;
    const count = endDose - firstDose;
    let offset = this.nodeCount;
    // A record's turn is the number of doses before it. Turn -1 also comes before lagged doses that arrive now.
    for (let turn = -1; turn <= count && this.nextRecord < endRecord; turn++) {
      offset = this.nodeCount;
      for (let index = this.nextRecord; index < endRecord; index++) {
        const { dosesBefore = Infinity, channel, observed = Number.NaN, regressors } = records[index];
        if (turn === (dosesBefore <= alreadyGiven ? -1 : Math.min(dosesBefore - alreadyGiven, count))) {
          this.addDoses(time, firstDose + turn, replacing);
          const action = turn < 0 ? Action.earlyRecord : Action.record;
          const item = { time, action, index, channel, offset, value: observed, slope: 0 };
          this.lastRecord = this.addWithRegressors(item, regressors);
        }
        offset += this.rules.channelSizes[channel];
      }
    }
    this.nodeCount = offset;
    this.nextRecord = endRecord;
    this.addDoses(time, endDose, replacing);
  }

  /** Adds the doses up to `end`, then what they clear. The dose `replacing`, if any, first reaches its steady state. */
  private addDoses(time: number, end: number, replacing: number): void {
    const { doses } = this.schedule;
    for (let index = this.nextDose; index < end; index++) {
      if (doses[index].superposed || index === replacing) {
        this.addDoseItem(time, Action.steadyState, index);
      }
      if (doses[index].steadyRate === undefined) {
        this.addDoseItem(time, Action.dose, index);
      }
    }
    for (; this.nextDose < end; this.nextDose++) {
      if (this.rules.clearingAdms.has(doses[this.nextDose].adm)) {
        this.items.push(plainItem(time, Action.clear, this.nextDose));
      }
    }
  }

  private addDoseItem(time: number, action: Action, index: number): void {
    this.addWithRegressors(plainItem(time, action, index), this.schedule.doses[index].regressors);
  }

  /** Adds an item for which alone the regressors have these values, and returns its position. */
  private addWithRegressors(added: TimelineItem, regressors: ArrayLike<number> | undefined): number {
    if (!regressors) {
      return this.items.push(added) - 1;
    }
    const { time } = added;
    const restored: TimelineItem[] = [];
    for (const regressor of this.rules.scope.regressors) {
      const knot = this.knots[regressor];
      const course = knot.slope === 0 ? knot.value : knot.value + knot.slope * (time - knot.time);
      const own = regressors[regressor] ?? course;
      if (own !== course) {
        this.items.push(knotItem(time, regressor, own));
        restored.push(knotItem(time, regressor, course, knot.slope));
      }
    }
    const position = this.items.push(added) - 1;
    this.items.push(...restored);
    return position;
  }
}
