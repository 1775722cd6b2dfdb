import { expect, test } from 'vitest';
import { nearest, suggest } from '../../src/errors/suggest.ts';

test.each([
  ['CL', 'Cl'],
  ['WTT', 'WT'],
  ['tiem', 'time'],
  ['grup', 'group'],
  ['log-rank', 'logrank'],
  ['max_combo', 'maxcombo'],
  ['medianSurvial', 'medianSurvival'],
  ['negativebinomal', 'negativeBinomial'],
])('%s is a misspelling of %s', (written, meant) => expect(nearest(written, ['other', meant])).toBe(meant));

test.each([
  ['rmst', 'rms'],
  ['rmse', 'rms'],
  ['cox', 'max'],
  ['mode', 'mean'],
  ['hommel', 'holm'],
  ['gee', 'sd'],
  ['ar2', 'ar1'],
  ['meanSurvival', 'medianSurvival'],
  ['hazardRate', 'hazardRatio'],
  ['nominal', 'binomial'],
  ['THETA12', 'THETA1'],
  ['THETA11', 'THETA1'],
])('%s is another thing than %s', (written, other) =>
  expect(suggest(written, [other])).toBe(`; the choices are ${other}`),
);

test('a long list keeps the likest names', () => {
  const names = [...Array.from({ length: 30 }, (_, at) => `parameter${at}`), 'Ac'];
  expect(suggest('Ad', names)).toMatch(/, Ac, …$/);
});
