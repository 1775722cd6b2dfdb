import { isPooled } from '../sim/batch.ts';
import { type CompiledModel, compileForSimulation } from '../sim/batch-simulator.ts';
import { createParameterDraw, createParameterReport } from '../sim/parameters.ts';
import { type SimulationPlan, totalSize } from '../sim/plan.ts';
import { createSimulator, type PreparedSimulation } from '../sim/simulator.ts';
import { createRecruiter } from '../sim/subjects/recruitment.ts';
import type { Trial } from '../trial/trial.ts';
import { createEntryDraw } from './accrual.ts';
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
  const allocate = createAllocation(plan, model, seed);
  const simulate = createSimulator(plan, model, prepared, seed, batchSize);
  const drawEntries = plan.accrual && createEntryDraw(plan, plan.accrual, seed);
  return (replicate) => {
    const { values, redraws } = drawParameters(replicate);
    const candidates = allocate(replicate, values);
    const trial = simulate(replicate, values, candidates);
    return {
      // A spread that adds a field would give each trial a hidden class of its own, which slows all who read it.
      trial: Object.assign(trial, { entry: drawEntries?.(replicate, candidates) }),
      parameters: report(values),
      redraws,
    };
  };
}

/** Recruits the first replicate's subjects and no more, to show early that too few meet `inclusion`. */
export function tryEnrolment(plan: SimulationPlan, seed: number): void {
  if (plan.groups.some(({ inclusion }) => inclusion)) {
    createAllocation(plan, compileForSimulation(plan), seed)(0, createParameterDraw(plan, seed)(0).values);
  }
}

/** For each group, the candidates who are to join it. The arrays are reused. */
type Allocate = (replicate: number, parameters: Float64Array) => readonly Int32Array[];

function createAllocation(plan: SimulationPlan, model: CompiledModel, seed: number): Allocate {
  const { groups, randomisation } = plan;
  if (!isPooled(plan)) {
    const recruiters = groups.map((group) => createRecruiter(plan, [group], group.size, model, seed));
    return (replicate, parameters) => recruiters.map((recruit) => recruit(replicate, parameters));
  }
  const sizes = groups.map(({ size }) => size);
  const filled = groups.filter(({ size }) => size > 0);
  const recruit = createRecruiter(plan, filled, randomisation ? totalSize(groups) : Math.max(...sizes), model, seed);
  if (randomisation) {
    const randomise = createStratifiedAllocation(plan, randomisation, seed);
    return (replicate, parameters) => randomise(replicate, recruit(replicate, parameters));
  }
  return (replicate, parameters) => {
    const candidates = recruit(replicate, parameters);
    return sizes.map((size) => candidates.subarray(0, size));
  };
}
