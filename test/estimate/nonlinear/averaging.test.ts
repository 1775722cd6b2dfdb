import { describe, expect, test } from 'vitest';
import { createRerandomiser } from '../../../src/conduct/rerandomise.ts';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { library } from '../../run/harness.ts';
import { CONTEXT, caseData, csv, estimatesOf, fitData, fitsOf, model, planOf, termOf, trialOf } from './support.ts';

test('the full model is no worse than a base that has an SD on its boundary', async () => {
  const { points } = await library.run('scenarios/averaging-counts.yaml', {
    set: { placebo: 'offset', drug: 'varying linear' },
    replicates: 4,
    threads: 1,
  });
  expect(points[0].comparisons.find(({ name }) => name === 'ima').undecided).toBe(0);
});

describe('individual model averaging', () => {
  const files = { 'model.txt': caseData('averaging/models/linear.txt') };
  const ANALYSES = `analyses:
  placebo: {method: focei, fixed: {slope_pop: 0, effect: 0}}
  even: {method: focei, averageOver: ARM, fixed: {slope_pop: 0, thetaMix: 0.5}}
  averaged: {method: focei, averageOver: ARM, fixed: {slope_pop: 0}}\n`;
  const GROUPS = 'groups: {control: {covariates: {ARM: 0}}, treated: {covariates: {ARM: 1}}}\n';
  const figures = ({ terms, covariance, minus2LogLikelihood, base }) => ({
    terms,
    covariance,
    minus2LogLikelihood,
    base: base?.terms,
  });

  test('of re-randomised subjects gives the same whether or not earlier allocations were fitted', async () => {
    const data = caseData('averaging/data/untreated-counts.csv').replace(/^([^,]*,[^,]*),[^,]*/gm, '$1');
    const plan = await planOf(`model: model.txt\ndata: {file: data.csv}\n${GROUPS}${ANALYSES}`, {
      ...files,
      'data.csv': data,
    });
    const rerandomise = createRerandomiser(plan.source.rerandomisation, 1);
    const [placebo, even, averaged] = plan.analyses.map((analysis) => {
      const used = createFitter(analysis);
      const first = used.fit(rerandomise(0), CONTEXT);
      const second = used.fit(rerandomise(1), { seed: 1, replicate: 1 });
      expect(figures(second)).toEqual(figures(createFitter(analysis).fit(rerandomise(1), { seed: 1, replicate: 1 })));
      return [first, second];
    });
    expect(placebo[1].minus2LogLikelihood).toBe(placebo[0].minus2LogLikelihood);
    expect(averaged[1].minus2LogLikelihood).not.toBe(averaged[0].minus2LogLikelihood);
    expect(averaged[1].base.minus2LogLikelihood).toBeCloseTo(even[1].minus2LogLikelihood, 4);
    expect(averaged[1].base.parameterCount).toBe(averaged[1].parameterCount - 1);
  });

  test('finds the higher of two maxima of its base, from the foot of the lower', async () => {
    // Six subjects stay level, two rise and six fall.
    const slopes = [0, 0, 0, 0, 0, 0, 1, 1, -1, -1, -1, -1, -1, -1];
    const rows = slopes.flatMap((slope, id) =>
      [0, 1, 2].map((t) => `${id},${t},${id % 2},${(id % 3) + slope * t + (t === 1 ? 0.1 : 0)}`),
    );
    const analysis =
      'method: focei, averageOver: ARM, fixed: {slope_pop: 0}, initial: {intercept_pop: 1, omega_intercept: 1, effect: 1, a: 0.1}';
    const { base } = await fitData('model: model.txt\n', csv(`ID,TIME,ARM,y ${rows.join(' ')}`), analysis, files);
    expect(estimatesOf(base).effect).toBeLessThan(-0.5);
  });

  test('of a clear effect ends at the standard model', async () => {
    const plan = await planOf(
      `model: model.txt
parameters: {values: {intercept_pop: 5, omega_intercept: 0.7, slope_pop: 0, effect: -1, a: 0.3}}
size: 15\noutputs: {y: {times: [0, 2, 4]}}\n${GROUPS}${ANALYSES}  standard: {method: focei, fixed: {slope_pop: 0}}`,
      files,
    );
    const [, , averaged, standard] = plan.analyses.map((analysis) =>
      createFitter(analysis).fit(trialOf(plan), CONTEXT),
    );
    expect(estimatesOf(averaged).thetaMix).toBe(1);
    expect(averaged.minus2LogLikelihood).toBeCloseTo(standard.minus2LogLikelihood, 4);
    const [found, plain] = [termOf(averaged, 'drugEffect'), termOf(standard, 'effect')];
    expect(found.estimate).toBeCloseTo(plain.estimate, 4);
    expect(found.standardError).toBeCloseTo(plain.standardError, 4);
    // Every subject's class is plain, so the base pays log 2 for each.
    expect(averaged.base.minus2LogLikelihood - averaged.minus2LogLikelihood).toBeCloseTo(2 * 30 * Math.LN2, 3);
  });
});

describe('a drug model that acts through doses', () => {
  const fitWith = async (controlDose) => {
    const text = `[LONGITUDINAL]
      input = {base, effect, ARM, a}
      EQUATION:
      Cc = pkmodel(V=1, k=0.1)
      level = base + ARM*effect*Cc
      DEFINITION:
      y = {distribution=normal, prediction=level, errorModel=constant(a)}`;
    const { averaged } = await fitsOf(`${model(text)}parameters: {values: {base: 5, effect: 2, a: 0.1}}
size: 10
outputs: {y: {times: [0, 2, 4]}}
groups:
  control: {covariates: {ARM: 0}, treatments: [{amount: ${controlDose}, times: 1}]}
  treated: {covariates: {ARM: 1}, treatments: [{amount: 1, times: 1}]}
analyses: {averaged: {method: focei, averageOver: ARM}}`);
    return averaged;
  };

  test('is averaged over if both arms have the doses', async () => {
    expect(estimatesOf(await fitWith(1)).drugEffect).toBeCloseTo(2, 0);
  });

  test('fails, and says why, if only one has', async () => {
    expect(await fitWith(0)).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('it can act in only one'),
    });
  });
});

const PROPORTIONAL = model(`
  [INDIVIDUAL]
  input = {base_pop, omega_base}
  DEFINITION:
  base = {distribution=logNormal, typical=base_pop, sd=omega_base}
  [LONGITUDINAL]
  input = {base, effect, ARM, DOSE, a}
  EQUATION:
  level = base*(1 - ARM*DOSE*effect)
  DEFINITION:
  y = {distribution=normal, prediction=level, errorModel=constant(a)}`);

/** Forty subjects, of whom the treated have half the level. */
function halved(controlDose) {
  const rows = Array.from({ length: 40 }, (_, id) =>
    [0, 1, 2].map((time) => {
      const y = 20 * Math.exp(0.3 * Math.sin(id)) * (id % 2 ? 0.5 : 1) + Math.cos(7 * id + 2 * time);
      return `${id},${time},${id % 2},${id % 2 || controlDose},${y}`;
    }),
  );
  return csv(`ID,TIME,ARM,DOSE,y ${rows.flat().join(' ')}`);
}

// Doubling the controls fits as well as halving the treated, and would give an effect of 1.
test.each([0.4, -0.8])('a proportional effect keeps its labels, from a start of %d', async (effect) => {
  const fit = await fitData(PROPORTIONAL, halved(1), `method: focei, averageOver: ARM, initial: {effect: ${effect}}`);
  expect(estimatesOf(fit).thetaMix).toBeGreaterThan(0.5);
  expect(estimatesOf(fit).drugEffect).toBeCloseTo(0.5, 1);
});

test('a file in which the drug acts through a covariate that is 0 in the controls is refused', async () => {
  await expect(fitData(PROPORTIONAL, halved(0), 'method: focei, averageOver: ARM')).rejects.toThrow(
    /:\d+:\d+: averaging offers the drug model to both arms/,
  );
});
