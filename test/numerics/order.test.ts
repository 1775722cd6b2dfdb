import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ascendingOrder, ranking } from '../../src/numerics/order.ts';

test('it agrees with a comparison sort, whatever the values', () => {
  const value = fc.oneof(fc.double(), fc.integer({ min: 0, max: 3 }));
  const values = fc.oneof(fc.array(value, { maxLength: 200, size: 'max' }), fc.array(fc.integer(), { maxLength: 200 }));
  fc.assert(
    fc.property(values, (list) => {
      const present = [...list.keys()].filter((index) => !Number.isNaN(list[index]));
      expect([...ascendingOrder(new Float64Array(list))]).toEqual(present.sort((a, b) => list[a] - list[b] || 0));
      const ranks = [1, 2, 7, 50, 201];
      // Adding 0 makes the two zeros, which have one rank, alike.
      expect(ranks.map(ranking(new Float64Array(list))).map((found) => found + 0)).toEqual(
        ranks.map((rank) => list[present[rank - 1]] + 0),
      );
      expect(ranking(new Float64Array(list))(present.length + 1)).toBeUndefined();
    }),
    { seed: 1, numRuns: 300, examples: [[[0, 5e-324, 0]], [[NaN]], [[-1e308, 1e308, 0]]] },
  );
});
