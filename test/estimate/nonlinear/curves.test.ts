// Curves that are hard to fit, on made-up data whose least-squares estimates are known exactly.
import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { adviceFor } from '../../../src/result/advice.ts';
import { curveIn, estimatesOf, fitData, model, tableOf } from './support.ts';

const steps = (count, from, by) => Array.from({ length: count }, (_, at) => from + at * by);

/** Values whose residuals are orthogonal to the curve's gradient at the truth, which is then a stationary point. */
function observe(xs, truth, f, gradient, noise) {
  const jacobian = new Matrix(xs.map((x) => gradient(truth, x)));
  const raw = Matrix.columnVector(xs.map((_, at) => noise * Math.sin(at * at)));
  const residuals = Matrix.sub(raw, jacobian.mmul(solve(jacobian, raw)));
  return xs.map((x, at) => ({ x, y: f(truth, x) + residuals.get(at, 0) }));
}

test.each([
  {
    name: 'a narrow valley that bends',
    formula: 'A*exp(-E/(x + T))',
    f: ({ A, E, T }, x) => A * Math.exp(-E / (x + T)),
    gradient: ({ A, E, T }, x) => [1, -A / (x + T), (A * E) / (x + T) ** 2].map((by) => by * Math.exp(-E / (x + T))),
    xs: steps(15, 20, 3),
    truth: { A: 4e7, E: 5000, T: 273 },
    initial: { A: 100, E: 500, T: 50 },
    noise: 1e-3,
  },
  {
    name: 'a start on a plateau',
    formula: 'top*(1 - exp(-k*x))',
    f: ({ top, k }, x) => top * (1 - Math.exp(-k * x)),
    gradient: ({ top, k }, x) => [1 - Math.exp(-k * x), top * x * Math.exp(-k * x)],
    xs: steps(8, 1, 2),
    truth: { top: 80, k: 0.3 },
    initial: { top: 1, k: 40 },
    noise: 2,
  },
  {
    name: 'two rates that are close, and twelve exact digits',
    formula: 'A*exp(-j*x) + B*exp(-k*x)',
    f: ({ A, j, B, k }, x) => A * Math.exp(-j * x) + B * Math.exp(-k * x),
    gradient: ({ A, j, B, k }, x) => [1, -A * x, 1, -B * x].map((by, at) => by * Math.exp(-(at < 2 ? j : k) * x)),
    xs: steps(20, 0, 0.1),
    truth: { A: 2, j: 1, B: 3, k: 1.5 },
    initial: { A: 1, j: 0.4, B: 5, k: 4 },
    noise: 1e-12,
  },
])('$name leads to the least squares, with no mark', async ({ formula, f, gradient, xs, truth, initial, noise }) => {
  const data = tableOf(observe(xs, truth, f, gradient, noise));
  const fit = await fitData(
    curveIn(Object.keys(truth), formula),
    data,
    `method: focei, initial: ${JSON.stringify(initial)}`,
  );
  expect(fit.status).toBe('converged');
  for (const [name, value] of Object.entries(truth)) {
    expect(estimatesOf(fit)[name] / value).toBeCloseTo(1, 5);
  }
});

test('data without noise fail with that reason, and with the advice taken they converge', async () => {
  const data = tableOf(steps(6, 0, 1).map((x) => ({ x, y: 3 * Math.exp(-0.3 * x) })));
  const decay = curveIn('c, k', 'c*exp(-k*x)');
  const fit = await fitData(decay, data, 'method: focei, initial: {c: 1, k: 1}');
  expect(fit).toMatchObject({ status: 'failed', reason: expect.stringContaining('fits the data exactly') });
  expect(estimatesOf(fit).k).toBeCloseTo(0.3, 10);
  expect(adviceFor(fit.reason)).toContain("'fixed'");
  expect((await fitData(decay, data, 'method: focei, initial: {c: 1, k: 1}, fixed: {a: 1}')).status).toBe('converged');
});

test('a peak that no start comes near is a failure of the search, and not of the data', async () => {
  const data = tableOf(
    steps(9, 7771, 1).map((x, at) => ({ x, y: 5 * Math.exp(-((x - 7775) ** 2) / 4) + 0.1 * Math.sin(at * at) })),
  );
  const peak = curveIn('h, m', 'h*exp(-((x - m)^2)/4)');
  const fit = await fitData(peak, data, 'method: focei, initial: {h: 1, m: 1}');
  expect(fit).toMatchObject({ status: 'failed', reason: expect.stringContaining('plateau') });
});

test.each([1992.5, 2000, 2018.2])('a change point that starts at %d goes to the best split of the data', async (m) => {
  const rows = steps(30, 1990, 1).map((x, at) => ({ x, y: (x < 2009 ? 3 : 8) + Math.sin(at * at) }));
  const step = model(`
    [LONGITUDINAL]
    input = {before, after, m, a, x}
    EQUATION:
    if x < m
      f = before
    else
      f = after
    end
    DEFINITION:
    y = {distribution=normal, prediction=f, errorModel=constant(a)}`);
  const fit = await fitData(step, tableOf(rows), `method: focei, initial: {before: 1, after: 10, m: ${m}}`);
  expect(Math.ceil(estimatesOf(fit).m)).toBe(2009);
  expect(estimatesOf(fit).after).toBeCloseTo(rows.slice(19).reduce((sum, { y }) => sum + y, 0) / 11, 5);
});
