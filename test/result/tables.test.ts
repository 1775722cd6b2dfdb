import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import Papa from 'papaparse';
import { afterAll, describe, expect, it } from 'vitest';
import { fit as fitTrial, run } from '../../src/index.ts';
import { RESULT_SCHEMA } from '../../src/result/schema.ts';
import { realTrial, scratchFolder, survival, twoArms, WITH_LOOKS } from './scenarios.ts';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const validate = new Ajv({ allowUnionTypes: true }).compile(RESULT_SCHEMA);

/** Every result must meet the schema, and be unchanged by storing it. */
function checked(result) {
  expect(validate(result) || validate.errors).toBe(true);
  expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  return result;
}

const pointOf = async (scenario, options = {}) => checked(await run(scenario, { threads: 1, ...options })).points[0];
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const sd = (values) => Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2)) / (1 - 1 / values.length));

describe("a point's tables, against the single replicates that they summarise", async () => {
  const out = join(folder, 'run');
  const scenario = twoArms({
    replicates: 301,
    variables: { n: 8, effect: 0.02 },
    dropout: { mechanism: 'MCAR', output: 'y', rate: 0.5 },
    analyses: { ancova: { formula: 'change ~ group', truth: { groupactive: '8 * slope' } } },
  });
  const point = await pointOf(scenario, { out, records: true });
  const read = (name) =>
    Papa.parse(readFileSync(join(out, name), 'utf8'), { header: true, dynamicTyping: true, skipEmptyLines: true }).data;

  it('has the moments and percentiles of the records', () => {
    const records = read('records.csv').filter(({ GROUP, TIME }) => GROUP === 'active' && TIME === 8);
    const values = records.map(({ DV }) => DV).sort((a, b) => a - b);
    const row = point.outputs.find(({ group, time }) => group === 'active' && time === 8);
    expect(row.n).toBe(values.length);
    expect(row.mean).toBeCloseTo(mean(values), 10);
    expect(row.sd).toBeCloseTo(sd(values), 10);
    expect(row.p50).toBeCloseTo((values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2, 10);
  });

  it('has the subjects lost, and those left at each visit', () => {
    const attending = point.outputs.filter(({ group }) => group === 'active').map(({ n }) => n / (8 * 301));
    expect(point.retention.filter(({ group }) => group === 'active').map(({ share }) => share)).toEqual(attending);
    expect(point.dropout[1].rate).toBeCloseTo(1 - attending[2], 12);
  });

  it('keeps the undecided in the denominator, and the directions apart', () => {
    const verdicts = read('replicate-comparisons.csv');
    const count = (holds) => verdicts.filter(holds).length;
    const successes = count(({ decision }) => decision === 'success');
    const undecided = count(({ decision }) => decision === 'undecided');
    const successesLower = count(({ decision, estimate }) => decision === 'success' && estimate < 0);
    expect(Math.min(undecided, successesLower, successes - successesLower)).toBeGreaterThan(0);
    expect(point.comparisons[0]).toMatchObject({
      successes,
      undecided,
      successesLower,
      successesHigher: successes - successesLower,
      rate: successes / 301,
      rateWithUndecided: (successes + undecided) / 301,
    });
    const reasons = point.reasons.filter(({ kind }) => kind === 'undecided');
    expect(reasons.reduce((sum, reason) => sum + reason.count, 0)).toBe(undecided);
  });

  it('has the bias and RMSE of the converged fits', () => {
    const errors = read('replicate-estimates.csv')
      .filter(({ term, status, estimate }) => term === 'groupactive' && status !== 'failed' && estimate !== null)
      .map(({ estimate }) => estimate - 0.16);
    const row = point.estimates.find(({ term }) => term === 'groupactive');
    expect(row.fits).toBe(errors.length);
    expect(row.bias).toBeCloseTo(mean(errors), 10);
    expect(row.rmse).toBeCloseTo(Math.sqrt(mean(errors.map((error) => error ** 2))), 10);
  });

  it('writes each table as CSV, with the variables apart from fields of the same name', () => {
    expect(read('endpoints.csv')).toEqual(
      point.endpoints.map((row) => ({ point: 1, 'variables.n': 8, 'variables.effect': 0.02, ...row })),
    );
  });
});

it('counts coverage by the t interval, where the normal one would cover 88%', async () => {
  const analyses = { ancova: { formula: 'change ~ group', truth: { groupactive: '8 * slope' } } };
  const point = await pointOf(twoArms({ replicates: 1500, size: 3, variables: { effect: 0.25 }, analyses }));
  // The interval is exact, so the standard error is that of 95% in 1,500.
  expect(Math.abs(point.estimates.find(({ term }) => term === 'groupactive').coverage - 0.95)).toBeLessThan(4 * 0.0057);
});

it('pools Kaplan-Meier curves that follow the hazard under censoring', async () => {
  const point = await pointOf(survival({ replicates: 200, dropout: { mechanism: 'MCAR', rate: 0.6 } }));
  const curve = point.survival.filter(({ group }) => group === 'control');
  expect(curve.length).toBeGreaterThan(40);
  for (const { time, survival } of curve) {
    expect(Math.abs(survival - 2 ** (-time / 12))).toBeLessThan(0.03);
  }
});

it('splits the successes over the looks, and gives the expected size and duration', async () => {
  const { looks, comparisons, durations, durationShares } = await pointOf(survival(WITH_LOOKS));
  expect(looks.map(({ look, futilityBound }) => [look, futilityBound])).toEqual([
    [1, 0],
    [2, null],
  ]);
  expect(looks[0].efficacy + looks[1].efficacy).toBeCloseTo(comparisons[0].rate, 12);
  expect(durations[0].mean).toBeGreaterThan(looks[0].meanTime);
  expect(durations[0].mean).toBeLessThan(looks[1].meanTime);
  expect(durationShares.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(1, 12);
});

it('gives the shares of categories', async () => {
  const model = `
[LONGITUDINAL]
input = {p}
DEFINITION:
pain = {type=categorical, categories={2, 5, 9}, P(pain=2) = p, P(pain=5) = 0.3}
OUTPUT:
output = pain`;
  const { categories } = await pointOf({
    model,
    parameters: { values: { p: 0.1 } },
    size: 10_000,
    outputs: { pain: { times: 0 } },
  });
  expect(categories.map(({ category }) => category)).toEqual(['2', '5', '9']);
  for (const [index, share] of [0.1, 0.3, 0.6].entries()) {
    expect(Math.abs(categories[index].share - share)).toBeLessThan(0.02);
  }
});

it('gives the tables of a fit, with its criteria and the rows left out', async () => {
  const result = checked(await fitTrial(realTrial(folder), { base: folder, threads: 1 }));
  const [{ minus2LogLikelihood, aic, bic, ...counts }] = result.fits;
  expect(counts).toMatchObject({ converged: true, subjects: 24, observations: 71, rowsLeftOut: 1 });
  // Five coefficients and two variances.
  expect(aic).toBeCloseTo(minus2LogLikelihood + 14, 9);
  expect(bic).toBeCloseTo(minus2LogLikelihood + 7 * Math.log(71), 9);
  expect(result.outputs.map(({ time, n }) => [time, n])).toEqual([0, 4, 8, 0, 4, 8].map((time) => [time, 12]));
  expect(result.plots.residuals).toHaveLength(71);
});

describe('forecast errors', () => {
  const outcomes = {
    start: { output: 'y', at: 0 },
    final: { output: 'y', at: 8 },
    forecast: { analysis: 'early', output: 'f', at: 8 },
    gain: { expression: 'forecast - start' },
  };
  const forecasting = (more, endpoints) =>
    twoArms({
      replicates: 1,
      analyses: { early: { method: 'focei', where: 'time <= 4' } },
      outcomes: { ...outcomes, ...more },
      endpoints,
      comparisons: undefined,
    });

  it('are the difference from the final value, whether the scenario takes it or not', async () => {
    const endpoints = { bias: { outcome: 'miss', statistic: 'mean' }, rmse: { outcome: 'miss', statistic: 'rms' } };
    const written = await pointOf(forecasting({ miss: { expression: 'forecast - final' } }, endpoints));
    const paired = await pointOf(forecasting({}, { gained: { outcome: 'gain', statistic: 'mean' } }));
    expect(written.forecastErrors.map(({ name }) => name)).toEqual(['miss', 'miss']);
    expect(paired.forecastErrors).toEqual(written.forecastErrors.map((row) => ({ ...row, name: 'forecast - final' })));
    expect(written.forecastErrors[0].meanError).toBeCloseTo(written.endpoints[0].mean, 10);
    expect(written.forecastErrors[0].rmse).toBeCloseTo(written.endpoints[2].mean, 10);
  });
});

it('gives a time to a threshold its own Kaplan-Meier curve', async () => {
  const outcomes = { rise: { output: 'y', take: 'timeToAbove', threshold: 22 } };
  const endpoints = { free: { outcome: 'rise', statistic: 'survival', at: 8 } };
  const point = await pointOf(twoArms({ replicates: 1, outcomes, endpoints, comparisons: undefined }));
  expect(point.survival.at(-1)).toEqual({
    name: 'rise',
    kind: 'outcome',
    group: 'active',
    time: 8,
    survival: point.endpoints[1].mean,
  });
});
