import type { Dose, RecordRequest, Schedule } from '../../../model/kernel/kernel.ts';
import { type Break, buildSchedule, courseThrough, startTime } from '../../../model/schedule.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import type { Doses } from '../../../trial/trial.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import { DataMismatch, type ModelData, subjectLabel } from './columns.ts';

export interface Occasion {
  readonly firstRow: number;
  /** Its value in the trial's column: equal keys in one cluster share their effects. */
  readonly key: number;
  readonly covariates: readonly number[];
}

/**
 * A stretch of one subject's rows and doses that owes nothing to those before it, because time restarts or everything
 * is washed out. Each clock becomes one schedule.
 */
export interface Clock {
  readonly subject: number;
  readonly firstRow: number;
  endRow: number;
  start: number;
  readonly doses: Dose[];
  readonly washouts: Break[];
  readonly occasions: Occasion[];
  /** The start of each occasion after the first. */
  readonly occasionStarts: Break[];
}

/** Reads a complete subject's rows and doses in the order in which they apply. There is always at least one clock. */
export function readClocks(joint: JointDensity, data: ModelData, subject: number): Clock[] {
  const { trial, binding } = data;
  const { doses, time } = trial;
  const [firstRow, endRow] = [trial.firstRow[subject], trial.firstRow[subject + 1]];
  const { model } = joint.plan;
  const origin = { simulated: binding.simulated, hasEvents: model.observations.some(({ type }) => type === 'event') };
  const clocks: Clock[] = [];
  let now = Infinity;
  const clockAt = (next: number, row: number, washout: boolean): Clock => {
    const restarts = next < now && !sameTime(next, now);
    if (restarts || washout) {
      const start = restarts ? startTime(model, next, origin) : next;
      clocks.push({
        subject,
        firstRow: row,
        endRow: row,
        start,
        doses: [],
        washouts: [],
        occasions: [],
        occasionStarts: [],
      });
    }
    now = next;
    return clocks[clocks.length - 1];
  };
  for (let row = firstRow, dose = doses?.first[subject] ?? 0; row <= endRow; row++) {
    for (; doses && dose < doses.first[subject + 1] && firstRow + doses.rowsBefore[dose] <= row; dose++) {
      const forgetsAll = doses.reset[dose] === 1 && joint.structure.forgetsAtReset;
      addDose(clockAt(doses.time[dose], row, forgetsAll), data, dose, row);
    }
    if (row === endRow) {
      break;
    }
    const clock = clockAt(time[row], row, false);
    clock.endRow = row + 1;
    noteOccasion(joint, data, clock, row);
  }
  if (clocks.length === 0) {
    clockAt(0, firstRow, false);
  }
  for (const clock of clocks) {
    if (clock.occasions.length === 0) {
      noteOccasion(joint, data, clock, nearestRow(data, clock));
    }
    if (model.conventions.start === 'firstRecord' && !binding.hasStartRows) {
      clock.start = firstRecordTime(data, clock);
    }
  }
  return clocks;
}

/** The time of the clock's first dose, reset or observation. A row that only holds regressors is none of these. */
function firstRecordTime(
  { trial, observations }: ModelData,
  { firstRow, endRow, doses, washouts, start }: Clock,
): number {
  let row = firstRow;
  while (row < endRow && observations.every((column) => !column || Number.isNaN(column.values[row]))) {
    row++;
  }
  const firstObservation = row < endRow ? trial.time[row] : Infinity;
  const first = Math.min(firstObservation, doses[0]?.time ?? Infinity, washouts[0]?.time ?? Infinity);
  return first < Infinity ? first : start;
}

/** The clock's first row or, where it has only doses, the subject's row that stands in for one. */
function nearestRow({ trial }: ModelData, { firstRow, subject }: Clock): number {
  return Math.min(firstRow, trial.firstRow[subject + 1] - 1);
}

function addDose(clock: Clock, data: ModelData, dose: number, rowAfter: number): void {
  const doses = data.trial.doses as Doses;
  const [time, amount] = [doses.time[dose], doses.amount[dose]];
  if (doses.reset[dose]) {
    clock.washouts.push({ time, before: { row: rowAfter, dose: clock.doses.length } });
  }
  if (Number.isNaN(amount)) {
    return;
  }
  const steadyState = doses.steadyState[dose];
  let given: Dose = { time, amount, adm: doses.adm[dose], duration: doses.duration[dose], steadyState, rowAfter };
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
}

/** The regressors on the dose's own row, if it has any. One that the row leaves empty holds from the row before. */
function regressorsOfDose(data: ModelData, subject: number, dose: number, rowAfter: number): number[] | undefined {
  const own = data.doseRegressors.map((values) => values?.[dose] ?? Number.NaN);
  if (own.every(Number.isNaN)) {
    return undefined;
  }
  const row = Math.min(rowAfter, data.trial.firstRow[subject + 1] - 1);
  return own.map((value, index) => (Number.isNaN(value) ? data.regressors[index].values[row] : value));
}

function noteOccasion(joint: JointDensity, data: ModelData, clock: Clock, row: number): void {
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
    const dose = clock.doses.findLastIndex(({ rowAfter = row }) => rowAfter < row) + 1;
    if (last) {
      clock.occasionStarts.push({ time: data.trial.time[row], before: { row, dose } });
    }
    return;
  }
  const changed = covariates.findIndex((value, index) => value !== last.covariates[index]);
  if (changed < 0) {
    return;
  }
  throw new DataMismatch(
    `the covariate '${data.binding.covariates[changed]}' changes within an occasion`,
    `it does for subject ${subjectLabel(data.trial, subject)} at time ${data.trial.time[row]}; ${joint.plan.model.vocabulary.howToAdd.regressor}`,
  );
}

/** A request for a record at one of the clock's rows, with that row's regressors. */
export function requestAtRow(data: ModelData, row: number, channel: number, observed = 0): RecordRequest {
  const regressors = data.regressors.length > 0 ? data.regressors.map(({ values }) => values[row]) : undefined;
  return { time: data.trial.time[row], channel, observed, regressors, row };
}

/** `records` must be in order of time. Regressors hold their last value for ever. */
export function scheduleOf(data: ModelData, clock: Clock, records: readonly RecordRequest[]): Schedule {
  const group = subjectColumn(data.trial, 'group').values[clock.subject];
  const first = nearestRow(data, clock);
  const times = first < clock.endRow ? data.trial.time.subarray(first, clock.endRow) : [clock.start];
  const regressors = data.regressors.map(({ values, linear }) =>
    courseThrough(times, values.subarray(first), linear?.[group] ?? false),
  );
  return buildSchedule({ ...clock, regressors }, records);
}
