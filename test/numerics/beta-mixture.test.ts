import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  betaAbove,
  betaDifferenceAbove,
  highestBeta,
  integratedDifferenceAbove,
  mirroredBeta,
} from '../../src/numerics/beta-mixture.ts';
import { summedDifferenceAbove } from '../../src/numerics/beta-sums.ts';
import { highestNormal, normalAbove, normalDifference } from '../../src/numerics/normal-mixture.ts';

const beta = (a, b) => [{ weight: 1, a, b }];
const powerOfTen = (min, max) => fc.integer({ min: 100 * min, max: 100 * max }).map((power) => 10 ** (power / 100));
const shape = powerOfTen(-6, 6);
const mixture = fc
  .array(fc.record({ a: shape, b: shape }), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.map((part) => ({ ...part, weight: 1 / parts.length })));
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 300 });

// R: integrate(function(u) pbeta(qbeta(u, c, d) + margin, a, b, lower.tail = FALSE), 0, 1), in pieces.
test.each([
  [13, 29, 6, 16, 0.05, 0.466072906055048],
  [0.5, 30.5, 0.5, 20.5, 0, 0.43655657223758],
  [0.5, 30.5, 0.5, 20.5, -0.01, 0.639679171447426],
  [0.01, 12.01, 1.01, 9.01, -0.1, 0.611202158233118],
  [20.2, 0.2, 0.3, 4, 0.9, 0.741230701944058],
  [3101, 1901, 3001, 2001, 0.015, 0.695692423575715],
  [2, 4000, 1, 9000, 1e-4, 0.792429268934608],
  [7, 15, 2.5e8, 7.5e8, 0.02, 0.669495975383526],
  [0.05, 10, 0.1, 10, 1e-12, 0.324057078737659],
])('beta(%s, %s) less beta(%s, %s) is above %s as in R', (a, b, c, d, margin, expected) => {
  expect(betaDifferenceAbove(beta(a, b), beta(c, d), margin)).toBeCloseTo(expected, 9);
});

test('the finite sum, which needs two whole shapes, agrees with the integral', () => {
  const whole = powerOfTen(0, 2.39).map(Math.round);
  const any = powerOfTen(-6, 2.39);
  const margin = fc.oneof(fc.constant(0), powerOfTen(-3, -0.01));
  holds(whole, any, any, whole, margin, (a, b, c, d, margin) => {
    const integral = integratedDifferenceAbove(beta(a, b), beta(c, d), margin);
    expect(summedDifferenceAbove({ a, b }, { a: c, b: d }, margin)).toBeCloseTo(integral, 9);
  });
});

test('of the variables beta(a, 1), each is the highest in proportion to its a', () => {
  holds(fc.array(powerOfTen(-9, 9), { minLength: 2, maxLength: 5 }), (shapes) => {
    const total = shapes.reduce((sum, a) => sum + a);
    highestBeta(shapes.map((a) => beta(a, 1))).forEach((chance, at) => {
      expect(chance).toBeCloseTo(shapes[at] / total, 9);
    });
  });
});

test('the chances of being the highest add up to 1', () => {
  holds(fc.array(mixture, { minLength: 2, maxLength: 4 }), (mixtures) => {
    expect(highestBeta(mixtures).reduce((sum, chance) => sum + chance)).toBeCloseTo(1, 9);
  });
});

test('a beta exceeds a uniform variable by a margin with the chance E(X − margin)⁺', () => {
  holds(shape, shape, powerOfTen(-8, -0.01), (a, b, margin) => {
    const expected = (a / (a + b)) * betaAbove(beta(a + 1, b), margin) - margin * betaAbove(beta(a, b), margin);
    expect(betaDifferenceAbove(beta(a, b), beta(1, 1), margin)).toBeCloseTo(expected, 9);
    expect(betaDifferenceAbove(beta(1, 1), mirroredBeta(beta(a, b)), margin)).toBeCloseTo(expected, 9);
  });
});

test('the higher of two normal mixtures is as their difference says, in any units', () => {
  const part = fc.record({ weight: fc.constant(0.5), mean: fc.integer({ min: -20, max: 20 }), sd: powerOfTen(-3, 3) });
  holds(fc.tuple(part, part), fc.tuple(part, part), powerOfTen(-12, 12), (x, y, unit) => {
    const scaled = [x, y].map((parts) => parts.map((one) => ({ ...one, mean: one.mean * unit, sd: one.sd * unit })));
    expect(highestNormal(scaled)[0]).toBeCloseTo(normalAbove(normalDifference(x, y), 0), 9);
  });
});
