import type { Categorical, Continuous, EventProcess, Model } from '../../../model/ir/model.ts';
import type { RecordRequest } from '../../../model/kernel/kernel.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { scaleRange, scaleSlope, toFree } from '../../../numerics/scale.ts';
import type { Column } from '../../../trial/trial.ts';
import { RecordKind, type ScoredRecord } from '../likelihood/cluster.ts';
import type { ObservationModel } from '../likelihood/observation-model.ts';
import type { Clock } from './clocks.ts';
import { DataMismatch, type ModelData, recordedRows, subjectLabel } from './columns.ts';
import { observationRequest, rowFormula } from './items.ts';

/** A record before it has its place in a time course. */
export interface PendingRecord extends Omit<ScoredRecord, 'node' | 'earlier' | 'channel'> {
  readonly request: RecordRequest;
  /** The logarithm of the slope of the observation's scale. */
  readonly jacobian: number;
  /** For a count of events, the record at the start of its interval. */
  readonly since: PendingRecord | undefined;
  /** The same number for records that share their errors. */
  readonly group?: number;
}

/** One observation's recorded values on one clock. */
interface Series {
  readonly data: ModelData;
  readonly clock: Clock;
  /** The observation's place among the model's. */
  readonly index: number;
  readonly name: string;
  readonly column: Column;
  readonly rows: readonly number[];
  readonly channel: number;
}

/** What each of the clock's observations puts into the likelihood, in order of time. */
export function readPendingRecords({ model, first }: ObservationModel, data: ModelData, clock: Clock): PendingRecord[] {
  const lists = model.observations.map((observation, index) => {
    const column = data.observations[index];
    if (!column) {
      return [];
    }
    const rows = recordedRows(column, clock.firstRow, clock.endRow);
    const series = { data, clock, index, name: observation.name, column, rows, channel: first[index] };
    if (observation.type === 'continuous') {
      return continuousRecords(series, observation, model);
    }
    const censored = rows.find((row) => column.censored?.[row]);
    if (censored !== undefined) {
      mismatch(series, censored, 'is censored, which only a continuous observation can be');
    }
    if (observation.type === 'categorical') {
      return categoricalRecords(series, observation);
    }
    if (observation.type === 'event') {
      return eventRecords(series, observation, model);
    }
    return rows.map((row) => recordAt(series, row, { observed: wholeNumber(series, row) }));
  });
  return lists.length === 1 ? lists[0] : lists.flat().sort((a, b) => a.request.time - b.request.time || a.row - b.row);
}

function mismatch({ data: { trial }, clock, name, column }: Series, row: number, fault: string): never {
  const detail = `subject ${subjectLabel(trial, clock.subject)} has ${column.values[row]} at time ${trial.time[row]}`;
  throw new DataMismatch(`a value of '${name}' ${fault}`, detail);
}

function wholeNumber(series: Series, row: number): number {
  const value = series.column.values[row];
  return Number.isInteger(value) && value >= 0 ? value : mismatch(series, row, 'is not a count');
}

/** `offset` picks among the observation's channels. */
function recordAt(
  series: Series,
  row: number,
  parts: Partial<PendingRecord> & { offset?: number; observed?: number },
): PendingRecord {
  const { kind = RecordKind.logDensity, value = 0, bound = 0, move = 0, jacobian = 0, since, offset = 0 } = parts;
  const request =
    parts.request ?? observationRequest(series.data, series.index, row, series.channel + offset, parts.observed);
  return { row, request, kind, value, bound, move, jacobian, since };
}

function continuousRecords(series: Series, observation: Continuous, model: Model): PendingRecord[] {
  const { data, clock, column, rows } = series;
  const applies = observation.density && rowFormula(model, observation.density.applies);
  return rows.map((row) => {
    const observed = column.values[row];
    const scored = applies && recordAt(series, row, { offset: 1, observed });
    if (!scored || !applies(data, clock.subject, scored.request)) {
      return normalRecord(series, observation, row);
    }
    return column.censored?.[row] ? mismatch(series, row, 'is censored, but the model states its likelihood') : scored;
  });
}

function normalRecord(series: Series, { scale }: Continuous, row: number): PendingRecord {
  const { values, censored, limit } = series.column;
  const value = toFree(scale, values[row]);
  const side = censored?.[row] ?? 0;
  if (Number.isNaN(value) || value === -side * Infinity) {
    mismatch(series, row, `is outside the range of its ${scale.kind}-normal distribution`);
  }
  if (side === 0) {
    const jacobian = Number.isFinite(value) ? Math.log(scaleSlope(scale, values[row])) : 0;
    return recordAt(series, row, { kind: RecordKind.measured, value, jacobian });
  }
  const [low, high] = scaleRange(scale);
  const stated = limit?.[row] ?? Number.NaN;
  const far = Number.isNaN(stated) ? -side * Infinity : toFree(scale, Math.min(Math.max(stated, low), high));
  if (!(side * (value - far) > 0)) {
    mismatch(series, row, 'is censored, with a limit on the wrong side of it');
  }
  return recordAt(series, row, {
    kind: RecordKind.censored,
    value: Math.min(value, far),
    bound: Math.max(value, far),
  });
}

function categoricalRecords(series: Series, { categories: { length: states }, markov }: Categorical): PendingRecord[] {
  const { rows, column, data } = series;
  const records = rows.map((row, at) => {
    if (!markov || at === 0) {
      return recordAt(series, row, { offset: column.values[row] });
    }
    const move = column.values[rows[at - 1]] * states + column.values[row];
    if (!markov.continuousTime) {
      return recordAt(series, row, { offset: states + move });
    }
    const value = Math.max(0, data.trial.time[row] - data.trial.time[rows[at - 1]]);
    return recordAt(series, row, { offset: states, kind: RecordKind.transition, value, bound: states, move });
  });
  if (!markov?.solved || rows.length === 0) {
    return records;
  }
  // A record that reads a step's probability, and scores nothing, marks where the first step starts.
  const from = column.values[rows[0]];
  return records.toSpliced(
    1,
    0,
    recordAt(series, rows[0], { offset: states + from * states + from, kind: RecordKind.eventCount }),
  );
}

/** Follow-up starts at time 0 or, where the model's conventions say so, at the first row, which must then be no event. */
function eventRecords(
  series: Series,
  { maxEvents, intervalCensored }: EventProcess,
  { conventions, vocabulary }: Model,
): PendingRecord[] {
  const { time } = series.data.trial;
  const [first] = series.rows;
  const fromFirstRow = conventions.start === 'firstRecord' && !series.data.binding.simulated;
  if (fromFirstRow && series.column.values[first] > 0) {
    mismatch(
      series,
      first,
      "is an event on the subject's first row of it, but in a Monolix project that row starts follow-up and must hold 0",
    );
  }
  // The events at each instant, up to the last that there can be: follow-up ends there.
  const instants: { row: number; count: number }[] = [];
  let total = 0;
  for (const row of series.rows) {
    const count = wholeNumber(series, row);
    if (count > 1 && !intervalCensored) {
      mismatch(series, row, 'is neither 0 nor 1');
    }
    if (time[row] < 0) {
      mismatch(series, row, 'comes before time 0, and no follow-up can start earlier');
    }
    if (total + count > maxEvents) {
      mismatch(series, row, `is one event more than ${vocabulary.maxEvents} allows`);
    }
    if (total === maxEvents) {
      continue;
    }
    total += count;
    const last = instants.at(-1);
    if (last && sameTime(time[last.row], time[row])) {
      last.count += count;
    } else {
      instants.push({ row, count });
    }
  }
  if (instants.length === 0) {
    return [];
  }
  const request = { time: fromFirstRow ? time[first] : 0, channel: series.channel };
  const opening = recordAt(series, first, { kind: RecordKind.eventCount, request });
  if (!intervalCensored) {
    const events = instants.flatMap(({ row, count }) =>
      Array.from({ length: count }, () => recordAt(series, row, { offset: 1 })),
    );
    const last = instants[instants.length - 1].row;
    if (request.time === 0) {
      return [...events, recordAt(series, last, {})];
    }
    return [opening, ...events, recordAt(series, last, { kind: RecordKind.eventCount, since: opening })];
  }
  const records = [opening];
  for (const [at, { row, count }] of instants.entries()) {
    const bound = total === maxEvents && at === instants.length - 1 ? 1 : 0;
    records.push(recordAt(series, row, { kind: RecordKind.eventCount, value: count, bound, since: records[at] }));
  }
  return records;
}
