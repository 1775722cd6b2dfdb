import { expect, test } from 'vitest';
import { gaussHermite } from '../../src/numerics/gauss-hermite.ts';

test.each([1, 2, 5, 20, 100])('%d nodes give the moments of the normal distribution', (count) => {
  const { nodes, weights } = gaussHermite(count);
  // E z^k is (k − 1)!! for even k.
  for (let power = 0, moment = 1; power < Math.min(2 * count, 60); power += 2, moment *= power - 1) {
    expect(nodes.reduce((sum, node, at) => sum + weights[at] * node ** power, 0) / moment).toBeCloseTo(1, 10);
  }
  expect(nodes.reduce((sum, node, at) => sum + weights[at] * node, 0)).toBeCloseTo(0, 12);
});
