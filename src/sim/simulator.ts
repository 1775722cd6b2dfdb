import { BoundedCache } from '../numerics/cache.ts';
import { branch } from '../numerics/random.ts';
import type { Trial } from '../trial/trial.ts';
import { createBatch, forEachBatch, groupStream } from './batch.ts';
import { BatchSimulator, type CompiledModel } from './batch-simulator.ts';
import { dropoutModel } from './dropout/table.ts';
import { recordsPerSubject, type SimulationPlan } from './plan.ts';
import { Recorder } from './recording/recorder.ts';

/** What all the replicates of a design point share, as plain data. */
export interface PreparedSimulation {
  /** For each group, its dropout intercept, or null if it has none. */
  readonly intercepts: readonly (number | null)[];
}

/**
 * Takes the candidates that it is given, for each group, through the trial. A candidate's records depend on the replicate,
 * the group and their own number alone, not on who else is given. The trial is valid until the next call
 * that has no group above its planned size, or is for another replicate.
 */
export type Simulator = (replicate: number, parameters: Float64Array, candidates: readonly Int32Array[]) => Trial;

/** Small trials whose sizes vary keep a recorder for each set of sizes, within both of these limits. */
const KEPT = { recorders: 500, records: 1_000_000 };

export function prepareSimulation(plan: SimulationPlan, seed: number): PreparedSimulation {
  const intercepts = plan.dropouts.map(({ mechanism, options }, index) => {
    const groups = plan.groups.filter((group) => group.dropout === index && group.size > 0);
    return dropoutModel(mechanism).intercept?.(options, plan, groups, seed) ?? null;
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
    const drawDropout =
      dropout && dropoutModel(dropout.mechanism).createDraw(dropout.options, batch, intercepts[index]);
    return { simulator: new BatchSimulator(batch, model), drawDropout, dropoutStream: groupStream(batch, 'dropout') };
  });
  const simulators = groups.map(({ simulator }) => simulator);
  const recordsOf = (sizes: readonly number[]): number =>
    plan.groups.reduce((total, group, index) => total + sizes[index] * recordsPerSubject(group), 0);
  const records = recordsOf(plan.groups.map(({ size }) => size));
  const recorders = new BoundedCache<Recorder>(Math.min(KEPT.recorders, Math.ceil(KEPT.records / records)));
  let recorder: Recorder | undefined;
  let lastOutgrown: number | undefined;
  // A recorder's arrays serve replicate after replicate with the same sizes.
  const recorderFor = (sizes: readonly number[], replicate: number): Recorder => {
    if (recorder?.hasSizes(sizes)) {
      return recorder;
    }
    const make = (): Recorder => new Recorder(plan, simulators, sizes);
    if (sizes.some((size, group) => size > plan.groups[group].size)) {
      // A replicate's first enlarged trial may still be in use when it asks for a second.
      const isKept = replicate !== lastOutgrown && recordsOf(sizes) <= KEPT.records / KEPT.recorders;
      lastOutgrown = replicate;
      return isKept ? recorders.get(sizes.join(), make) : make();
    }
    recorder = recorders.get(sizes.join(), make);
    return recorder;
  };
  return (replicate, parameters, candidates) => {
    const sizes = candidates.map(({ length }) => length);
    const own = recorderFor(sizes, replicate);
    own.begin();
    for (const [index, { simulator, drawDropout, dropoutStream }] of groups.entries()) {
      forEachBatch(simulator.batch, replicate, candidates[index], own.firstIds[index], () => {
        simulator.run(parameters);
        drawDropout?.(branch(dropoutStream, replicate));
        simulator.intercurrent?.withdraw();
        own.writeBatch(index);
      });
    }
    return own.finish();
  };
}
