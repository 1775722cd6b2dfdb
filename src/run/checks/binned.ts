/** The checks of records in bins of time: percentiles, and the shares of categories, of zero counts and of censored values. */
import type { PredictiveChecks } from '../../estimate/diagnostics.ts';
import { recordedRows } from '../../estimate/nonlinear/data/columns.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { quantile, quantileOfSorted } from '../../numerics/summaries.ts';
import { type DrawnOutput, type Limits, limitsOf } from './outputs.ts';
import { type Resimulation, rangeOf, SIMULATIONS } from './resimulation.ts';
import { timeBins } from './time-bins.ts';

const PERCENTILES = [10, 50, 90];

/** One output's records, series after series. */
interface Records {
  readonly output: DrawnOutput;
  readonly rows: readonly number[];
  readonly series: readonly number[];
  /** For each series, its records' times, and where their nodes are among the solved ones. */
  readonly times: readonly (readonly number[])[];
  readonly offsets: readonly (readonly number[])[];
}

interface Bin {
  readonly stratum: number;
  readonly from: number;
  readonly to: number;
  /** Positions among the records. */
  readonly members: readonly number[];
}

/** Some statistics of one bin, which are worked out together. */
interface Measure {
  readonly bin: Bin;
  readonly names: readonly ({ percentile: number } | { kind: 'category' | 'censored'; level: string })[];
  of(values: Float64Array): number[];
}

/** Each subject is solved once for all the outputs. */
function arrange(trial: Resimulation, outputs: readonly DrawnOutput[]) {
  const rows = outputs.map(({ kind }) =>
    trial.series.map(({ clock }) => recordedRows(kind.column, clock.firstRow, clock.endRow)),
  );
  const offsets = outputs.map(() => trial.series.map((): number[] => []));
  const requests = trial.series.map((_, series) => {
    let offset = 0;
    return rows
      .flatMap((own, channel) => own[series].map((row) => ({ row, channel })))
      .sort((a, b) => a.row - b.row)
      .flatMap(({ row, channel }) => {
        const own = outputs[channel].requestsAt(row, channel);
        offsets[channel][series].push(offset);
        offset += own.length * outputs[channel].sampler.nodes.length;
        return own;
      });
  });
  const records = outputs.map(
    (output, at): Records => ({
      output,
      rows: rows[at].flat(),
      series: rows[at].flatMap((own, series) => own.map(() => series)),
      times: rows[at].map((own) => own.map((row) => trial.data.trial.time[row])),
      offsets: offsets[at],
    }),
  );
  const channels = outputs.map(({ sampler }) => sampler.nodes);
  return { records, solve: trial.solver(channels, requests) };
}

/** A record that cannot be drawn is NaN. */
function draw(trial: Resimulation, records: Records, solved: Float64Array[], simulation: number): Float64Array {
  const { sampler, kind } = records.output;
  const stream = trial.stream(kind.name, simulation);
  const values = new Float64Array(records.rows.length).fill(Number.NaN);
  let valuesAt = 0;
  for (const [subject, out] of solved.entries()) {
    const [offsets, times] = [records.offsets[subject], records.times[subject]];
    sampler.draw({ out, outAt: 0, offsets, times, stream, subject, values, valuesAt, from: 0, to: times.length });
    valuesAt += times.length;
  }
  return values;
}

function givenBins(edges: readonly number[], times: readonly number[]): Omit<Bin, 'stratum'>[] {
  const last = edges.length - 2;
  const binOf = (time: number): number =>
    isBefore(edges[last + 1], time)
      ? -1
      : Math.min(
          last,
          edges.findLastIndex((edge) => !isBefore(time, edge)),
        );
  const members = groupBy([...times.keys()], (at) => binOf(times[at]));
  return edges.slice(1).map((to, bin) => ({ from: edges[bin], to, members: members.get(bin) ?? [] }));
}

/** The edges lie half way between the last time of one bin and the first of the next. */
function foundBins(times: readonly number[], series: readonly number[]): Omit<Bin, 'stratum'>[] {
  const bins = timeBins(times, series);
  const [firsts, lasts] = [0, -1].map((end) => bins.map((members) => times[members.at(end) as number]));
  const between = (last: number, first: number): number => Number(((last + first) / 2).toPrecision(12));
  return bins.map((members, bin) => ({
    from: bin === 0 ? firsts[0] : between(lasts[bin - 1], firsts[bin]),
    to: bin === bins.length - 1 ? lasts[bin] : between(lasts[bin], firsts[bin + 1]),
    members,
  }));
}

function binsOf(trial: Resimulation, { series }: Records, times: readonly number[]): Bin[] {
  const edges = trial.problem.analysis.plan.check?.bins;
  const strata = groupBy([...series.keys()], (at) => trial.series[series[at]].stratum);
  return [...trial.strata.keys()].flatMap((stratum) => {
    const own = strata.get(stratum) ?? [];
    const [ownTimes, ownSeries] = [times, series].map((all) => own.map((at) => all[at]));
    return (edges ? givenBins(edges, ownTimes) : foundBins(ownTimes, ownSeries))
      .filter(({ members }) => members.length > 0)
      .map((bin) => ({ ...bin, stratum, members: bin.members.map((at) => own[at]) }));
  });
}

/**
 * With `predictions`, each value is multiplied by the bin's median prediction over its own (Bergstrand and others,
 * 2011). A record for which that is no positive number, as for a prediction of 0 among others, is left out.
 */
function percentileMeasure(whole: Bin, { floor, ceiling }: Limits, predictions?: readonly number[]): Measure {
  const own = whole.members.map((at) => predictions?.[at] ?? 1);
  const median = quantile(own.filter(Number.isFinite), 0.5);
  const kept = whole.members
    .map((at, position) => ({ at, factor: own[position] === median ? 1 : median / own[position] }))
    .filter(({ factor }) => factor > 0 && factor < Infinity);
  const held = new Float64Array(kept.length);
  return {
    bin: { ...whole, members: kept.map(({ at }) => at) },
    names: PERCENTILES.map((percentile) => ({ percentile })),
    of(values) {
      let count = 0;
      for (const { at, factor } of kept) {
        // Beyond a limit of quantification nothing was seen, so data and simulations alike are held at it.
        held[count] = factor * Math.min(Math.max(values[at], floor), ceiling);
        count += Number.isNaN(held[count]) ? 0 : 1;
      }
      const sorted = held.subarray(0, count).sort();
      return PERCENTILES.map((percentile) => quantileOfSorted(sorted, percentile / 100));
    },
  };
}

interface Level {
  readonly kind: 'category' | 'censored';
  readonly level: string;
  holds(value: number): boolean;
}

function levelsOf({ type, categories }: DrawnOutput, { floor, ceiling }: Limits, observed: Float64Array): Level[] {
  const named = categories ?? (type === 'count' && observed.includes(0) ? [{ label: '0', code: 0 }] : []);
  const levels = named.map(({ label, code }): Level => ({ kind: 'category', level: label, holds: (y) => y === code }));
  if (floor > -Infinity) {
    levels.push({ kind: 'censored', level: `below ${floor}`, holds: (y) => y < floor });
  }
  if (ceiling < Infinity) {
    levels.push({ kind: 'censored', level: `above ${ceiling}`, holds: (y) => y > ceiling });
  }
  return levels;
}

function shareMeasure(bin: Bin, levels: readonly Level[]): Measure {
  const count = (values: Float64Array, holds: Level['holds']): number =>
    bin.members.reduce((sum, at) => (holds(values[at]) ? sum + 1 : sum), 0);
  return {
    bin,
    names: levels.map(({ kind, level }) => ({ kind, level })),
    of(values) {
      const drawn = count(values, (value) => !Number.isNaN(value));
      return levels.map(({ holds }) => count(values, holds) / drawn);
    },
  };
}

/** One output's statistics, which takes the simulated trials one at a time, so that none has to be kept. */
function createComparison(trial: Resimulation, records: Records, typical: Float64Array[] | undefined) {
  const { output, rows, offsets } = records;
  const times = records.times.flat();
  const observed = Float64Array.from(rows, output.observedAt);
  const limits = limitsOf(output.kind);
  const levels = levelsOf(output, limits, observed);
  const predictions =
    typical && output.type === 'continuous'
      ? offsets.flatMap((own, series) => own.map((offset) => typical[series][offset]))
      : undefined;
  // Without a record that cannot be drawn, the rest of its bin would be a selected sample.
  const bins = binsOf(trial, records, times).filter(({ members }) => !members.some((at) => Number.isNaN(observed[at])));
  const percentiles = output.categories ? [] : bins.map((bin) => percentileMeasure(bin, limits, predictions));
  const shares = levels.length > 0 ? bins.map((bin) => shareMeasure(bin, levels)) : [];
  const measures = [...percentiles, ...shares].filter(({ bin }) => bin.members.length > 0);
  const simulated = measures.map(({ names }) => names.map(() => new Float64Array(SIMULATIONS)));
  const checked = (output.categories ? shares : percentiles).reduce((sum, { bin }) => sum + bin.members.length, 0);
  return {
    add(values: Float64Array, simulation: number): void {
      for (const [index, measure] of measures.entries()) {
        for (const [at, value] of measure.of(values).entries()) {
          simulated[index][at][simulation] = value;
        }
      }
    },
    tables(): PredictiveChecks {
      const all = measures.flatMap(({ bin: { stratum, from, to, members }, names, of }, index) => {
        const time = quantile(
          members.map((at) => times[at]),
          0.5,
        );
        const place = { output: output.kind.name, stratum: trial.strata[stratum], from, to, time, n: members.length };
        return of(observed).map((value, at) => ({
          ...place,
          ...names[at],
          observed: value,
          ...rangeOf(simulated[index][at]),
        }));
      });
      const counts = { records: checked, leftOut: rows.length - checked };
      return {
        checks: [{ output: output.kind.name, corrected: predictions !== undefined, ...counts, ...limits }],
        predictiveCheck: all.filter((row) => 'percentile' in row),
        shareCheck: all.filter((row) => 'level' in row),
      };
    },
  };
}

export function binnedChecks(trial: Resimulation, outputs: readonly DrawnOutput[]): PredictiveChecks[] {
  if (outputs.length === 0) {
    return [];
  }
  const { records, solve } = arrange(trial, outputs);
  const typical = solve(trial.typical());
  const corrected = trial.problem.analysis.plan.check?.corrected;
  const comparisons = records.map((own) => createComparison(trial, own, corrected ? typical : undefined));
  for (let simulation = 0; simulation < SIMULATIONS; simulation++) {
    const solved = trial.isRandom ? solve(trial.simulated(simulation)) : typical;
    for (const [at, own] of records.entries()) {
      comparisons[at].add(draw(trial, own, solved, simulation), simulation);
    }
  }
  return comparisons.map((comparison) => comparison.tables());
}
