import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { kaplanMeier } from '../../src/outcomes/kaplan-meier.ts';
import { restrictedMean } from '../../src/outcomes/statistics/rmst.ts';
import { binomialTest } from '../../src/outcomes/tests/binomial.ts';
import { cmhTest } from '../../src/outcomes/tests/cmh.ts';
import { criterion } from '../../src/report/criterion.ts';
import { comparisonLayouts } from '../../src/result/layout/comparisons.ts';
import { findingsOn, planOf, rowOf } from './support.ts';

const TRIALS = JSON.parse(readFileSync(new URL('../fixtures/outcomes/protocols.json', import.meta.url), 'utf8'));

const SURVIVAL = `outcomes:
  os: {output: death, take: timeToEvent}
endpoints:
  area: {outcome: os, statistic: rmst, at: 7}
`;
const BOTH = `outcomes:
  os: {output: death, take: timeToEvent}
  cure: {expression: cured}
endpoints:
  area: {outcome: os, statistic: rmst, at: 7}
  cures: {outcome: cure, statistic: proportion}
`;
const MAXCOMBO =
  'endpoint: area, reference: a, strata: [site], test: maxcombo, weights: [[0, 0], [1, 0], [0, 1], [1, 1]]';
const MARGINALS = ['difference', 'ratio', 'oddsRatio']
  .map((scale) => `${scale}: {factor: group, level: b, reference: a, marginal: ${scale}}`)
  .join(', ');
const PROTOCOL = `${BOTH}comparisons:
  late: {endpoint: area, reference: a, strata: [site], test: logrank, weights: [0.5, 2]}
  restricted: {endpoint: area, reference: a}
  cmh: {endpoint: cures, reference: a, test: cmh, strata: [site]}
  cmhLess: {endpoint: cures, reference: a, test: cmh, strata: [site], alternative: less}
  binomial: {endpoint: cures, test: binomial, margin: 0.35}
  binomialLess: {endpoint: cures, test: binomial, margin: 0.7, alternative: less}
  less: {${MAXCOMBO}, alternative: less}
  greater: {${MAXCOMBO}, alternative: greater}
  two-sided: {${MAXCOMBO}}
analyses:
  ordinal: {formula: grade ~ group * I(age - 60) + offset(time / 10), family: ordinal}
  linear: {formula: count ~ group * age, standardErrors: sandwich}
  negativeBinomial: {formula: count ~ group + age, family: negativeBinomial, standardErrors: sandwich}
  separated:
    formula: cured ~ group + age + I(site == 'n') + I(site == 'x') + I(site == 'y')
    family: binomial
    standardErrors: sandwich
  marginal: {formula: cured ~ group * age + site, family: binomial, contrasts: {${MARGINALS}}}
`.replace('two-sided:', 'twoSided:');

const expectNear = (actual, expected, share, label) =>
  expect(Math.abs(actual - expected), `${label}: ${actual}, not ${expected}`).toBeLessThanOrEqual(
    share * Math.abs(expected),
  );
const termOf = (fit, name) => fit.terms.find((term) => term.name === name);
const analysed = async (csv, analysis) => (await findingsOn(csv, `analyses: {only: {${analysis}}}`)).fits[0];

test.each(TRIALS)('trial %# agrees with R', async ({ csv, comparisons, maxcombo, analyses }) => {
  const findings = await findingsOn(csv, PROTOCOL);
  for (const [name, fields] of Object.entries(comparisons)) {
    for (const [field, value] of Object.entries(fields)) {
      expectNear(rowOf(findings, name, 'b')[field], value, 1e-6, `${field} of ${name}`);
    }
  }
  for (const [alternative, { statistic, p }] of Object.entries(maxcombo)) {
    const row = rowOf(findings, alternative.replace('-s', 'S'), 'b');
    expectNear(row.statistic, statistic, 1e-8, alternative);
    expectNear(row.p, p, 0.005, alternative);
  }
  for (const [index, [name, terms]] of Object.entries(analyses).entries()) {
    for (const [term, [estimate, error]] of Object.entries(terms)) {
      const own = termOf(findings.fits[index], term);
      expect(Math.abs(own.estimate - estimate) / error, `${term} of ${name}`).toBeLessThan(1e-4);
      // polr's Hessian is by differences.
      expectNear(own.standardError, error, name === 'ordinal' ? 1e-3 : 1e-5, `${term} of ${name}`);
      expect(own.df).toBe(Infinity);
    }
  }
});

test("a comparison's definition has its weights", async () => {
  const plan = await planOf(`data: {file: data.csv}\n${PROTOCOL}`, TRIALS[0].csv.replaceAll(' ', '\n'));
  const [{ definition }] = comparisonLayouts(plan);
  expect(criterion(definition)).toContain('with the weights FH(0.5, 2), stratified by site');
});

describe('data at the edge', () => {
  const SHORT = 'id,group,time,death 1,a,2,1 2,a,5,0 3,b,2,1 4,b,9,0';

  test('a curve that ends censored before `at` has no restricted mean', async () => {
    const findings = await findingsOn(SHORT, `${SURVIVAL}comparisons: {z: {endpoint: area, reference: a}}`);
    expect(rowOf(findings, 'z').reason).toMatch(/followed until/);
  });

  test('without censoring, the restricted mean is the mean of the times cut at `at`', () =>
    fc.assert(
      fc.property(
        fc.array(fc.integer({ min: 0, max: 12 }), { minLength: 1 }),
        fc.integer({ min: 1, max: 15 }),
        (times, at) => {
          const cut = times.map((time) => Math.min(time, at));
          const mean = cut.reduce((sum, time) => sum + time) / cut.length;
          const { value, variance } = restrictedMean(
            kaplanMeier(
              Float64Array.from(times),
              times.map(() => 1),
            ),
            at,
          );
          expect(value).toBeCloseTo(mean, 10);
          expect(variance).toBeCloseTo(cut.reduce((sum, time) => sum + (time - mean) ** 2, 0) / cut.length ** 2, 10);
        },
      ),
      { seed: 1 },
    ));

  test('events at the first time alone have no late weight', async () => {
    const findings = await findingsOn(
      `${SHORT} 5,a,2,1`,
      `${SURVIVAL}comparisons:
  plain: {endpoint: area, reference: a, test: logrank}
  late: {endpoint: area, reference: a, test: logrank, weights: [0, 1]}
  both: {endpoint: area, reference: a, test: maxcombo, weights: [[0, 0], [0, 1]]}`,
    );
    expect(rowOf(findings, 'late').reason).toBe('no event has any weight');
    expect(rowOf(findings, 'both').p).toBeCloseTo(rowOf(findings, 'plain').p, 12);
  });

  test('Clopper-Pearson limits reach 0 and 1', () => {
    const [none, all] = [0, 10].map((count) => binomialTest({ count, n: 10 }));
    expect([none.limit(0.025), all.limit(0.975)]).toEqual([0, 1]);
    expect(none.limit(0.975)).toBeCloseTo(1 - 0.025 ** 0.1, 8);
  });

  test('CMH needs a stratum with both groups and both outcomes, but no finite odds ratio', () => {
    expect(
      cmhTest([
        [2, 3, 0, 0],
        [0, 2, 0, 4],
      ]).reason,
    ).toMatch(/no stratum/);
    // Pearson's chi-square is 6, and this statistic has n − 1 in place of n.
    expect(cmhTest([[3, 0, 0, 3]]).against(1, 'greater').statistic).toBeCloseTo(Math.sqrt(5), 12);
  });

  test('an ordinal fit marks separation', async () => {
    const rows = [...'012012012333'].map((y, id) => `${id},${'aaaabbbbbccc'[id]},${y}`);
    const fit = await analysed(`id,group,y ${rows.join(' ')}`, 'formula: y ~ group, family: ordinal');
    expect(fit.terms.map(({ name, mark }) => `${name} ${mark ?? ''}`.trim())).toEqual([
      'groupb',
      'groupc separated',
      '0|1',
      '1|2',
      '2|3 separated',
    ]);
  });

  test('sandwich errors that are only rounding decide nothing', async () => {
    const findings = await findingsOn(
      'id,group,y 1,a,1 2,a,1 3,a,1 4,b,1 5,b,1 6,c,0 7,c,1',
      `analyses: {risk: {formula: y ~ group, family: poisson, standardErrors: sandwich}}
comparisons: {b: {analysis: risk, term: groupb}, c: {analysis: risk, term: groupc}}`,
    );
    expect(findings.comparisons.map(({ decision }) => decision)).toEqual(['undecided', 'failure']);
  });

  test('an arm with no successes has a risk difference, and no ratio', async () => {
    const rows = [...'00001110'].map((y, id) => `${id},${'aaaabbbb'[id]},${y}`);
    const fit = await analysed(
      `id,group,y ${rows.join(' ')}`,
      `formula: y ~ group, family: binomial, contrasts: {${MARGINALS}}`,
    );
    expect(termOf(fit, 'difference').estimate).toBeCloseTo(0.75, 8);
    expect(termOf(fit, 'difference').standardError).toBeCloseTo(0.25, 8);
    expect(termOf(fit, 'ratio').mark).toBe('separated');
  });

  test('a term derived from two marginal contrasts has the error of the third', async () => {
    const of = (level, reference) =>
      `${level}${reference}: {factor: group, level: ${level}, reference: ${reference}, marginal: difference}`;
    const fit = await analysed(
      TRIALS[1].csv,
      `formula: cured ~ group + age, family: binomial, contrasts: {${of('b', 'a')}, ${of('c', 'a')}, ${of('c', 'b')}}, derived: {gap: ca - ba}`,
    );
    expectNear(termOf(fit, 'gap').standardError, termOf(fit, 'cb').standardError, 0.02, 'gap');
  });
});

test.each([
  ['endpoint: area, reference: a, test: maxcombo', "maxcombo needs 'weights'"],
  ['endpoint: area, reference: a, test: maxcombo, weights: [0, 1]', 'a list of pairs'],
  ['endpoint: area, reference: a, test: maxcombo, weights: [[0, 1], [0, 1]]', 'listed twice'],
  ['endpoint: area, reference: a, test: maxcombo, weights: [[0, 1], [1]]', 'a weight is a pair'],
  ['endpoint: area, reference: a, test: logrank, weights: [[0, 1]]', 'test: maxcombo'],
  ['endpoint: area, reference: a, test: logrank, weights: [-1, 0]', 'negative'],
  ['endpoint: area, reference: a, test: logrank, weights: [0, 1], spending: pocock', "takes no 'spending'"],
  ['endpoint: area, reference: a, weights: [0, 1]', "'weights' has no effect"],
  ['endpoint: cures, test: binomial', "needs 'margin'"],
  ['endpoint: cures, test: binomial, margin: 20', 'between 0 and 1'],
  ['endpoint: cures, test: binomial, margin: 0.2, reference: a', 'use fisher'],
  ['endpoint: cures, test: cmh, reference: a, margin: 2', "'margin' has no effect"],
])('the comparison {%s} is refused', (comparison, message) =>
  expect(findingsOn(TRIALS[0].csv, `${BOTH}comparisons: {only: {${comparison}}}`)).rejects.toThrow(message),
);

test.each([
  ['formula: site ~ group, family: ordinal', "order of the categories of 'site'"],
  ['formula: grade ~ group + (1 | site), family: ordinal', 'cannot have random effects'],
  ['formula: grade ~ group, family: ordinal, standardErrors: sandwich', 'linear model or a GLM'],
  [`formula: cured ~ group, contrasts: {${MARGINALS}}`, "'family: binomial'"],
  [
    'formula: cured ~ group + age, family: binomial, contrasts: {d: {factor: group, level: b, reference: a, marginal: ratio, at: {age: 60}}}',
    "'at' has no effect",
  ],
  [
    'formula: cured ~ grade, family: binomial, contrasts: {d: {factor: grade, level: 1, reference: 0, marginal: ratio}}',
    'factor(grade)',
  ],
])('the analysis {%s} is refused', (analysis, message) =>
  expect(analysed(TRIALS[0].csv, analysis)).rejects.toThrow(message),
);
