import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fromFree, scaleRange, scaleSlope, toFree } from '../../src/numerics/scale.ts';

describe.each([
  [{ kind: 'identity' }, [-Infinity, Infinity], 1],
  [{ kind: 'log' }, [0, Infinity], Math.E],
  [{ kind: 'fisher' }, [-1, 1], 0.761594],
  [{ kind: 'logit', min: 2, max: 12 }, [2, 12], 9.310586],
  [{ kind: 'probit', min: 0, max: 1 }, [0, 1], 0.841345],
])('the scale %o', (scale, range, atOne) => {
  it('covers its range', () => {
    expect(scaleRange(scale)).toEqual(range);
    expect(fromFree(scale, 1)).toBeCloseTo(atOne, 5);
  });

  it('goes there and back, with the slope of a central difference', () => {
    const holds = (free) => {
      const value = fromFree(scale, free);
      expect(toFree(scale, value)).toBeCloseTo(free, 9);
      expect(scaleSlope(scale, value)).toBeCloseTo(
        (fromFree(scale, free + 1e-5) - fromFree(scale, free - 1e-5)) / 2e-5,
        6,
      );
    };
    fc.assert(fc.property(fc.double({ min: -4, max: 4, noNaN: true }), holds), { seed: 1 });
  });
});
