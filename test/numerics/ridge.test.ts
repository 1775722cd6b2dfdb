import { expect, it } from 'vitest';
import { ridgeCholesky, shrinkCorrelations } from '../../src/numerics/ridge.ts';

const schedule = { first: 0.25, growth: 2, limit: 100 };
const withCovariance = (value) => Float64Array.of(1, value, value, 1);

it('takes the first ridge that is above minus the least eigenvalue', () => {
  const factor = new Float64Array(4);
  expect(ridgeCholesky(withCovariance(0.5), 2, factor, schedule)).toBe(0);
  expect(ridgeCholesky(withCovariance(3), 2, factor, schedule)).toBe(4);
  expect([...factor]).toEqual([5 ** 0.5, 0, 3 / 5 ** 0.5, 3.2 ** 0.5].map((value) => expect.closeTo(value, 12)));
  expect(ridgeCholesky(withCovariance(Number.NaN), 2, factor, schedule)).toBeNaN();
});

it('shrinks correlations and keeps variances', () => {
  expect([...shrinkCorrelations(withCovariance(1.2), 2, 0).shrunk]).toEqual([...withCovariance(0.9 * 0.9 * 1.2)]);
  expect(shrinkCorrelations(withCovariance(20), 2, 0, 0.1)).toBeUndefined();
});
