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
  /** Brings the dose to steady state and, unless it is superposed, all at its instant that replace the state. */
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

export const isSteady = ({ steadyState, steadyRate }: Dose): boolean => steadyState > 0 || steadyRate !== undefined;

/** At one instant regressors change, then come washouts, doses, `empty` and `reset`, and last the records. */
export function buildTimeline(schedule: Schedule, rules: TimelineRules): Timeline {
  const { records, doses } = schedule;
  const { scope } = rules;
  const usedDoses = scope.states.length > 0 || scope.readsDoses ? doses : [];
  const changes = listChanges(schedule, scope);
  const merger = new Merger(schedule, rules);
  let end = records.length > 0 ? records[records.length - 1].time : -Infinity;
  for (const change of changes) {
    if (change.action === Action.unfollow) {
      end = Math.max(end, change.time);
    }
  }
  for (let record = 0, dose = 0, change = 0; ; ) {
    const time = Math.min(timeAt(records, record), timeAt(usedDoses, dose), timeAt(changes, change));
    if (time > end && !sameTime(time, end)) {
      break;
    }
    const [endRecord, endDose] = [endOfInstant(records, record, time), endOfInstant(usedDoses, dose, time)];
    const firstDose = dose;
    for (const last = endOfInstant(changes, change, time); change < last; change++) {
      const { action } = changes[change];
      if (action === Action.occasion || action === Action.washout) {
        const [nextRecord, nextDose] = [pastEarly(records, record, endRecord), pastEarly(usedDoses, dose, endDose)];
        merger.addInstant(time, record, nextRecord, dose, nextDose, dose - firstDose);
        [record, dose] = [nextRecord, nextDose];
      }
      merger.addChange(changes[change], time);
    }
    merger.addInstant(time, record, endRecord, dose, endDose, dose - firstDose);
    [record, dose] = [endRecord, endDose];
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
  while (end < list.length && (list[end].time <= time || sameTime(list[end].time, time))) {
    end++;
  }
  return end;
}

/** The first position that does not come before its instant's washout or new occasion. */
function pastEarly(list: readonly { readonly beforeBreak?: boolean }[], from: number, end: number): number {
  let position = from;
  while (position < end && list[position].beforeBreak) {
    position++;
  }
  return position;
}

function slopes({ linear, values }: RegressorCourse): boolean {
  for (let knot = 1; linear && knot < values.length; knot++) {
    if (values[knot] !== values[0]) {
      return true;
    }
  }
  return false;
}

/** Everything but doses and records. A regressor's first value holds from minus infinity. */
function listChanges(schedule: Schedule, scope: Scope): Entry[] {
  const changes: Entry[] = [];
  for (const index of scope.regressors) {
    addKnots(changes, index, schedule.regressors[index]);
  }
  for (const [position, time] of schedule.occasionStarts.entries()) {
    changes.push(entry(time, Action.occasion, position + 1));
  }
  for (const time of schedule.resets) {
    changes.push(entry(time, Action.washout, 0));
  }
  for (const [index, { event, channels, chain }] of scope.hazards.entries()) {
    const read = (record: RecordRequest): boolean => channels.includes(record.channel);
    const end = (event === undefined ? schedule.records.findLast(read)?.time : schedule.followUp?.[event]) ?? 0;
    const start = chain === undefined ? 0 : (schedule.records.find(read)?.time ?? 0);
    if (end > start) {
      changes.push(entry(start, Action.follow, index), entry(end, Action.unfollow, index));
    }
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
    if (slope === 0 && held.slope === 0 && values[knot] === held.value) {
      continue;
    }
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
    if (added.action === Action.regressor) {
      this.knots[added.index] = added;
    }
    this.entries.push(added);
  }

  /** `alreadyGiven` of the instant's doses came before these. */
  addInstant(
    time: number,
    firstRecord: number,
    endRecord: number,
    firstDose: number,
    endDose: number,
    alreadyGiven: number,
  ): void {
    const { records, doses } = this.schedule;
    const { channelSizes, clearingAdms } = this.rules;
    // A record just before a dose at steady state is its trough, so that state is reached first.
    let [replacing, hasTrough] = [-1, false];
    for (let dose = firstDose; dose < endDose; dose++) {
      if (!isSteady(doses[dose])) {
        continue;
      }
      this.longestInterval = Math.max(this.longestInterval, doses[dose].steadyState);
      if (doses[dose].superposed) {
        continue;
      }
      if (replacing < 0) {
        replacing = dose;
      }
      hasTrough ||= doses[dose].steadyState > 0;
    }
    if (hasTrough) {
      this.addDoseEntry(time, Action.steadyState, replacing);
    }
    const count = endDose - firstDose;
    let given = firstDose;
    let offset = this.written;
    const give = (until: number): void => {
      for (let dose = given; dose < until; dose++) {
        if (doses[dose].superposed || (dose === replacing && !hasTrough)) {
          this.addDoseEntry(time, Action.steadyState, dose);
        }
        if (doses[dose].steadyRate === undefined) {
          this.addDoseEntry(time, Action.dose, dose);
        }
      }
      for (; given < until; given++) {
        if (clearingAdms.has(doses[given].adm)) {
          this.entries.push(entry(time, Action.clear, given));
        }
      }
    };
    // Early records take the turn -1, since any other also follows the lagged doses that arrive at this instant.
    for (let turn = -1; turn <= count && firstRecord < endRecord; turn++) {
      offset = this.written;
      for (let record = firstRecord; record < endRecord; record++) {
        const { dosesBefore = Infinity, channel } = records[record];
        if (turn === (dosesBefore <= alreadyGiven ? -1 : Math.min(dosesBefore - alreadyGiven, count))) {
          if (turn > 0) {
            give(firstDose + turn);
          }
          this.addRecord(time, record, turn < 0 ? Action.earlyRecord : Action.record, offset);
        }
        offset += channelSizes[channel];
      }
    }
    this.written = offset;
    give(endDose);
  }

  private addDoseEntry(time: number, action: Action, index: number): void {
    this.addWithRegressors(entry(time, action, index), this.schedule.doses[index].regressors);
  }

  private addRecord(time: number, index: number, action: Action, offset: number): void {
    const { channel, observed = Number.NaN, regressors } = this.schedule.records[index];
    this.lastRecord = this.addWithRegressors(entry(time, action, index, observed, 0, channel, offset), regressors);
  }

  /** Adds an entry for which alone the regressors have these values, and returns its position. */
  private addWithRegressors(added: Entry, regressors: ArrayLike<number> | undefined): number {
    if (!regressors) {
      return this.entries.push(added) - 1;
    }
    const { time } = added;
    const restored: Entry[] = [];
    for (const regressor of this.rules.scope.regressors) {
      const knot = this.knots[regressor];
      const course = knot.slope === 0 ? knot.value : knot.value + knot.slope * (time - knot.time);
      const own = regressors[regressor] ?? course;
      if (own === course) {
        continue;
      }
      this.entries.push(entry(time, Action.regressor, regressor, own));
      restored.push(entry(time, Action.regressor, regressor, course, knot.slope));
    }
    const position = this.entries.push(added) - 1;
    for (const knot of restored) {
      this.entries.push(knot);
    }
    return position;
  }
}
