import betainc from '@stdlib/math-base-special-betainc';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  chiSquareTail,
  logNormalCdf,
  normalCdf,
  normalQuantile,
  tCdf,
  tQuantile,
} from '../../src/numerics/distributions.ts';

describe('against R’s pnorm, pt, qt and pchisq', () => {
  test.each([
    ['log Φ(-40)', logNormalCdf(-40), -804.608442013754],
    ['log Φ(8)', logNormalCdf(8), -6.22096057427179e-16],
    ['Φ(-10)', normalCdf(-10), 7.61985302416053e-24],
    ['pt(-30, 5)', tCdf(-30, 5), 3.85932431024802e-7],
    ['pt(-8, 121.93)', tCdf(-8, 121.93), 4.08270918451593e-13],
    ['pt(-1e-5, 3)', tCdf(-1e-5, 3), 0.499996324474031],
    ['pt(-2, 1e7)', tCdf(-2, 1e7), 0.0227501454459215],
    ['pt(-12, 1e8)', tCdf(-12, 1e8), 1.77657548213449e-33],
    ['pt(-3, 0.5)', tCdf(-3, 0.5), 0.183654077992972],
    ['qt(0.975, 1)', tQuantile(0.975, 1), 12.7062047361747],
    ['qt(0.975, 2.5)', tQuantile(0.975, 2.5), 3.57465484200369],
    ['qt(0.975, 30)', tQuantile(0.975, 30), 2.04227245630124],
    ['qt(0.975, 1e5)', tQuantile(0.975, 1e5), 1.95998770753461],
    ['qt(0.975, 1e8)', tQuantile(0.975, 1e8), 1.95996400826277],
    ['qt(1e-10, 7)', tQuantile(1e-10, 7), -53.8355794846738],
    ['χ² above 200 on 3', chiSquareTail(200, 3), 4.21854110719204e-43],
    ['χ² above 0.001 on 1', chiSquareTail(0.001, 1), 0.97477287936996],
    ['χ² above 3 on 0.5', chiSquareTail(3, 0.5), 0.0334164441589791],
    ['χ² above 1200 on 1000', chiSquareTail(1200, 1000), 1.22559423306229e-5],
  ])('%s', (_, ours, theirs) => expect(ours / theirs).toBeCloseTo(1, 7));
});

test('t with infinite df is normal, and with none does not exist', () => {
  expect(tCdf(-2, Infinity)).toBe(normalCdf(-2));
  expect(tQuantile(0.975, Infinity)).toBe(normalQuantile(0.975));
  expect([tCdf(1, Number.NaN), tQuantile(0.9, Number.NaN), tQuantile(1, Number.NaN)]).toEqual([NaN, NaN, NaN]);
});

test('the ends of the range', () => {
  expect([tCdf(-Infinity, 4), tCdf(Infinity, 4), tQuantile(0, 4), tQuantile(1, 4)]).toEqual([
    0,
    1,
    -Infinity,
    Infinity,
  ]);
  expect([chiSquareTail(-1, 2), chiSquareTail(Infinity, 2)]).toEqual([1, 0]);
});

test('the t quantile inverts the distribution', () => {
  const between = (min, max) => fc.double({ min, max, noNaN: true });
  fc.assert(
    fc.property(between(-12, -0.001), between(0, 6), (logP, logDf) => {
      expect(tCdf(tQuantile(10 ** logP, 10 ** logDf), 10 ** logDf) / 10 ** logP).toBeCloseTo(1, 6);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('the t distribution at usual degrees of freedom agrees with the incomplete beta function', () => {
  const between = (min, max) => fc.noBias(fc.integer({ min: 1000 * min, max: 1000 * max })).map((x) => x / 1000);
  fc.assert(
    fc.property(between(0, 12), between(20, 5000), (t, df) => {
      const tails = betainc((t * t) / (df + t * t), 0.5, df / 2, true, true);
      expect(tCdf(-t, df) / (tails / 2)).toBeCloseTo(1, 10);
    }),
    { seed: 1, numRuns: 500 },
  );
});
