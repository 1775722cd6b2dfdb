import { describe, expect, it } from 'vitest';
import { memoryFileSystem } from '../../src/browser/memory-files.ts';
import { typicalCurves } from '../../src/conduct/typical-curves.ts';
import { readScenarioObject } from '../../src/scenario/load.ts';

function curvesOf(written: object) {
  const scenario = readScenarioObject(memoryFileSystem({}), written, '.', { command: 'run' });
  return typicalCurves(scenario.plan(scenario.points[0]).source.simulation, 1);
}

const DRUG = {
  model: `[INDIVIDUAL]
input = {V_pop, omega_V}
DEFINITION:
V = {distribution=logNormal, typical=V_pop, sd=omega_V}
[LONGITUDINAL]
input = {V, k, b, h}
EQUATION:
Cc = pkmodel(V, k)
DEFINITION:
level = {distribution=logNormal, prediction=Cc, errorModel=constant(b)}
death = {type=event, maxEventNumber=1, hazard=h}`,
  parameters: { values: { V_pop: 10, omega_V: 0.5, k: 0.1, b: 0.4, h: 0.03 } },
  size: 20,
  covariates: { weight: { distribution: 'uniform', min: 40, max: 60 } },
  outputs: { level: { times: [12, 24], beforeDose: true }, death: { until: 24, terminal: true } },
  dropout: { mechanism: 'MCAR', rate: 0.5 },
};

describe('typical curves', () => {
  it('are the closed form at the typical values, with no error, missed dose or dropout', () => {
    const treatments = [{ amount: '2 * weight', times: [0, 12], skip: 0.5 }];
    const [{ line }] = curvesOf({ ...DRUG, groups: { only: { treatments } } });
    const exact = (time: number) =>
      [0, 12].reduce((sum, at) => sum + (time > at ? 10 * Math.exp(-0.1 * (time - at)) : 0), 0);
    expect(line.length).toBeGreaterThan(60);
    expect(line.map(({ value }) => value)).toEqual(line.map(({ time }) => expect.closeTo(exact(time), 8)));
    expect(Math.max(...line.map(({ value }) => value))).toBeCloseTo(10 + 10 * Math.exp(-1.2), 3);
  });

  it('follow the dosing rules', () => {
    const titration = { at: [12], steps: [100, 300], rules: [{ when: 'level < 3.02', action: 'raise' }] };
    const [{ visits }] = curvesOf({
      ...DRUG,
      groups: { only: { treatments: [{ amount: 100, times: [0, 12], titration }] } },
    });
    expect(visits.at(-1).value).toBeCloseTo(10 * Math.exp(-2.4) + 30 * Math.exp(-1.2), 8);
  });

  it('give groups with one hazard one survival curve, which is the exponential', () => {
    const [, { line, subjects }] = curvesOf({ ...DRUG, groups: { a: {}, b: {} } });
    const [a, b] = ['a', 'b'].map((name) => line.filter(({ group }) => group === name));
    expect(b.map(({ value }) => value)).toEqual(a.map(({ value }) => value));
    // Kolmogorov's bound at the level 0.001.
    const distance = Math.max(...a.map(({ time, value }) => Math.abs(value - Math.exp(-0.03 * time))));
    expect(distance).toBeLessThan(1.95 / Math.sqrt(subjects));
  });

  it("are a response's stated means and probabilities", () => {
    const [score, cured] = curvesOf({
      size: 5,
      groups: { a: {}, b: {} },
      responses: {
        score: { type: 'continuous', times: [0, 4], mean: { a: [5, 6], b: [5, 8] }, sd: 3, correlation: 0.5 },
        cured: { type: 'binary', times: 4, probability: { a: 0.2, b: 0.6 } },
      },
    });
    expect(score.line.map(({ value }) => value)).toEqual([5, 6, 5, 8]);
    for (const [group, probability] of [0.2, 0.6].entries()) {
      expect(Math.abs(cured.line[group].value - probability)).toBeLessThan(2 / Math.sqrt(cured.subjects));
    }
  });
});
