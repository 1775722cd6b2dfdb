import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { scenarioFromObject } from '../../../src/node/load.ts';
import { scratch } from '../../run/harness.ts';

export const REFERENCE = join(import.meta.dirname, 'reference');

/** The rows of the simulated trial that reference.R writes. */
export function referenceRows() {
  const [header, ...lines] = readFileSync(join(REFERENCE, 'trial.csv'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const read = (cell) => (cell === '' || Number.isNaN(Number(cell)) ? cell : Number(cell));
  return lines.map((cells) => Object.fromEntries(cells.map((cell, at) => [header[at], read(cell)])));
}

/** An analysis, or a formula alone, planned for the given rows or for the reference trial. */
export async function prepare(analysis, rows?, more = {}) {
  const folder = rows ? scratch() : REFERENCE;
  if (rows) {
    const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(','));
    writeFileSync(join(folder, 'trial.csv'), lines.join('\n'));
  }
  const analyses = { only: typeof analysis === 'string' ? { formula: analysis } : analysis };
  const scenario = await scenarioFromObject({ data: { file: 'trial.csv' }, analyses, ...more }, folder, {
    command: 'fit',
  });
  const plan = scenario.plan(scenario.points[0]);
  return { outline: plan.analyses[0].outline, fitter: createFitter(plan.analyses[0]), trial: plan.source.trial };
}

export async function fitOf(analysis, rows?, context = {}) {
  const { fitter, trial } = await prepare(analysis, rows);
  return fitter.fit(trial, { seed: 1, replicate: 0, ...context });
}

export function termOf(fit, name) {
  const term = fit.terms.find((term) => term.name === name);
  if (!term) {
    throw new Error(`no term ${name} among ${fit.terms.map((term) => term.name)}; ${fit.reason}`);
  }
  return term;
}
