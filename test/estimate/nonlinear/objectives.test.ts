// The expected values are printed by reference/objectives.R.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compileAnalysis, initialValues, marginalOf, poseProblem } from '../../../src/estimate/nonlinear/problem.ts';
import { termInterval } from '../../../src/outcomes/term-inference.ts';
import { estimatesOf, fitData, fitsOf, model, planOf, termOf, trialOf } from './support.ts';

const PAIRS = readFileSync('test/estimate/nonlinear/reference/pairs.csv', 'utf8');

const CURVE = `$PRED
  MEAN = THETA(1)*EXP(ETA(1))*EXP(-THETA(2)*EXP(ETA(2))*TIME)`;
/** The same curve as the amount in a compartment, so that a fit without interaction must solve it twice. */
const COMPARTMENT = `$SUBROUTINES ADVAN13 TOL=9
$MODEL COMP=(CENTRAL)
$PK
  K = THETA(2)*EXP(ETA(2))
  A_0(1) = THETA(1)*EXP(ETA(1))*EXP(-K)
$DES
  DADT(1) = -K*A(1)
$ERROR
  MEAN = A(1)`;

const pairs = (shared, code = CURVE) => `$PROBLEM Two outputs
$INPUT ID TIME OUT ${shared ? 'L2' : 'PAIR'} DV
$DATA data.csv IGNORE=@
${code}
  Y = MEAN*(1 + EPS(1))
  IF (OUT.EQ.2) Y = MEAN*THETA(3)*EXP(ETA(3))*(1 + EPS(2))
$THETA (0,9) ; level
$THETA (0,0.25,1000) (0,0.6)
$OMEGA BLOCK(3) 0.1 0.02 0.1 0 0.02 0.1
$SIGMA BLOCK(2) 0.03 0.01 0.04
$ESTIMATION METHOD=1`;

const scenario = (stream, analysis, data = PAIRS) => [
  `model: run.ctl\nsolver: {relative: 1.0e-10}\ndata: {file: run.ctl}\nanalyses:\n  only: {${analysis}}\n`,
  { 'run.ctl': stream, 'data.csv': data },
];
const fitOf = async (...written) => (await fitsOf(...scenario(...written))).only;

describe.each([
  ['method: fo', 172.818516, 164.413206],
  ['method: foce', 158.240613, 149.651428],
  ['method: focei', 136.795262, 128.297556],
  ['method: laplace', 137.977295, 129.960526],
  ['method: laplace, interaction: false', 158.96367, 150.452171],
])('%s', (analysis, apart, together) => {
  test.each([
    ['independent errors', pairs(false), apart],
    ['errors that L2 shares', pairs(true), together],
    ['a compartment', pairs(true, COMPARTMENT), together],
  ])('has the objective of its definition, and its gradient, with %s', async (_, stream, objective) => {
    const plan = await planOf(...scenario(stream, analysis));
    const method = plan.analyses[0].estimator.plan;
    const likelihood = marginalOf(poseProblem(compileAnalysis(method), trialOf(plan), 1));
    const values = initialValues(method);
    const gradient = values.slice();
    const nllAt = (at, into = values.slice()) => likelihood.evaluate(at, into, { tolerance: 1e-8 });
    expect(2 * nllAt(values, gradient) - 96 * Math.log(2 * Math.PI)).toBeCloseTo(objective, 3);
    for (const [row, value] of values.entries()) {
      if (!method.parameters[row].fixed) {
        const [above, below] = [1.0001, 0.9999].map((factor) => nllAt(values.with(row, factor * value)));
        expect(gradient[row] * value).toBeCloseTo((above - below) / 0.0002, 3);
      }
    }
  });
});

test('a band and a block of errors are estimated as variances, with their standard errors', async () => {
  const fit = await fitOf(pairs(true), 'method: fo');
  const expected = {
    THETA1: [11.45683, 0.769879],
    THETA2: [0.216998, 0.0163442],
    THETA3: [0.507017, 0.0528795],
    'OMEGA(1,1)': [0.027023, 0.0325311],
    'OMEGA(2,1)': [-0.00185748, 0.0309824],
    'OMEGA(2,2)': [0.0352944, 0.0472365],
    'OMEGA(3,2)': [-0.0297601, 0.034038],
    'OMEGA(3,3)': [0.13532, 0.0686606],
    'SIGMA(1,1)': [0.0411667, 0.0156759],
    'SIGMA(2,1)': [0.0309904, 0.0149028],
    'SIGMA(2,2)': [0.0597716, 0.0239925],
  };
  expect(fit.status).toBe('converged');
  expect(fit.objective()).toBeCloseTo(115.87, 2);
  for (const [name, [estimate, error]] of Object.entries(expected)) {
    expect(Math.abs(termOf(fit, name).estimate - estimate) / error).toBeLessThan(0.005);
    expect(termOf(fit, name).standardError / error).toBeCloseTo(1, 1);
  }
  expect(termOf(fit, 'OMEGA(3,1)')).toMatchObject({ estimate: 0, mark: 'fixed' });
  expect(termOf(fit, 'THETA1').label).toBe('level');
});

describe('a mean with a known variance', () => {
  // The mean of these is 3, with a variance of (1 + 1) / 4.
  const DATA = 'ID,DV\n1,1\n2,2\n3,4\n4,5\n';
  const mean = (records, y = 'THETA(1) + ETA(1) + EPS(1)') => `$PROBLEM A mean\n$INPUT ID DV\n$DATA data.csv IGNORE=@
${records}\n$PRED\n  Y = ${y}\n$OMEGA 1 FIX\n$SIGMA 1 FIX\n$ESTIMATION METHOD=1`;
  const PRIOR = '$PRIOR NWPRI\n$THETA 2\n$THETAP 1 FIX\n$THETAPV 0.5 FIX';

  test("ends on the model's bound, unless the analysis gives others", async () => {
    const stream = mean('$THETA (0,1,2)');
    expect(termOf(await fitOf(stream, 'method: foce', DATA), 'THETA1')).toMatchObject({
      estimate: 2,
      mark: 'boundary',
    });
    expect(estimatesOf(await fitOf(stream, 'method: foce, bounds: {THETA1: [0, 9]}', DATA)).THETA1).toBeCloseTo(3, 4);
  });

  test('is drawn to its prior, whose penalty is in the objective and not in the likelihood', async () => {
    const fit = await fitOf(mean(PRIOR), 'method: foce', DATA);
    expect(termOf(fit, 'THETA1').estimate).toBeCloseTo(2, 5);
    expect(termOf(fit, 'THETA1').standardError).toBeCloseTo(0.5, 4);
    expect(fit.minus2LogLikelihood).toBeCloseTo(4 * Math.log(4 * Math.PI) + 14 / 2, 5);
    expect(fit.objective()).toBeCloseTo(4 * Math.log(2) + 14 / 2 + 1 / 0.5, 5);
  });

  test('has the same prior under saem', async () => {
    // The logarithm and the root undo the exponential, but hide that the model is linear.
    const fit = await fitOf(mean(PRIOR, '2*LOG(SQRT(EXP(THETA(1) + ETA(1)))) + EPS(1)'), 'method: saem', DATA);
    expect(termOf(fit, 'THETA1').estimate).toBeCloseTo(2, 1);
    expect(termOf(fit, 'THETA1').standardError).toBeCloseTo(0.5, 1);
    expect(fit.objective()).toBeCloseTo(4 * Math.log(2) + 14 / 2 + 1 / 0.5, 1);
  });

  test('has the same likelihood where the model states it, with no constant to leave out', async () => {
    const stated = mean('$THETA 1', '(DV - THETA(1) - ETA(1))**2').replace('$SIGMA 1 FIX\n', '');
    const fit = await fitOf(`${stated} LAPLACE -2LL`, 'method: laplace', DATA);
    expect(termOf(fit, 'THETA1').estimate).toBeCloseTo(3, 4);
    expect(fit.objective()).toBeCloseTo(4 * Math.log(2) + 10 / 2, 5);
    await expect(fitOf(`${stated} LAPLACE -2LL`, 'method: fo', DATA)).rejects.toThrow(/fo needs normal errors/);
  });

  test.each([
    [mean(PRIOR), 'method: bayes, priors: {THETA1: {distribution: normal, mean: 0, sd: 1}}', /prior of its own/],
    [mean('$THETA 1'), 'method: foce, initial: {"OMEGA(1,1)": 2}', /the model fixes 'OMEGA\(1,1\)'/],
    [
      mean('$THETA 0.3\n$MIX\nNSPOP=2\nP(1)=THETA(1)\nP(2)=0.5', 'MIXNUM + ETA(1) + EPS(1)'),
      'method: foce',
      /add up to 0.8/,
    ],
    [mean('$THETA 1'), 'method: foce, interaction: true', /'interaction' is for method: laplace or saem/],
  ])('refuses what cannot be honoured', async (stream, analysis, message) => {
    await expect(fitOf(stream, analysis, DATA)).rejects.toThrow(message);
  });
});

test('simulated outputs that are one observation are refitted with their items, and share their errors', async () => {
  const stream = `$PROBLEM Pairs\n$INPUT ID TIME OUT L2 DV\n$DATA data.csv
$PRED\n  Y = THETA(1) + EPS(1)\n  IF (OUT.EQ.2) Y = THETA(2) + EPS(2)
$THETA 1 5\n$OMEGA 0 FIX\n$SIGMA BLOCK(2) 1 0.8 2\n$ESTIMATION METHOD=1`;
  const yaml = `model: run.ctl\nsize: 30\ncovariates: {OUT: 1}
outputs:
  first: {variable: Y, items: {OUT: 1}, times: [1, 2]}
  second: {variable: Y, items: {OUT: 2}, times: [1, 2]}
analyses: {only: {method: foce}}`;
  const { rows } = trialOf(await planOf(yaml, { 'run.ctl': stream }));
  const [x, y] = ['first', 'second'].map((name) => Array.from(rows.get(name).values).filter(Number.isFinite));
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const found = estimatesOf((await fitsOf(yaml, { 'run.ctl': stream })).only);
  expect(found.THETA2).toBeCloseTo(mean(y), 3);
  expect(found['SIGMA(2,1)']).toBeCloseTo(mean(x.map((value, at) => value * y[at])) - mean(x) * mean(y), 3);
});

test("a bounded THETA's interval is cut at its bounds", async () => {
  const stream = '$PROBLEM mean\n$INPUT ID DV\n$PRED\nY = THETA(1) + EPS(1)\n$THETA (0,1)\n$OMEGA 0 FIX\n$SIGMA 1 FIX';
  const fit = await fitData(model(stream), 'ID,TIME,DV\n1,0,-1\n2,0,1\n3,0,0.2\n4,0,1');
  const term = termOf(fit, 'THETA1');
  // The mean of four is 0.3, with the standard error 0.5, which the fit measures by differences.
  expect(term.standardError).toBeCloseTo(0.5, 2);
  expect(termInterval(term, 0.95)).toEqual({ lower: 0, upper: expect.closeTo(0.3 + 1.959964 * term.standardError, 5) });
});
