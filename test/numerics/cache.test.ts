import { expect, it } from 'vitest';
import { BoundedCache, contentKey } from '../../src/numerics/cache.ts';

it('forgets the key that has gone unused longest', () => {
  const cache = new BoundedCache(2);
  const computed = [];
  for (const key of 'abacab') {
    expect(cache.get(key, () => computed.push(key) && key)).toBe(key);
  }
  expect(computed.join('')).toBe('abcb');
});

it('tells the infinities, NaN and null apart', () => {
  expect(new Set([Infinity, -Infinity, Number.NaN, null].map((value) => contentKey({ value }))).size).toBe(4);
});
