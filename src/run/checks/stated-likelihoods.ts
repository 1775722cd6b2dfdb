/**
 * A model that states a record's likelihood in code, as a NONMEM stream does, does not say what the record is. Here that
 * likelihood is tried at other values, to see whether it is one of a censored value, a category, a count or an event.
 */
import { type Clock, requestAtRow } from '../../estimate/nonlinear/data/clocks.ts';
import { recordedRows } from '../../estimate/nonlinear/data/columns.ts';
import type { KindOfRecord } from '../../estimate/nonlinear/data/record-kinds.ts';
import { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Continuous, Named } from '../../model/ir/model.ts';
import type { RecordRequest } from '../../model/kernel/kernel.ts';
import { normalQuantile } from '../../numerics/distributions.ts';
import { uniformAt } from '../../numerics/random.ts';
import { fromFree, toFree } from '../../numerics/scale.ts';
import { pickCategory } from '../../sim/categories.ts';
import type { Sampler } from '../../sim/observation/series.ts';
import { type DrawnOutput, definedOutput } from './outputs.ts';
import type { Resimulation } from './resimulation.ts';
import type { EventOutput } from './survival.ts';

/** A kind of record of which some have the log density `logDensity`. */
export interface Stated {
  readonly observation: Named & Continuous;
  readonly logDensity: NodeId;
  readonly kind: KindOfRecord;
}

const MOST_CATEGORIES = 12;
/** Each count up to this one costs the kernel a request on every record. */
const HIGHEST_COUNT = 200;
const MOST_LIMITS = 4;
/** A probability nearer to 0 or 1 has too few digits to give back its normal deviate. */
const LEAST_PROBABILITY = 1e-6;
/** Probabilities add up to 1 within this, which leaves room for the far tail of a count. */
const TOTAL_TOLERANCE = 1e-3;
/** The share of an event's time over which survival is differenced, and the agreement that is asked of the result. */
const SLOPE = { step: 0.01, tolerance: 0.05 };

/** The share of a subject's follow-up after which their survival is first asked for. */
const FIRST_INSTANT = 1e-6;

function rowsBySeries({ series }: Resimulation, { column }: KindOfRecord): number[][] {
  return series.map(({ clock }) => recordedRows(column, clock.firstRow, clock.endRow));
}

/** The request for a record, had its value been another. */
function withValue({ model, data }: Resimulation, row: number, channel: number, value: number): RecordRequest {
  const request = requestAtRow(data, row, channel, value);
  const regressors = Array.from(request.regressors ?? [], (own, at) =>
    model.regressors[at].item?.field === 'observed' ? value : own,
  );
  return { ...request, regressors };
}

/**
 * Under M3 a stated likelihood is the normal probability beyond a limit. The prediction and SD that the record would
 * have had, had it been measured, then give back that limit, which must be the same for other records and individuals.
 */
export function asCensored(trial: Resimulation, { observation, logDensity, kind }: Stated): DrawnOutput | undefined {
  const { model, data } = trial;
  const { column, stated, defining } = kind;
  const bySeries = rowsBySeries(trial, kind);
  const measured = bySeries.flat().find((row) => !stated.has(row)) as number;
  const asMeasured = (row: number, channel: number): RecordRequest => {
    const request = requestAtRow(data, row, channel, column.values[measured]);
    const regressors = Array.from(request.regressors ?? [], (own, at) =>
      defining.includes(at) && model.regressors[at].item?.field !== 'time' ? data.regressors[at].values[measured] : own,
    );
    return { ...request, regressors };
  };
  const requests = bySeries.map((rows) =>
    rows
      .filter((row) => stated.has(row))
      .flatMap((row) => [asMeasured(row, 0), requestAtRow(data, row, 1, column.values[row])]),
  );
  const solve = trial.solver([[observation.prediction, observation.sd], [logDensity]], requests);
  const solved = [0, 0.3].flatMap((effect) => solve(trial.typical(effect)).flatMap((out) => [...out]));
  const points = Array.from({ length: solved.length / 3 }, (_, at) => solved.slice(3 * at, 3 * at + 3))
    .map(([prediction, sd, logProbability]) => ({ prediction, sd: Math.abs(sd), share: Math.exp(logProbability) }))
    .filter(({ sd, share }) => sd > 0 && Math.min(share, 1 - share) > LEAST_PROBABILITY);
  const limitsOn = (side: number): number[] => {
    const limits = points.map(({ prediction, sd, share }) => {
      const limit = fromFree(
        observation.scale,
        toFree(observation.scale, prediction) + side * sd * normalQuantile(share),
      );
      return Math.abs(limit) < LEAST_PROBABILITY * sd ? 0 : Number(limit.toPrecision(5));
    });
    return [...new Set(limits)];
  };
  const [{ side, limits }] = [1, -1]
    .map((one) => ({ side: one, limits: limitsOn(one) }))
    .sort((a, b) => a.limits.length - b.limits.length);
  if (limits.length === 0 || limits.length > Math.min(MOST_LIMITS, points.length / 2)) {
    return undefined;
  }
  const limit = side * Math.max(...limits.map((one) => side * one));
  const isCensored = (row: number): boolean => stated.has(row) && !Number.isNaN(column.values[row]);
  const censoredColumn = {
    values: column.values.map((value, row) => (isCensored(row) ? limit : value)),
    censored: Int8Array.from(column.values, (_, row) => (isCensored(row) ? side : (column.censored?.[row] ?? 0))),
  };
  return {
    ...definedOutput(trial, observation, { ...kind, column: censoredColumn, stated: new Set() }),
    requestsAt: (row, channel) => [stated.has(row) ? asMeasured(row, channel) : requestAtRow(data, row, channel)],
  };
}

function createChoiceSampler(logDensity: NodeId, values: readonly number[]): Sampler {
  const probabilities = new Float64Array(values.length);
  return {
    nodes: [logDensity],
    draw({ out, outAt, offsets, stream, subject, values: drawn, valuesAt, from, to }) {
      for (let record = from; record < to; record++) {
        for (let at = 0; at < values.length; at++) {
          probabilities[at] = Math.exp(out[outAt + offsets[record] + at]);
        }
        if (probabilities.some(Number.isNaN)) {
          return { record, reason: 'has no probabilities' };
        }
        drawn[valuesAt + record] =
          values[pickCategory(probabilities, 0, values.length, uniformAt(stream, subject, record))];
      }
      return undefined;
    },
  };
}

/**
 * Whether the likelihoods of these values add up to 1 on every record, whatever the record before it held. The last
 * request of a row is the one that the model remembers, so a model with a memory gives other likelihoods in reverse.
 */
function areAllValues(trial: Resimulation, { logDensity, kind }: Stated, values: readonly number[]): boolean {
  const bySeries = rowsBySeries(trial, kind);
  const [forward, backward] = [values, values.toReversed()].map((order) => {
    const requests = bySeries.map((rows) => rows.flatMap((row) => order.map((one) => withValue(trial, row, 0, one))));
    return trial.solver([[logDensity]], requests)(trial.typical());
  });
  const { length } = values;
  return bySeries.every((rows, series) =>
    rows.every((_, record) => {
      const [own, reversed] = [forward, backward].map((outs) =>
        outs[series].slice(record * length, (record + 1) * length).map(Math.exp),
      );
      const forgets = own.every((share, at) => Math.abs(share - reversed[length - 1 - at]) < LEAST_PROBABILITY);
      return forgets && Math.abs(own.reduce((sum, share) => sum + share, 0) - 1) < TOTAL_TOLERANCE;
    }),
  );
}

/** Categories are the whole numbers in the data's range. Counts go on well beyond the highest that was seen. */
export function asDiscrete(trial: Resimulation, stated: Stated): DrawnOutput | undefined {
  const { kind, logDensity } = stated;
  const seen = [...new Set(kind.column.values.filter((value) => !Number.isNaN(value)).sort())];
  if (!seen.every(Number.isInteger)) {
    return undefined;
  }
  const highest = 2 * seen[seen.length - 1] + 10;
  const counts = seen[0] >= 0 && highest <= HIGHEST_COUNT ? Array.from({ length: highest + 1 }, (_, at) => at) : [];
  const values = [seen.length <= MOST_CATEGORIES ? seen : [], counts].find(
    (own) => own.length > 1 && areAllValues(trial, stated, own),
  );
  return (
    values && {
      kind,
      type: values === seen ? 'categorical' : 'count',
      sampler: createChoiceSampler(logDensity, values),
      requestsAt: (row, channel) => values.map((value) => withValue(trial, row, channel, value)),
      observedAt: (row) => kind.column.values[row],
      categories: values === seen ? seen.map((code) => ({ label: `${code}`, code })) : undefined,
    }
  );
}

/** The values by which the data mark an event and its absence. */
interface Coding {
  readonly event: number;
  readonly censored: number;
}

/** The request at any time, for the subject whose record is that row, had it held that value. */
function requestAtTime(
  { model, data }: Resimulation,
  { defining }: KindOfRecord,
  row: number,
  time: number,
  value: number,
): RecordRequest {
  const regressors = model.regressors.map(({ item }, at) => {
    if (item?.field === 'observed' || item?.field === 'time') {
      return item.field === 'time' ? time : value;
    }
    return item?.field || defining.includes(at) ? data.regressors[at].values[row] : Number.NaN;
  });
  return { time, channel: 0, observed: value, regressors };
}

/** A stream may define its likelihood only after the start. */
function justAfterStart({ data }: Resimulation, { start }: Clock, row: number): number {
  return start + FIRST_INSTANT * (data.trial.time[row] - start);
}

/**
 * Whether a censored record's likelihood is a survival curve, which starts at 1 and goes on falling after the record, and
 * an event's is the rate at which it falls. `lastRows` has each series's record.
 */
function isSurvival(
  trial: Resimulation,
  { logDensity, kind }: Stated,
  lastRows: readonly number[],
  coding: Coding,
): boolean {
  const { time } = trial.data.trial;
  const requests = lastRows.map((row, series) => {
    if (kind.column.values[row] !== coding.event) {
      return [];
    }
    const near = [-2, -1, 0, 1].map((steps) => time[row] * (1 + steps * SLOPE.step));
    return [justAfterStart(trial, trial.series[series].clock, row), ...near].map((at, position) =>
      requestAtTime(trial, kind, row, at, position === 2 ? coding.event : coding.censored),
    );
  });
  const agreements = trial
    .solver(
      [[logDensity]],
      requests,
    )(trial.typical())
    .flatMap((out, series) => {
      const [first, before, density, survival, after] = out.map(Math.exp);
      const fall = (before - survival) / (2 * SLOPE.step * time[lastRows[series]]);
      const isClose = (ratio: number): boolean => Math.abs(ratio - 1) < SLOPE.tolerance;
      return out.length === 0 ? [] : isClose(first) && isClose(fall / density) && after <= survival;
    });
  // A hazard may jump just at some subjects' events.
  return agreements.filter(Boolean).length > 0.8 * agreements.length;
}

/** A single time to event has one record after each subject's start, which holds one of two values. */
export function asEvent(trial: Resimulation, stated: Stated): EventOutput | undefined {
  const { model, data, series } = trial;
  const { kind, logDensity } = stated;
  const { values } = kind.column;
  const bySeries = rowsBySeries(trial, kind);
  const lastRows = bySeries.map((rows) => rows.at(-1) ?? -1);
  const isSingle = bySeries.every((rows, at) =>
    rows.slice(0, -1).every((row) => data.trial.time[row] <= series[at].clock.start),
  );
  const [one, other = 0, ...more] = new Set(lastRows.flatMap((row) => values[row] ?? []));
  const codings = [
    { event: one, censored: other },
    { event: other, censored: one },
  ];
  const coding = isSingle && more.length === 0 && codings.find((own) => isSurvival(trial, stated, lastRows, own));
  if (!coding) {
    return undefined;
  }
  const events = new Float64Array(values.length).fill(Number.NaN);
  for (const row of lastRows.filter((last) => last >= 0)) {
    events[row] = Number(values[row] === coding.event);
  }
  const g = new GraphBuilder(model.graph);
  const cumulativeHazard = g.negate(logDensity);
  return {
    kind: { ...kind, column: { values: events } },
    model: { ...model, graph: g.graph },
    cumulativeHazard,
    maxEvents: 1,
    intervalCensored: false,
    startOf: (clock, row) => justAfterStart(trial, clock, row),
    requestAt: (row, time) => requestAtTime(trial, kind, row, time, coding.censored),
  };
}
