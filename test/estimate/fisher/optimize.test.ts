import { describe, expect, it } from 'vitest';
import { library } from '../../run/harness.ts';
import { REFERENCE, run } from './support.ts';

const arm = (size, amount, times) => ({ size, treatments: [{ amount, times: 0 }], outputs: { conc: { times } } });
const optimize = { analysis: 'design', output: 'conc', between: [1, 23], by: 2 };
const ORAL = {
  model: `[INDIVIDUAL]
input = {V_pop, Cl_pop, omega_V, omega_Cl}
DEFINITION:
V = {distribution=logNormal, typical=V_pop, sd=omega_V}
Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}
[LONGITUDINAL]
input = {ka, V, Cl, a}
EQUATION:
Cc = pkmodel(ka, V, Cl)
DEFINITION:
conc = {distribution=normal, prediction=Cc, errorModel=constant(a)}`,
  parameters: { values: { ka: 0.8, V_pop: 20, Cl_pop: 2, omega_V: 0.25, omega_Cl: 0.35, a: 0.3 } },
  groups: { low: arm(10, 100, [2, 6]), high: arm(25, 300, [4, 10]) },
  analyses: { design: { method: 'fisher', derived: { halfLife: 'log(2) * V_pop / Cl_pop' } } },
  optimize,
};

/** exp(−k t) with constant errors, whose best time for k alone is 1 / k. */
const DECAY = {
  model: `[LONGITUDINAL]
input = {k, a}
EQUATION:
f = exp(-k * t)
DEFINITION:
conc = {distribution=normal, prediction=f, errorModel=constant(a)}`,
  variables: { k: 0.25 },
  parameters: { values: { k: '$k', a: 0.001 } },
  size: 10,
  outputs: { conc: { times: [1] } },
  analyses: { design: { method: 'fisher' } },
  optimize: { ...optimize, between: [0, 20], by: 0.05 },
};

const timesOf = ({ optimalTimes }) => optimalTimes.map(({ time }) => time);

describe('optimize', () => {
  it.each([
    ['allTerms', undefined],
    ['halfLife', ['halfLife']],
  ])('finds the best of all designs of two groups: %s', async (name, terms) => {
    const result = await run({ ...ORAL, optimize: { ...optimize, terms } });
    const [point] = result.points;
    expect(timesOf(point)).toEqual(REFERENCE[name].times);
    expect(point.optimalTimes[0].efficiency / REFERENCE[name].efficiency).toBeCloseTo(1, 4);
    expect(point.outputs.map(({ time }) => time)).toEqual(REFERENCE[name].times);
    expect(await library.renderReport(result)).toContain('Optimal times of conc');
  });

  it('chooses anew at each design point', async () => {
    const { points } = await run({ ...DECAY, sweep: { k: [0.1, 0.5] } });
    expect(points.map(timesOf)).toEqual([[10], [2]]);
  });

  it('keeps the times for the null check', async () => {
    const comparisons = { slow: { analysis: 'design', term: 'k', margin: 0.1, alternative: 'greater' } };
    const parameters = { values: { k: '$k', a: 0.5 } };
    const { points } = await run({ ...DECAY, parameters, comparisons, nullCheck: { k: 0.05 } });
    // At t = 4 the standard error is 0.5 / (√10 · 4 exp(−0.2)), and R's pnorm gives this.
    expect(points[0].falsePositives[0].rate).toBeCloseTo(0.003675885, 7);
  });

  it('keeps away from the limit of quantification', async () => {
    const { points } = await run({ ...DECAY, outputs: { conc: { times: [1], lloq: Math.exp(-0.25 * 2.52) } } });
    expect(timesOf(points[0])).toEqual([2.5]);
  });

  it("leaves room for visits' windows", async () => {
    const { points } = await run({ ...DECAY, outputs: { conc: { times: [2, 8] } }, visits: [{ window: 0.5 }] });
    const [first, second] = timesOf(points[0]);
    expect(second - first).toBeCloseTo(1, 9);
  });

  it('weighs each sample by the chance that its visit is attended', async () => {
    const { points } = await run({ ...DECAY, outputs: { conc: { times: [1, 6] } }, visits: [{ skip: 0.6 }] });
    // The first visit is never missed. The information on `a` does not depend on the times.
    const information = (times) => times.reduce((sum, t, at) => sum + [1, 0.4][at] * (t * Math.exp(-t / 4)) ** 2, 0);
    expect(timesOf(points[0])).toEqual([4, 4.05]);
    expect(points[0].optimalTimes[0].efficiency).toBeCloseTo(
      Math.sqrt(information([4, 4.05]) / information([1, 6])),
      6,
    );
  });

  it('mends a singular design, which has no efficiency', async () => {
    const { points } = await run({ ...DECAY, outputs: { conc: { times: [0] } } });
    expect(points[0].optimalTimes).toMatchObject([{ time: 4, efficiency: null }]);
  });

  it.each([
    [
      { optimize: { ...optimize, between: [1, 2] } },
      "the grid has 1 time, which is fewer than the 2 samples of 'conc'",
    ],
    [{ optimize: { ...optimize, terms: ['V_pop', 'Cl_pop', 'halfLife'] } }, 'follows from the others'],
    [{ analyses: { design: { method: 'focei' } } }, 'needs an analysis with method: fisher'],
    [{ groups: { low: arm(10, 100, [2]) } }, 'at the best times on this grid, the design is singular'],
    [
      { groups: { high: arm(25, 300, [2, 4, 10]) }, outcomes: { early: { output: 'conc', at: 2 } } },
      "'optimize' has moved the times of 'conc'",
    ],
  ])('refuses %#', async (changes, message) => {
    await expect(run({ ...ORAL, ...changes })).rejects.toThrow(message);
  });
});
