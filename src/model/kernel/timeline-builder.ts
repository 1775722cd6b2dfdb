import { isBefore, sameTime } from '../../numerics/same-time.ts';
import type { Dose, RecordRequest, RegressorCourse, Schedule } from './kernel.ts';
import type { Scope } from './system/scope.ts';
import { Action, isModelled, isSteady, type Timeline, type TimelineItem } from './timeline.ts';

/** What the model and the kernel's request add to a schedule. */
interface TimelineRules {
  readonly scope: Scope;
  /** The number of nodes in each channel. */
  readonly channelSizes: readonly number[];
  /** The values of `adm` whose doses empty or reset states. */
  readonly clearingAdms: ReadonlySet<number>;
  /** The values of `adm` whose fraction has derivatives. */
  readonly scaledAdms: ReadonlySet<number>;
}

const NONE: readonly number[] = [];
const NO_ITEMS: readonly TimelineItem[] = [];

/** At one instant regressors change; then come washouts, doses, the states that doses clear, and last the records. */
export function buildTimeline(schedule: Schedule, rules: TimelineRules): Timeline {
  return new TimelineBuilder(schedule, rules).build();
}

/** An item for anything but a record. */
function plainItem(time: number, action: Action, index: number, value = 0, slope = 0): TimelineItem {
  return { time, action, index, channel: 0, offset: 0, value, slope };
}

function knotItem(scope: Scope, time: number, index: number, value: number, slope = 0): TimelineItem {
  const action = scope.passive.regressors.includes(index) ? Action.passiveRegressor : Action.regressor;
  return plainItem(time, action, index, value, slope);
}

const isKnot = ({ action }: TimelineItem): boolean => action === Action.regressor || action === Action.passiveRegressor;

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
function listChanges(schedule: Schedule, scope: Scope, firstOccasion: number): TimelineItem[] {
  const changes: TimelineItem[] = [];
  for (const index of scope.regressors) {
    addKnots(changes, scope, index, schedule.regressors[index]);
  }
  for (const [position, time] of schedule.occasionStarts.entries()) {
    changes.push(plainItem(time, Action.occasion, firstOccasion + position + 1));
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

function addKnots(
  changes: TimelineItem[],
  scope: Scope,
  index: number,
  { times, values, linear }: RegressorCourse,
): void {
  let held = knotItem(scope, -Infinity, index, values.length > 0 ? values[0] : Number.NaN);
  changes.push(held);
  for (let knot = 0; knot < times.length; knot++) {
    const runs = linear && knot + 1 < times.length && !sameTime(times[knot], times[knot + 1]);
    const slope = runs ? (values[knot + 1] - values[knot]) / (times[knot + 1] - times[knot]) : 0;
    if (slope === 0 && held.slope === 0 && values[knot] === held.value) {
      continue;
    }
    held = knotItem(scope, times[knot], index, values[knot], slope);
    changes.push(held);
  }
}

/** Merges a schedule's records, doses and changes, instant by instant. */
class TimelineBuilder {
  private readonly items: TimelineItem[] = [];
  /** For each regressor, its last knot so far. */
  private readonly knots: TimelineItem[] = [];
  /** The doses of every clock so far, and the first of them that is not among the items yet. */
  private doses: readonly Dose[] = [];
  private nextDose = 0;
  /** The present clock's records, and the first of them that is not among the items yet. */
  private records: readonly RecordRequest[] = [];
  private nextRecord = 0;
  /** How many of the records so far write anything, and how many nodes they write. */
  private recordCount = 0;
  private nodeCount = 0;
  private occasionCount = 0;
  private lastRecord = -1;
  private longestInterval = 0;
  private end = -Infinity;
  private interpolated = NONE;
  private readonly inTurn: boolean;

  constructor(
    private readonly schedule: Schedule,
    private readonly rules: TimelineRules,
  ) {
    this.inTurn = schedule.inTurn ?? false;
  }

  build(): Timeline {
    const { schedule, items, inTurn } = this;
    const { scope, scaledAdms } = this.rules;
    const startOf = ({ start, doses }: Schedule): number => Math.min(start, timeAt(doses, 0));
    this.addClock(schedule);
    for (let clock = schedule.next; clock; clock = clock.next) {
      items.push(plainItem(-Infinity, Action.restart, this.occasionCount, startOf(clock)));
      this.addClock(clock);
    }
    const { doses, end, lastRecord, longestInterval, interpolated } = this;
    const isShortened = ({ timing, adm }: Dose): boolean =>
      (timing === 'rate' || timing === 'modelRate') && scaledAdms.has(adm);
    return {
      items,
      doses,
      start: startOf(schedule),
      end,
      lastRecord,
      longestInterval,
      firstDraws: scope.draws.length > 0 ? this.linkDraws() : 0,
      inTurn,
      arrivalsFirst: inTurn && schedule.regressors.some(({ changesLast }) => changesLast),
      interpolated,
      shortensInfusions: scaledAdms.size > 0 && doses.some(isShortened),
    };
  }

  private addClock(schedule: Schedule): void {
    const { scope } = this.rules;
    const changes = listChanges(schedule, scope, this.occasionCount);
    this.startClock(schedule);
    const { records } = this;
    const doses = scope.states.length > 0 || scope.readsDoses || scope.hasRows ? this.doses : [];
    const endOfFollowUp = changes.findLast(({ action }) => action === Action.unfollow)?.time ?? -Infinity;
    const last = schedule.next ? records.at(-1) : records.findLast(({ channel }) => channel >= 0);
    const end = Math.max(last?.time ?? -Infinity, endOfFollowUp);
    const comesLast = (change: TimelineItem): boolean | undefined =>
      isKnot(change) && schedule.regressors[change.index].changesLast;
    for (let next = 0; ; ) {
      const firstDose = this.nextDose;
      const time = Math.min(timeAt(records, this.nextRecord), timeAt(doses, firstDose), timeAt(changes, next));
      if (isBefore(end, time)) {
        return;
      }
      this.end = Math.max(this.end, time);
      const endRecord = endOfInstant(records, this.nextRecord, time);
      const endDose = endOfInstant(doses, firstDose, time);
      const endChange = endOfInstant(changes, next, time);
      for (let position = next; position < endChange; position++) {
        const { action } = changes[position];
        if (action === Action.occasion || action === Action.washout) {
          const recordAfter = firstAfterBreak(records, this.nextRecord, endRecord);
          this.addRecordsAndDoses(time, recordAfter, firstAfterBreak(doses, this.nextDose, endDose), firstDose);
        }
        if (!comesLast(changes[position])) {
          const row = action === Action.washout && this.inTurn ? this.nextRow(endRecord, endDose) : undefined;
          this.addChange(time, changes[position], row?.regressors);
        }
      }
      this.addRecordsAndDoses(time, endRecord, endDose, firstDose);
      for (; next < endChange; next++) {
        if (comesLast(changes[next])) {
          this.addChange(time, changes[next], undefined);
        }
      }
    }
  }

  private startClock({ records, doses, regressors, occasionStarts }: Schedule): void {
    const { scope } = this.rules;
    const earlier = this.doses.length;
    const moved = (dose: Dose): Dose =>
      dose.repeats === undefined ? dose : { ...dose, repeats: earlier + dose.repeats };
    this.doses = earlier === 0 ? doses : [...this.doses, ...doses.map(moved)];
    this.nextDose = earlier;
    const writes = ({ channel }: RecordRequest): boolean => channel >= 0;
    this.records = scope.hasRows || records.every(writes) ? records : records.filter(writes);
    this.nextRecord = 0;
    this.occasionCount += 1 + occasionStarts.length;
    if (scope.regressors.length > 0) {
      const known = this.interpolated;
      this.interpolated = scope.regressors.filter((index) => known.includes(index) || hasSlope(regressors[index]));
    }
  }

  /** The dose or record that comes next at this instant. The initial values after a washout read its regressors. */
  private nextRow(endRecord: number, endDose: number): Dose | RecordRequest | undefined {
    if (this.nextDose < endDose) {
      return this.doses[this.nextDose];
    }
    return this.nextRecord < endRecord ? this.records[this.nextRecord] : undefined;
  }

  private addChange(time: number, change: TimelineItem, regressors: ArrayLike<number> | undefined): void {
    const added =
      change.time === time ? change : plainItem(time, change.action, change.index, change.value, change.slope);
    if (isKnot(added)) {
      this.knots[added.index] = added;
    }
    const restored = this.swapRegressors(time, regressors);
    this.items.push(added, ...restored);
  }

  /** Adds the records up to `endRecord`, each in its place among the doses up to `endDose`. All are of one instant. */
  private addRecordsAndDoses(time: number, endRecord: number, endDose: number, firstDoseOfInstant: number): void {
    const { records, inTurn } = this;
    const firstDose = this.nextDose;
    const replacing = this.settleTogether(time, endDose);
    const alreadyGiven = firstDose - firstDoseOfInstant;
    const count = endDose - firstDose;
    // An output that is no row shows what the observations at its time read, so it comes before those close their rows.
    const passes = this.rules.scope.hasRows && !inTurn ? 2 : 1;
    let [index, offset] = [this.recordCount, this.nodeCount];
    // A record's turn is the number of doses before it. Turn -1 also comes before lagged doses that arrive now.
    for (let turn = -1; turn <= count && this.nextRecord < endRecord; turn++) {
      for (let pass = 0; pass < passes; pass++) {
        index = this.recordCount;
        offset = this.nodeCount;
        for (let position = this.nextRecord; position < endRecord; position++) {
          const record = records[position];
          const { dosesBefore = Infinity, channel, observed = Number.NaN, closesRow } = record;
          const ownTurn = dosesBefore <= alreadyGiven ? -1 : Math.min(dosesBefore - alreadyGiven, count);
          if (turn === ownTurn && pass === (closesRow && channel >= 0 ? passes - 1 : 0)) {
            this.addDoses(time, firstDose + turn, replacing);
            const action = turn < 0 && !inTurn ? Action.earlyRecord : Action.record;
            this.addRecord({ time, action, index, channel, offset, value: observed, slope: 0 }, record);
          }
          if (channel >= 0) {
            index++;
            offset += this.rules.channelSizes[channel];
          }
        }
      }
    }
    this.recordCount = index;
    this.nodeCount = offset;
    this.nextRecord = endRecord;
    this.addDoses(time, endDose, replacing);
  }

  /**
   * One item brings to steady state all the doses up to `endDose` that replace the states, and it names the first of
   * them. A record just before such a dose is its trough, so that item is added now. Where there is no trough, returns
   * the dose before which it belongs; otherwise -1.
   */
  private settleTogether(time: number, endDose: number): number {
    let replacing = -1;
    let hasTrough = false;
    for (let index = endDose - 1; index >= this.nextDose; index--) {
      const dose = this.doses[index];
      this.longestInterval = Math.max(this.longestInterval, dose.steadyState);
      if (isSteady(dose) && !dose.superposed && !this.inTurn) {
        replacing = index;
        hasTrough ||= dose.steadyState > 0;
      }
    }
    if (!hasTrough) {
      return replacing;
    }
    const restored = this.swapRegressors(time, this.doses[replacing].regressors, replacing);
    this.items.push(plainItem(time, Action.steadyState, replacing), ...restored);
    return -1;
  }

  private addRecord(item: TimelineItem, { regressors, closesRow }: RecordRequest): void {
    const { items } = this;
    const restored = this.swapRegressors(item.time, regressors);
    if (item.channel >= 0) {
      this.lastRecord = items.push(item) - 1;
    }
    if (closesRow && this.rules.scope.hasRows) {
      items.push({ ...plainItem(item.time, Action.closeRow, -1), channel: item.channel });
    }
    items.push(...restored);
  }

  /** Adds the doses up to `end`, then what they clear. The dose `replacing`, if any, first reaches its steady state. */
  private addDoses(time: number, end: number, replacing: number): void {
    const { doses, items } = this;
    const { clearingAdms } = this.rules;
    for (let index = this.nextDose; index < end; index++) {
      // A negative `adm` switches a compartment off. That is no dose, and a dose below it may switch it on again.
      if (doses[index].adm >= 0) {
        this.addDose(time, index, index === replacing);
      } else if (clearingAdms.has(doses[index].adm)) {
        items.push(plainItem(time, Action.clear, index));
      }
    }
    for (; this.nextDose < end; this.nextDose++) {
      const { adm } = doses[this.nextDose];
      if (adm >= 0 && clearingAdms.has(adm)) {
        items.push(plainItem(time, Action.clear, this.nextDose));
      }
    }
  }

  private addDose(time: number, index: number, isReplacing: boolean): void {
    const { items } = this;
    const dose = this.doses[index];
    const restored = this.swapRegressors(time, dose.regressors, index);
    if (dose.superposed || isReplacing || (this.inTurn && isSteady(dose))) {
      items.push(plainItem(time, Action.steadyState, index));
    }
    if (dose.steadyRate === undefined) {
      items.push(plainItem(time, isModelled(dose) ? Action.modelledDose : Action.dose, index));
    }
    if (dose.isRow && this.rules.scope.hasRows) {
      items.push(plainItem(time, Action.closeRow, index));
    }
    items.push(...restored);
  }

  /** Gives the regressors a record's own values, or a dose's. Returns the items that bring back their courses. */
  private swapRegressors(
    time: number,
    regressors: ArrayLike<number> | undefined,
    dose?: number,
  ): readonly TimelineItem[] {
    if (!regressors) {
      return NO_ITEMS;
    }
    const { scope } = this.rules;
    const restored: TimelineItem[] = [];
    for (const index of scope.regressors) {
      const knot = this.knots[index];
      const course = knot.slope === 0 ? knot.value : knot.value + knot.slope * (time - knot.time);
      const own = regressors[index] ?? course;
      if (own === course || Number.isNaN(own)) {
        continue;
      }
      const isSize = dose !== undefined && this.doses[dose].isRow && own > 0 && scope.doseSizes.includes(index);
      const swapped = knotItem(scope, time, index, own);
      this.items.push(isSize ? { ...swapped, action: Action.doseSize, offset: dose } : swapped);
      restored.push(knotItem(scope, time, index, course, knot.slope));
    }
    return restored;
  }

  /**
   * Tells each closing row whose draws come next, and returns whose come first. They are those of the next row that is
   * a dose or an observation or, past the last of these, of the last record.
   */
  private linkDraws(): number {
    const { items, recordCount } = this;
    let next = Math.max(0, recordCount - 1);
    for (let position = items.length - 1; position >= 0; position--) {
      const item = items[position];
      if (item.action !== Action.closeRow) {
        continue;
      }
      items[position] = { ...item, offset: next };
      if (item.index >= 0) {
        next = recordCount + item.index;
      } else if (item.channel >= 0) {
        next = items[position - 1].index;
      }
    }
    return next;
  }
}
