import { expect, test } from 'vitest';
import { mean, quantile, standardDeviation, wilsonInterval } from '../../src/numerics/summaries.ts';

test('quantiles are R’s type 7', () => {
  expect(quantile([9, 1, 4, 4, 20], 0.1)).toBeCloseTo(2.2, 12);
  expect(quantile([9, 1, 4, 4, 20], 0.8)).toBeCloseTo(11.2, 12);
  expect([quantile([9, 1], 0), quantile([9, 1], 1), quantile([], 0.5)]).toEqual([1, 9, NaN]);
});

test('equal values have exactly their mean and no spread', () => {
  expect([mean([0.1, 0.1, 0.1]), standardDeviation([0.1, 0.1, 0.1])]).toEqual([0.1, 0]);
});

test('the spread survives a large mean, and needs two values', () => {
  expect(standardDeviation([1e9 + 1, 1e9 + 2, 1e9 + 3])).toBe(1);
  expect(standardDeviation([4])).toBeNaN();
});

test('Wilson’s interval is that of prop.test(7, 20, correct = FALSE)', () => {
  const { lower, upper } = wilsonInterval(7, 20);
  expect(lower).toBeCloseTo(0.181191824101082, 12);
  expect(upper).toBeCloseTo(0.567145723314764, 12);
  expect([wilsonInterval(0, 20).lower, wilsonInterval(20, 20).upper]).toEqual([0, 1]);
});
