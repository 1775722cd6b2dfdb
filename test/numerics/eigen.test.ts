import fc from 'fast-check';
import { expect, test } from 'vitest';
import { symmetricEigen } from '../../src/numerics/eigen.ts';

test('eigenvectors are orthonormal, and with their values give the matrix back', () => {
  const entries = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 36, maxLength: 36 });
  const property = fc.property(fc.integer({ min: 1, max: 6 }), entries, (n, drawn) => {
    const entry = (i, j) => drawn[Math.min(i, j) * n + Math.max(i, j)];
    const matrix = Float64Array.from({ length: n * n }, (_, at) => entry(Math.floor(at / n), at % n));
    const [values, vectors] = [new Float64Array(n), new Float64Array(n * n)];
    symmetricEigen(matrix, n, values, vectors);
    const product = (i, j, weights) =>
      weights.reduce((sum, weight, k) => sum + weight * vectors[k * n + i] * vectors[k * n + j], 0);
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < n; j++) {
        expect(product(i, j, values)).toBeCloseTo(entry(i, j), 11);
        expect(product(i, j, new Float64Array(n).fill(1))).toBeCloseTo(i === j ? 1 : 0, 12);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
