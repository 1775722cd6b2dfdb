import type { Dose, RecordRequest, RegressorCourse, Schedule } from '../../../model/kernel/kernel.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import type { Doses } from '../../../trial/trial.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import { DataMismatch, type ModelData, subjectLabel } from './columns.ts';

export interface Occasion {
  readonly firstRow: number;
  /** Its value in the trial's column: equal keys in one unit share their effects. */
  readonly key: number;
  readonly covariates: readonly number[];
}

/** A washout or the start of an occasion, with its place among the rows and the clock's doses of its instant. */
interface Break {
  readonly time: number;
  readonly firstRow: number;
  readonly firstDose: number;
}

/** A stretch of one subject's rows and doses that owes nothing to those before: time restarts, or all is washed out. */
export interface Clock {
  readonly subject: number;
  readonly firstRow: number;
  readonly endRow: number;
  readonly start: number;
  readonly doses: readonly Dose[];
  /** For each dose, the first row that comes after it. */
  readonly rowAfterDose: readonly number[];
  readonly resets: readonly number[];
  readonly occasions: readonly Occasion[];
  readonly breaks: readonly Break[];
}

interface OpenClock extends Clock {
  endRow: number;
  start: number;
  readonly doses: Dose[];
  readonly rowAfterDose: number[];
  readonly resets: number[];
  readonly occasions: Occasion[];
  readonly breaks: Break[];
}

/** Walks through a complete subject's rows and doses in the order in which they apply. There is always a clock. */
export function readClocks(joint: JointDensity, data: ModelData, subject: number): Clock[] {
  const { trial, binding } = data;
  const { doses, time } = trial;
  const [firstRow, endRow] = [trial.firstRow[subject], trial.firstRow[subject + 1]];
  const { observations, startsAtFirstRecord } = joint.plan.model;
  const hasEvent = observations.some(({ type }) => type === 'event');
  const fromZero = startsAtFirstRecord ? binding.simulated && hasEvent : binding.simulated || hasEvent;
  const clocks: OpenClock[] = [];
  let now = Infinity;
  const reach = (next: number, row: number, washout: boolean): OpenClock => {
    const restarts = next < now && !sameTime(next, now);
    if (restarts || washout) {
      const start = restarts && fromZero ? Math.min(0, next) : next;
      clocks.push({
        subject,
        firstRow: row,
        endRow: row,
        start,
        doses: [],
        rowAfterDose: [],
        resets: [],
        occasions: [],
        breaks: [],
      });
    }
    now = next;
    return clocks[clocks.length - 1];
  };
  for (let row = firstRow, dose = doses?.first[subject] ?? 0; row <= endRow; row++) {
    for (; doses && dose < doses.first[subject + 1] && firstRow + doses.rowsBefore[dose] <= row; dose++) {
      addDose(reach(doses.time[dose], row, doses.reset[dose] === 1 && joint.structure.forgetsAtReset), data, dose, row);
    }
    if (row === endRow) {
      break;
    }
    const clock = reach(time[row], row, false);
    clock.endRow = row + 1;
    noteOccasion(joint, data, clock, row);
  }
  if (clocks.length === 0) {
    reach(0, firstRow, false);
  }
  for (const clock of clocks) {
    if (clock.occasions.length === 0) {
      noteOccasion(joint, data, clock, nearestRow(data, clock));
    }
    markDosesBeforeBreaks(clock);
    if (startsAtFirstRecord && !binding.hasStartRows) {
      clock.start = firstRecordTime(data, clock);
    }
  }
  return clocks;
}

/** The time of the clock's first dose, reset or observation. A row that only holds regressors is none of these. */
function firstRecordTime(
  { trial, observations }: ModelData,
  { firstRow, endRow, doses, resets, start }: Clock,
): number {
  let row = firstRow;
  while (row < endRow && observations.every((column) => !column || Number.isNaN(column.values[row]))) {
    row++;
  }
  const first = Math.min(row < endRow ? trial.time[row] : Infinity, doses[0]?.time ?? Infinity, resets[0] ?? Infinity);
  return first < Infinity ? first : start;
}

/** The clock's first row or, where it has only doses, the subject's row that stands in for one. */
function nearestRow({ trial }: ModelData, { firstRow, subject }: Clock): number {
  return Math.min(firstRow, trial.firstRow[subject + 1] - 1);
}

function addDose(clock: OpenClock, data: ModelData, dose: number, rowAfter: number): void {
  const doses = data.trial.doses as Doses;
  const [time, amount] = [doses.time[dose], doses.amount[dose]];
  if (doses.reset[dose]) {
    clock.resets.push(time);
    clock.breaks.push({ time, firstRow: rowAfter, firstDose: clock.doses.length });
  }
  if (Number.isNaN(amount)) {
    return;
  }
  const steadyState = doses.steadyState[dose];
  let given: Dose = { time, amount, adm: doses.adm[dose], duration: doses.duration[dose], steadyState };
  if (doses.superposed?.[dose]) {
    given = { ...given, superposed: true };
  }
  if (doses.steadyRate?.[dose]) {
    given = { ...given, steadyRate: doses.steadyRate[dose] };
  }
  if (doses.regressors) {
    given = { ...given, regressors: regressorsOfDose(data, clock.subject, dose, rowAfter) };
  }
  clock.doses.push(given);
  clock.rowAfterDose.push(rowAfter);
}

/** Those on the dose's own row, if it has any. One that the row leaves empty holds from the row before. */
function regressorsOfDose(data: ModelData, subject: number, dose: number, rowAfter: number): number[] | undefined {
  const own = data.doseRegressors.map((values) => values?.[dose] ?? Number.NaN);
  if (own.every(Number.isNaN)) {
    return undefined;
  }
  const row = Math.min(rowAfter, data.trial.firstRow[subject + 1] - 1);
  return own.map((value, index) => (Number.isNaN(value) ? data.regressors[index].values[row] : value));
}

/** Whether there are breaks at a time, and something comes before them all. */
function precedesBreaks({ breaks }: Clock, time: number, precedes: (found: Break) => boolean): boolean {
  if (breaks.length === 0) {
    return false;
  }
  const here = breaks.filter((found) => sameTime(found.time, time));
  return here.length > 0 && here.every(precedes);
}

function markDosesBeforeBreaks(clock: OpenClock): void {
  for (const [index, dose] of clock.doses.entries()) {
    if (precedesBreaks(clock, dose.time, ({ firstDose }) => index < firstDose)) {
      clock.doses[index] = { ...dose, beforeBreak: true };
    }
  }
}

function noteOccasion(joint: JointDensity, data: ModelData, clock: OpenClock, row: number): void {
  const { occasions, subject } = clock;
  const key = data.occasion?.[row] || 0;
  const last = occasions.at(-1);
  if (last?.key === key && joint.plan.occasionCovariates.length === 0) {
    return;
  }
  const covariates = data.covariates.map((column) => column?.values[column.perRow ? row : subject] ?? 0);
  if (last?.key !== key) {
    occasions.push({ firstRow: row, key, covariates });
    // A dose comes just ahead of its own row, so those ahead of the occasion's first row are the occasion's.
    const firstDose = clock.rowAfterDose.findLastIndex((rowAfter) => rowAfter < row) + 1;
    if (last) {
      clock.breaks.push({ time: data.trial.time[row], firstRow: row, firstDose });
    }
    return;
  }
  const changed = covariates.findIndex((value, index) => value !== last.covariates[index]);
  if (changed < 0) {
    return;
  }
  throw new DataMismatch(
    `the covariate '${data.binding.covariates[changed]}' changes within an occasion`,
    `it does for subject ${subjectLabel(data.trial, subject)} at time ${data.trial.time[row]}; declare it in [LONGITUDINAL] with {use=regressor}`,
  );
}

/** A request at one of the clock's rows, which knows that row's regressors and its place among the doses. */
export function requestAtRow(data: ModelData, clock: Clock, row: number, channel: number, observed = 0): RecordRequest {
  const time = data.trial.time[row];
  const regressors = data.regressors.length > 0 ? data.regressors.map(({ values }) => values[row]) : undefined;
  const beforeBreak = precedesBreaks(clock, time, ({ firstRow }) => row < firstRow);
  return { time, channel, observed, dosesBefore: dosesBefore(clock, row, time), regressors, beforeBreak };
}

/** Undefined unless a dose at the same instant comes after the row. */
function dosesBefore({ doses, rowAfterDose }: Clock, row: number, time: number): number | undefined {
  let next = 0;
  for (let end = doses.length; next < end; ) {
    const middle = (next + end) >> 1;
    if (rowAfterDose[middle] > row) {
      end = middle;
    } else {
      next = middle + 1;
    }
  }
  if (next === doses.length || !sameTime(doses[next].time, time)) {
    return undefined;
  }
  let count = 0;
  while (count < next && sameTime(doses[next - 1 - count].time, time)) {
    count++;
  }
  return count;
}

/** `records` must be in order of time. Regressors hold their last value for ever. */
export function scheduleOf(data: ModelData, clock: Clock, records: readonly RecordRequest[]): Schedule {
  const { time } = data.trial;
  const group = subjectColumn(data.trial, 'group').values[clock.subject];
  const first = nearestRow(data, clock);
  const courseOf = (values: Float64Array, linear: boolean): RegressorCourse => {
    const course = { times: [first < clock.endRow ? time[first] : clock.start], values: [values[first]], linear };
    for (let row = first + 1; row < clock.endRow; row++) {
      if (!linear && values[row] === values[row - 1]) {
        continue;
      }
      if (!sameTime(time[row], course.times[course.times.length - 1])) {
        course.times.push(time[row]);
      }
      course.values[course.times.length - 1] = values[row];
    }
    return course;
  };
  return {
    start: clock.start,
    records,
    doses: clock.doses,
    regressors: data.regressors.map(({ values, linear }) => courseOf(values, linear?.[group] ?? false)),
    occasionStarts: clock.occasions.slice(1).map(({ firstRow }) => time[firstRow]),
    resets: clock.resets,
  };
}
