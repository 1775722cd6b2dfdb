import type { Trial } from '../trial/trial.ts';
import { createBatch, forEachBatch } from './batch.ts';
import { BatchSimulator, compileForSimulation } from './batch-simulator.ts';
import { calibrateIntercept } from './calibration.ts';
import { createDropoutDraw } from './dropout.ts';
import { createParameterDraw, createParameterReport } from './parameters.ts';
import type { SimulationPlan } from './plan.ts';
import { firstIds, Recorder } from './recording/recorder.ts';
import { createEnrolment } from './subjects/recruitment.ts';

/** What all the replicates of a design point share, as plain data. */
export interface PreparedSimulation {
  /** For each group, its dropout intercept, or null if it has none. */
  readonly intercepts: readonly (number | null)[];
}

export interface Simulated {
  /** Valid until the next replicate is simulated. */
  readonly trial: Trial;
  /** This replicate's population parameters. */
  readonly parameters: Readonly<Record<string, number>>;
  /** The impossible draws of them that were thrown away. */
  readonly redraws: number;
  /** For each group, how many dropped out. A terminal event is no dropout. */
  readonly lost: readonly number[];
}

export interface Simulator {
  /** Replicates count from 0. */
  simulate(replicate: number): Simulated;
}

export function prepareSimulation(plan: SimulationPlan, seed: number): PreparedSimulation {
  const intercepts = plan.dropouts.map((dropout, index) => {
    if (dropout.kind !== 'visits') {
      return null;
    }
    if ('intercept' in dropout.target) {
      return dropout.target.intercept;
    }
    const groups = plan.groups.filter((group) => group.dropout === index && group.size > 0);
    const { rate } = dropout.target;
    return rate === 0 || groups.length === 0 ? null : calibrateIntercept(plan, groups, dropout, rate, seed);
  });
  return { intercepts: plan.groups.map(({ dropout }) => (dropout === undefined ? null : intercepts[dropout])) };
}

/** Enrols the first replicate's subjects and no more, to show early that too few meet `inclusion`. */
export function tryEnrolment(plan: SimulationPlan, seed: number): void {
  if (!plan.groups.some(({ inclusion }) => inclusion)) {
    return;
  }
  createEnrolment(plan, compileForSimulation(plan), seed)(0, createParameterDraw(plan, seed)(0).values);
}

/** `batchSize` limits how many subjects are simulated together. It changes no result. */
export function createSimulator(
  plan: SimulationPlan,
  { intercepts }: PreparedSimulation,
  seed: number,
  batchSize = Infinity,
): Simulator {
  const engine = compileForSimulation(plan);
  const drawParameters = createParameterDraw(plan, seed);
  const report = createParameterReport(plan);
  const enrol = createEnrolment(plan, engine, seed);
  const recorder = new Recorder(plan);
  const ids = firstIds(plan);
  const groups = plan.groups.map((group, index) => {
    const course = new BatchSimulator(
      createBatch(plan, group, seed, Math.min(Math.max(group.size, 1), batchSize)),
      engine,
    );
    const dropout = group.dropout === undefined ? undefined : plan.dropouts[group.dropout];
    const drawDropout = createDropoutDraw(course.batch, dropout, intercepts[index] ?? -Infinity);
    return { course, drawDropout, write: recorder.writerFor(course) };
  });
  return {
    simulate(replicate: number): Simulated {
      const { values, redraws } = drawParameters(replicate);
      const candidates = enrol(replicate, values);
      recorder.begin();
      const lost = groups.map(({ course, drawDropout, write }, index) => {
        let count = 0;
        forEachBatch(course.batch, replicate, candidates[index], ids[index], () => {
          course.run(values);
          count += drawDropout();
          write();
        });
        return count;
      });
      return { trial: recorder.finish(), parameters: report(values), redraws, lost };
    },
  };
}
