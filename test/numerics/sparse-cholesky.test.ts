import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compressRows } from '../../src/numerics/compress-rows.ts';
import { cholesky, choleskyInverse, choleskySolve, logDeterminant } from '../../src/numerics/dense.ts';
import {
  analysePattern,
  positionOf,
  selectedInverse,
  sparseCholesky,
  sparseLogDeterminant,
  sparseSolveLower,
  sparseSolveUpper,
} from '../../src/numerics/sparse-cholesky.ts';

const ORDER = 14;
const clique = fc
  .uniqueArray(fc.nat(ORDER - 1), { minLength: 3, maxLength: 3 })
  .map((rows) => rows.sort((a, b) => a - b));

test('the sparse factor, solves and inverse agree with the dense ones', () => {
  fc.assert(
    fc.property(fc.array(clique, { minLength: 1, maxLength: 10 }), (cliques) => {
      const pattern = analysePattern(ORDER, Int32Array.from(cliques.flat()), 3, Infinity);
      const [dense, sparse] = [new Float64Array(ORDER * ORDER), new Float64Array(pattern.row.length)];
      const add = (i, j, value) => {
        dense[i * ORDER + j] += value;
        sparse[positionOf(pattern, i, j)] += value;
      };
      for (let i = 0; i < ORDER; i++) {
        add(i, i, 1);
      }
      for (const rows of cliques) {
        for (const i of rows) {
          for (const j of rows) {
            if (j <= i) {
              add(i, j, Math.cos(i) * Math.cos(j));
            }
          }
        }
      }
      cholesky(dense, ORDER);
      sparseCholesky(pattern, sparse);
      expect(sparseLogDeterminant(pattern, sparse)).toBeCloseTo(logDeterminant(dense, ORDER), 10);
      const solved = new Float64Array(ORDER).map((_, i) => i);
      const expected = solved.slice();
      choleskySolve(dense, ORDER, expected);
      sparseSolveLower(pattern, sparse, solved, 1);
      sparseSolveUpper(pattern, sparse, solved, 1);
      const [inverse, selected] = [dense.slice(), sparse.slice()];
      choleskyInverse(dense, ORDER, inverse);
      selectedInverse(pattern, sparse, selected);
      for (let j = 0; j < ORDER; j++) {
        expect(solved[j]).toBeCloseTo(expected[j], 10);
        for (let at = pattern.start[j]; at < pattern.start[j + 1]; at++) {
          expect(selected[at]).toBeCloseTo(inverse[pattern.row[at] * ORDER + j], 10);
        }
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('too much work is refused', () => {
  expect(analysePattern(4, Int32Array.of(0, 1, 2, 3), 4, 10)).toBeUndefined();
});

test('compressed rows are as many as the rank, and keep the cross-product', () => {
  const rows = compressRows(Float64Array.of(1, 2, 3, 4, 0, 0, 0, 0, 2, 4, 6, 8, 1, 0, 0, 1), 4);
  const product = (a, b) => rows[a] * rows[b] + rows[4 + a] * rows[4 + b];
  expect(rows).toHaveLength(2 * 4);
  for (const [a, b, sum] of [
    [0, 0, 30],
    [0, 2, 60],
    [1, 1, 0],
    [2, 3, 10],
    [3, 3, 2],
  ]) {
    expect(product(a, b)).toBeCloseTo(sum, 10);
  }
});
