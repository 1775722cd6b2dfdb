import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CsvChunks } from '../../src/result/csv-chunks.ts';
import { recordColumns, recordWriter } from '../../src/run/records.ts';
import { BOLUS, LINE, LINE_VALUES, model, pointOf, scenarioFile, trialOf } from '../sim/support.ts';
import { library } from './harness.ts';

async function recordsOf(text) {
  const plan = await pointOf(text);
  const columns = recordColumns(plan);
  let lines = '';
  const file = new CsvChunks((bytes) => (lines += Buffer.from(bytes)));
  recordWriter({ plan, columns, point: 2 }, file)(await trialOf(text), 3);
  file.flush();
  return [columns.join(), ...lines.trim().split('\n')];
}

/** The estimates from one simulated trial, and from a fit of its records. */
async function bothWays(shared, simulation) {
  const file = scenarioFile(`${shared}\n${simulation}`);
  const folder = dirname(file);
  const { points } = await library.run(file, { threads: 1, out: join(folder, 'out'), records: true });
  writeFileSync(file, `${shared}\ndata: {file: out/records.csv, where: replicate == 1}`);
  const fitted = await library.fit(file, { threads: 1 });
  return {
    simulated: [...points[0].estimates, ...points[0].endpoints].map(({ term, name, group, mean }) => [
      term ?? `${name} ${group}`,
      mean,
    ]),
    read: [...fitted.estimates, ...fitted.endpoints].map(({ term, name, group, estimate, value }) => [
      term ?? `${name} ${group}`,
      expect.closeTo(estimate ?? value, 3),
    ]),
    text: readFileSync(join(folder, 'out', 'records.csv'), 'utf8'),
  };
}

describe('records', () => {
  it('have a line for each dose and record, in the order that they happened', async () => {
    const lines = await recordsOf(`${BOLUS.replace('Cl: 1', 'Cl: 0')}size: 1
covariates: {rate: 70}
occasions: {times: [0, 8], washout: true}
treatments: [{amount: 100, times: 0}, {amount: 50, times: 4, duration: 2}]
outputs: {Cc: {times: [0, 4, 9], beforeDose: true}}
groups: {"=1+1": {}}`);
    expect(lines).toEqual([
      'ID,TIME,DV,EVID,MDV,AMT,RATE,ADM,SS,II,OCC,GROUP,Cc,rate_',
      "2,3,1,0,.,2,1,0,0,.,0,0,1,'=1+1,0,70",
      "2,3,1,0,.,1,1,100,0,1,0,0,1,'=1+1,.,70",
      "2,3,1,4,.,2,1,0,0,.,0,0,1,'=1+1,10,70",
      "2,3,1,4,.,1,1,50,25,1,0,0,1,'=1+1,.,70",
      "2,3,1,8,.,3,1,0,0,.,0,0,2,'=1+1,.,70",
      "2,3,1,8,.,2,1,0,0,.,0,0,2,'=1+1,.,70",
      "2,3,1,9,.,2,1,0,0,.,0,0,2,'=1+1,0,70",
    ]);
  });

  it('are read back to the same formula fit, with no model', async () => {
    const analysis = 'analyses: {trend: {formula: y ~ time * group + SEX + (1 | id), belowLimit: half}}';
    const { simulated, read } = await bothWays(
      analysis,
      `${LINE}${LINE_VALUES}size: 20
covariates: {SEX: {categories: {M: 0.5, F: 0.5}}}
outputs: {y: {times: [0, 4, 8], lloq: 16}, f: {times: [2, 4]}}
dropout: {mechanism: MCAR, rate: 0.3}
groups: {placebo: {}, "=active, high": {}}`,
    );
    expect(simulated.length).toBeGreaterThan(5);
    expect(simulated).toEqual(read);
  });

  it('are read back to the same model fit, with doses, a regressor, censoring and an event', async () => {
    const shared = `${model(`
      [INDIVIDUAL]
      input = {Cl_pop, omega_Cl}
      DEFINITION:
      Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}
      [LONGITUDINAL]
      input = {V, Cl, b, h, renal}
      renal = {use=regressor}
      EQUATION:
      Cc = pkmodel(V, Cl=Cl*renal)
      DEFINITION:
      y = {distribution=logNormal, prediction=Cc, errorModel=constant(b)}
      bleed = {type=event, hazard=h}`)}
analyses: {pk: {method: laplace, initial: {Cl_pop: 1, omega_Cl: 0.3, V: 10, b: 0.2, h: 0.05}}}
outcomes: {bleeds: {output: bleed, take: eventCount}, total: {doses: sum}}
endpoints: {meanBleeds: {outcome: bleeds, statistic: mean}, meanTotal: {outcome: total, statistic: mean}}`;
    const { simulated, read, text } = await bothWays(
      shared,
      `size: 15
parameters: {values: {Cl_pop: 1, omega_Cl: 0.3, V: 10, b: 0.2, h: 0.05}}
regressors: {renal: {times: [0, 7], values: [1, 0.6]}}
treatments: [{amount: 100, times: 0, steadyState: 12}, {amount: 80, times: [6, 12], duration: 3, skip: 0.3}]
outputs: {y: {times: [1, 6, 12, 40], beforeDose: true, lloq: 3}, bleed: {until: 40}}`,
    );
    expect(text).toMatch(/^point,replicate,ID,TIME,DV,DVID,YTYPE,CENS,EVID,MDV,AMT,RATE,ADM,SS,II,GROUP,renal\n/);
    expect(simulated).toHaveLength(7);
    expect(simulated).toEqual(read);
  });
});

it.each([false, true])('give a window both sides of each dose again, with beforeDose: %s', async (beforeDose) => {
  const takes = ['auc', 'min', 'max', 'first', 'last', 'timeOfMax'];
  const windows = { cycle: ', between: [12, 24]', whole: '' };
  const names = takes.flatMap((take) => Object.keys(windows).map((window) => [take + window, take, windows[window]]));
  const { simulated, read } = await bothWays(
    `outcomes: {${names.map(([name, take, window]) => `${name}: {output: Cc, take: ${take}${window}}`)}}
endpoints: {${names.map(([name]) => `${name}: {outcome: ${name}, statistic: mean}`)}}`,
    `model: lib:bolus_1cpt_Vk
parameters: {values: {V: 10, k: 0.1}}
size: 2
treatments: [{amount: 100, times: [0, 12, 24]}]
outputs: {Cc: {times: [0, 6, 12, 18, 24], beforeDose: ${beforeDose}}}`,
  );
  expect(Object.fromEntries(simulated)['mincycle all']).toBeCloseTo(10 * (Math.exp(-1.2) + Math.exp(-2.4)), 8);
  expect(simulated).toEqual(read);
});
