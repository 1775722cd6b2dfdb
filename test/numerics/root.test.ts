import { expect, test } from 'vitest';
import { findRoot } from '../../src/numerics/root.ts';

test.each([
  ['a rising curve', (x) => x ** 3 - 2, Math.cbrt(2)],
  ['a falling one', (x) => Math.exp(-x) - 0.5, Math.LN2],
  ['one that is infinite at an end', (x) => Math.log(x) + 3, Math.exp(-3)],
  ['one that is infinite over a stretch', (x) => (x > 2 ? Infinity : x - 1.5), 1.5],
  ['a steep one', (x) => Math.exp(20 * x) - 3, Math.log(3) / 20],
])('it finds the root of %s', (_, f, root) => expect(findRoot(f, 0, 10)).toBeCloseTo(root, 9));

test('with no root it gives the nearer end', () => {
  expect([findRoot((x) => x + 1, 0, 10), findRoot((x) => x - 11, 0, 10)]).toEqual([0, 10]);
});
