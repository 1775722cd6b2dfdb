import type { Stratum } from '../../estimate/diagnostics.ts';
import type { Fit } from '../../estimate/fit.ts';
import { type Clock, readClocks } from '../../estimate/nonlinear/data/clocks.ts';
import type { ModelData } from '../../estimate/nonlinear/data/columns.ts';
import {
  classProbabilitiesOf,
  drawClass,
  type Individual,
  Predictor,
  simulationTolerances,
} from '../../estimate/nonlinear/individual/predictor.ts';
import type { Problem } from '../../estimate/nonlinear/problem.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Model } from '../../model/ir/model.ts';
import type { RecordRequest } from '../../model/kernel/kernel.ts';
import { branch, normalAt, type Stream, streamAt, uniformAt } from '../../numerics/random.ts';
import { quantileOfSorted } from '../../numerics/summaries.ts';
import { subjectColumn } from '../../trial/columns.ts';

export const SIMULATIONS = 200;

/** One subject's rows on one clock. */
export interface Series {
  readonly cluster: number;
  readonly clock: Clock;
  /** An index into the resimulation's `strata`. */
  readonly stratum: number;
}

/** The parameters and the individuals of one trial. */
export interface Population {
  readonly values: Float64Array;
  individualOf(series: Series): Individual;
}

/** Gives each series's requested nodes, one after another. They are NaN where the solver fails. */
export type Solve = (population: Population) => Float64Array[];

/** The data's own subjects, doses and times, to be simulated again from a fit. */
export class Resimulation {
  readonly model: Model;
  readonly data: ModelData;
  readonly series: readonly Series[];
  readonly strata: readonly Stratum[];
  /** Whether the model's predictions differ from one simulated trial to the next. */
  readonly isRandom: boolean;
  private readonly estimates: Float64Array;
  private readonly posterior: readonly (Float64Array | undefined)[];

  constructor(
    fit: Fit,
    readonly problem: Problem,
    private readonly seed: number,
  ) {
    const { joint, plan } = problem.analysis;
    const { data, members } = problem.sample;
    const terms = plan.parameters.map((parameter) => fit.terms.find((term) => term.name === parameter.name));
    this.estimates = Float64Array.from(terms, (term) => term?.estimate ?? Number.NaN);
    this.posterior = terms.map((term) => term?.posterior?.draws);
    const { effects, classes } = joint.parameterModel;
    this.isRandom = effects.length > 0 || classes.length > 1 || this.posterior.some(Boolean);
    this.model = joint.observationModel.model;
    this.data = data;
    const by = plan.check?.by === undefined ? undefined : subjectColumn(data.trial, plan.check.by);
    const subjects = members.flatMap((own) => own.subjects);
    // A typed array sorts NaN last, and a map takes it for a key like any other.
    const codes = [...new Set(Float64Array.from(subjects, (subject) => by?.values[subject] ?? 0).sort())];
    const stratumOf = new Map(codes.map((code, at) => [code, at]));
    this.strata = codes.map((code) => (!by ? null : Number.isNaN(code) ? 'missing' : (by.levels?.[code] ?? code)));
    this.series = members.flatMap((own, cluster) =>
      own.subjects.flatMap((subject) => {
        const stratum = stratumOf.get(by?.values[subject] ?? 0) as number;
        return readClocks(joint, data, subject).map((clock) => ({ cluster, clock, stratum }));
      }),
    );
  }

  stream(name: string, simulation: number): Stream {
    return branch(streamAt(this.seed, 'predictive check', name), simulation);
  }

  /** The estimates, with every standardised effect at one value, in the class that is likeliest beforehand. */
  typical(effect = 0): Population {
    const { analysis, sample } = this.problem;
    const values = this.estimates;
    return {
      values,
      individualOf({ clock, cluster }) {
        const shares = classProbabilitiesOf(analysis.joint, clock, values);
        const effects = new Float64Array(sample.clusters[cluster].effectCount).fill(effect);
        return { latentClass: Math.max(0, shares.indexOf(Math.max(...shares))), effects };
      },
    };
  }

  /** A posterior gives each simulated trial a draw of its own. */
  simulated(simulation: number): Population {
    const { analysis, sample } = this.problem;
    const values = this.estimates.map((estimate, row) => {
      const draws = this.posterior[row];
      return draws ? draws[Math.floor((simulation * draws.length) / SIMULATIONS)] : estimate;
    });
    const [effects, classes] = [0, 1].map((purpose) => branch(this.stream('', simulation), purpose));
    return {
      values,
      individualOf({ clock, cluster }) {
        const standard: number[] = [];
        for (let effect = 0; effect < sample.clusters[cluster].effectCount; effect++) {
          standard.push(normalAt(effects, cluster, effect));
        }
        const latentClass = drawClass(analysis.joint, clock, values, uniformAt(classes, cluster, 0));
        return { latentClass, effects: standard };
      },
    };
  }

  /** `requests` has a list for each series, which may be empty. `model` holds the channels' nodes. */
  solver(
    channels: readonly (readonly NodeId[])[],
    requests: readonly (readonly RecordRequest[])[],
    model = this.model,
  ): Solve {
    const { analysis, sample } = this.problem;
    const predictor = new Predictor(analysis.joint, model, channels, simulationTolerances(analysis.plan));
    const solved = this.series.flatMap((series, at) => {
      const { occasionKeys } = sample.members[series.cluster];
      const jobOf = requests[at].length > 0 && predictor.job(this.data, series.clock, occasionKeys, requests[at]);
      return jobOf ? { at, series, jobOf } : [];
    });
    const none = new Float64Array(0);
    return ({ values, individualOf }) => {
      const jobs = solved.map(({ series, jobOf }) => jobOf(values, individualOf(series)));
      for (const failed of predictor.solveAll(jobs)) {
        jobs[failed].out.fill(Number.NaN);
      }
      const outs = this.series.map((): Float64Array => none);
      for (const [job, { at }] of solved.entries()) {
        outs[at] = jobs[job].out;
      }
      return outs;
    };
  }
}

/** The median and the 90% range of a statistic over the simulated trials in which it exists. */
export function rangeOf(simulated: Float64Array): { lower: number; median: number; upper: number } {
  const sorted = simulated.filter((value) => !Number.isNaN(value)).sort();
  const [lower, median, upper] = [0.05, 0.5, 0.95].map((share) => quantileOfSorted(sorted, share));
  return { lower, median, upper };
}
