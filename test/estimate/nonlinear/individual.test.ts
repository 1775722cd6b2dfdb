import { describe, expect, test } from 'vitest';
import { caseData, csv, fitData, LINE, model } from './support.ts';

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
