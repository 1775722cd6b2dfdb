import { describe, expect, test } from 'vitest';
import { criterion } from '../../src/report/criterion.ts';
import { comparisonLayouts } from '../../src/result/layout/comparisons.ts';
import { errorsFrom, findingsOn, planOf, rowOf, simulation } from './support.ts';

const CSV = `group,x
  ref,4.1 ref,5.2 ref,3.9 ref,4.8 ref,5.0
  up,6.3 up,5.9 up,7.1 up,6.0
  same,4.4 same,5.1 same,4.2 same,4.9
  gone,.`;
const ENDPOINTS = `outcomes: {it: {expression: x}}
endpoints: {mean: {outcome: it, statistic: mean}, typical: {outcome: it, statistic: geometricMean}}
`;
const judged = (comparisons) => findingsOn(CSV, `${ENDPOINTS}comparisons:\n  ${comparisons.join('\n  ')}`);
const decisions = ({ comparisons }, name) => comparisons.filter((row) => row.name === name).map((row) => row.decision);
const closeTo = (numbers, digits = 6) =>
  Object.fromEntries(Object.entries(numbers).map(([key, value]) => [key, expect.closeTo(value, digits)]));

test('harm does not pass for success', async () => {
  const findings = await judged([
    'any: {endpoint: mean, reference: ref}',
    'wanted: {endpoint: mean, reference: ref, benefit: lower}',
  ]);
  expect(rowOf(findings, 'any', 'up')).toMatchObject({ decision: 'success', side: 1 });
  expect(rowOf(findings, 'wanted', 'up')).toMatchObject({ decision: 'failure', side: 1 });
  expect(rowOf(findings, 'any', 'gone')).toMatchObject({
    decision: 'undecided',
    reason: 'no subject of a group has the outcome',
  });
});

test('a direct comparison is strict, and has no p', async () => {
  const findings = await findingsOn(
    'group,x a,2 b,4',
    `${ENDPOINTS}comparisons:
  above: {endpoint: mean, test: direct, alternative: greater, margin: 2}
  ratio: {endpoint: typical, reference: a, test: direct, benefit: higher}`,
  );
  expect(decisions(findings, 'above')).toEqual(['failure', 'success']);
  expect(rowOf(findings, 'ratio')).toMatchObject({ decision: 'success', estimate: expect.closeTo(2, 12), p: NaN });
});

test('equivalence is t.test’s two one-sided tests on logs, with the 90% interval', async () => {
  const findings = await judged(['it: {endpoint: typical, reference: ref, test: t, equivalence: [0.8, 1.25]}']);
  expect(rowOf(findings, 'it', 'same')).toMatchObject({
    decision: 'success',
    ...closeTo({ p: 0.0138808, lower: 0.8789391, upper: 1.1701731 }),
  });
  expect(rowOf(findings, 'it', 'up').decision).toBe('failure');
});

test('precision holds each group’s t interval against its estimate', async () => {
  // t.test(log(x)) gives upper limits of 1.170 and 1.142 times the geometric mean.
  const findings = await judged(['it: {endpoint: typical, groups: [ref, up], precision: [0.6, 1.16]}']);
  expect(decisions(findings, 'it')).toEqual(['failure', 'success']);
});

test('Dunnett’s p pools the variance over the groups that have values, as lm and mvtnorm give it', async () => {
  const findings = await judged(['it: {endpoint: mean, reference: ref, adjust: dunnett}']);
  expect(rowOf(findings, 'it', 'up')).toMatchObject({ df: 10, ...closeTo({ statistic: 4.9328518, p: 0.0011261 }) });
});

test('a joined row is undecided only if an undecided part could turn it', async () => {
  const findings = await judged([
    'both: {all: [each, yes]}',
    'each: {endpoint: mean, reference: ref}',
    'yes: {endpoint: mean, reference: ref, overGroups: any}',
    'no: {endpoint: mean, reference: ref, overGroups: all}',
    'unknown: {endpoint: mean, reference: ref, groups: [up, gone], overGroups: all}',
    'either: {any: [each, no]}',
    'neither: {all: [each, no]}',
    'alike: {agree: [each, no]}',
    'somewhere: {all: [each, yes], overGroups: any}',
  ]);
  expect(['yes', 'no', 'unknown'].flatMap((name) => decisions(findings, name))).toEqual([
    'success',
    'failure',
    'undecided',
  ]);
  expect(rowOf(findings, 'somewhere')).toMatchObject({ group: null, decision: 'success' });
  expect(decisions(findings, 'both')).toEqual(['success', 'failure', 'undecided']);
  expect(decisions(findings, 'either')).toEqual(['success', 'failure', 'undecided']);
  expect(decisions(findings, 'neither')).toEqual(['failure', 'failure', 'failure']);
  expect(decisions(findings, 'alike')).toEqual(['failure', 'success', 'undecided']);
});

test('pairs are matched by id, and incomplete ones are left out', async () => {
  const findings = await findingsOn(
    'id,group,x 1,a,10 2,a,20 3,a,30 4,a,40 3,b,33 1,b,11 2,b,22',
    `sameSubjects: true\n${ENDPOINTS}comparisons: {it: {endpoint: mean, reference: a}}`,
  );
  expect(rowOf(findings, 'it')).toMatchObject({ estimate: 2, df: 2, statistic: expect.closeTo(Math.sqrt(12), 12) });
});

test('the stratified log-rank test compares within strata only', async () => {
  const findings = await findingsOn(
    'id,time,dead,group,site 1,1,1,a,x 2,2,1,b,x 3,3,1,a,y 4,4,1,b,y 5,9,1,a,z',
    `outcomes: {life: {output: dead, take: timeToEvent}}
endpoints: {os: {outcome: life, statistic: medianSurvival}}
comparisons: {it: {endpoint: os, reference: a, strata: [site]}}`,
  );
  // Each of two strata gives O - E = -1/2 and V = 1/4.
  expect(rowOf(findings, 'it').statistic).toBeCloseTo(-Math.SQRT2, 12);
});

describe('over replicates', () => {
  const trial = (groups, comparisons) => `outputs: {y: {times: 0}}
groups: {${groups}}
outcomes: {final: {output: y, at: 0}, high: {expression: final > 10}}
endpoints: {mean: {outcome: final, statistic: mean}, share: {outcome: high, statistic: proportion}}
comparisons:\n  ${comparisons.join('\n  ')}\n`;
  const arm = (size, base = 10) => `{size: ${size}, parameters: {values: {base: ${base}}}}`;

  test('with the truth on the margin, a one-sided test rejects at its level in either direction', async () => {
    // Half of a and Φ(0.524401) = 0.7 of b are high.
    const tests = {
      welch: 'endpoint: mean, reference: a, margin: 0.524401',
      t: 'endpoint: mean, reference: a, test: t, margin: 0.524401',
      dunnett: 'endpoint: mean, reference: a, adjust: dunnett, margin: 0.524401',
      score: 'endpoint: share, reference: a, test: score, margin: 0.2',
      term: 'analysis: linear, term: groupb, margin: 0.524401',
    };
    const rows = Object.entries(tests).flatMap(([name, keys]) =>
      ['less', 'greater'].map((side) => `${name}-${side}: {${keys}, alternative: ${side}, alpha: 0.025}`),
    );
    const yaml = `${trial(`a: ${arm(60)}, b: ${arm(50, 10.524401)}`, rows)}analyses: {linear: {formula: final ~ group}}`;
    const replicates = (await simulation(yaml)).replicates(1500);
    for (const { name } of replicates[0].comparisons) {
      expect(errorsFrom(0.025, replicates, name), name).toBeLessThan(4);
    }
  });

  test('multiple contrasts keep their level with no dose response', async () => {
    const keys = 'test: contrasts, doses: {a: 0, b: 1, c: 4}, shapes: [dose, dose / (0.2 + dose), dose - dose^2 / 4]';
    const yaml = trial(`a: ${arm(4)}, b: ${arm(3)}, c: ${arm(5)}`, [
      `it: {endpoint: mean, ${keys}, alternative: less, alpha: 0.2}`,
    ]);
    expect(errorsFrom(0.2, (await simulation(yaml)).replicates(2000), 'it')).toBeLessThan(4);
  });

  test('a group of size 0 is undecided, and counts neither in an adjustment nor over groups', async () => {
    const rows = [
      'plain: {endpoint: mean, reference: a}',
      'adjusted: {endpoint: mean, reference: a, adjust: bonferroni}',
      'every: {endpoint: mean, reference: a, overGroups: all}',
      'baseless: {endpoint: mean, reference: none}',
    ];
    const [findings] = (await simulation(trial(`a: ${arm(9)}, none: ${arm(0)}, b: ${arm(9, 14)}`, rows))).replicates(1);
    expect(rowOf(findings, 'plain', 'none')).toMatchObject({
      decision: 'undecided',
      reason: 'a group has no subjects',
    });
    expect(rowOf(findings, 'adjusted', 'b').p).toBe(rowOf(findings, 'plain', 'b').p);
    expect(decisions(findings, 'every')).toEqual(['success']);
    expect(decisions(findings, 'baseless')).toEqual(['undecided', 'undecided']);
  });
});

describe('a test of another statistic than the endpoint’s', () => {
  const compared = (statistic, keys) =>
    planOf(
      `data: {file: data.csv}
outcomes: {o: {expression: y}}
endpoints: {e: {outcome: o, statistic: ${statistic}}}
comparisons: {c: {endpoint: e, reference: a, ${keys}}}`,
      'id,group,y\n1,a,1\n2,b,2',
    );

  test('is refused for a quantile in a tail', () =>
    expect(compared('quantile, p: 0.9', 'test: t')).rejects.toThrow(/no test of a quantile/));

  test('is named for what it estimates', async () => {
    const [{ definition }] = comparisonLayouts(await compared('mean', 'test: wilcoxon'));
    expect(criterion(definition)).toMatch(/^the difference of medians/);
    const [ofMedian] = comparisonLayouts(await compared('quantile, p: 0.5', 'test: wilcoxon'));
    expect(criterion(ofMedian.definition)).toMatch(/^the difference in e/);
  });
});
