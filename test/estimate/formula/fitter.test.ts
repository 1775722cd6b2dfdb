import { expect, test } from 'vitest';
import { fitOf, prepare, referenceRows, termOf } from './support.ts';

const ROWS = referenceRows();
const CONTEXT = { seed: 1, replicate: 0 };
const scaled = (y, factor) => (y === '' ? y : y * factor);

test.for([
  { formula: 'y ~ age + exposure' },
  { formula: 'y ~ age + exposure + (time | id) + (1 | rater)' },
  { formula: 'y ~ age + exposure + us(time | id)' },
  { formula: 'y ~ age + exposure + ar1(time | id)' },
  { formula: 'count ~ age + exposure + (1 | id)', family: 'poisson' },
  { formula: 'count ~ age + exposure', family: 'negativeBinomial' },
  { formula: 'Surv(days, died) ~ age + exposure' },
])('no unit or origin changes a test of $formula', async (analysis) => {
  const moved = ROWS.map((row) => ({
    ...row,
    y: scaled(row.y, 1e-7),
    age: row.age * 1e6 + 1e11,
    exposure: row.exposure / 1e9,
    time: row.time * 3600 + 1e7,
  }));
  const [fit, other] = [await fitOf(analysis), await fitOf(analysis, moved)];
  for (const name of ['age', 'exposure']) {
    const [a, b] = [termOf(fit, name), termOf(other, name)];
    expect(b.estimate / b.standardError).toBeCloseTo(a.estimate / a.standardError, 4);
    expect(1 / b.df).toBeCloseTo(1 / a.df, 6);
  }
});

test.for([1, 1e4])('a balanced design has the mean squares as variances, with subjects %d apart', async (spread) => {
  const rows = ROWS.slice(0, 60).map(({ noise }, row) => ({
    id: Math.floor(row / 3),
    time: row % 3,
    y: noise + spread * (Math.floor(row / 3) % 5),
  }));
  const means = rows.map(({ id }) => rows.filter((row) => row.id === id).reduce((sum, { y }) => sum + y / 3, 0));
  const mean = means.reduce((sum, value) => sum + value / 60, 0);
  const within = rows.reduce((sum, { y }, row) => sum + (y - means[row]) ** 2 / 40, 0);
  const between = means.reduce((sum, value) => sum + (value - mean) ** 2 / 19, 0);
  const fit = await fitOf('y ~ 1 + (1 | id)', rows);
  const [sigma, sd] = [termOf(fit, 'sigma'), termOf(fit, 'sd_(Intercept)|id')];
  expect(sigma.estimate ** 2 / within).toBeCloseTo(1, 3);
  expect((3 * sd.estimate ** 2) / (between - within)).toBeCloseTo(1, 3);
  expect(termOf(fit, '(Intercept)').df / 19).toBeCloseTo(1, 2);
  // A mean square on d degrees of freedom has the variance 2 MS² / d.
  expect(sigma.standardError / Math.sqrt(within / 80)).toBeCloseTo(1, 2);
  expect(
    (6 * sd.estimate * sd.standardError) / Math.sqrt((2 * between ** 2) / 19 + (2 * within ** 2) / 40),
  ).toBeCloseTo(1, 2);
});

test('a search that starts at its minimum has the right degrees of freedom', async () => {
  // With complete visits the moment estimates are those of maximum likelihood, and the df are the subjects.
  const complete = ROWS.filter(({ id }) => ROWS.filter((row) => row.id === id && row.y !== '').length === 4);
  const fit = await fitOf({ formula: 'y ~ time + (time | id)', reml: false }, complete);
  expect(termOf(fit, 'time').df).toBeCloseTo(complete.length / 4, 2);
});

test('complete visits give the standard errors of a sample covariance matrix', async () => {
  const complete = ROWS.filter(({ id }) => ROWS.filter((row) => row.id === id && row.y !== '').length === 4);
  const df = complete.length / 4 - 1;
  const fit = await fitOf('y ~ time + us(time | id)', complete);
  const [sd, correlation] = [termOf(fit, 'sd_time6|id'), termOf(fit, 'cor_time10.time4|id')];
  expect(sd.standardError).toBeCloseTo(sd.estimate / Math.sqrt(2 * df), 4);
  expect(correlation.standardError).toBeCloseTo((1 - correlation.estimate ** 2) / Math.sqrt(df), 4);
});

test("under AR(1), 'Week 10' comes after 'Week 2'", async () => {
  const named = await fitOf(
    'y ~ visit + ar1(visit | id)',
    ROWS.map((row) => ({ ...row, visit: `Week ${row.time}` })),
  );
  expect(termOf(named, 'rho').estimate).toBeCloseTo(
    termOf(await fitOf('y ~ time + ar1(time | id)'), 'rho').estimate,
    5,
  );
});

test('under AR(1), a visit that nobody attended still counts', async () => {
  const emptied = await fitOf(
    'y ~ time + ar1(time | id)',
    ROWS.map((row) => (row.time === 6 ? { ...row, y: '' } : row)),
  );
  const filtered = await fitOf({ formula: 'y ~ time + ar1(time | id)', where: 'time != 6' });
  expect(emptied.minus2LogLikelihood).toBeCloseTo(filtered.minus2LogLikelihood, 8);
});

test('rows that lack a value are counted, and those that `where` drops are not', async () => {
  const late = ROWS.filter(({ time }) => time > 2);
  const rowsLeftOut = late.filter(({ y }) => y === '').length;
  expect(rowsLeftOut).toBeGreaterThan(0);
  expect(await fitOf({ formula: 'y ~ time', where: 'time > 2' })).toMatchObject({
    observations: late.length - rowsLeftOut,
    rowsLeftOut,
  });
  expect(await fitOf({ formula: 'age ~ sex', where: 'id <= 30' })).toMatchObject({
    subjects: 30,
    observations: 30,
    rowsLeftOut: 0,
  });
});

test('BIC counts subjects for an MMRM, and events for a Cox model', async () => {
  const mmrm = await fitOf('y ~ time + cs(time | id)');
  expect(mmrm.bicCount).toBe(mmrm.subjects);
  expect((await fitOf('Surv(days, died) ~ age')).bicCount).toBe(
    ROWS.filter(({ time, died }) => time === 2 && died).length,
  );
});

test('values below the limit count as `belowLimit` says', async () => {
  const rows = [2, 2, 5, 7].map((DV, id) => ({ id, DV, CENS: id < 2 ? 1 : 0 }));
  for (const [belowLimit, mean] of Object.entries({ half: 3.5, limit: 4, zero: 3, missing: 6 })) {
    expect(termOf(await fitOf({ formula: 'DV ~ 1', belowLimit }, rows), '(Intercept)').estimate).toBeCloseTo(mean, 12);
  }
});

test('the second of two categories is a binomial success', async () => {
  const men = ROWS.filter(({ time, sex }) => time === 2 && sex === 'M').length;
  const fit = await fitOf({ formula: 'sex ~ 1', family: 'binomial' });
  expect(termOf(fit, '(Intercept)').estimate).toBeCloseTo(Math.log(men / (72 - men)), 8);
});

test('a response or a status may be written as R would have it', async () => {
  const rows = ROWS.map((row) => ({ ...row, dead: row.died ? 'TRUE' : 'FALSE' }));
  expect((await fitOf('Surv(days, dead) ~ age', rows)).terms).toEqual((await fitOf('Surv(days, died) ~ age')).terms);
  const binomial = (formula) => fitOf({ formula, family: 'binomial' });
  expect((await binomial('factor(died + 1) ~ age')).terms).toEqual((await binomial('died ~ age')).terms);
});

test('a fit depends on no earlier one, and changes nothing in its trial', async () => {
  const analysis = { formula: 'count ~ time + (time | id)', family: 'poisson' };
  const { fitter, trial } = await prepare(analysis);
  const first = fitter.fit(trial, CONTEXT);
  fitter.fit((await prepare(analysis, ROWS.slice(0, 100))).trial, CONTEXT);
  expect(fitter.fit(trial, CONTEXT).terms).toEqual(first.terms);
});

test('a start from a nested fit comes to the same answer', async () => {
  const analysis = { formula: 'y ~ time + (time | id) + (1 | centre)', reml: false };
  const restartFrom = await fitOf({ formula: 'y ~ time + (1 | id)', reml: false });
  const [fit, again] = [await fitOf(analysis), await fitOf(analysis, undefined, { restartFrom })];
  expect(again.minus2LogLikelihood).toBeCloseTo(fit.minus2LogLikelihood, 6);
});

test("a subject's prediction is their mean residual, shrunk", async () => {
  const fit = await fitOf('y ~ time + (1 | id)');
  const own = fit.diagnose().residuals.filter(({ id }) => id === '7');
  const [sd, sigma] = [termOf(fit, 'sd_(Intercept)|id').estimate, termOf(fit, 'sigma').estimate];
  const effect = own.reduce((sum, row) => sum + row.observed - row.population, 0) / (own.length + (sigma / sd) ** 2);
  expect(own[0]).toMatchObject({ output: 'y', group: 'placebo' });
  expect(own[0].individual - own[0].population).toBeCloseTo(effect, 8);
  expect(own[0].weighted).toBeCloseTo((own[0].observed - own[0].individual) / sigma, 8);
});

test('the covariance matrix covers contrasts', async () => {
  const contrasts = { gain: { factor: 'group', level: 'high', reference: 'low' } };
  const { names, matrix } = (await fitOf({ formula: 'y ~ group + (1 | id)', contrasts })).covariance;
  const at = (a, b) => matrix[names.indexOf(a) * names.length + names.indexOf(b)];
  expect(at('gain', 'grouplow')).toBeCloseTo(at('grouphigh', 'grouplow') - at('grouplow', 'grouplow'), 10);
});
