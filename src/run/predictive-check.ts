import type { Diagnostics } from '../estimate/diagnostics.ts';
import type { Fit } from '../estimate/fit.ts';
import { readClocks, requestAtRow } from '../estimate/nonlinear/data/clocks.ts';
import { recordedRows } from '../estimate/nonlinear/data/columns.ts';
import { type KindOfRecord, recordKinds } from '../estimate/nonlinear/data/record-kinds.ts';
import { drawClass, Predictor } from '../estimate/nonlinear/individual/predictor.ts';
import type { Problem } from '../estimate/nonlinear/problem.ts';
import { branch, normalAt, type Stream, streamAt, uniformAt } from '../numerics/random.ts';
import { quantile, quantileOfSorted } from '../numerics/summaries.ts';
import { createSampler } from '../sim/observation/samplers.ts';
import type { Trial } from '../trial/trial.ts';
import { timeBins } from './time-bins.ts';

type PredictiveCheckRow = NonNullable<Diagnostics['predictiveCheck']>[number];

const SIMULATIONS = 200;
const PERCENTILES = [10, 50, 90];
/** A larger trial is checked on evenly spaced clusters, of about this many. */
const MOST_CLUSTERS = 500;

/** A kind of record that is checked. */
interface Output extends KindOfRecord {
  readonly sampler: ReturnType<typeof createSampler>;
  readonly stream: Stream;
}

/** One output's records in the clusters that are checked. */
interface Records {
  readonly rows: readonly number[];
  /** Tells apart the subjects, and the occasions on which time starts again, that the rows belong to. */
  readonly subjects: readonly number[];
}

/** The records of each output, with a way to draw them all again. */
interface Resimulation {
  readonly records: readonly Records[];
  /** Gives the simulated records of each output, with NaN for those that cannot be drawn. */
  draw(simulation: number, values: Float64Array): Float64Array[];
}

/**
 * The visual predictive check of a model fit's continuous and count observations (Karlsson and Holford, 2008): trials
 * with the data's own subjects, doses and times are simulated from the estimates, or from draws of a posterior.
 */
export function predictiveCheck(fit: Fit, seed: number): PredictiveCheckRow[] | undefined {
  const { problem } = fit;
  if (!problem) {
    return undefined;
  }
  const { model, parameters } = problem.analysis.plan;
  const terms = parameters.map((parameter) => fit.terms.find((term) => term.name === parameter.name));
  const valuesAt = (simulation: number): Float64Array =>
    Float64Array.from(terms, (term) => {
      const draws = term?.posterior?.draws;
      return draws ? draws[Math.floor((simulation * draws.length) / SIMULATIONS)] : (term?.estimate ?? Number.NaN);
    });
  const outputs = model.observations.flatMap((observation, index): Output[] => {
    if (observation.type !== 'continuous' && observation.type !== 'count') {
      return [];
    }
    return recordKinds(model, problem.sample.data, index)
      .filter(({ column, stated }) => column.values.some((value, row) => !Number.isNaN(value) && !stated.has(row)))
      .map((kind) => ({
        ...kind,
        sampler: createSampler(model, observation),
        stream: streamAt(seed, 'predictive check', kind.name),
      }));
  });
  if (outputs.length === 0) {
    return [];
  }
  const { records, draw } = createResimulation(problem, outputs);
  const simulated = Array.from({ length: SIMULATIONS }, (_, simulation) => draw(simulation, valuesAt(simulation)));
  return outputs.flatMap((output, at) =>
    compare(
      output,
      problem.sample.data.trial,
      records[at],
      simulated.map((values) => values[at]),
    ),
  );
}

/** Each subject is solved once for all the outputs. */
function createResimulation({ analysis: { joint, plan }, sample }: Problem, outputs: readonly Output[]): Resimulation {
  const { data, clusters, members } = sample;
  const channels = outputs.map(({ sampler }) => sampler.nodes);
  const predictor = new Predictor(joint, plan.model, channels);
  const stride = Math.ceil(clusters.length / MOST_CLUSTERS);
  const series = members.flatMap(({ subjects }, cluster) =>
    (cluster % stride === 0 ? subjects : []).flatMap((subject) =>
      readClocks(joint, data, subject).flatMap((clock) => {
        const rows = outputs.map(({ column }) => recordedRows(column, clock.firstRow, clock.endRow));
        const wanted = rows
          .flatMap((own, channel) => own.map((row) => ({ row, channel })))
          .sort((a, b) => a.row - b.row);
        if (wanted.length === 0) {
          return [];
        }
        const offsets = outputs.map((): number[] => []);
        let offset = 0;
        for (const { channel } of wanted) {
          offsets[channel].push(offset);
          offset += channels[channel].length;
        }
        const requests = wanted.map(({ row, channel }) => requestAtRow(data, row, channel));
        const job = predictor.job(data, clock, members[cluster].occasionKeys, requests);
        return { cluster, clock, rows, job, offsets, times: rows.map((own) => own.map((row) => data.trial.time[row])) };
      }),
    ),
  );
  const records = outputs.map((_, at) => ({
    rows: series.flatMap(({ rows }) => rows[at]),
    subjects: series.flatMap(({ rows }, subject) => rows[at].map(() => subject)),
  }));
  return {
    records,
    draw(simulation, parameters) {
      const [effects, classes] = [0, 1].map((purpose) => branch(branch(outputs[0].stream, simulation), purpose));
      const jobs = series.map(({ cluster, clock, job }) =>
        job(parameters, {
          latentClass: drawClass(joint, clock, parameters, uniformAt(classes, cluster, 0)),
          effects: Array.from({ length: clusters[cluster].effectCount }, (_, effect) =>
            normalAt(effects, cluster, effect),
          ),
        }),
      );
      const failed = predictor.solveAll(jobs);
      return outputs.map(({ sampler, stream: own }, at) => {
        const stream = branch(branch(own, simulation), 2);
        const values = new Float64Array(records[at].rows.length).fill(Number.NaN);
        let valuesAt = 0;
        for (const [subject, one] of series.entries()) {
          const [{ out }, offsets, times] = [jobs[subject], one.offsets[at], one.times[at]];
          if (!failed.has(subject)) {
            sampler.draw({
              out,
              outAt: 0,
              offsets,
              times,
              stream,
              subject,
              values,
              valuesAt,
              from: 0,
              to: times.length,
            });
          }
          valuesAt += times.length;
        }
        return values;
      });
    },
  };
}

function compare(
  { name: output, column: { values, censored }, stated }: KindOfRecord,
  trial: Trial,
  { rows, subjects }: Records,
  simulated: readonly Float64Array[],
): PredictiveCheckRow[] {
  // Beyond a limit of quantification nothing was seen, so data and simulations alike are held at it.
  const floor = rows.reduce((limit, row) => (censored?.[row] === 1 ? Math.max(limit, values[row]) : limit), -Infinity);
  const ceiling = rows.reduce(
    (limit, row) => (censored?.[row] === -1 ? Math.min(limit, values[row]) : limit),
    Infinity,
  );
  const times = rows.map((row) => trial.time[row]);
  const observed = Float64Array.from(rows, (row) => values[row]);
  // A record with a stated likelihood cannot be drawn, and the rest of its bin would be a selected sample, as under M3.
  const bins = timeBins(times, subjects).filter((bin) => !bin.some((at) => stated.has(rows[at])));
  return bins.flatMap((bin) => {
    const percentilesOf = (all: Float64Array): number[] => {
      const held = bin.map((at) => Math.min(Math.max(all[at], floor), ceiling));
      const sorted = new Float64Array(held.filter((value) => !Number.isNaN(value))).sort();
      return PERCENTILES.map((percentile) => quantileOfSorted(sorted, percentile / 100));
    };
    const [seen, drawn] = [percentilesOf(observed), simulated.map(percentilesOf)];
    const time = quantile(
      bin.map((at) => times[at]),
      0.5,
    );
    return PERCENTILES.map((percentile, at) => {
      const spread = drawn.map((one) => one[at]).filter((value) => !Number.isNaN(value));
      const [lower, median, upper] = [0.05, 0.5, 0.95].map((share) => quantile(spread, share));
      return { output, time, percentile, observed: seen[at], lower, median, upper };
    });
  });
}
