import { sameTime } from '../../numerics/same-time.ts';
import type { Dose, RecordRequest, RegressorCourse, Schedule } from './kernel.ts';
import type { Scope } from './system/scope.ts';

/** The common ones come first, up to `dose`. */
export enum Action {
  record,
  /** A record that comes before every dose of its instant. */
  earlyRecord,
  dose,
  /** The `empty` and `reset` macros of a dose. */
  clear,
  /** Brings the dose, and any others at its instant that have an interval, to steady state. */
  steadyState,
  regressor,
  occasion,
  washout,
  follow,
  unfollow,
}

/** Entries all have one shape, which keeps the loop over them fast. */
export interface Entry {
  readonly time: number;
  readonly action: Action;
  /** Of the record, dose, regressor, occasion or hazard. */
  readonly index: number;
  /** For a record: its channel, and how many nodes are written before it. */
  readonly channel: number;
  readonly offset: number;
  /** A regressor's value, or what a record observed. */
  readonly value: number;
  readonly slope: number;
}

/** A schedule as one list of things to do, in order. Entries of one instant have exactly the same time. */
export interface Timeline {
  readonly entries: readonly Entry[];
  readonly doses: readonly Dose[];
  /** Where the model has no `t_0`. */
  readonly start: number;
  /** The position of the last record among the entries, or -1. */
  readonly lastRecord: number;
  readonly longestInterval: number;
  /** The regressors that are interpolated. */
  readonly sloping: readonly number[];
}

/** What the kernel's request adds to a schedule. */
interface TimelineRules {
  readonly scope: Scope;
  readonly channelSizes: readonly number[];
  readonly clearingAdms: ReadonlySet<number>;
}

const NONE: readonly number[] = [];

function entry(time: number, action: Action, index: number, value = 0, slope = 0, channel = 0, offset = 0): Entry {
  return { time, action, index, channel, offset, value, slope };
}

/** At one instant regressors change, then come washouts, doses, `empty` and `reset`, and last the records. */
export function buildTimeline(schedule: Schedule, rules: TimelineRules): Timeline {
  const { records, doses } = schedule;
  const { scope } = rules;
  const usedDoses = scope.states.length > 0 || scope.readsDoses ? doses : [];
  const changes = listChanges(schedule, scope);
  const merger = new Merger(schedule, rules);
  let end = records.length > 0 ? records[records.length - 1].time : -Infinity;
  for (const change of changes) if (change.action === Action.unfollow) end = Math.max(end, change.time);
  for (let record = 0, dose = 0, change = 0; ; ) {
    const time = Math.min(timeAt(records, record), timeAt(usedDoses, dose), timeAt(changes, change));
    if (time > end && !sameTime(time, end)) break;
    for (const last = endOfInstant(changes, change, time); change < last; change++)
      merger.addChange(changes[change], time);
    const [firstRecord, firstDose] = [record, dose];
    record = endOfInstant(records, record, time);
    dose = endOfInstant(usedDoses, dose, time);
    merger.addInstant(time, firstRecord, record, firstDose, dose);
  }
  const sloping =
    scope.regressors.length === 0 ? NONE : scope.regressors.filter((index) => slopes(schedule.regressors[index]));
  const { entries, lastRecord, longestInterval } = merger;
  return { entries, doses, start: Math.min(schedule.start, timeAt(doses, 0)), lastRecord, longestInterval, sloping };
}

function timeAt(list: readonly { readonly time: number }[], position: number): number {
  return position < list.length ? list[position].time : Infinity;
}

function endOfInstant(list: readonly { readonly time: number }[], from: number, time: number): number {
  let end = from;
  while (end < list.length && (list[end].time <= time || sameTime(list[end].time, time))) end++;
  return end;
}

function slopes({ linear, values }: RegressorCourse): boolean {
  for (let knot = 1; linear && knot < values.length; knot++) if (values[knot] !== values[0]) return true;
  return false;
}

/** Everything but doses and records. A regressor's first value holds from minus infinity. */
function listChanges(schedule: Schedule, scope: Scope): Entry[] {
  const changes: Entry[] = [];
  for (const index of scope.regressors) addKnots(changes, index, schedule.regressors[index]);
  for (const [position, time] of schedule.occasionStarts.entries())
    changes.push(entry(time, Action.occasion, position + 1));
  for (const time of schedule.resets) changes.push(entry(time, Action.washout, 0));
  for (const [index, { event, channels }] of scope.hazards.entries()) {
    const read = (record: RecordRequest): boolean => channels.includes(record.channel);
    const end = (event === undefined ? schedule.records.findLast(read)?.time : schedule.followUp?.[event]) ?? 0;
    if (end > 0) changes.push(entry(0, Action.follow, index), entry(end, Action.unfollow, index));
  }
  const sorted = changes.every(({ time }, position) => position === 0 || changes[position - 1].time <= time);
  return sorted ? changes : changes.sort((a, b) => (a.time === b.time ? 0 : a.time - b.time));
}

function addKnots(changes: Entry[], index: number, { times, values, linear }: RegressorCourse): void {
  let held = entry(-Infinity, Action.regressor, index, values.length > 0 ? values[0] : Number.NaN);
  changes.push(held);
  for (let knot = 0; knot < times.length; knot++) {
    const runs = linear && knot + 1 < times.length && !sameTime(times[knot], times[knot + 1]);
    const slope = runs ? (values[knot + 1] - values[knot]) / (times[knot + 1] - times[knot]) : 0;
    if (slope === 0 && held.slope === 0 && values[knot] === held.value) continue;
    held = entry(times[knot], Action.regressor, index, values[knot], slope);
    changes.push(held);
  }
}

class Merger {
  readonly entries: Entry[] = [];
  lastRecord = -1;
  longestInterval = 0;
  private written = 0;
  private readonly knots: Entry[] = [];
  private readonly schedule: Schedule;
  private readonly rules: TimelineRules;

  constructor(schedule: Schedule, rules: TimelineRules) {
    this.schedule = schedule;
    this.rules = rules;
  }

  addChange(change: Entry, time: number): void {
    const added = change.time === time ? change : entry(time, change.action, change.index, change.value, change.slope);
    if (added.action === Action.regressor) this.knots[added.index] = added;
    this.entries.push(added);
  }

  addInstant(time: number, firstRecord: number, endRecord: number, firstDose: number, endDose: number): void {
    const { records, doses } = this.schedule;
    const { channelSizes, clearingAdms } = this.rules;
    for (let dose = firstDose, settled = false; dose < endDose; dose++) {
      if (doses[dose].steadyState === 0) continue;
      if (!settled) this.entries.push(entry(time, Action.steadyState, dose));
      settled = true;
      this.longestInterval = Math.max(this.longestInterval, doses[dose].steadyState);
    }
    const count = endDose - firstDose;
    let given = firstDose;
    let offset = this.written;
    const give = (until: number): void => {
      for (let dose = given; dose < until; dose++) this.entries.push(entry(time, Action.dose, dose));
      for (; given < until; given++)
        if (clearingAdms.has(doses[given].adm)) this.entries.push(entry(time, Action.clear, given));
    };
    // Early records take the turn -1, since any other also follows the lagged doses that arrive at this instant.
    for (let turn = -1; turn <= count && firstRecord < endRecord; turn++) {
      offset = this.written;
      for (let record = firstRecord; record < endRecord; record++) {
        const { dosesBefore = Infinity, channel } = records[record];
        if (turn === (dosesBefore === 0 ? -1 : Math.min(dosesBefore, count))) {
          if (turn > 0) give(firstDose + turn);
          this.addRecord(time, record, turn < 0 ? Action.earlyRecord : Action.record, offset);
        }
        offset += channelSizes[channel];
      }
    }
    this.written = offset;
    give(endDose);
  }

  private addRecord(time: number, index: number, action: Action, offset: number): void {
    const { channel, observed = Number.NaN, regressors } = this.schedule.records[index];
    const restored: Entry[] = [];
    for (const regressor of regressors ? this.rules.scope.regressors : NONE) {
      const knot = this.knots[regressor];
      const course = knot.slope === 0 ? knot.value : knot.value + knot.slope * (time - knot.time);
      const own = regressors?.[regressor] ?? course;
      if (own === course) continue;
      this.entries.push(entry(time, Action.regressor, regressor, own));
      restored.push(entry(time, Action.regressor, regressor, course, knot.slope));
    }
    this.lastRecord = this.entries.push(entry(time, action, index, observed, 0, channel, offset)) - 1;
    for (const knot of restored) this.entries.push(knot);
  }
}
