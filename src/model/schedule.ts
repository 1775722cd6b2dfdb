/**
 * The one builder of a subject's schedule. The simulator reads a history off its plan, and the estimators read one off
 * their table. When the subject starts, and in what order things happen at one time, is decided here for both.
 */
import { isBefore, sameTime } from '../numerics/same-time.ts';
import type { Conventions } from './ir/conventions.ts';
import type { Model } from './ir/model.ts';
import type { Dose, DoseTiming, RecordRequest, RegressorCourse, Schedule } from './kernel/kernel.ts';

/** A washout, or the start of an occasion. */
export interface Break {
  readonly time: number;
  /** The first row and the first dose after the break, if it comes from a table. Otherwise it is first at its time. */
  readonly before?: { readonly row: number; readonly dose: number };
}

/** What happens to a subject, whatever is recorded of it. Each list is in order of time. */
export interface SubjectHistory extends Pick<Schedule, 'start' | 'doses' | 'regressors' | 'followUp'> {
  readonly washouts: readonly Break[];
  /** The start of each occasion after the first. */
  readonly occasionStarts: readonly Break[];
  /** For real data, the language's order at one time. A simulated trial and its refits keep the order of `rows`. */
  readonly order?: Conventions['sameTime'];
}

/**
 * When the states take their initial values, for a subject whose first dose or record is at `first`. A simulated
 * subject enters the trial at time 0, and a hazard runs from there, unless the model waits for the first record.
 */
export function startTime(model: Model, first: number, subject: { simulated: boolean; hasEvents: boolean }): number {
  const { simulated, hasEvents } = subject;
  const statesCanWait = model.states.length > 0 && model.startTime === undefined && !hasEvents;
  const fromZero = {
    entry: simulated || hasEvents,
    firstRecord: simulated && !statesCanWait,
    firstRow: simulated,
    zero: true,
  };
  return fromZero[model.conventions.start] ? Math.min(0, first) : first;
}

/** `records` must be in order of time. Doses and records that come from a table keep its order at one time. */
export function buildSchedule(history: SubjectHistory, records: readonly RecordRequest[]): Schedule {
  const { start, doses, regressors, washouts, occasionStarts, followUp, order = 'rows' } = history;
  const breaks = [...washouts, ...occasionStarts];
  const placeDose = (dose: Dose, index: number): Dose =>
    dose.rowAfter !== undefined && precedesBreaks(breaks, dose.time, 'dose', index)
      ? { ...dose, beforeBreak: true }
      : dose;
  let nextDose = 0;
  const placeRecord = (record: RecordRequest): RecordRequest => {
    const { time, channel, observed, regressors, closesRow, row } = record;
    if (row === undefined) {
      return record;
    }
    while (nextDose < doses.length && isBefore(doses[nextDose].time, time)) {
      nextDose++;
    }
    const dosesBefore = order === 'dosesFirst' ? undefined : countDosesAbove(doses, nextDose, time, row);
    const beforeBreak = precedesBreaks(breaks, time, 'row', row);
    return { time, channel, observed, regressors, closesRow, dosesBefore, beforeBreak };
  };
  return {
    start,
    records: records.map(placeRecord),
    doses: breaks.length > 0 ? doses.map(placeDose) : doses,
    regressors,
    occasionStarts: occasionStarts.map(({ time }) => time),
    resets: washouts.map(({ time }) => time),
    followUp,
    inTurn: order !== 'rows',
  };
}

/** A dose as a protocol gives it, with data items of its own by the model's names. */
interface GivenDose extends Required<Pick<Dose, 'time' | 'amount' | 'adm' | 'duration' | 'timing' | 'steadyState'>> {
  readonly items?: Readonly<Record<string, number>>;
}

/** What times an infusion that is given in this way: the language says what the route's fraction leaves alone. */
export function timingUnder(conventions: Conventions, given: DoseTiming, duration: number): DoseTiming {
  if (given === 'modelRate' || given === 'modelDuration') {
    return given;
  }
  return duration === 0 ? 'duration' : conventions[given === 'rate' ? 'rateKeeps' : 'durationKeeps'];
}

/** A dose's or a record's own regressors, if the model reads any of its items. NaN stands for the course's value. */
export function regressorsOfItems({ regressors }: Model, items: GivenDose['items']): number[] | undefined {
  const own = regressors.map(({ name }) => (items && Object.hasOwn(items, name) ? items[name] : Number.NaN));
  return own.every(Number.isNaN) ? undefined : own;
}

/** A dose of the protocol, as this model takes it. */
export function doseFor(model: Model, { time, amount, adm, duration, timing, steadyState, items }: GivenDose): Dose {
  const regressors = regressorsOfItems(model, items);
  return {
    time,
    amount,
    adm,
    duration,
    timing: timingUnder(model.conventions, timing, duration),
    steadyState,
    regressors,
  };
}

/** The number of occasions, on all of a schedule's clocks. */
export function countOccasions({ occasionStarts, next }: Schedule): number {
  return 1 + occasionStarts.length + (next ? countOccasions(next) : 0);
}

/** A text that two schedules share only if they are the same. */
export function scheduleKey({ start, records, doses, regressors, occasionStarts, resets, next }: Schedule): string {
  let key = `${start} ${occasionStarts} ${resets}`;
  for (const { time, channel, observed, dosesBefore = '', regressors: own = '', beforeBreak, closesRow } of records) {
    key += ` ${time}:${channel}:${observed}:${dosesBefore}:${own}${beforeBreak ? '<' : ''}${closesRow ? '.' : ''}`;
  }
  for (const dose of doses) {
    const { time, amount, adm, duration, steadyState, steadyRate = '', regressors: own = '' } = dose;
    const { superposed, beforeBreak, timing, repeats } = dose;
    key += ` ${time}/${amount}/${adm}/${duration}/${steadyState}/${steadyRate}/${own}`;
    if (superposed || beforeBreak || timing || repeats !== undefined) {
      key += `/${superposed}/${beforeBreak}/${timing}/${repeats}`;
    }
  }
  for (const { times, values, linear } of regressors) {
    key += ` ${times};${values};${linear}`;
  }
  return next ? `${key} | ${scheduleKey(next)}` : key;
}

/** Whether there are breaks at this time, and the row or dose at `position` comes before all of them. */
function precedesBreaks(breaks: readonly Break[], time: number, kind: 'row' | 'dose', position: number): boolean {
  const here = breaks.filter((found) => sameTime(found.time, time));
  return here.length > 0 && here.every(({ before }) => before && position < before[kind]);
}

/** How many of the doses at this time, which begin at `first`, stand above a row. Undefined if they all do. */
function countDosesAbove(doses: readonly Dose[], first: number, time: number, row: number): number | undefined {
  for (let dose = first; dose < doses.length && sameTime(doses[dose].time, time); dose++) {
    if ((doses[dose].rowAfter ?? row) > row) {
      return dose - first;
    }
  }
  return undefined;
}

/** The course of a regressor through its values at ascending times. Of several values at one time, the last holds. */
export function courseThrough(times: ArrayLike<number>, values: ArrayLike<number>, linear: boolean): RegressorCourse {
  const course = { times: [times[0]], values: [values[0]], linear };
  for (let knot = 1; knot < times.length; knot++) {
    if (!linear && values[knot] === values[knot - 1]) {
      continue;
    }
    if (!sameTime(times[knot], course.times[course.times.length - 1])) {
      course.times.push(times[knot]);
    }
    course.values[course.times.length - 1] = values[knot];
  }
  return course;
}

/** The course of a regressor that has, in each interval, its value on the first row at the interval's end. */
export function courseOfEnds(times: ArrayLike<number>, values: ArrayLike<number>): RegressorCourse {
  const course = { times: [times[0]], values: [values[0]], linear: false, changesLast: true };
  for (let row = 1; row < times.length; row++) {
    if (values[row] !== course.values[course.values.length - 1] && !sameTime(times[row], times[row - 1])) {
      course.times.push(times[row - 1]);
      course.values.push(values[row]);
    }
  }
  return course;
}
