import { expect, test } from 'vitest';
import { predictiveCheck } from '../../src/run/predictive-check.ts';
import { fitData, fitsOf, LINE, LINE_VALUES, model, tableOf } from '../estimate/nonlinear/support.ts';

const checkOf = async (output, fixed) => {
  const { only } = await fitsOf(`${LINE}${LINE_VALUES}size: 300\noutputs: {y: {${output}}}
analyses: {only: {method: focei, fixed: {base_pop: 20, omega_base: 4, a: 3, ${fixed}}}}`);
  return predictiveCheck(only, 1);
};

test("the bands centre on the model's own percentiles, and show a wrong model", async () => {
  const rows = await checkOf('times: [0, 10]', 'slope: 0');
  expect(rows.map(({ time, percentile }) => `${time} ${percentile}`)).toEqual([
    '0 10',
    '0 50',
    '0 90',
    '10 10',
    '10 50',
    '10 90',
  ]);
  // An observation is normal with SD 5, and 1.28155 is the standard normal's 90th percentile.
  for (const { percentile, median } of rows) {
    expect(Math.abs(median - 20 - (5 * 1.28155 * (percentile - 50)) / 40)).toBeLessThan(0.2);
  }
  // The median of 300 has the standard error 1.2533 σ / √300.
  expect((rows[1].upper - rows[1].lower) / ((2 * 1.645 * 1.2533 * 5) / Math.sqrt(300))).toBeCloseTo(1, 0.3);
  for (const { observed, upper } of rows.slice(3)) {
    expect(observed).toBeGreaterThan(upper);
  }
});

test('simulated values are held at the limit of quantification, as the data are', async () => {
  const [lowest] = await checkOf('times: 0, lloq: 18', 'slope: 0.5');
  expect(lowest).toMatchObject({ observed: 18, lower: 18, upper: 18 });
});

test("a stream's endpoints are checked and plotted apart, and without the records of a stated likelihood", async () => {
  const stream = model(`$PROBLEM two endpoints, one of them with M3
$INPUT ID TIME DV KIND BLQ
$PRED
IF (NEWIND.NE.2) SEEN = 0
SEEN = SEEN + 1
IF (KIND.EQ.1) IPRED = THETA(1) - TIME
IF (KIND.EQ.2) IPRED = THETA(2) + 10*SEEN
F_FLAG = BLQ
Y = IPRED + EPS(1)
IF (BLQ.EQ.1) Y = PHI(8 - IPRED)
$THETA 10 100 FIX
$SIGMA 1 FIX
$OMEGA 0 FIX`);
  const rows = Array.from({ length: 40 }, (_, id) =>
    [0, 2].flatMap((TIME) => {
      const [error, BLQ] = id % 2 ? [1, 0] : [-1, TIME / 2];
      return [
        { ID: id + 1, TIME, DV: BLQ ? 0 : 10 - TIME + error, KIND: 1, BLQ },
        { ID: id + 1, TIME, DV: 120 + 10 * TIME + error, KIND: 2, BLQ: 0 },
      ];
    }),
  ).flat();
  const fit = await fitData(stream, tableOf(rows));
  const level = fit.terms[0].estimate;
  const medians = predictiveCheck(fit, 1).filter(({ percentile }) => percentile === 50);
  expect(medians).toMatchObject([
    { output: 'Y (KIND 1)', time: 0, observed: 10, median: expect.closeTo(level, 1) },
    { output: 'Y (KIND 2)', time: 0, observed: 120, median: expect.closeTo(120, 1) },
    { output: 'Y (KIND 2)', time: 2, observed: 140, median: expect.closeTo(140, 1) },
  ]);
  const { residuals, curves } = fit.diagnose();
  expect(residuals.filter(({ output }) => output === 'Y (KIND 1)')).toHaveLength(60);
  const first = curves.filter(({ output }) => output === 'Y (KIND 1)');
  expect(first.map(({ time, individual }) => individual + time)).toEqual(first.map(() => expect.closeTo(level, 8)));
});
