import { expect, test } from 'vitest';
import { chanceAbove } from '../../src/numerics/correlated-maximum.ts';

const matrix = (a, b, c) => [
  [1, a, b],
  [a, 1, c],
  [b, c, 1],
];

// Three correlations, a level, and the tail by mvtnorm's TVPACK.
test.each([
  [0.86, 0.94, 0.93, -1, 0.899112],
  [0.86, 0.94, 0.93, 2.2, 0.0232572],
  [0.86, 0.94, 0.93, 4, 6.61266e-5],
  [0.3, 0.6, 0.1, -1, 0.98034],
  [0.3, 0.6, 0.1, 2.2, 0.0376953],
  [0.3, 0.6, 0.1, 4, 9.38154e-5],
  [Math.SQRT1_2, Math.SQRT1_2, 0, -1, 0.974829],
  [Math.SQRT1_2, Math.SQRT1_2, 0, 2.2, 0.0335144],
  [Math.SQRT1_2, Math.SQRT1_2, 0, 4, 8.98703e-5],
  [0.999, 0.9, 0.91, -1, 0.885236],
  [0.999, 0.9, 0.91, 2.2, 0.0203007],
  [0.999, 0.9, 0.91, 4, 5.42342e-5],
])('normals correlated by %d, %d and %d pass %d', (a, b, c, level, tail) =>
  expect(Math.abs(chanceAbove(level, matrix(a, b, c)) / tail - 1)).toBeLessThan(1e-3),
);

test('two independent normals are both negative a quarter of the time, even if one is listed twice', () => {
  expect(
    chanceAbove(0, [
      [1, 0],
      [0, 1],
    ]),
  ).toBeCloseTo(0.75, 4);
  expect(chanceAbove(0, matrix(1, 0, 0))).toBeCloseTo(0.75, 4);
  expect(chanceAbove(2, matrix(1 - 1e-16, 0, 0))).toBeCloseTo(1 - 0.97724987 ** 2, 4);
});
