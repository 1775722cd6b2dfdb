import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { library, saved, scratch, variant } from '../run/harness.ts';
import { REFERENCE, referenceRows } from './formula/support.ts';

const { imputed } = JSON.parse(readFileSync(join(REFERENCE, 'missing-data.json'), 'utf8'));
const ROWS = referenceRows().filter(({ id }) => id <= 30);
const VISITS = 'y ~ age + group * time + us(time | id)';

function fitted(scenario, rows = ROWS) {
  const file = join(scratch(), 'trial.csv');
  writeFileSync(file, [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n'));
  return library.fit(saved({ data: { file }, ...scenario }), { threads: 1 });
}

const termIn = ({ estimates }, analysis, term = 'grouphigh') =>
  estimates.find((row) => row.analysis === analysis && row.term === term);
const atEnd = (impute, more = {}) => ({
  formula: 'y ~ age + group',
  where: 'time == 10',
  impute: { formula: VISITS, ...impute },
  ...more,
});

describe('conditional means', () => {
  const outcomes = { average: { output: 'y', take: 'mean' } };
  const averaged = (impute) => ({
    formula: 'average ~ age + group',
    impute: { formula: VISITS, method: 'conditionalMean', reference: 'low', delta: { high: 2 }, ...impute },
  });
  const expectToAgree = (term, [estimate, standardError]) => {
    expect(term.estimate).toBeCloseTo(estimate, 3);
    expect(term.standardError).toBeCloseTo(standardError, 3);
  };

  it('agree with R under every strategy, with gaps, a delta and an outcome of all visits', async () => {
    const analyses = Object.keys(imputed).map((name) => [
      name,
      averaged(name === 'afterDeath' ? { strategy: 'jumpToReference', after: ['died'] } : { strategy: name }),
    ]);
    const result = await fitted({ outcomes, analyses: Object.fromEntries(analyses) });
    for (const name of Object.keys(imputed)) {
      expectToAgree(termIn(result, name), imputed[name]);
    }
  });

  it('put visits in order of time, whatever their labels and however their days vary', async () => {
    const rows = ROWS.map((row) => ({ ...row, time: 7 * row.time + (row.id % 3), week: `Week ${row.time}` }));
    const formula = 'y ~ age + group * week + us(week | id)';
    const result = await fitted(
      { outcomes, analyses: { only: averaged({ formula, strategy: 'copyIncrements' }) } },
      rows,
    );
    expectToAgree(termIn(result, 'only'), imputed.copyIncrements);
  });
});

describe("Rubin's rules", () => {
  it('give the plain analysis, on Barnard and Rubin’s degrees of freedom, where nothing is missing', async () => {
    const rows = ROWS.filter(({ id }) => ROWS.filter((row) => row.id === id && row.y !== '').length === 4);
    const result = await fitted({ analyses: { plain: atEnd({}, { impute: undefined }), filled: atEnd({}) } }, rows);
    const [plain, filled] = [termIn(result, 'plain'), termIn(result, 'filled')];
    expect(filled.estimate).toBeCloseTo(plain.estimate, 9);
    expect(filled.standardError).toBeCloseTo(plain.standardError, 9);
    expect(filled.df).toBeCloseTo((plain.df * (plain.df + 1)) / (plain.df + 3), 6);
  });

  it('give the same whether or not the design is built again for each data set', async () => {
    const result = await fitted({
      analyses: { kept: atEnd({}), rebuilt: atEnd({}, { where: 'time == 10 && y > -999' }) },
    });
    expect(termIn(result, 'rebuilt')).toEqual({ ...termIn(result, 'kept'), analysis: 'rebuilt' });
  });

  it('impute a subject with no value, and leave out one who lacks a covariate', async () => {
    const rows = ROWS.map((row) => ({ ...row, y: row.id === 1 ? '' : row.y, age: row.id === 2 ? '' : row.age }));
    const { fits } = await fitted({ analyses: { only: atEnd({}, { formula: 'y ~ group' }) } }, rows);
    const observed = rows.filter(({ y, age }) => y !== '' && age !== '').length;
    expect(fits[0]).toMatchObject({ subjects: 29, subjectsLeftOut: 1, imputed: 4 * 29 - observed });
  });

  it('fail where nobody in a group attended a visit', async () => {
    const rows = ROWS.filter(({ group, time }) => group !== 'high' || time < 10);
    const { fits } = await fitted({ analyses: { only: atEnd({}) } }, rows);
    expect(fits[0]).toMatchObject({ converged: false, reason: expect.stringContaining('nobody in a group') });
  });
});

describe('a tipping point', () => {
  it.each([{ alpha: 0.3 }, { alternative: 'less', alpha: 0.2 }, { equivalence: [-9, 9], alpha: 0.1 }])(
    'is the delta that makes p equal alpha, for %o',
    async (hypothesis) => {
      const at = (delta) =>
        fitted({
          analyses: { only: atEnd({ delta, imputations: 10 }) },
          comparisons: { primary: { analysis: 'only', term: 'grouphigh', tippingPoint: true, ...hypothesis } },
        });
      const result = await at({ high: 1 });
      const { tippingPoint } = result.comparisons[0];
      const tipped = await at({ high: 1 + tippingPoint, low: tippingPoint });
      expect(tipped.comparisons[0].p).toBeCloseTo(hypothesis.alpha, 6);
      expect(await library.renderReport(result)).toMatch(/primary tips at.*only imputes y as missing at random/s);
    },
  );
});

describe('in a run', () => {
  const simulated = (changes) =>
    library.run(saved(variant('bench/levels/imputation.yaml', { replicates: 20, ...changes })), { threads: 1 });

  it.each([
    ['time', []],
    ['nominalTime', [{ times: [6, 12], window: 2 }]],
  ])('a look imputes no visit that is still to come, by %s', async (visit, visits) => {
    const plain = { formula: 'last ~ base + group' };
    const impute = {
      formula: `y ~ base + group * ${visit} + us(${visit} | id)`,
      where: `${visit} > 0`,
      strategy: 'copyReference',
      reference: 'placebo',
      imputations: 2,
    };
    const { points } = await simulated({
      size: 30,
      dropout: undefined,
      visits,
      accrual: { duration: 24 },
      looks: { by: 'time', at: [18, 26] },
      outcomes: { base: { output: 'y', at: 0 }, last: { output: 'y', at: 12 } },
      analyses: { plain, filled: { ...plain, impute } },
      comparisons: { primary: { analysis: 'filled', term: 'groupactive', spending: 'pocock' } },
    });
    const [own, filled] = ['plain', 'filled'].map((name) => termIn(points[0], name, 'groupactive'));
    expect(filled.fits).toBe(20);
    expect(filled.mean).toBeCloseTo(own.mean, 9);
    expect(filled.meanStandardError).toBeCloseTo(own.meanStandardError, 9);
  });

  it('refuses a condition on a binary output, whose imputed values are not 0 or 1', async () => {
    const responses = { y: { type: 'binary', times: [6, 12], probability: 0.5, correlation: 0.5 } };
    const impute = { formula: 'y ~ time + us(time | id)' };
    const analyses = { only: { formula: 'I(y >= 1) ~ 1', family: 'binomial', where: 'time == 12', impute } };
    await expect(library.run(saved({ size: 30, responses, analyses }))).rejects.toThrow(/never 0 or 1/);
  });

  it('refuses a tipping point', async () => {
    const comparisons = { primary: { analysis: 'jump', term: 'groupactive', tippingPoint: true } };
    await expect(simulated({ comparisons })).rejects.toThrow(/is for 'trialsim fit'/);
  });
});

describe('bad input', () => {
  const JUMP = { strategy: 'jumpToReference', reference: 'placebo' };
  const MEANS = { method: 'conditionalMean' };
  const outcomes = { last: { output: 'y', at: 10 }, high: { expression: 'last > 25' } };
  it.each([
    [atEnd({ formula: 'y ~ group + (1 | id)' }), /is an MMRM/],
    [atEnd({ formula: 'log(y) ~ group + us(time | id)' }), /cannot be imputed/],
    [atEnd({ formula: 'y ~ exposure + us(time | id)' }), /'exposure' changes within subjects/],
    [atEnd({}, { where: 'exposure > 1' }), /'exposure' changes within subjects/],
    [atEnd({ where: 'y > 0' }), /cannot read 'y'/],
    [atEnd({ strategy: 'copyReference' }), /needs a 'reference'/],
    [atEnd({ reference: 'placebo' }), /needs a 'strategy'/],
    [atEnd({ ...JUMP, formula: 'y ~ dose * time + us(time | id)' }), /must read 'group'/],
    [atEnd({ ...JUMP, after: ['age'] }), /must be 1/],
    [atEnd({ after: ['smoker'] }), /no effect under MAR/],
    [atEnd({ delta: { hihg: 1 } }), /unknown group 'hihg'/],
    [atEnd({ ...MEANS, imputations: 5 }), /draws nothing/],
    [atEnd(MEANS, { formula: 'log(y) ~ group' }), /linear in the imputed values/],
    [atEnd(MEANS, { formula: 'high ~ group' }), /which 'high' is not/],
    [atEnd({}, { formula: 'age ~ group' }), /'impute' has no effect/],
    [atEnd({}, { formula: 'I(last == 25) ~ group', family: 'binomial' }), /equals no given value/],
    [atEnd({}, { family: 'ordinal' }), /no category or count/],
  ])('refuses %j', async (only, message) => {
    await expect(fitted({ outcomes, analyses: { only } })).rejects.toThrow(message);
  });
});
