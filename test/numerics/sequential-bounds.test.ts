import { expect, test } from 'vitest';
import { normalQuantile } from '../../src/numerics/distributions.ts';
import { sequentialBound } from '../../src/numerics/sequential-bounds.ts';
import reference from '../fixtures/outcomes/reference.json';

const looksOf = (spent, information) => spent.map((value, look) => ({ spent: value, information: information[look] }));

test.each(reference.bounds)('bounds are rpact’s (%#)', ({ sides, spent, information, bounds }) => {
  const looks = looksOf(spent, information);
  const ours = looks.map((_, look) => sequentialBound(looks.slice(0, look + 1), sides as 1 | 2));
  expect(ours).toEqual(bounds.map((bound) => expect.closeTo(bound, 4)));
});

test('looks with the same information are as one look, erring on the safe side', () => {
  const bound = sequentialBound(looksOf([0.005, 0.015, 0.025], [80, 80, 80]), 1);
  expect(bound).toBeGreaterThanOrEqual(-normalQuantile(0.025) - 1e-6);
  expect(bound).toBeCloseTo(-normalQuantile(0.025), 3);
});

test('information that falls gives the bound of the same rise', () => {
  const spent = [0.01, 0.025];
  expect(sequentialBound(looksOf(spent, [100, 90]), 1)).toBe(sequentialBound(looksOf(spent, [90, 100]), 1));
});

test('a look that spends nothing cannot be crossed, and costs the next nothing', () => {
  expect(sequentialBound(looksOf([0], [1]), 1)).toBe(Infinity);
  expect(sequentialBound(looksOf([0, 0.025], [1, 100]), 1)).toBeCloseTo(1.959964, 6);
});
