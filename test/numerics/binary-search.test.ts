import fc from 'fast-check';
import { expect, it } from 'vitest';
import { firstWhere } from '../../src/numerics/binary-search.ts';

it('finds the first number that passes, asking only inside the range, also past 32 bits', () => {
  const whole = fc.oneof(fc.nat(8), fc.integer({ min: 0, max: 2 ** 50 }));
  const property = fc.property(whole, whole, whole, (start, length, threshold) => {
    const found = firstWhere(start, start + length, (at) => {
      expect(at >= start && at < start + length).toBe(true);
      return at >= threshold;
    });
    expect(found).toBe(Math.min(Math.max(threshold, start), start + length));
  });
  fc.assert(property, { seed: 1 });
});
