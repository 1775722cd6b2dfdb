import { describe, expect, it } from 'vitest';
import { fileSource } from '../../src/errors/source.ts';
import { createDeriver } from '../../src/estimate/derived.ts';
import { parseExpression } from '../../src/model/expression/parse.ts';

const FIT = {
  terms: [
    { name: 'a', estimate: 6, standardError: 0.5, df: 10 },
    { name: 'b', estimate: 2, standardError: 0.2, df: 30 },
    { name: 'held', estimate: 3, standardError: Number.NaN, df: Number.NaN, mark: 'fixed' },
    { name: 'lost', estimate: 1, standardError: Number.NaN, df: Number.NaN, mark: 'unidentified' },
    { name: 'edge', estimate: 0, standardError: Number.NaN, df: Infinity, mark: 'boundary' },
  ],
  covariance: { names: ['b', 'a'], matrix: Float64Array.of(0.04, 0.03, 0.03, 0.25) },
};

function derive(expressions) {
  const derived = Object.entries(expressions).map(([name, text]) => ({
    name,
    expression: parseExpression(fileSource('test', text)),
  }));
  return createDeriver(derived)(FIT).terms.at(-1);
}

describe('derived terms', () => {
  it('give a ratio the closed form of the delta method, and the least df', () => {
    const { estimate, standardError, df } = derive({ ratio: 'a / b' });
    expect([estimate, df]).toEqual([3, 10]);
    expect(standardError).toBeCloseTo(3 * Math.sqrt(0.25 / 36 + 0.04 / 4 - (2 * 0.03) / 12), 12);
  });

  it('follow one another back to the fitted terms, and take a fixed term as a constant', () => {
    expect(derive({ sum: 'a + b', back: 'held * (sum - b)' })).toMatchObject({ estimate: 18, standardError: 1.5 });
  });

  it('hold a term on its boundary, and have no error if nothing else counts', () => {
    expect(derive({ sum: '2*a + edge' })).toMatchObject({ standardError: 1, mark: 'boundary' });
    expect(derive({ share: 'edge / (edge + a)' })).toMatchObject({ estimate: 0, standardError: Number.NaN });
  });

  it('make up no error for a term that has none', () => {
    expect(derive({ both: 'a + lost' })).toMatchObject({ standardError: Number.NaN, mark: 'unidentified' });
  });
});
