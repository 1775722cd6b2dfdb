import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createPlannedTrials } from '../../src/conduct/planned-trials.ts';
import { loadScenario } from '../../src/node/load.ts';
import { mean, standardDeviation } from '../../src/numerics/summaries.ts';
import { prepareSimulation } from '../../src/sim/simulator.ts';
import { scratch } from '../run/harness.ts';

/** The `model` key, with these lines as the text. */
export const model = (text) => `model: |\n${text.trim().replace(/^\s*/gm, '  ')}\n`;

export const LINE = model(`
  [INDIVIDUAL]
  input = {base_pop, omega_base}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}
  [LONGITUDINAL]
  input = {base, slope, a}
  EQUATION:
  f = base + slope*t
  DEFINITION:
  y = {distribution=normal, prediction=f, errorModel=constant(a)}`);

export const LINE_VALUES = 'parameters: {values: {base_pop: 20, omega_base: 4, slope: 0.5, a: 3}}\n';

/** One compartment with V = 10 and Cl = 1. */
export const BOLUS = `${model(`
  [LONGITUDINAL]
  input = {V, Cl}
  EQUATION:
  Cc = pkmodel(V, Cl)`)}parameters: {values: {V: 10, Cl: 1}}\n`;

export function scenarioFile(text, files = {}) {
  const folder = scratch();
  for (const [name, content] of Object.entries({ ...files, 'trial.yaml': text })) {
    writeFileSync(join(folder, name), content);
  }
  return join(folder, 'trial.yaml');
}

export async function pointOf(text, files = {}) {
  const scenario = await loadScenario(scenarioFile(text, files), { command: 'run' });
  return scenario.plan(scenario.points[0]);
}

/** A function from a replicate's number to a copy of what it gives, with the plan's shape and intercepts on it. */
export async function simulator(text, files = {}, seed = 1) {
  const { source, shape } = await pointOf(text, files);
  // As a worker gets it.
  const plan = structuredClone(source.simulation);
  const prepared = prepareSimulation(plan, seed);
  const simulate = createPlannedTrials(plan, prepared, seed);
  return Object.assign((replicate = 0) => structuredClone({ ...simulate(replicate), reserve: undefined }), {
    shape,
    ...prepared,
  });
}

export const trialOf = async (text, files = {}) => (await simulator(text, files))().trial;

/** A subject column, as labels where it has levels, for everyone or for one group. */
export function subjects(trial, name, group?) {
  const { values, levels } = trial.subjects.get(name);
  const groups = trial.subjects.get('group').values;
  return Array.from(values, (value) => levels?.[value] ?? value).filter(
    (_, subject) => group === undefined || trial.groups[groups[subject]] === group,
  );
}

/** One subject's values of a row column, or of `time`. */
export function rows(trial, name, subject = 0) {
  const { values, levels } = name === 'time' ? { values: trial.time } : trial.rows.get(name);
  return Array.from(
    values.subarray(trial.firstRow[subject], trial.firstRow[subject + 1]),
    (value) => levels?.[value] ?? value,
  );
}

export const doses = (trial, field, subject = 0) =>
  Array.from(trial.doses[field].subarray(trial.doses.first[subject], trial.doses.first[subject + 1]));

export const everyone = (trial, read) => Array.from({ length: trial.subjectCount }, (_, subject) => read(subject));

/** All that was recorded of an output at one time. */
export const at = (trial, name, time) =>
  Array.from(trial.rows.get(name).values).filter((value, row) => trial.time[row] === time && !Number.isNaN(value));

/** To within four standard errors. */
export function expectMean(values, expected) {
  const numbers = Float64Array.from(values, Number);
  expect(Math.abs(mean(numbers) - expected)).toBeLessThan((4 * standardDeviation(numbers)) / Math.sqrt(numbers.length));
}

export function expectMoments(values, expectedMean, expectedSd) {
  expectMean(values, expectedMean);
  expectMean(
    values.map((value) => (value - expectedMean) ** 2),
    expectedSd ** 2,
  );
}

/** The error that loading and simulating a scenario ends in, without the folder of its file. */
export const failure = (text, files = {}) =>
  trialOf(text, files).then(
    () => 'accepted',
    (error) => `${error.name} ${error.message.replace(/^\S*trial\.yaml:/, '')}`,
  );
