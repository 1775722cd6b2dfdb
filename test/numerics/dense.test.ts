import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  cholesky,
  choleskyInverse,
  choleskySemidefinite,
  choleskySolve,
  logDeterminant,
  multiply,
} from '../../src/numerics/dense.ts';

const definite = fc.integer({ min: 1, max: 7 }).chain((n) =>
  fc.array(fc.integer({ min: -9, max: 9 }), { minLength: n * n, maxLength: n * n }).map((root) => {
    const matrix = new Float64Array(n * n);
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < n; j++) {
        for (let k = 0; k < n; k++) {
          matrix[i * n + j] += root[i * n + k] * root[j * n + k] + Number(i === j);
        }
      }
    }
    return { n, matrix };
  }),
);

test('solves and inverses undo the matrix', () => {
  fc.assert(
    fc.property(definite, ({ n, matrix }) => {
      const [factor, inverse, product] = [matrix.slice(), matrix.slice(), matrix.slice()];
      expect(cholesky(factor, n)).toBe(true);
      choleskyInverse(factor, n, inverse);
      multiply(matrix, inverse, n, n, n, product);
      for (let row = 0; row < n; row++) {
        choleskySolve(factor, n, matrix, row * n);
      }
      for (let at = 0; at < n * n; at++) {
        expect(product[at]).toBeCloseTo(Number(at % (n + 1) === 0), 10);
        expect(matrix[at]).toBeCloseTo(Number(at % (n + 1) === 0), 10);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a determinant too large for a double has a logarithm', () => {
  const factor = Float64Array.of(1e200, 0, 0, 0, 1e200, 0, 0, 0, 1e200);
  cholesky(factor, 3);
  expect(logDeterminant(factor, 3)).toBeCloseTo(600 * Math.LN10, 9);
});

test('singular matrices are told from impossible ones', () => {
  expect(cholesky(Float64Array.of(1, 1, 1, 1), 2)).toBe(false);
  const singular = Float64Array.of(4, 2, 0, 2, 1, 0, 0, 0, 9);
  expect(choleskySemidefinite(singular, 3)).toBe(2);
  expect([...singular]).toEqual([2, 0, 0, 1, 0, 0, 0, 0, 3]);
  expect(choleskySemidefinite(Float64Array.of(1, 0.9, 0.9, 0.9, 1, -0.9, 0.9, -0.9, 1), 3)).toBe(-1);
  expect(choleskySemidefinite(Float64Array.of(0, 0.1, 0.1, 1), 2)).toBe(-1);
});
