import { expect, test } from 'vitest';
import { termInterval } from '../../src/outcomes/term-inference.ts';
import { covariateEffects } from '../../src/run/checks/covariate-effects.ts';
import { fitData, model, tableOf } from '../estimate/nonlinear/support.ts';

/** Simulated without chance: 21 subjects of 50 to 90 kg, whose 5th, 50th and 95th percentiles are 52, 70 and 88. */
const dataWith = (weightAt = (weight) => weight) =>
  tableOf(
    Array.from({ length: 21 }, (_, at) => {
      const [WT, SEX, LEVEL] = [50 + 2 * at, Number(at % 3 === 0), at % 2 ? 100 : 200];
      const [CL, V] = [2 * (WT / 70) ** 0.75 * (1 - 0.3 * SEX) * Math.exp(0.2 * Math.sin(5 * at)), (20 * WT) / 70];
      return [0, 1, 4, 12].map((TIME) => ({
        ID: at + 1,
        TIME,
        AMT: TIME ? 0 : LEVEL,
        DV: TIME ? (LEVEL / V) * Math.exp((-CL / V) * TIME) * (1 + 0.05 * Math.cos(at * TIME)) : '.',
        WT: weightAt(WT, TIME),
        SEX,
        LEVEL,
      }));
    }).flat(),
  );

const STREAM = model(`$PROBLEM covariates in code
$INPUT ID TIME AMT DV WT SEX LEVEL
$SUBROUTINES ADVAN1 TRANS2
$PK
CLWT = (WT/70)**THETA(3)
IF (SEX.EQ.0) CLSEX = 1
IF (SEX.EQ.1) CLSEX = 1 + THETA(4)
TVCL = THETA(1)*CLWT*CLSEX*(LEVEL/100)**THETA(5)
MU_1 = LOG(TVCL)
LCL = MU_1 + ETA(1)
CL = EXP(LCL)
TVV = THETA(2)*WT/70
V = TVV
KEL = CL/V
AUC = LEVEL/CL
S1 = V/1
$ERROR
Y = F*(1 + EPS(1))
$THETA (0,2) (0,20) 0.7 -0.2 (0.01 FIX)
$OMEGA 0.04
$SIGMA 0.01`);

const labelsOf = (rows) => rows.map(({ parameter, covariate, value }) => `${parameter} ${covariate} ${value}`);
const ALL = ['CL SEX 1', 'CL WT 52', 'CL WT 88', 'V WT 52', 'V WT 88'];
let fitted: ReturnType<typeof fitData> | undefined;
const streamFit = () => (fitted ??= fitData(STREAM, dataWith()));

test("a stream's parameters are told from its other names, and a dose is no covariate", async () => {
  expect(labelsOf(covariateEffects(await streamFit())).sort()).toEqual(ALL);
});

test("an effect of one term has that term's limits, and a fixed one has none", async () => {
  const fit = await streamFit();
  const rows = covariateEffects(fit);
  const rowOf = (label) => rows[labelsOf(rows).indexOf(label)];
  const [power, sex] = [2, 3].map((at) => termInterval(fit.terms[at], 0.95));
  expect(rowOf('CL WT 52')).toMatchObject({
    percentile: 5,
    reference: 70,
    estimate: expect.closeTo((52 / 70) ** fit.terms[2].estimate, 8),
    lower: expect.closeTo((52 / 70) ** power.upper, 6),
    upper: expect.closeTo((52 / 70) ** power.lower, 6),
  });
  expect(rowOf('CL SEX 1')).toMatchObject({ subjects: 7, reference: 0, lower: expect.closeTo(1 + sex.lower, 6) });
  expect(rowOf('V WT 88')).toMatchObject({ estimate: expect.closeTo(88 / 70, 8), lower: Number.NaN });
});

test('draws give the interval where the fit has them', async () => {
  const fit = await streamFit();
  const resampled = Float64Array.from({ length: 41 }, (_, at) => -0.5 + at / 100);
  const terms = fit.terms.with(3, { ...fit.terms[3], resampled });
  const row = covariateEffects({ ...fit, terms }).find(({ covariate }) => covariate === 'SEX');
  expect([row.lower, row.upper]).toEqual([expect.closeTo(0.51, 8), expect.closeTo(0.89, 8)]);
});

test('a covariate that changes within a subject is taken at its first value', async () => {
  const changing = await fitData(
    STREAM,
    dataWith((weight, time) => weight + time / 10),
  );
  expect(labelsOf(covariateEffects(changing)).sort()).toEqual(ALL);
});

test('a parameter that may be negative has differences', async () => {
  const linear = model(`[INDIVIDUAL]
input = {slope_pop, beta, SEX}
SEX = {type=categorical, categories={0, 1}}
DEFINITION:
slope = {distribution=normal, typical=slope_pop, covariate=SEX, coefficient={0, beta}, no-variability}
[LONGITUDINAL]
input = {slope, start, a}
EQUATION:
f = start + slope*t
DEFINITION:
y = {distribution=normal, prediction=f, errorModel=constant(a)}`);
  const own = await fitData(linear, dataWith());
  const beta = own.terms.find(({ name }) => name === 'beta');
  const { lower, upper } = termInterval(beta, 0.95);
  const figures = { estimate: beta.estimate, lower, upper };
  expect(covariateEffects(own)).toMatchObject([
    {
      measure: 'difference',
      value: '1',
      ...Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, expect.closeTo(value, 6)])),
    },
  ]);
});
