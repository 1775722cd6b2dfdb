import fc from 'fast-check';
import { expect, it } from 'vitest';
import { transitionProbabilities } from '../../src/numerics/matrix-exponential.ts';

it('agrees with the closed form for two states, and with its derivatives, however fast the chain', () => {
  const rate = fc.double({ min: -3, max: 12, noNaN: true }).map((power) => 10 ** power);
  const property = fc.property(rate, rate, (a, b) => {
    // The jets are by log a. The chance of having left the first state at time 1 is share · (1 − decay).
    const [share, decay] = [a / (a + b), Math.exp(-a - b)];
    const left = -Math.expm1(-a - b);
    const bySlope = share * (1 - share);
    const first = bySlope * left + share * a * decay;
    const second = bySlope * ((1 - 2 * share) * left + 2 * a * decay) + share * a * (1 - a) * decay;
    const rates = Float64Array.of(-a, -a, -a, a, a, a, b, 0, 0, -b, 0, 0);
    const jets = transitionProbabilities(rates, 2, 1, { directions: 1, width: 3 });
    expect([...jets.subarray(3, 6)]).toEqual([share * left, first, second].map((value) => expect.closeTo(value, 11)));
    expect(transitionProbabilities(Float64Array.of(-a, a, b, -b), 2, 1)[1] / (share * left)).toBeCloseTo(1, 11);
  });
  fc.assert(property, { seed: 1 });
});
