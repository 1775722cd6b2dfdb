import { expect, test } from 'vitest';
import { predictiveCheck } from '../../src/run/predictive-check.ts';
import { fitsOf, LINE, LINE_VALUES } from '../estimate/nonlinear/support.ts';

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
