import type { Trial } from '../trial/trial.ts';
import { createBatch, forEachBatch } from './batch.ts';
import { BatchSimulator, type CompiledModel } from './batch-simulator.ts';
import { calibrateIntercept } from './calibration.ts';
import { createDropoutDraw } from './dropout.ts';
import type { SimulationPlan } from './plan.ts';
import { Recorder } from './recording/recorder.ts';

/** What all the replicates of a design point share, as plain data. */
export interface PreparedSimulation {
  /** For each group, its dropout intercept, or null if it has none. */
  readonly intercepts: readonly (number | null)[];
}

/**
 * Takes the candidates that it is given, for each group, through the trial. A candidate's records depend on the replicate,
 * the group and their own number alone, not on who else is given. The trial is valid until the next call.
 */
export type Simulator = (replicate: number, parameters: Float64Array, candidates: readonly Int32Array[]) => Trial;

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

/** `batchSize` limits how many subjects are simulated together. It changes no result. */
export function createSimulator(
  plan: SimulationPlan,
  model: CompiledModel,
  { intercepts }: PreparedSimulation,
  seed: number,
  batchSize = Infinity,
): Simulator {
  const groups = plan.groups.map((group, index) => {
    const batch = createBatch(plan, group, seed, Math.min(Math.max(group.size, 1), batchSize));
    const dropout = group.dropout === undefined ? undefined : plan.dropouts[group.dropout];
    const drawDropout = createDropoutDraw(batch, dropout, intercepts[index] ?? -Infinity);
    return { simulator: new BatchSimulator(batch, model), drawDropout };
  });
  const simulators = groups.map(({ simulator }) => simulator);
  let recorder: Recorder | undefined;
  return (replicate, parameters, candidates) => {
    const sizes = candidates.map(({ length }) => length);
    // A recorder's arrays serve replicate after replicate, for as long as the groups' sizes stay the same.
    const own = recorder?.hasSizes(sizes) ? recorder : new Recorder(plan, simulators, sizes);
    recorder = own;
    own.begin();
    for (const [index, { simulator, drawDropout }] of groups.entries()) {
      forEachBatch(simulator.batch, replicate, candidates[index], own.firstIds[index], () => {
        simulator.run(parameters);
        drawDropout();
        own.writeBatch(index);
      });
    }
    return own.finish();
  };
}
