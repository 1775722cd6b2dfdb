import { describe, expect, test } from 'vitest';
import { labelIn } from '../../src/keys/variants.ts';
import { STATISTICS } from '../../src/outcomes/statistics/table.ts';
import { SUMMARIES } from '../../src/outcomes/summaries/table.ts';
import { momentsOf, welchTest } from '../../src/outcomes/tests/means.ts';
import { fisherTest, mcnemarTest, scoreTest } from '../../src/outcomes/tests/proportions.ts';
import { GROUP_TESTS } from '../../src/outcomes/tests/table.ts';
import { exponentiated } from '../../src/outcomes/tests/test.ts';
import { OUTCOME_KINDS } from '../../src/outcomes/values/table.ts';
import { COMPARISON } from '../../src/scenario/schema/comparisons.ts';
import { ENDPOINT, OUTCOME } from '../../src/scenario/schema/outcomes.ts';
import { MODEL, planOf } from './support.ts';

describe('the tables of variants', () => {
  test.each([
    ['tests', GROUP_TESTS, COMPARISON],
    ['summaries', SUMMARIES, OUTCOME],
    ['kinds of outcome', OUTCOME_KINDS, OUTCOME],
    ['statistics', STATISTICS, ENDPOINT],
  ])('no key of the %s is overwritten by another of its name', (_, table, { properties }) => {
    for (const [key, schema] of Object.values(table).flatMap(({ keys = {} }) => Object.entries(keys))) {
      expect(properties[key], key).toBe(schema);
    }
  });

  test("a statistic's usual tests exist, and suit it", () => {
    for (const statistic of Object.values(STATISTICS)) {
      for (const name of Object.values(statistic.usualTests ?? {})) {
        expect(GROUP_TESTS[name]?.suits(statistic), `${name} of a ${statistic.label}`).toBe(true);
      }
    }
  });

  test('a stored name that no table has is its own label', () =>
    expect(['t', 'constructor'].map((name) => labelIn(GROUP_TESTS, name))).toEqual([
      "Student's t test",
      'constructor',
    ]));
});

describe("a test's standard error", () => {
  const groups = [
    { count: 15, n: 40 },
    { count: 8, n: 38 },
  ] as const;
  const welch = welchTest(momentsOf({ values: [1, 2, 6] }), momentsOf({ values: [3, 5] }));
  test('of means is the root of 7/3 + 2/2', () => expect(welch.standardError).toBeCloseTo(Math.sqrt(10 / 3), 12));
  test('of a ratio stays that of its logarithm', () =>
    expect(exponentiated(welch)).toMatchObject({ standardError: welch.standardError, onLogs: true }));
  test("of an odds ratio is a logistic regression's", () =>
    expect(fisherTest(...groups).standardError).toBeCloseTo(0.5147815, 6));
  test("of a difference of proportions is that of prop.test's interval", () =>
    expect(scoreTest(...groups, [0]).standardError).toBeCloseTo((0.3627421 + 0.0337948) / 2 / 1.959964, 6));
  test('of paired proportions is that of the mean difference, with n for n - 1', () =>
    // The differences have the mean 0.4 and the mean square 0.8.
    expect(mcnemarTest([1, 1, 1, -1, 0]).standardError).toBeCloseTo(Math.sqrt((0.8 - 0.16) / 5), 12));
});

test.each(['score', 'welch', 'direct'])('%s refuses a margin of proportions in percent', (name) =>
  expect(
    planOf(`${MODEL}size: 5
groups: {a: {}, b: {}}
outputs: {y: {times: [1]}}
outcomes: {final: {output: y, at: 1}, high: {expression: final > 11}}
endpoints: {share: {outcome: high, statistic: proportion}}
comparisons: {it: {endpoint: share, reference: a, test: ${name}, alternative: greater, margin: -10}}`),
  ).rejects.toThrow('between -1 and 1'),
);
