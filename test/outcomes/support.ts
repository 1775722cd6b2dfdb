import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createEvaluator } from '../../src/conduct/evaluator.ts';
import { createPlannedTrials } from '../../src/conduct/planned-trials.ts';
import { createFitter } from '../../src/estimate/analysis.ts';
import { loadScenario } from '../../src/node/load.ts';
import { prepareSimulation } from '../../src/sim/simulator.ts';
import { scratch } from '../run/harness.ts';

/** A straight line with noise, an event with a constant hazard, and a place for doses. */
export const MODEL = `model: |
  [LONGITUDINAL]
  input = {base, slope, a, rate}
  PK:
  depot(target=body)
  EQUATION:
  ddt_body = 0
  f = base + slope*t
  h = rate
  DEFINITION:
  y = {distribution=normal, prediction=f, errorModel=constant(a)}
  death = {type=event, maxEventNumber=1, hazard=h}
  bleed = {type=event, hazard=h}
parameters:
  values: {base: 10, slope: 1, a: 1, rate: 0.1}
`;

/** The plan of a scenario. With `csv`, that is its data.csv, and it is planned for `fit`. */
export async function planOf(yaml, csv?) {
  const folder = scratch();
  if (csv) {
    writeFileSync(join(folder, 'data.csv'), csv);
  }
  writeFileSync(join(folder, 'trial.yaml'), yaml);
  const scenario = await loadScenario(join(folder, 'trial.yaml'), { command: csv ? 'fit' : 'run' });
  return scenario.plan(scenario.points[0]);
}

/** The findings on a data file, whose lines may be given as words. */
export async function findingsOn(csv, yaml) {
  const plan = await planOf(`data: {file: data.csv}\n${yaml}`, csv.trim().split(/\s+/).join('\n'));
  const evaluator = createEvaluator(plan.evaluation, plan.analyses.map(createFitter), { intervals: true });
  return evaluator.evaluate(plan.source.trial, { seed: 1, replicate: 0 });
}

export async function simulation(yaml, model = MODEL) {
  const plan = await planOf(model + yaml);
  const simulate = createPlannedTrials(plan.source.simulation, prepareSimulation(plan.source.simulation, 1), 1);
  const evaluator = createEvaluator(plan.evaluation, plan.analyses.map(createFitter), { intervals: false });
  const trialOf = (replicate = 0) => simulate(replicate).trial;
  const evaluate = (trial) => evaluator.evaluate(trial, { seed: 1, replicate: 0 });
  const replicates = (count) => Array.from({ length: count }, (_, replicate) => evaluate(trialOf(replicate)));
  return { plan, trialOf, evaluate, replicates };
}

export const valuesOf = (findings, outcome) => [...findings.outcomes.get(outcome).values];

export const rowOf = (findings, name, group?) =>
  findings.comparisons.find((row) => row.name === name && (group === undefined || row.group === group));

/** How many standard errors a rate of success is from the expected one. */
export function errorsFrom(expected, replicates, name, group?) {
  const successes = replicates.filter((findings) => rowOf(findings, name, group).decision === 'success').length;
  return (
    Math.abs(successes / replicates.length - expected) / Math.sqrt((expected * (1 - expected)) / replicates.length)
  );
}
