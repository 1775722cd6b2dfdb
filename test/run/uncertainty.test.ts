import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scenarioFromObject } from '../../src/node/load.ts';
import { ImportanceSampler } from '../../src/numerics/importance-sampler.ts';
import { streamAt } from '../../src/numerics/random.ts';
import { fitAnswer } from '../../src/report/fit/answer.ts';
import { folderWith } from '../scenario/estimates/folder.ts';
import { fitHere } from './fit-here.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const squares = (values) => sum(values.map((value) => (value - mean(values)) ** 2));
/** The SD of the mean over all resamples, which a bootstrap of 2,000 finds to about 2%. */
const idealError = (values) => Math.sqrt(squares(values)) / values.length;
const near = (value, share) => expect.toSatisfy((found) => Math.abs(found / value - 1) < share, `near ${value}`);

/** Made-up data: 24 subjects at 8 sites, each seen three times. */
const SUBJECTS = Array.from({ length: 24 }, (_, at) => {
  const site = Math.floor(at / 3);
  const level = 10 + 6 * Math.sin(2.1 * site) + 2 * Math.sin(7.3 * at);
  return { id: at + 1, site, ys: [0, 1, 2].map((time) => level + Math.sin(11.7 * at + 3.9 * time * (1 + at))) };
});
const ROWS = SUBJECTS.flatMap(({ id, site, ys }) => ys.map((y, time) => [id, time, y, site, +(id === 1), id + 0.5]));
const DATA = ['ID,TIME,Y,SITE,RARE,WT', ...ROWS].join('\n');
const FIRSTS = SUBJECTS.map(({ ys }) => ys[0]);

const LEVEL = `[LONGITUDINAL]
input = {level, a}
EQUATION:
f = level
DEFINITION:
Y = {distribution=normal, prediction=f, errorModel=constant(a)}`;

const scenarioOf = (analysis, more = {}, options = {}) =>
  scenarioFromObject({ data: { file: 'd.csv' }, analyses: { a: analysis }, ...more }, folderWith({ 'd.csv': DATA }), {
    command: 'fit',
    ...options,
  });
const fitted = async (analysis, more?) => fitHere(await scenarioOf(analysis, more));
const termOf = ({ result }, name) => result.estimates.find(({ term }) => term === name);

describe('the bootstrap', () => {
  const first = { formula: 'Y ~ 1', where: 'time == 0' };

  test('gives the ideal error of a mean, to a derived term and a comparison too', async () => {
    const fit = await fitted(
      { ...first, derived: { twice: '2 * `(Intercept)`' }, uncertainty: { bootstrap: 2000 } },
      { comparisons: { c: { analysis: 'a', term: 'twice' } } },
    );
    const { estimate, standardError } = termOf(fit, 'twice');
    expect(estimate).toBeCloseTo(2 * mean(FIRSTS), 10);
    expect(standardError).toEqual(near(2 * idealError(FIRSTS), 0.06));
    expect(fit.result.comparisons[0].statistic).toBeCloseTo(estimate / standardError, 10);
    expect(fit.files[0].text.trim().split('\n')).toHaveLength(2001);
  });

  test('draws within strata, and only among the subjects who were fitted', async () => {
    const fit = await fitted({
      formula: 'Y ~ 1',
      where: 'time == 0 && SITE < 6',
      uncertainty: { bootstrap: 2000, strata: 'SITE' },
    });
    const within = sum([0, 1, 2, 3, 4, 5].map((site) => squares(FIRSTS.slice(3 * site, 3 * site + 3))));
    expect(termOf(fit, '(Intercept)').standardError).toEqual(near(Math.sqrt(within) / 18, 0.06));
    expect(fit.result.resampling).toMatchObject([{ units: 18, effectiveSize: 2000 }]);
  });

  test('counts a subject who is drawn twice as two', async () => {
    const formula = 'Y ~ 1 + (1 | id)';
    const fit = await fitted({ formula, derived: { variance: 'sigma^2' }, uncertainty: { bootstrap: 600 } });
    // In a balanced design the residual variance is the mean of the subjects' own. Merged copies would lower it.
    const variances = SUBJECTS.map(({ ys }) => squares(ys) / 2);
    const draws = fit.files[0].text
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => Number(line.split(',').at(-1)));
    expect(Math.abs(mean(draws) - mean(variances))).toBeLessThan((4 * idealError(variances)) / Math.sqrt(600));
  });

  test('draws together the subjects who share a random effect', async () => {
    const fit = await fitted({ ...first, formula: 'Y ~ 1 + (1 | SITE)', uncertainty: { bootstrap: 600 } });
    const sites = Array.from({ length: 8 }, (_, site) => mean(FIRSTS.slice(3 * site, 3 * site + 3)));
    expect(termOf(fit, '(Intercept)').standardError).toEqual(near(idealError(sites), 0.12));
    expect(fitAnswer(fit.result).sentences.join(' ')).toContain('8 sets of subjects who share a random effect');
  });

  test.each([{ imputations: 5 }, { method: 'conditionalMean' }])(
    'imputes anew, with %j, and draws whole sites',
    async (how) => {
      // Nothing is missing, so each imputed trial is the drawn one, and the draws are those of the plain analysis.
      const plain = { formula: 'Y ~ 1 + (1 | SITE)', where: 'time == 2', uncertainty: { bootstrap: 20 } };
      const impute = { formula: 'Y ~ time + us(time | id)', ...how };
      const analysis = 'method' in how ? { ...plain, formula: 'Y ~ 1' } : plain;
      const [imputed, expected] = [await fitted({ ...analysis, impute }), await fitted(analysis)];
      expect(imputed.result.resampling).toEqual(expected.result.resampling);
      expect(termOf(imputed, '(Intercept)').standardError).toBeCloseTo(
        termOf(expected, '(Intercept)').standardError,
        6,
      );
    },
  );

  test("draws a Cox model's matched pairs whole", async () => {
    // In 40 of 100 pairs the treated subject has the event first, so the estimate is the log odds of 40 to 60.
    const rows = Array.from({ length: 200 }, (_, at) => [
      at + 1,
      at >> 1,
      at % 2,
      1 + +(at < 80 !== (at % 2 === 1)),
      1,
    ]);
    const files = folderWith({ 'd.csv': ['ID,PAIR,X,T,D', ...rows].join('\n') });
    const a = { formula: 'Surv(T, D) ~ X + strata(PAIR)', uncertainty: { bootstrap: 500 } };
    const fit = await fitHere(
      await scenarioFromObject({ data: { file: 'd.csv' }, analyses: { a } }, files, { command: 'fit' }),
    );
    expect(termOf(fit, 'X')).toMatchObject({
      estimate: near(Math.log(40 / 60), 1e-6),
      standardError: near(Math.sqrt(1 / 40 + 1 / 60), 0.13),
    });
  });

  test('counts the fits that lack a level', async () => {
    const fit = await fitted({ ...first, formula: 'Y ~ factor(RARE)', uncertainty: { bootstrap: 1000 } });
    expect(fit.result.bootstrapFailures).toMatchObject([{ count: near(1000 * (23 / 24) ** 24, 0.17) }]);
    expect(fitAnswer(fit.result).cautions.join(' ')).toContain('may be too narrow');
  });
});

describe('SIR', () => {
  const analysis = { method: 'focei', model: LEVEL, where: 'time == 0 && SITE < 3', scales: { level: 'identity' } };

  test("gives Student's and the chi-square limits for a normal sample", async () => {
    const fit = await fitted({ ...analysis, derived: { variance: 'a^2' }, uncertainty: { sir: 20000 } });
    const values = FIRSTS.slice(0, 9);
    // qt(0.975, 8), and qchisq(c(0.975, 0.025), 8).
    const reach = 2.306004 * Math.sqrt(squares(values) / 8 / 9);
    const level = termOf(fit, 'level');
    expect([mean(values) - level.lower, level.upper - mean(values)]).toEqual([near(reach, 0.06), near(reach, 0.06)]);
    expect(termOf(fit, 'variance')).toMatchObject({
      estimate: near(squares(values) / 9, 1e-3),
      lower: near(squares(values) / 17.53455, 0.05),
      upper: near(squares(values) / 2.179731, 0.08),
    });
  });

  test('finds a normal target from a first guess that is far off', () => {
    const spread = fc.double({ min: 0.1, max: 10, noNaN: true });
    const correlation = fc.double({ min: -0.95, max: 0.95, noNaN: true });
    fc.assert(
      fc.property(spread, spread, correlation, (a, b, r) => {
        const sampler = new ImportanceSampler(Float64Array.of(a, -b), Float64Array.of(1, 0, 0, 1), 250, streamAt(1));
        while (sampler.effectiveSize < 1000) {
          const points = sampler.propose();
          const logDensity = ([x, y]) => -((x / a) ** 2 - (2 * r * x * y) / a / b + (y / b) ** 2) / 2 / (1 - r * r);
          sampler.accept(points, points.map(logDensity));
        }
        const draws = sampler.resample(2000).map(([x, y]) => [x / a, y / b]);
        expect(draws).toHaveLength(2000);
        expect(Math.abs(mean(draws.map(([x]) => x)))).toBeLessThan(0.15);
        expect(Math.abs(mean(draws.map(([x, y]) => x * y)) - r)).toBeLessThan(0.2);
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  test.each([{ sir: 400 }, { bootstrap: 40 }])(
    '%o goes on after an interruption to the same draws',
    async (uncertainty) => {
      const scenario = await scenarioOf({ ...analysis, uncertainty });
      let earlier = null;
      const stopped = fitHere(scenario, {
        save: (checkpoint) => (earlier = checkpoint),
        onProgress({ draws }) {
          if (draws) {
            throw new Error('stopped');
          }
        },
      });
      await expect(stopped).rejects.toThrow('stopped');
      const kept = earlier.analyses.get('a').drawn.length;
      const done = [];
      const resumed = await fitHere(scenario, { earlier, onProgress: ({ draws }) => draws && done.push(draws.done) });
      expect(done[0]).toBeGreaterThan(kept);
      expect(resumed.files).toEqual((await fitHere(scenario)).files);
    },
  );
});

test.each([
  [{ formula: 'Y ~ 1', uncertainty: { sir: 100 } }, "a formula can have a 'bootstrap'"],
  [{ formula: 'Y ~ 1', uncertainty: {} }, "needs 'bootstrap' or 'sir'"],
  [{ formula: 'Y ~ 1', uncertainty: { bootstrap: 100, strata: 'Y' } }, "'Y' changes within a subject"],
  [{ formula: 'Y ~ 1', uncertainty: { bootstrap: 100, strata: 'WT' } }, 'puts 24 subjects into 24 strata'],
  [{ formula: 'Y ~ (1 | id) + (1 | time)', uncertainty: { bootstrap: 100 } }, 'join them into 1'],
  [{ formula: 'Y ~ (1 | SITE)', uncertainty: { bootstrap: 100, strata: 'RARE' } }, 'drawn together with subject 2'],
  [{ method: 'focei', model: LEVEL, uncertainty: { sir: 100, bootstrap: 100 } }, "cannot stand beside 'sir'"],
])('%j is refused', async (analysis, message) => {
  await expect(fitted(analysis)).rejects.toThrow(message);
});

test.each([{ sir: 100 }, { bootstrap: 20 }])(
  '%o gives no interval to terms of which only the sum is known',
  async (uncertainty) => {
    const model = LEVEL.replace('{level, a}', '{level, more, a}').replace('f = level', 'f = level + more');
    const fit = await fitted({ method: 'focei', model, where: 'time == 0', uncertainty });
    expect(termOf(fit, 'more')).toMatchObject({ mark: 'unidentified', standardError: null, lower: null, upper: null });
  },
);

test('a tipping point is refused beside a bootstrap', async () => {
  const impute = { formula: 'Y ~ time + us(time | id)' };
  const analysis = { formula: 'Y ~ WT', where: 'time == 2', impute, uncertainty: { bootstrap: 20 } };
  const comparisons = { c: { analysis: 'a', term: 'WT', tippingPoint: true } };
  await expect(fitted(analysis, { comparisons })).rejects.toThrow('needs the errors at every shift');
});

test('a run refuses draws, which only a fit makes', async () => {
  const analysis = { formula: 'Y ~ 1', uncertainty: { bootstrap: 100 } };
  const run = async () => scenarioOf(analysis, { groups: { a: {}, b: {} } }, { command: 'run' });
  await expect(run()).rejects.toThrow("is for 'trialsim fit'");
});
