import { describe, expect, test } from 'vitest';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { createDealer } from '../../../src/sim/deal.ts';
import { CONTEXT, caseData, csv, estimatesOf, fitData, LINE, model, planOf, trialOf } from './support.ts';

describe('conditional modes', () => {
  const DATA = csv('ID,TIME,y,WT 1,0,24,70 1,2,27,70 2,0,15,60 3,9,.,80');
  const fitted = () => fitData(LINE, DATA, 'method: focei, fixed: {base_pop: 20, omega_base: 4, slope: 0.5, a: 3}');
  // The mean residual, shrunk by ω² / (ω² + a²/n).
  const MODES = [(5 * 16) / (16 + 9 / 2), (-5 * 16) / (16 + 9)];

  test('give forecasts, and a subject with no observation gets the typical one', async () => {
    const expected = [...MODES, 0].map((mode) => expect.closeTo(25 + mode, 8));
    expect([...(await fitted()).forecast('f', 10)]).toEqual(expected);
  });

  test('give effects, shrinkage, residuals and curves', async () => {
    const { effects, shrinkage, residuals, curves } = (await fitted()).diagnose();
    expect(effects).toMatchObject(
      MODES.map((mode, at) => ({ id: `${at + 1}`, effect: 'base', mode: expect.closeTo(mode, 8) })),
    );
    expect(shrinkage[0].shrinkage).toBeCloseTo(1 - (MODES[0] - MODES[1]) / Math.SQRT2 / 4, 8);
    expect(residuals[1]).toMatchObject({ id: '1', time: 2, observed: 27, population: 21 });
    expect(residuals[1].weighted).toBeCloseTo((6 - MODES[0]) / 3, 8);
    for (const { time, individual } of curves.filter(({ id }) => id === '1')) {
      expect(individual).toBeCloseTo(20 + time / 2 + MODES[0], 8);
    }
  });
});

test('nothing after the interim changes a forecast, and regressors are carried forward', async () => {
  const turnover = model(`
    [INDIVIDUAL]
    input = {k_pop, omega_k}
    DEFINITION:
    k = {distribution=logNormal, typical=k_pop, sd=omega_k}
    [LONGITUDINAL]
    input = {k, a, FPG, BASELINE}
    FPG = {use=regressor}
    EQUATION:
    t_0 = 0
    H_0 = BASELINE
    ddt_H = k*(0.5*FPG + 2.84 - H)
    DEFINITION:
    HbA1c = {distribution=normal, prediction=H, errorModel=constant(a)}`);
  const rows = caseData('forecasting/data/fasting-glucose.csv')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const fitTo = (change) => {
    const data = rows.map((cells) => (Number(cells[1]) > 12 ? change(cells) : cells).join(',')).filter(Boolean);
    return fitData(
      turnover,
      data.join('\n'),
      'method: focei, where: time <= 12, initial: {k_pop: 0.1, omega_k: 0.2, a: 0.3}',
    );
  };
  const fit = await fitTo((cells) => cells);
  const forecasts = fit.forecast('H', 26);
  expect(forecasts.every(Number.isFinite)).toBe(true);
  expect((await fitTo(([id, time, arm, , baseline]) => [id, time, arm, 30, baseline, 20])).forecast('H', 26)).toEqual(
    forecasts,
  );
  expect((await fitTo(() => [])).forecast('H', 26)).toEqual(forecasts);
  const lastGlucose = Number(rows.findLast(([id, time, , glucose]) => id === '1' && Number(time) <= 12 && glucose)[3]);
  expect(fit.forecast('H', 1000)[0]).toBeCloseTo(0.5 * lastGlucose + 2.84, 4);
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

  test('of dealt subjects gives the same whether or not earlier allocations were fitted', async () => {
    const data = caseData('averaging/data/untreated-counts.csv').replace(/^([^,]*,[^,]*),[^,]*/gm, '$1');
    const plan = await planOf(`model: model.txt\ndata: {file: data.csv}\n${GROUPS}${ANALYSES}`, {
      ...files,
      'data.csv': data,
    });
    const { deal } = createDealer(plan.source.deal, 1);
    const [placebo, even, averaged] = plan.analyses.map((analysis) => {
      const used = createFitter(analysis);
      const first = used.fit(deal(0), CONTEXT);
      const second = used.fit(deal(1), { seed: 1, replicate: 1 });
      expect(figures(second)).toEqual(figures(createFitter(analysis).fit(deal(1), { seed: 1, replicate: 1 })));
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
    // Every subject's class is plain, so the base pays log 2 for each.
    expect(averaged.base.minus2LogLikelihood - averaged.minus2LogLikelihood).toBeCloseTo(2 * 30 * Math.LN2, 3);
  });
});
