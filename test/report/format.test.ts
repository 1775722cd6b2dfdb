import { expect, it } from 'vitest';
import {
  formatCount,
  formatInterval,
  formatNumber,
  formatPercent,
  joinWith,
  listOf,
  shorten,
} from '../../src/report/format.ts';
import { binomialBand } from '../../src/report/run/band.ts';

it('rounds no share to all or to none', () => {
  expect([0, 0.0001, 0.089, 0.9999, 1].map(formatPercent)).toEqual(['0%', '<0.1%', '8.9%', '>99.9%', '100%']);
});

it('gives three digits, but never rounds a whole number', () => {
  const values = [0.012345, -2.8, 12345.6, 999.7, 40, 1.234e-7, null];
  expect(values.map((value) => formatNumber(value))).toEqual(['0.0123', '-2.80', '12346', '1000', '40', '1.23e-7', '']);
});

it('says which end of an interval is open', () => {
  expect([formatInterval(1, 2), formatInterval(1, null), formatInterval(null, 2)]).toEqual([
    '1 to 2',
    'above 1',
    'below 2',
  ]);
});

it('cuts long lists and names, but no character in two', () => {
  expect(listOf(['a', 'b', 'c', 'd'], 3)).toBe('a, b and 2 more');
  expect(shorten('😀😀😀😀', 3)).toBe('😀😀…');
});

it('gives the band of false positives that a level allows', () => {
  // R: the counts x for which prop.test(x, 1000, correct = FALSE)$conf.int holds 0.05 are 37 to 63.
  const [lower, upper] = binomialBand(0.05, 1000);
  expect([Math.ceil(1000 * lower), Math.floor(1000 * upper)]).toEqual([37, 63]);
});

it('writes counts and lists as British English does', () => {
  for (const count of [0, 7, 999, 1000, 12345.6789, 0.12345, -1234567, 1e15]) {
    expect(formatCount(count)).toBe(count.toLocaleString('en-GB'));
  }
  for (const items of [[], ['a'], ['a', 'b'], ['a', 'b', 'c']]) {
    expect(joinWith('and', items)).toBe(new Intl.ListFormat('en-GB').format(items));
    expect(joinWith('or', items)).toBe(new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(items));
  }
});
