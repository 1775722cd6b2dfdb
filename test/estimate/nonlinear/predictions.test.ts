import { expect, test } from 'vitest';
import { csv, fitData, LINE } from './support.ts';

const FIXED = 'method: focei, fixed: {base_pop: 20, omega_base: 4, slope: 0.5, a: 3}';
const predictionsOf = async (data) => (await fitData(LINE, csv(data), FIXED)).diagnose().predictions;

test('in a linear model, CWRES and NPDE are the residuals times the symmetric inverse root of their covariance', async () => {
  const [first, second, alone] = await predictionsOf('ID,TIME,y 1,0,24 1,1,. 1,2,27 2,0,15');
  const mode = (5 * 16) / (16 + 9 / 2);
  expect(second).toMatchObject({ row: 3, id: '1', time: 2, output: 'y', observed: 27, PRED: 21 });
  expect([second.IPRED, second.IWRES]).toEqual([21 + mode, (6 - mode) / 3].map((value) => expect.closeTo(value, 8)));
  // By R's eigen(16 + diag(9, 2)), for the residuals 4 and 6.
  for (const [row, expected] of [
    [first, 0.4475354761],
    [second, 1.1142021428],
    [alone, -1],
  ]) {
    expect(row.CWRES).toBeCloseTo(expected, 8);
    // Three standard errors of a quantile of 1,000 draws.
    expect(Math.abs(row.NPDE - expected)).toBeLessThan(0.15);
  }
});

test('a censored value has predictions and no residual, and an outlier has a finite NPDE', async () => {
  const [censored, outlier] = await predictionsOf('ID,TIME,y,CENS 1,0,18,1 1,2,90,0');
  expect(censored.PRED).toBe(20);
  expect([censored.IWRES, censored.CWRES, censored.NPDE]).toEqual([undefined, undefined, undefined]);
  expect(outlier.CWRES).toBeCloseTo(69 / 5, 8);
  // qnorm(1 - 1/2000)
  expect(outlier.NPDE).toBeCloseTo(3.290527, 6);
});
