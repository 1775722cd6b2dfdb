import { compileExpression, type ExpressionVariable } from '../../model/expression/compile.ts';
import { criteriaOf, type Expression, namesIn } from '../../model/expression/expression.ts';
import { type Batch, createBatch, forEachBatch, readTraits } from '../batch.ts';
import { BatchSimulator, type CompiledModel } from '../batch-simulator.ts';
import { outputLevels } from '../outputs.ts';
import type { GroupPlan, SimulationPlan } from '../plan.ts';
import { screenedSeries } from '../subject-schedule.ts';
import { createCovariateDraw } from './covariates.ts';

export const SCREENED_AT_ONCE = 64;

/** Moves those who qualify to the front of `candidates`, in order, and gives them. */
export type Screen = (replicate: number, parameters: Float64Array, candidates: Int32Array) => Int32Array;

/** What `inclusion` can read: a subject's traits in the first period, then the first value of each series. */
export function inclusionVariables(
  plan: Pick<SimulationPlan, 'model' | 'traits' | 'outputs'>,
  series: GroupPlan['series'],
): ExpressionVariable[] {
  return [
    ...plan.traits,
    ...series.map(({ output }) => ({ name: plan.outputs[output].name, levels: outputLevels(plan, output) })),
  ];
}

/**
 * The criteria on covariates alone come first, so that the model never sees a candidate whom they rule out. Draws have
 * addresses: a candidate who is simulated again, in full, has the values that they were screened on.
 */
export function createScreens(
  plan: SimulationPlan,
  group: GroupPlan,
  inclusion: Expression,
  compiled: CompiledModel,
  seed: number,
): Screen[] {
  const covariates = plan.traits.slice(0, plan.covariateCount);
  const isPlain = (criterion: Expression): boolean =>
    namesIn(criterion).every(({ name }) => covariates.some((covariate) => covariate.name === name));
  const plain = criteriaOf(inclusion).filter(isPlain);
  const screens: Screen[] = [];
  if (plain.length > 0) {
    const batch = createBatch(plan, { ...group, series: [] }, seed, SCREENED_AT_ONCE);
    screens.push(createScreen(batch, plain, covariates, createCovariateDraw(batch, 0)));
  }
  if (!isPlain(inclusion)) {
    const batch = createBatch(plan, untilScreened(plan, group), seed, SCREENED_AT_ONCE);
    const simulator = new BatchSimulator(batch, compiled);
    const variables = inclusionVariables(plan, batch.group.series);
    screens.push(createScreen(batch, [inclusion], variables, (parameters) => simulator.run(parameters)));
  }
  return screens;
}

function createScreen(
  batch: Batch,
  criteria: readonly Expression[],
  variables: readonly ExpressionVariable[],
  simulate: (parameters: Float64Array) => void,
): Screen {
  const { series } = batch.group;
  const tests = criteria.map((criterion) => compileExpression(criterion, variables));
  const known = new Float64Array(variables.length);
  const traitCount = variables.length - series.length;
  const passes = (test: (values: Float64Array) => number): boolean => Boolean(test(known));
  return (replicate, parameters, candidates) => {
    let count = 0;
    forEachBatch(batch, replicate, candidates, candidates[0] + 1, () => {
      simulate(parameters);
      for (let lane = 0; lane < batch.count; lane++) {
        readTraits(batch, lane, -Infinity, traitCount, known);
        for (let index = 0; index < series.length; index++) {
          known[traitCount + index] = Math.max(batch.values[index][lane], series[index].lloq);
        }
        if (tests.every(passes)) {
          candidates[count++] = batch.candidates[lane];
        }
      }
    });
    return candidates.subarray(0, count);
  };
}

/** The group with no more records than the first of each output that `inclusion` needs. */
function untilScreened(plan: SimulationPlan, group: GroupPlan): GroupPlan {
  const series = screenedSeries(plan, group).map((read) => ({ ...read, visits: read.visits.slice(0, 1) }));
  const treatments = (series.length > 0 ? group.treatments : []).map((treatment) => ({
    ...treatment,
    titration: undefined,
  }));
  return { ...group, series, treatments, followed: [], intercurrent: [] };
}
