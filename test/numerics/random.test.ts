import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { chiSquareTail, normalCdf } from '../../src/numerics/distributions.ts';
import { branch, createRandom, normalAt, permutation, streamAt, uniformAt } from '../../src/numerics/random.ts';

const stream = streamAt(1, 'test');

/** Pearson's test that cells are equally likely. Too even a spread fails as well. */
function expectEven(cells, draws, cellOf) {
  const counts = new Float64Array(cells);
  for (let draw = 0; draw < draws; draw++) {
    counts[cellOf(draw)]++;
  }
  const statistic = counts.reduce((sum, count) => sum + (count - draws / cells) ** 2, 0) / (draws / cells);
  const p = chiSquareTail(statistic, cells - 1);
  expect(Math.min(p, 1 - p)).toBeGreaterThan(1e-4);
}

const pair = (a, b) => 32 * Math.floor(32 * a) + Math.floor(32 * b);

describe('addressed draws', () => {
  it.each([
    ['rows', (i) => pair(uniformAt(stream, 2 * i, 0), uniformAt(stream, 2 * i + 1, 0))],
    ['columns', (i) => pair(uniformAt(stream, 0, 2 * i), uniformAt(stream, 0, 2 * i + 1))],
    ['a row and its columns', (i) => pair(uniformAt(stream, i, 0), uniformAt(stream, i, 1))],
    ['replicates', (i) => pair(uniformAt(branch(stream, 2 * i), 0, 0), uniformAt(branch(stream, 2 * i + 1), 0, 0))],
    ['low bits', (i) => pair((uniformAt(stream, i, 0) * 2 ** 27) % 1, (uniformAt(stream, i, 1) * 2 ** 27) % 1)],
  ])('are independent between neighbouring %s', (_, cellOf) => expectEven(1024, 500_000, cellOf));

  it('are independent between neighbouring seeds and names', () => {
    const first = (...address) => uniformAt(streamAt(...address), 0, 0);
    expectEven(1024, 10_000, (i) => pair(first(2 * i, 'a'), first(2 * i + 1, 'a')));
    expectEven(1024, 10_000, (i) => pair(first(1, `${i}`), first(1, `${i}1`, '')));
    expect(first(1, 'ab', 'c')).not.toBe(first(1, 'a', 'bc'));
  });

  it('are normal in the body and in the tails', () => {
    expectEven(1000, 1e6, (i) => Math.floor(1000 * normalCdf(normalAt(stream, i >> 3, i & 7))));
    const draws = 8e6;
    const limits = [3, 3.654, 4, 4.5];
    const beyond = limits.map(() => 0);
    for (let draw = 0; draw < draws; draw++) {
      const size = Math.abs(normalAt(stream, draw, 9));
      for (let limit = 0; size > limits[limit]; limit++) {
        beyond[limit]++;
      }
    }
    for (const [index, limit] of limits.entries()) {
      const expected = 2 * draws * normalCdf(-limit);
      expect(Math.abs(beyond[index] - expected)).toBeLessThan(4 * Math.sqrt(expected));
    }
  });

  it('go on without repeating when read in order', () => {
    const random = createRandom(stream);
    const draws = Float64Array.from({ length: 1 << 18 }, () => random.uniform());
    expectEven(1024, 1 << 16, (i) => pair(draws[i], draws[i + (1 << 16)]));
  });
});

describe('permutation', () => {
  it('has every number once', () => {
    const isWhole = (seed, count) =>
      permutation(streamAt(seed), count)
        .sort()
        .every((value, index) => value === index);
    fc.assert(fc.property(fc.nat(), fc.nat(200), isWhole), { seed: 1 });
  });

  it('makes every order equally likely', () => {
    const orders = ['012', '021', '102', '120', '201', '210'];
    expectEven(6, 30_000, (i) => orders.indexOf(permutation(branch(stream, i), 3).join('')));
  });
});
