import { branch, uniformAt } from '../numerics/random.ts';
import { isPooled } from '../sim/batch.ts';
import { type CompiledModel, compileForSimulation } from '../sim/batch-simulator.ts';
import { createParameterDraw, createParameterReport } from '../sim/parameters.ts';
import { type SimulationPlan, totalSize } from '../sim/plan.ts';
import { createSimulator, type PreparedSimulation } from '../sim/simulator.ts';
import { createRecruiter } from '../sim/subjects/recruitment.ts';
import type { Trial } from '../trial/trial.ts';
import { createEntryDraw, entryStream } from './accrual.ts';
import type { Reserve } from './enrolment.ts';
import type { EscalationCourse } from './escalation/course.ts';
import { createStratifiedAllocation } from './stratified-allocation.ts';

/** What a replicate would hold if it ran as planned: every subject entered, and followed to the end. */
export interface PlannedTrial {
  /** Valid until the next replicate is made. */
  readonly trial: Trial;
  /** This replicate's population parameters. */
  readonly parameters: Readonly<Record<string, number>>;
  /** The impossible draws of them that were thrown away. */
  readonly redraws: number;
  /** Further subjects, for a trial that rules make larger. */
  readonly reserve?: Reserve;
  /** In a dose escalation, the course that chose the trial's subjects. */
  readonly escalation?: EscalationCourse;
}

/** Replicates count from 0. */
export type PlannedTrials = (replicate: number) => PlannedTrial;

/** `batchSize` limits how many subjects are simulated together. It changes no result. */
export function createPlannedTrials(
  plan: SimulationPlan,
  prepared: PreparedSimulation,
  seed: number,
  batchSize?: number,
): PlannedTrials {
  const model = compileForSimulation(plan);
  const drawParameters = createParameterDraw(plan, seed);
  const report = createParameterReport(plan);
  const allocation = createAllocation(plan, model, seed);
  const simulate = createSimulator(plan, model, prepared, seed, batchSize);
  const drawEntries = plan.accrual && createEntryDraw(plan, plan.accrual, seed);
  const entryStreams = plan.groups.map((group) => entryStream({ plan, seed, group }));
  const reserveAfter = (replicate: number, values: Float64Array, taken: readonly Int32Array[]): Reserve => ({
    accrual: plan.accrual,
    extend(more) {
      const candidates = allocation.extended(replicate, values, taken, more);
      const turns = candidates.flatMap((own, group) => {
        const stream = branch(entryStreams[group], replicate);
        return Array.from(own.subarray(taken[group].length), (candidate) => uniformAt(stream, candidate, 0));
      });
      // The enrolment gives the times of entry.
      const trial = Object.assign(simulate(replicate, values, candidates), { entry: undefined });
      return { trial, turns: new Float64Array(turns), reserve: reserveAfter(replicate, values, candidates) };
    },
  });
  return (replicate) => {
    const { values, redraws } = drawParameters(replicate);
    const candidates = allocation.planned(replicate, values);
    const trial = simulate(replicate, values, candidates);
    return {
      // A spread that adds a field would give each trial a hidden class of its own, which slows all who read it.
      trial: Object.assign(trial, { entry: drawEntries?.(replicate, candidates) }),
      parameters: report(values),
      redraws,
      reserve: reserveAfter(replicate, values, candidates),
    };
  };
}

/** Recruits the first replicate's subjects and no more, to show early that too few meet `inclusion`. */
export function tryEnrolment(plan: SimulationPlan, seed: number): void {
  if (plan.groups.some(({ inclusion }) => inclusion)) {
    createAllocation(plan, compileForSimulation(plan), seed).planned(0, createParameterDraw(plan, seed)(0).values);
  }
}

/** For each group, the candidates who are to join it. */
interface Allocation {
  /** The arrays are reused. */
  planned(replicate: number, parameters: Float64Array): readonly Int32Array[];
  /** Those who have been `taken`, and then so many more. */
  extended(
    replicate: number,
    parameters: Float64Array,
    taken: readonly Int32Array[],
    more: readonly number[],
  ): readonly Int32Array[];
}

function createAllocation(plan: SimulationPlan, model: CompiledModel, seed: number): Allocation {
  const { groups, randomisation } = plan;
  if (!isPooled(plan)) {
    const recruiters = groups.map((group) => createRecruiter(plan, [group], group.size, model, seed));
    return {
      planned: (replicate, parameters) => recruiters.map((recruit) => recruit(replicate, parameters)),
      extended: (replicate, parameters, taken, more) =>
        taken.map((own, group) =>
          more[group] > 0 ? recruiters[group](replicate, parameters, own.length + more[group]) : own,
        ),
    };
  }
  const sizes = groups.map(({ size }) => size);
  const filled = groups.filter(({ size }) => size > 0);
  const recruit = createRecruiter(plan, filled, randomisation ? totalSize(groups) : Math.max(...sizes), model, seed);
  if (randomisation) {
    const randomise = createStratifiedAllocation(plan, randomisation, seed);
    return {
      planned: (replicate, parameters) => randomise(replicate, recruit(replicate, parameters)),
      extended(replicate, parameters, taken, more) {
        const after = taken.reduce((sum, { length }) => sum + length, 0);
        const all = recruit(
          replicate,
          parameters,
          more.reduce((sum, count) => sum + count, after),
        );
        const added = randomise(replicate, all.subarray(after), { sizes: more, after });
        return taken.map((own, group) => Int32Array.from([...own, ...added[group]]));
      },
    };
  }
  const firstOfPool = (replicate: number, parameters: Float64Array, counts: readonly number[]): Int32Array[] => {
    const candidates = recruit(replicate, parameters, Math.max(...counts));
    return counts.map((count) => candidates.subarray(0, count));
  };
  return {
    planned: (replicate, parameters) => firstOfPool(replicate, parameters, sizes),
    extended: (replicate, parameters, taken, more) =>
      firstOfPool(
        replicate,
        parameters,
        taken.map(({ length }, group) => length + more[group]),
      ),
  };
}
