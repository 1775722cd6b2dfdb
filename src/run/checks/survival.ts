/** The Kaplan-Meier check of an event. The events are drawn from each subject's cumulative hazard on a grid of times. */
import type { PredictiveChecks } from '../../estimate/diagnostics.ts';
import type { Clock } from '../../estimate/nonlinear/data/clocks.ts';
import { recordedRows } from '../../estimate/nonlinear/data/columns.ts';
import type { KindOfRecord } from '../../estimate/nonlinear/data/record-kinds.ts';
import { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { EventProcess, Model } from '../../model/ir/model.ts';
import type { RecordRequest } from '../../model/kernel/kernel.ts';
import { firstWhere } from '../../numerics/binary-search.ts';
import { type Stream, uniformAt } from '../../numerics/random.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { quantile } from '../../numerics/summaries.ts';
import { kaplanMeier, type SurvivalCurve, survivalAt } from '../../outcomes/kaplan-meier.ts';
import { type Resimulation, rangeOf, SIMULATIONS } from './resimulation.ts';

const GRID_STEPS = 50;
/** A repeated event has a curve for each of its first occurrences. */
const OCCURRENCES = ['first', 'second', 'third'];

export interface EventOutput extends Pick<EventProcess, 'maxEvents' | 'intervalCensored' | 'intervalLength'> {
  readonly kind: KindOfRecord;
  /** The model, with `cumulativeHazard` in its graph. */
  readonly model: Model;
  readonly cumulativeHazard: NodeId;
  /** Where follow-up starts, given the subject's first record of the event. */
  startOf(clock: Clock, firstRow: number): number;
  /** The request at any time, for the subject whose last record of the event is that row. */
  requestAt(row: number, time: number): RecordRequest;
}

/** One subject's events, and the end of the time in which they would have been seen. */
interface History {
  readonly events: readonly number[];
  readonly end: number;
}

interface FollowUp extends History {
  readonly series: number;
  readonly lastRow: number;
  /** Its start, and the times of its records. */
  readonly visits: readonly number[];
  /** Whether an event ended it, so that the data do not say how long it would have gone on. */
  readonly isCutShort: boolean;
}

export function definedEvent(
  { model, data }: Resimulation,
  { maxEvents, intervalCensored, intervalLength }: EventProcess,
  index: number,
  kind: KindOfRecord,
): EventOutput {
  const g = new GraphBuilder(model.graph);
  const cumulativeHazard = g.leaf('cumulativeHazard', index);
  const fromFirstRow = model.conventions.start === 'firstRecord' && !data.binding.simulated;
  return {
    kind,
    model: { ...model, graph: g.graph },
    cumulativeHazard,
    maxEvents,
    intervalCensored,
    intervalLength,
    startOf: ({ start }, row) => (fromFirstRow ? data.trial.time[row] : Math.max(0, start)),
    requestAt: (_, time) => ({ time, channel: 0 }),
  };
}

function followUpsOf({ series, data }: Resimulation, output: EventOutput): FollowUp[] {
  const { time } = data.trial;
  const { column } = output.kind;
  return series.flatMap(({ clock }, at) => {
    const rows = recordedRows(column, clock.firstRow, clock.endRow);
    if (rows.length === 0) {
      return [];
    }
    const lastRow = rows[rows.length - 1];
    const events = rows.flatMap((row) => new Array<number>(column.values[row]).fill(time[row]));
    const endsInEvent = events.length >= output.maxEvents || (!output.intervalCensored && column.values[lastRow] > 0);
    // A record after the last possible event says how long the subject would have been followed.
    const isCutShort = endsInEvent && !isBefore(events[events.length - 1], time[lastRow]);
    const visits = [output.startOf(clock, rows[0]), ...rows.map((row) => time[row])];
    return { series: at, lastRow, visits, events, end: time[lastRow], isCutShort };
  });
}

/** A time of censoring that is not before `end`, from the Kaplan-Meier curve of the censoring times. */
function drawEnd({ time, survival, end: longest }: SurvivalCurve, end: number, uniform: number): number {
  const next = firstWhere(0, time.length, (step) => time[step] >= end);
  const target = uniform * (survival[next - 1] ?? 1);
  return time[firstWhere(next, time.length, (step) => survival[step] <= target)] ?? longest;
}

/** The usual length of the intervals in which events were found. */
function usualInterval(followUps: readonly FollowUp[]): number {
  const lengths = followUps.flatMap(({ events, visits }) =>
    events.map((time) => time - (visits.findLast((visit) => visit < time) ?? Number.NaN)),
  );
  return quantile(lengths.filter(Number.isFinite), 0.5);
}

/** The visit at which an event is found. A file may leave out the visits without news, so long gaps are filled in. */
function nextVisit({ visits }: FollowUp, time: number, interval: number): number {
  const next = firstWhere(1, visits.length, (at) => visits[at] >= time);
  const gap = visits[next] - visits[next - 1];
  const step = next < visits.length ? gap / Math.max(1, Math.round(gap / interval) || 1) : interval;
  return visits[next - 1] + step * Math.ceil((time - visits[next - 1]) / step);
}

/** The cumulative hazard between two events is a standard exponential. Between grid times the hazard is taken as level. */
function drawEvents(
  times: readonly number[],
  hazards: Float64Array,
  most: number,
  stream: Stream,
  at: number,
): number[] {
  const events: number[] = [];
  for (let target = hazards[0]; events.length < most; ) {
    target -= Math.log(uniformAt(stream, at, events.length + 1));
    const step = firstWhere(1, times.length, (point) => hazards[point] >= target);
    if (step >= times.length) {
      break;
    }
    const share = (target - hazards[step - 1]) / (hazards[step] - hazards[step - 1]);
    events.push(times[step - 1] + share * (times[step] - times[step - 1]));
  }
  return events;
}

function endOf({ events, end }: History, occurrence: number): number {
  return Math.min(events[occurrence] ?? Infinity, end);
}

function curveAt(histories: readonly History[], occurrence: number, grid: readonly number[]): number[] {
  const times = Float64Array.from(histories, (history) => endOf(history, occurrence));
  const seen = histories.map(({ events, end }) =>
    Number(occurrence < events.length && !isBefore(end, events[occurrence])),
  );
  const curve = kaplanMeier(times, seen);
  return grid.map((time) => (histories.length > 0 ? survivalAt(curve, time).value : Number.NaN));
}

function stratumOf(followUps: readonly FollowUp[], occurrences: number) {
  const ends = Float64Array.from(followUps, ({ end }) => end);
  const censoring = kaplanMeier(
    ends,
    followUps.map(({ isCutShort }) => Number(!isCutShort)),
  );
  const grid = Array.from({ length: GRID_STEPS + 1 }, (_, step) =>
    Number(((censoring.end * step) / GRID_STEPS).toPrecision(12)),
  );
  const times = followUps.map(({ visits: [start], end, isCutShort }) => {
    const last = isCutShort ? censoring.end : end;
    return [start, ...grid.filter((time) => time > start && time < last), Math.max(start, last)];
  });
  const simulated = Array.from({ length: occurrences }, () => grid.map(() => new Float64Array(SIMULATIONS)));
  return { followUps, censoring, grid, times, simulated };
}

export function survivalCheck(trial: Resimulation, output: EventOutput): PredictiveChecks {
  const { name } = output.kind;
  const all = followUpsOf(trial, output);
  const mostSeen = all.reduce((most, { events }) => Math.max(most, events.length), 1);
  const occurrences = Math.min(mostSeen, OCCURRENCES.length);
  const interval = output.intervalLength ?? usualInterval(all);
  const strata = trial.strata.flatMap((stratum, at) => {
    const own = all.filter(({ series }) => trial.series[series].stratum === at);
    return own.length > 0 ? { stratum, ...stratumOf(own, occurrences) } : [];
  });
  const requests = trial.series.map((): RecordRequest[] => []);
  for (const { followUps, times } of strata) {
    for (const [at, { series, lastRow }] of followUps.entries()) {
      requests[series] = times[at].map((time) => output.requestAt(lastRow, time));
    }
  }
  const solve = trial.solver([[output.cumulativeHazard]], requests, output.model);
  const typical = solve(trial.typical());
  for (let simulation = 0; simulation < SIMULATIONS; simulation++) {
    const hazards = trial.isRandom ? solve(trial.simulated(simulation)) : typical;
    const stream = trial.stream(name, simulation);
    for (const { followUps, censoring, grid, times, simulated } of strata) {
      const histories = followUps.flatMap((own, at): History | [] => {
        const { series, end, isCutShort } = own;
        if (hazards[series].includes(Number.NaN)) {
          return [];
        }
        const events = drawEvents(times[at], hazards[series], occurrences, stream, series);
        return {
          events: output.intervalCensored ? events.map((time) => nextVisit(own, time, interval)) : events,
          end: isCutShort ? drawEnd(censoring, end, uniformAt(stream, series, 0)) : end,
        };
      });
      for (const [occurrence, cells] of simulated.entries()) {
        for (const [step, share] of curveAt(histories, occurrence, grid).entries()) {
          cells[step][simulation] = share;
        }
      }
    }
  }
  const shareCheck = strata.flatMap(({ stratum, followUps, grid, simulated }) =>
    simulated.flatMap((cells, occurrence) =>
      curveAt(followUps, occurrence, grid).map((observed, step) => ({
        output: name,
        stratum,
        from: Number.NaN,
        to: Number.NaN,
        time: grid[step],
        n: followUps.filter((own) => !isBefore(endOf(own, occurrence), grid[step])).length,
        kind: 'survival' as const,
        level: `${OCCURRENCES[occurrence]} event`,
        observed,
        ...rangeOf(cells[step]),
      })),
    ),
  );
  return {
    checks: [{ output: name, corrected: false, records: all.length, leftOut: 0 }],
    predictiveCheck: [],
    shareCheck,
  };
}
