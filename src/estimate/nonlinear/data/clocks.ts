import type { Model } from '../../../model/ir/model.ts';
import type { Dose, RecordRequest, Schedule } from '../../../model/kernel/kernel.ts';
import {
  type Break,
  buildSchedule,
  courseOfEnds,
  courseThrough,
  startTime,
  timingUnder,
} from '../../../model/schedule.ts';
import { buildSimulatedSchedule } from '../../../model/simulated-rows.ts';
import { isBefore, sameTime } from '../../../numerics/same-time.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import { DOSE_TIMINGS, type Doses } from '../../../trial/trial.ts';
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
  readonly model: Model;
  readonly subject: number;
  readonly firstRow: number;
  endRow: number;
  start: number;
  readonly doses: Dose[];
  readonly washouts: Break[];
  readonly occasions: Occasion[];
  /** The start of each occasion after the first. */
  readonly occasionStarts: Break[];
  /** Where kept variables outlast the restarts of time: the stretches between those, which make this one clock together. */
  readonly parts?: readonly Clock[];
}

/** Where a dose of the trial is among a clock's doses. */
interface WrittenDose {
  readonly clock: Clock;
  readonly position: number;
}

/** Reads a complete subject's rows and doses in the order in which they apply. There is always at least one clock. */
export function readClocks(joint: JointDensity, data: ModelData, subject: number): Clock[] {
  const { trial, binding } = data;
  const { doses, time } = trial;
  const [firstRow, endRow] = [trial.firstRow[subject], trial.firstRow[subject + 1]];
  const { model } = joint.plan;
  const origin = { simulated: binding.simulated, hasEvents: model.observations.some(({ type }) => type === 'event') };
  const clocks: Clock[] = [];
  const keeps = model.kept.length > 0 && !joint.structure.forgetsAtReset;
  const written = new Map<number, WrittenDose>();
  let now = Infinity;
  const clockAt = (next: number, row: number, washout: boolean): Clock => {
    const restarts = next < now && !sameTime(next, now);
    if (restarts || washout) {
      const start = restarts ? startTime(model, next, origin) : next;
      clocks.push({
        model,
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
      addDose(clockAt(doses.time[dose], row, forgetsAll), data, dose, row, written);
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
  if (!keeps || clocks.length === 1) {
    return clocks;
  }
  return [{ ...clocks[0], endRow, occasions: clocks.flatMap(({ occasions }) => occasions), parts: clocks }];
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

function addDose(
  clock: Clock,
  data: ModelData,
  dose: number,
  rowAfter: number,
  written: Map<number, WrittenDose>,
): void {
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
  const timing = timingUnder(clock.model.conventions, DOSE_TIMINGS[doses.timing?.[dose] ?? 0], doses.duration[dose]);
  if (timing !== 'duration') {
    given = { ...given, timing };
  }
  const repeats = doses.repeats?.[dose] ?? -1;
  // Where each interval has the items of its end, an additional dose cannot read its lag from the row that it repeats.
  if (doses.repeats && readsIntervalEnds(clock, data)) {
    const source = written.get(repeats);
    given = source?.clock === clock ? { ...given, repeats: source.position } : given;
    written.set(dose - doses.first[clock.subject], { clock, position: clock.doses.length });
  }
  if (orderOf(clock, data) !== 'rows') {
    const isRow =
      repeats < 0 && rowAfter < data.trial.firstRow[clock.subject + 1] && sameTime(time, data.trial.time[rowAfter]);
    given = isRow ? { ...given, regressors: regressorsOfRow(data, rowAfter) } : given;
  } else if (doses.regressors) {
    given = { ...given, regressors: regressorsOfDose(data, clock.subject, dose, rowAfter) };
  }
  clock.doses.push(given);
}

function readsIntervalEnds({ model }: Clock, { binding }: ModelData): boolean {
  return !binding.simulated && model.conventions.regressorsFrom === 'intervalEnd';
}

/** Under any order but that of `rows`, every record of the data is a row, and a dose stands just ahead of its own. */
function orderOf({ model }: Clock, { binding }: ModelData): Model['conventions']['sameTime'] {
  const { sameTime: order } = model.conventions;
  // A run's records have a sample above a dose only if it was taken before that dose.
  return binding.simulated ? 'rows' : binding.hasStartRows && order === 'dosesFirst' ? 'rowsAfterLagged' : order;
}

/** The regressors on the dose's own row, if it has any. One that the row leaves empty holds from the row before. */
function regressorsOfDose(data: ModelData, subject: number, dose: number, rowAfter: number): number[] | undefined {
  const own = data.doseRegressors.map((values) => values?.[dose] ?? Number.NaN);
  if (own.every(Number.isNaN)) {
    return undefined;
  }
  if (data.binding.simulated) {
    return own;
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

function regressorsOfRow({ regressors }: ModelData, row: number): number[] | undefined {
  return regressors.length > 0 ? regressors.map(({ values }) => values[row]) : undefined;
}

/** A request for a record at one of the clock's rows, with that row's regressors. */
export function requestAtRow(data: ModelData, row: number, channel: number, observed = 0): RecordRequest {
  return { time: data.trial.time[row], channel, observed, regressors: regressorsOfRow(data, row), row };
}

/** `records` must be in the order of the rows, or else of time. Regressors hold their last value for ever. */
export function scheduleOf(data: ModelData, clock: Clock, records: readonly RecordRequest[]): Schedule {
  if (clock.parts) {
    return scheduleOfParts(data, clock.parts, records);
  }
  const { model } = clock;
  const group = subjectColumn(data.trial, 'group').values[clock.subject];
  const first = nearestRow(data, clock);
  const times = first < clock.endRow ? data.trial.time.subarray(first, clock.endRow) : [clock.start];
  const regressors = data.regressors.map(({ values, linear }, index) =>
    readsIntervalEnds(clock, data) && !model.regressors[index].item?.holdsForwards
      ? courseOfEnds(times, values.subarray(first))
      : courseThrough(times, values.subarray(first), linear?.[group] ?? false),
  );
  const history = { ...clock, regressors, order: orderOf(clock, data) };
  const hasRows = model.kept.length > 0;
  if (data.binding.simulated) {
    const asRow = (record: RecordRequest): RecordRequest => ({ ...record, closesRow: record.row !== undefined });
    return buildSimulatedSchedule(model, history, hasRows ? records.map(asRow) : records);
  }
  return buildSchedule(history, hasRows ? withEveryRow(data, clock, records) : records);
}

function scheduleOfParts(
  data: ModelData,
  [part, ...later]: readonly Clock[],
  records: readonly RecordRequest[],
): Schedule {
  if (later.length === 0) {
    return scheduleOf(data, part, records);
  }
  const firstLater = records.findIndex(({ row = -1 }) => row >= part.endRow);
  const end = firstLater < 0 ? records.length : firstLater;
  return { ...scheduleOf(data, part, records.slice(0, end)), next: scheduleOfParts(data, later, records.slice(end)) };
}

/** The records, with the last of each row closing it. A row that has none gets one that writes nothing. */
function withEveryRow(
  data: ModelData,
  { firstRow, endRow }: Clock,
  records: readonly RecordRequest[],
): RecordRequest[] {
  const all: RecordRequest[] = [];
  let next = 0;
  for (let row = firstRow; row < endRow; row++) {
    const isDue = (record: RecordRequest): boolean =>
      record.row === undefined ? !isBefore(data.trial.time[row], record.time) : record.row <= row;
    for (; next < records.length && isDue(records[next]); next++) {
      all.push(records[next]);
    }
    const last = all.at(-1)?.row === row ? (all.pop() as RecordRequest) : requestAtRow(data, row, -1);
    all.push({ ...last, closesRow: true });
  }
  return [...all, ...records.slice(next)];
}
