import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../src/errors/input-error.ts';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { scenarioFromObject } from '../../../src/node/load.ts';
import { scratch } from '../../run/harness.ts';

/** A model of the concentration Cc, whose only parameter is its residual SD. */
export const pk = (body, inputs = '') => `[LONGITUDINAL]
input = {a${inputs}}
${body}
DEFINITION:
y = {distribution=normal, prediction=Cc, errorModel=constant(a)}`;

/** The volume is 1, and a tenth of the amount is eliminated each hour. */
export const BOLUS = pk('EQUATION:\nCc = pkmodel(V=1, k=0.1)');
export const decayed = (amount, hours) => amount * Math.exp(-0.1 * hours);

/** Loads a scenario beside a file, whose rows are parted by new lines or by ' | '. */
export function loaded(rows, scenario, command = 'fit') {
  const folder = scratch();
  writeFileSync(join(folder, 'trial.csv'), `${rows.replaceAll(' | ', '\n')}\n`);
  return scenarioFromObject(scenario, folder, { command });
}

export async function trialIn(rows, data = {}, scenario = {}) {
  return (await loaded(rows, { data: { file: 'trial.csv', ...data }, ...scenario })).plan({}).source.trial;
}

/** The residuals in ascending order of the observed values, which serve as labels. */
export async function residualsOf(model, rows, data = {}, analysis = {}) {
  const analyses = { pk: { method: 'focei', initial: { a: 100 }, ...analysis } };
  const plan = (await loaded(rows, { model, data: { file: 'trial.csv', ...data }, analyses })).plan({});
  const fit = createFitter(plan.analyses[0]).fit(plan.source.trial, { seed: 1, replicate: 0 });
  const residuals = fit.diagnose?.().residuals;
  if (!residuals) {
    throw new Error(`no fit: ${fit.reason}`);
  }
  return residuals.toSorted((a, b) => a.observed - b.observed);
}

export const predictions = async (...given) => (await residualsOf(...given)).map(({ population }) => population);

/** The message with which something is refused, from its line and column on. */
export const refusalOf = (attempt) =>
  attempt.then(
    () => 'accepted',
    (error) => (error instanceof InputError ? error.message.replace(/^.*trial\.csv:/, '') : Promise.reject(error)),
  );
