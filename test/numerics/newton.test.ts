import fc from 'fast-check';
import { expect, it } from 'vitest';
import { backtrackShare, NewtonBracket, takeHalvedStep } from '../../src/numerics/newton.ts';

it('finds the root of an arc tangent, from which plain Newton steps run away', () => {
  const property = fc.property(fc.double({ min: -1e4, max: 1e4, noNaN: true }), (root) => {
    const bracket = new NewtonBracket(1);
    const stepAt = (x) => Math.atan(root - x) * (1 + (root - x) ** 2);
    let x = 0;
    for (let steps = 0; steps < 60 && Math.abs(stepAt(x)) > 1e-9; steps++) {
      x = bracket.next(x, stepAt(x));
    }
    expect(x).toBeCloseTo(root, 8);
  });
  fc.assert(property, { seed: 1 });
});

it('halves a step until the objective is defined and no higher', () => {
  const point = Float64Array.of(3);
  const objective = () => point[0] - Math.log(point[0]);
  expect(takeHalvedStep(point, Float64Array.of(-8), objective(), objective)).toBe(1);
});

it('backtracks to the minimum of a parabola', () => {
  // (x − 0.3)² changes by 0.4 from 0 to 1, where its slope at 0 predicts −0.6.
  expect(backtrackShare(0.4, -0.6)).toBeCloseTo(0.3, 14);
  expect(backtrackShare(Number.NaN, -0.6)).toBe(0.1);
});
