import { readFileSync } from 'node:fs';
import { createPlannedTrials } from '../../../src/conduct/planned-trials.ts';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { loadScenario } from '../../../src/node/load.ts';
import { prepareSimulation } from '../../../src/sim/simulator.ts';
import { model, scenarioFile } from '../../sim/support.ts';

export { LINE, LINE_VALUES, model } from '../../sim/support.ts';
export { termOf } from '../formula/support.ts';

export const CONTEXT = { seed: 1, replicate: 0 };

/** A file's text, from lines given as words. */
export const csv = (words) => words.trim().split(/\s+/).join('\n');

export const caseData = (name) => readFileSync(`test/acceptance/cases/${name}`, 'utf8');

export const oral = (individual = '', error = 'combined2(a, b)', more = '') => `
  [INDIVIDUAL]
  input = {ka_pop, omega_ka, V_pop, omega_V, Cl_pop, omega_Cl${more}}
  DEFINITION:
  ka = {distribution=logNormal, typical=ka_pop, sd=omega_ka}
  V = {distribution=logNormal, typical=V_pop, sd=omega_V}
  Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}
  ${individual}
  [LONGITUDINAL]
  input = {ka, V, Cl, ${error.replace(/.*\(|\)/g, '')}}
  EQUATION:
  Cc = pkmodel(ka, V, Cl)
  DEFINITION:
  y = {distribution=normal, prediction=Cc, errorModel=${error}}`;

/** The scenario's first point. It is planned for `fit` if it has `data` and no `groups`. */
export async function planOf(yaml, files = {}) {
  const command = /^data:/m.test(yaml) && !/^groups:/m.test(yaml) ? 'fit' : 'run';
  const scenario = await loadScenario(scenarioFile(yaml, files), { command });
  return scenario.plan(scenario.points[0]);
}

/** The file's trial, or a simulated one. */
export function trialOf({ source }, replicate = 0) {
  if (source.kind === 'data') {
    return source.trial;
  }
  const simulate = createPlannedTrials(source.simulation, prepareSimulation(source.simulation, 1), 1);
  return simulate(replicate).trial;
}

/** Each analysis's fit, by its name. */
export async function fitsOf(yaml, files = {}) {
  const plan = await planOf(yaml, files);
  const trial = trialOf(plan);
  return Object.fromEntries(plan.analyses.map((one) => [one.name, createFitter(one).fit(trial, CONTEXT)]));
}

/** One analysis, in YAML's flow style, of one file. */
export async function fitData(modelKey, data, analysis = 'method: focei', files = {}) {
  const yaml = `${modelKey}data: {file: data.csv}\nanalyses:\n  only: {${analysis}}\n`;
  return (await fitsOf(yaml, { 'data.csv': data, ...files })).only;
}

export const estimatesOf = (fit) => Object.fromEntries(fit.terms.map(({ name, estimate }) => [name, estimate]));

export const normalNll = (y, mean, sd) => Math.log(2 * Math.PI * sd * sd) + ((y - mean) / sd) ** 2;

/** A file's text, from rows given as objects. */
export const tableOf = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n');

/** The model of a curve in the column x, with a constant error. */
export const curveIn = (inputs, formula) =>
  model(`[LONGITUDINAL]\ninput = {${inputs}, a, x}\nEQUATION:\nf = ${formula}
DEFINITION:\ny = {distribution=normal, prediction=f, errorModel=constant(a)}`);
