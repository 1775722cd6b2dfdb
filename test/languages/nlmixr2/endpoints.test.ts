import { describe, expect, test } from 'vitest';
import { csv, estimatesOf, fitData } from '../../estimate/nonlinear/support.ts';
import { at, expectMean, expectMoments, failure, rows, trialOf } from '../../sim/support.ts';

const functionOf = (ini, code) => ({ 'm.R': `function() {\nini({${ini}})\nmodel({${code}})\n}` });
const FIXED = 'a <- fix(0.5); b <- fix(0.2); l <- fix(0.4); m <- fix(2)';

// Each is −2 Σ log density of y = 1, 3 and 4 at the times 1, 2 and 3, by R's dnorm, dt, dpois and the like.
test.each([
  ['f ~ add(a) + prop(b)', 8.86292044],
  ['f ~ prop(b) + add(a) + combined1()', 8.49250578],
  ['f ~ pow(b, l)', 27.7906062],
  ['f ~ add(a) + propF(b, g)', 9.7799067],
  ['f ~ add(a) + prop(b) + var()', 9.35842133],
  ['f ~ lnorm(a)', 9.75423877],
  ['f ~ lnorm(NA) + propT(b)', 26.57480561],
  ['f ~ logitNorm(a, -1, 9)', 8.3940711],
  ['f ~ add(a) + boxCox(l)', 9.44122917],
  ['f ~ prop(b) + yeoJohnson(l)', 9.63734253],
  ['f ~ add(a) + dt(m)', 8.41008114],
  ['f ~ add(a) + dcauchy()', 8.70096078],
  ['f ~ lnorm(a) + dt(m)', 10.11090465],
  ['n ~ pois(f)', 9.49326766],
  ['n ~ dbinom(4, l)', 13.20207926],
  ['n ~ nbinom(m, l)', 11.79093985],
  ['n ~ nbinomMu(m, f)', 11.43393659],
  ['n ~ geom(l)', 13.67095437],
  ['n ~ c(b, 0.1, l)', 7.4594029],
  ['ll(n) ~ -log(f) - DV/f', 11.62104626],
])('the likelihood of %s', async (line, expected) => {
  const fit = await fitData(
    'model: m.R\n',
    csv('ID,TIME,DV 1,1,1 1,2,3 1,3,4'),
    'method: laplace',
    functionOf(FIXED, `f <- m + t/2; g <- t + 1; ${line}`),
  );
  expect(fit.minus2LogLikelihood).toBeCloseTo(expected, 6);
});

describe('a simulation', () => {
  const drawn = async (line) => {
    const trial = await trialOf(
      'model: m.R\nsize: 4000\noutputs: {f.obs: {times: 2}}',
      functionOf(FIXED, `f <- m + t/2; ${line}`),
    );
    return at(trial, 'f.obs', 2);
  };
  const boxCox = (y, power) => (y ** power - 1) / power;

  test('draws a transformed error on its own scale', async () => {
    expectMoments(
      (await drawn('f ~ add(b) + boxCox(l)')).map((y) => boxCox(y, 0.4)),
      boxCox(3, 0.4),
      0.2,
    );
    const yeoJohnson = (y) => (y < 0 ? -boxCox(1 - y, 1.6) : boxCox(1 + y, 0.4));
    expectMoments((await drawn('f ~ add(m) + yeoJohnson(l)')).map(yeoJohnson), yeoJohnson(3), 2);
  });

  test("draws Student's t", async () => {
    // 2 pt(-2, 3)
    expectMean(
      (await drawn('f ~ add(a) + dt(3)')).map((y) => Math.abs(y - 3) > 1),
      0.139326,
    );
  });

  test('draws counts', async () => {
    expectMoments(await drawn('f ~ binom(10, l)'), 4, Math.sqrt(2.4));
    expectMoments(await drawn('f ~ nbinomMu(m, f)'), 3, Math.sqrt(3 + 9 / 2));
  });

  test('cannot draw from ll()', async () => {
    const files = functionOf(FIXED, 'f <- t; ll(y) ~ -(DV - f)^2');
    expect(await failure('model: m.R\nsize: 1\noutputs: {y.obs: {times: 2}}', files)).toMatch(/nothing can be drawn/);
    expect(rows(await trialOf('model: m.R\nsize: 1\noutputs: {f: {times: 2}}', files), 'f')).toEqual([2]);
  });
});

test.each([
  ['DVID', 'ID,TIME,DV,DVID 1,1,2,1 1,1,10,2 1,2,4,1 1,2,14,2'],
  ['names in CMT', 'ID,TIME,DV,CMT 1,1,2,u 1,1,10,effect 1,2,4,u 1,2,14,effect'],
])('two endpoints are told apart by %s', async (_, data) => {
  const files = functionOf('p <- 1; q <- 5; a <- 2; b <- 3', 'u <- p + 0*t; w <- q; u ~ add(a); w ~ add(b) | effect');
  const { p, q, a, b } = estimatesOf(await fitData('model: m.R\n', csv(data), 'method: focei', files));
  expect([p, q, a, b]).toEqual([3, 12, 1, 2].map((value) => expect.closeTo(value, 3)));
});

test('effects by occasion have the likelihood of their covariance matrix', async () => {
  const files = functionOf('m <- fix(5); e ~ fix(2); o ~ fix(1) | occ; a <- fix(1)', 'y <- m + e + o; y ~ add(a)');
  const fit = await fitData('model: m.R\n', csv('ID,TIME,DV,OCC 1,1,6,1 1,2,8,2'), 'method: focei', files);
  // The matrix has 4 on its diagonal and 2 off it, and the residuals are 1 and 3.
  expect(fit.minus2LogLikelihood).toBeCloseTo(2 * Math.log(2 * Math.PI) + Math.log(12) + (4 - 12 + 36) / 12, 8);
});

test('a fit finds a lag that only transit() feels, from exact data', async () => {
  const code = 'd/dt(x) <- transit(2, mtt); f(x) <- 0; alag(x) <- lag; y <- x; y ~ add(a)';
  // 100 pgamma(t - 0.7, 3, 3/2)
  const arrived = (t, x = 1.5 * (t - 0.7)) => 100 * (1 - Math.exp(-x) * (1 + x + (x * x) / 2));
  const data = ['ID,TIME,AMT,DV', '1,0,100,.', ...[1, 2, 3, 5].map((t) => `1,${t},.,${arrived(t)}`)].join('\n');
  const fit = await fitData(
    'model: m.R\n',
    data,
    'method: focei',
    functionOf('mtt <- c(0, 3); lag <- c(0, 0.3); a <- fix(1)', code),
  );
  expect(estimatesOf(fit)).toMatchObject({ mtt: expect.closeTo(2, 3), lag: expect.closeTo(0.7, 3) });
});

test('a variable that no statement has set is missing, and not 0', async () => {
  const files = functionOf('a <- 1', 'if (SEX == 1) k <- a; d/dt(x) <- k');
  const scenario = (sex) => `model: m.R\nsize: 1\ncovariates: {SEX: ${sex}}\noutputs: {x: {times: 2}}`;
  expect(at(await trialOf(scenario(1), files), 'x', 2)).toEqual([expect.closeTo(2, 9)]);
  expect(await failure(scenario(0), files)).toMatch(/^RunError/);
});
