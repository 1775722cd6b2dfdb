import { expect, test } from 'vitest';
import { correlatedTail } from '../../src/numerics/correlated-maximum.ts';
import { tCdf } from '../../src/numerics/distributions.ts';
import { maximumTTail, sharedFactorTail } from '../../src/numerics/maximum-t.ts';
import reference from '../fixtures/outcomes/reference.json';

test.each(reference.dunnett)('Dunnett’s p is mvtnorm’s for sizes $sizes', ({ sizes, t, sides, p }) => {
  const loadings = sizes.slice(1).map((n) => Math.sqrt(n / (n + sizes[0])));
  const df = sizes.reduce((sum, n) => sum + n - 1, 0);
  expect(maximumTTail(t, df, sharedFactorTail(loadings, sides as 1 | 2))).toBeCloseTo(p, 5);
});

test.each([
  [2, 10],
  [12, 40],
  [-1, 3],
])('one statistic has its own tail, at t = %d on %d df', (t, df) => {
  expect(maximumTTail(t, df, sharedFactorTail([0.7], 1)) / tCdf(-t, df)).toBeCloseTo(1, 5);
  const copies = [
    [1, 1],
    [1, 1],
  ];
  expect(maximumTTail(t, df, correlatedTail(copies)) / tCdf(-t, df)).toBeCloseTo(1, 5);
});

test.each([0, 2, 4])('the general tail agrees with quadrature to half a percent at %d', (level) => {
  const loadings = [0.5, 0.7, 0.8, 0.95];
  const correlation = loadings.map((a, i) => loadings.map((b, j) => (i === j ? 1 : a * b)));
  expect(correlatedTail(correlation)(level) / sharedFactorTail(loadings, 1)(level)).toBeCloseTo(1, 2);
});
