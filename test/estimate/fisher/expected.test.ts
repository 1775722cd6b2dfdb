import { describe, expect, it } from 'vitest';
import { library } from '../../run/harness.ts';
import { errorsOf, MEANS, REFERENCE, run } from './support.ts';

const analyses = { design: { method: 'fisher' } };

function expectErrors(point, wanted) {
  const found = errorsOf(point);
  expect(Object.keys(found)).toHaveLength(Object.keys(wanted).length);
  for (const [term, error] of Object.entries(wanted)) {
    expect(found[term.replace(/^(OMEGA|SIGMA)(\d)(\d)$/, '$1($2,$3)')] / error, term).toBeCloseTo(1, 4);
  }
}

const stream = (body) =>
  `$PROBLEM bolus
$INPUT ID TIME AMT DV TYPE L2
$DATA none.csv
${body}`.replaceAll('$', '$$$$');

describe('expected standard errors', () => {
  it('take in covariates, correlations, occasions, two outputs and a fixed parameter', async () => {
    const sampled = (times) => ({ conc: { times, eachOccasion: true } });
    const { points } = await run({
      model: `[INDIVIDUAL]
input = {V_pop, Cl_pop, beta, LW, omega_V, omega_Cl, gamma_Cl, rho}
DEFINITION:
V = {distribution=logNormal, typical=V_pop, sd=omega_V}
Cl = {distribution=logNormal, typical=Cl_pop, covariate=LW, coefficient=beta, varlevel={id, id*occ}, sd={omega_Cl, gamma_Cl}}
correlation = {level=id, r(V, Cl)=rho}
[LONGITUDINAL]
input = {ka, V, Cl, EC50, a, b, c}
EQUATION:
Cc = pkmodel(ka, V, Cl)
E = 10 * Cc / (EC50 + Cc)
DEFINITION:
conc = {distribution=normal, prediction=Cc, errorModel=combined1(a, b)}
effect = {distribution=logNormal, prediction=E, errorModel=constant(c)}`,
      parameters: {
        values: {
          ka: 1.2,
          V_pop: 20,
          Cl_pop: 2,
          beta: 0.7,
          EC50: 3,
          omega_V: 0.25,
          omega_Cl: 0.35,
          rho: 0.4,
          gamma_Cl: 0.15,
          a: 0.1,
          b: 0.12,
          c: 0.2,
        },
      },
      occasions: { times: [0, 100], washout: true },
      treatments: [{ amount: 200, times: [0, 100] }],
      outputs: { effect: { times: [8], eachOccasion: true } },
      groups: {
        light: { size: 12, covariates: { LW: -0.5 }, outputs: sampled([1, 4, 20]) },
        heavy: { size: 20, covariates: { LW: 0.3 }, outputs: sampled([2, 12]) },
      },
      analyses: { design: { method: 'fisher', fixed: { ka: 1.2 } } },
    });
    expectErrors(points[0], REFERENCE.rich);
  });

  const bolus = { size: 25, treatments: [{ amount: 100, times: 0 }], analyses };

  it("are of a control stream's variances, through its differential equation, without a record that is always censored", async () => {
    const { points } = await run({
      ...bolus,
      model: stream(`$SUBROUTINES ADVAN13 TOL=9
$MODEL COMP=(CENTRAL)
$PK
CL = THETA(1) * EXP(ETA(1))
V = THETA(2) * EXP(ETA(2))
$DES
DADT(1) = -CL / V * A(1)
$ERROR
Y = A(1) / V * (1 + THETA(3) * EPS(1))
$THETA 1.5 12 0.2
$OMEGA BLOCK(2) 0.09 0.02 0.04
$SIGMA 1 FIX`),
      outputs: { Y: { times: [1, 6, 18, 600], lloq: 1e-4 } },
    });
    expectErrors(points[0], REFERENCE.variances);
  });

  it('take in records that share their errors', async () => {
    const { points } = await run({
      ...bolus,
      model: stream(`$SUBROUTINES ADVAN1 TRANS2
$PK
CL = THETA(1) * EXP(ETA(1))
V = THETA(2) * EXP(ETA(2))
S1 = V
$ERROR
Y = F * (1 + EPS(1))
IF (TYPE.EQ.2) Y = 0.5 * F * (1 + EPS(2))
$THETA 1.5 12
$OMEGA 0.09 0.04
$SIGMA BLOCK(2) 0.04 0.03 0.09`),
      outputs: {
        total: { variable: 'Y', times: [1, 12], items: { TYPE: 1 } },
        free: { variable: 'Y', times: [1, 12], items: { TYPE: 2 } },
      },
    });
    expectErrors(points[0], REFERENCE.shared);
  });

  it("are at each replicate's own parameters", async () => {
    const parameters = { ...MEANS.parameters, source: 'population-uncertain', standardErrors: { a: 0.5 } };
    const { points } = await run({ ...MEANS, comparisons: {}, parameters, replicates: 5 });
    const { truth } = points[0].estimates.find(({ term }) => term === 'a');
    expect(truth).not.toBeCloseTo(2, 2);
    expect(errorsOf(points[0]).mu).toBeCloseTo(truth / Math.sqrt(20), 10);
  });

  it('count only the visits that are attended', async () => {
    const { points } = await run({ ...MEANS, dropout: { mechanism: 'MCAR', rate: 0.4 } });
    const [control] = points[0].outputs;
    expect(control.n).toBeLessThan(20);
    expect(errorsOf(points[0]).mu).toBeCloseTo(2 / Math.sqrt(control.n), 10);
  });
});

describe('expected power', () => {
  it('is searched to the very size, and is alpha under the null', async () => {
    const search = { variable: 'n', between: [2, 500], comparison: 'primary', power: 0.8 };
    const [point] = (await run({ ...MEANS, search, nullCheck: { effect: 0 } })).points;
    // 2 (1.96 + 0.8416)² 2² / 1² is 62.8, and R's pnorm gives the power at 63.
    expect(point.search[0]).toMatchObject({ value: 63, lower: 63, upper: 63 });
    expect(point.comparisons[0].rate).toBeCloseTo(0.801302, 5);
    expect(point.falsePositives[0].rate).toBeCloseTo(0.05, 10);
  });

  it('counts one tail where only one is a benefit', async () => {
    const comparisons = { primary: { ...MEANS.comparisons.primary, benefit: 'higher' } };
    const { points } = await run({ ...MEANS, variables: { n: 20, effect: 0 }, comparisons });
    expect(points[0].comparisons[0].expectedPower).toBeCloseTo(0.025, 10);
  });

  it('stands beside the simulated one in the report', async () => {
    const result = await run({
      ...MEANS,
      replicates: 20,
      analyses: { ...analyses, fitted: { method: 'focei' } },
      comparisons: { ...MEANS.comparisons, refitted: { analysis: 'fitted', term: 'effect' } },
    });
    const report = await library.renderReport(result);
    expect(report).toContain('primary has an expected power of 35.3%');
    expect(report).toMatch(/Expected against simulated precision.*Simulated power/s);
  });
});

describe('method: fisher refuses', () => {
  const model = (prediction, inputs) =>
    MEANS.model.replace('mu + effect * ARM', prediction).replace('ARM, a', `ARM, ${inputs}`);
  const withK = { values: { ...MEANS.parameters.values, k: 2 } };
  it.each([
    [{ model: model('mu + k * effect * ARM', 'k, a'), parameters: withK }, 'it cannot tell effect and k apart'],
    [{ groups: { control: MEANS.groups.control } }, 'it says nothing of effect'],
    [{ comparisons: { ...MEANS.comparisons, both: { all: ['primary'] } } }, "no decision in each trial for 'all'"],
    [{ analyses: { design: { method: 'fisher', initial: { mu: 4 } } } }, "'mu' has no starting value"],
    [
      { groups: { ...MEANS.groups, active: { ...MEANS.groups.active, parameters: { values: { a: 3 } } } } },
      "no one value within range for 'a'",
    ],
    [
      {
        model: MEANS.model.replace(/y = .*/, 'y = {type=count, log(P(y=k)) = k * log(a * f) - a * f - factln(k)}'),
      },
      "'y' is discrete",
    ],
  ])('%#', async (changes, message) => {
    await expect(run({ ...MEANS, ...changes })).rejects.toThrow(message);
  });
});

it('reports a relative standard error above 100% as it is', async () => {
  // The standard error of the difference is 2 √(2 / 20).
  const result = await run({ ...MEANS, variables: { n: 20, effect: 0.25 } });
  expect(await library.renderReport(result)).toContain('253.0%');
});
