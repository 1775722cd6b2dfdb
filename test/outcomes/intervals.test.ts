import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SUMMARIES } from '../../src/outcomes/summaries/table.ts';
import { library, scratch } from '../run/harness.ts';
import { BOLUS, scenarioFile } from '../sim/support.ts';
import { findingsOn, planOf, simulation, valuesOf } from './support.ts';

const near = (values, digits = 6) =>
  values.map((value) => (Number.isNaN(value) ? value : expect.closeTo(value, digits)));

describe('the terminal phase', () => {
  it('is that of lm in R: with a tied peak, values below the limit, and a tail that rises', async () => {
    const times = [0, 0.5, 1, 2, 4, 8, 12, 24, 36];
    const curves = [
      [0, 6.1, 9.4, 7.2, 4.1, 2.6, 1.9, 0.71, 0.29],
      [0, 3, 8, 8, 5, 2.2, 1.1, 'low', 'low'],
      [0, 9, 7, 4, 2, 1, 1.2, 1.9, 3.1],
      [0, 1, 2, 3, 4, 5, 6, 5, 4],
    ];
    const lines = curves.flatMap((curve, id) =>
      curve.map((value, at) => `${id + 1},${times[at]},${value === 'low' ? '0.2,1' : `${value},0`}`),
    );
    const findings = await findingsOn(
      `ID,TIME,DV,CENS ${lines.join(' ')}`,
      `outcomes:
  half: {output: DV, take: halfLife, belowLimit: zero}
  logDown: {output: DV, take: aucInfinity, rule: linearUpLogDown, belowLimit: zero}
  linear: {output: DV, take: aucInfinity, belowLimit: zero}`,
    );
    expect(valuesOf(findings, 'half')).toEqual(near([8.80724665, 3.66229171, Number.NaN, Number.NaN]));
    expect(valuesOf(findings, 'logDown')).toEqual(near([70.58252848, 50.06786743, Number.NaN, Number.NaN]));
    expect(valuesOf(findings, 'linear')).toEqual(near([72.74478961, 51.3119271, Number.NaN, Number.NaN]));
  });

  it('is exact for an exponential, at any times and in any units', () => {
    const power = fc.integer({ min: -9, max: 9 }).map((exponent) => 10 ** exponent);
    const gaps = fc.array(fc.double({ min: 0.05, max: 2, noNaN: true }), { minLength: 4, maxLength: 30 });
    fc.assert(
      fc.property(gaps, power, power, (steps, unit, top) => {
        const times = steps.map((_, at) => unit * steps.slice(0, at).reduce((sum, step) => sum + step, 100));
        const values = times.map((own) => top * Math.exp((times[0] - own) / unit));
        const curve = { times, values, length: times.length, rounding: 0 };
        expect(SUMMARIES.halfLife.value(curve, undefined) / unit).toBeCloseTo(Math.LN2, 8);
        expect(SUMMARIES.aucInfinity.value(curve, 'linearUpLogDown') / (top * unit)).toBeCloseTo(1, 8);
      }),
      { seed: 3, numRuns: 200 },
    );
  });
});

describe('a dosing interval', () => {
  const FILE = `ID,TIME,AMT,DV
1,0,5,. 1,0,.,0 1,2,.,4 1,10,.,2 1,10,5,. 1,13,.,6 1,20,.,3 1,25,.,1
2,1,7,. 2,2,.,8 2,5,.,2
3,0,5,. 3,1,.,4 3,4,.,2 3,4,6,. 3,6,.,5 3,8,.,3 3,8,9,. 3,9,.,7`;
  const OUTCOMES = `outcomes:
  area: {output: DV, take: auc, interval: each}
  peakTime: {output: DV, take: timeOfMax, interval: 2}
  final: {output: DV, take: max, interval: last}
  soFar: {output: DV, take: max, interval: last, partial: true}
  amount: {doses: sum, interval: last}`;

  it("is each subject's own in a file", async () => {
    const findings = await findingsOn(FILE, OUTCOMES);
    expect(valuesOf(findings, 'area')).toEqual([28, 15, 9, 43.5, Number.NaN, 15, Number.NaN, Number.NaN, Number.NaN]);
    expect(valuesOf(findings, 'peakTime')).toEqual([3, Number.NaN, 2]);
    expect(valuesOf(findings, 'final')).toEqual([6, 8, Number.NaN]);
    expect(valuesOf(findings, 'soFar')).toEqual([6, 8, 7]);
    expect(valuesOf(findings, 'amount')).toEqual([5, 7, 9]);
  });

  it('has its table, its columns and its chart in a fit', async () => {
    const out = scratch();
    const file = scenarioFile(`data: {file: data.csv}\n${OUTCOMES}`, { 'data.csv': FILE.split(/\s+/).join('\n') });
    const notes = [];
    const result = await library.fit(file, { out, threads: 1, onNote: (note) => notes.push(note) });
    expect(result.intervals.map(({ interval, n, p50 }) => [interval, n, p50])).toEqual([
      [1, 3, 15],
      [2, 2, 29.25],
    ]);
    expect(readFileSync(join(out, 'outcomes.csv'), 'utf8')).toContain('area.1,area.2,area.3,peakTime');
    expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('area by dosing interval');
    expect(notes.join()).toContain("shortens 2 of the data's intervals: one from the dose at 1 has 2 to 5");
  });

  it('starts at a dose at steady state, and not at the earlier doses that stand in for that', async () => {
    const plan = await planOf(
      'data: {file: data.csv, steadyStateDoses: 5}\noutcomes: {peak: {output: DV, take: max, interval: each}}',
      'ID,TIME,AMT,SS,II,DV\n1,0,5,1,12,.\n1,1,.,.,.,4\n1,12,5,0,0,.\n1,24,.,.,.,2',
    );
    expect([plan.source.trial.doses.time.length, plan.evaluation.outcomes[0].interval.count]).toEqual([7, 2]);
  });

  it('is numbered within an occasion whose time restarts', async () => {
    const findings = await findingsOn(
      'ID,TIME,OCC,AMT,DV 1,0,1,5,. 1,1,1,.,4 1,6,1,5,. 1,7,1,.,9 1,0,2,5,. 1,2,2,.,3 1,3,2,5,. 1,5,2,.,8',
      'outcomes: {peak: {output: DV, take: timeOfMax, interval: 2, occasion: 2, partial: true}}',
    );
    expect(valuesOf(findings, 'peak')).toEqual([2]);
  });

  it("ends with a file's trough, where the next peak has the same time", async () => {
    const findings = await findingsOn(
      'ID,TIME,AMT,DV 1,0,5,. 1,0,.,8 1,10,.,2 1,10,5,. 1,10,.,11 1,20,.,3',
      'outcomes: {peak: {output: DV, take: max, interval: each}, trough: {output: DV, take: last, interval: 1}}',
    );
    expect([valuesOf(findings, 'peak'), valuesOf(findings, 'trough')]).toEqual([[8, 11], [2]]);
  });

  describe('of an observation with error', () => {
    const observed = (take, { macro = 'V, Cl', dose = '', output = '' } = {}) =>
      simulation(
        `size: 1
treatments: [{amount: 100, times: [0, 10, 20]${dose}}]
outputs: {y: {times: {from: 0, to: 30, by: 5}${output}}}
outcomes: {x: {output: y, take: ${take}, interval: each}}`,
        `model: |
  [LONGITUDINAL]
  input = {V, Cl, a}
  EQUATION:
  Cc = pkmodel(${macro})
  DEFINITION:
  y = {distribution=normal, prediction=Cc, errorModel=constant(a)}
parameters: {values: {V: 10, Cl: 1, a: 1e-9}}\n`,
      ).then(({ replicates }) => valuesOf(replicates(1)[0], 'x'));
    const peaks = [10, 10 + 10 / Math.E, 10 + 10 / Math.E + 10 / Math.E ** 2];

    it("leaves out the next bolus's peak", async () => {
      expect(await observed('max')).toEqual(near(peaks));
    });

    it('needs the trough for its last value', async () => {
      await expect(observed('last')).rejects.toThrow("the trough at 10, but 'y' is then recorded just after the next");
      expect(await observed('last', { output: ', beforeDose: true' })).toEqual(
        near(peaks.map((peak) => peak / Math.E)),
      );
    });

    it('keeps its end where the dose makes no jump', async () => {
      const [infused] = await observed('last', { dose: ', duration: 10' });
      const [absorbed] = await observed('last', { macro: 'ka=0.2, V, Cl' });
      expect([infused, absorbed]).toEqual(near([10 * (1 - 1 / Math.E), 20 * (1 / Math.E - 1 / Math.E ** 2)]));
    });
  });

  it('counts missed doses, and is missing for those who leave in it', async () => {
    const { trialOf, evaluate } = await simulation(
      `size: 200
treatments: [{amount: 100, times: [0, 10, 20], skip: 0.3}]
outputs: {Cc: {times: {afterDose: [0, 5, 10]}}}
dropout: {mechanism: MCAR, rate: 0.4}
outcomes: {area: {output: Cc, take: auc, interval: 2, rule: linearUpLogDown}}`,
      BOLUS,
    );
    const trial = trialOf();
    const expected = Array.from(trial.leftAt, (left, subject) => {
      const given = trial.doses.time.subarray(trial.doses.first[subject], trial.doses.first[subject + 1]);
      const start = 10 * (given.includes(0) / Math.E + given.includes(10));
      return left < 20 ? Number.NaN : 10 * start * (1 - 1 / Math.E);
    });
    expect(valuesOf(evaluate(trial), 'area')).toEqual(near(expected));
  });

  it('moves with a delay, and is missing once that takes it past the last output', async () => {
    const { replicates } = await simulation(
      `size: 1
treatments:
  - {amount: 100, times: [0, 10, 20], titration: {at: 10, rules: [{when: Cc > 3, action: delay, by: 5}]}}
outputs: {Cc: {times: {from: 0, to: 30, by: 5}, beforeDose: true}}
outcomes: {length: {output: Cc, take: timeOfMin, interval: each}}`,
      BOLUS,
    );
    expect(valuesOf(replicates(1)[0], 'length')).toEqual([15, 10, Number.NaN]);
  });

  it.each([
    ['take: auc, interval: 4}', 'interval 4 is beyond the last dose: the trial has 3 doses'],
    ['take: auc, interval: 0}', "'interval' is a dose's number from 1, 'last' or 'each'"],
    ['take: auc, interval: 3}', "'Cc' is not recorded twice in this interval, from 20 to 30"],
    ['take: auc, interval: 1, between: [0, 5]}', "'between' cannot stand beside 'interval'"],
    ['take: max, rule: linear}', "'rule' has no effect on 'take: max'"],
    ['take: timeToAbove, threshold: 1, interval: each}', 'cannot summarise a time to event'],
    ['take: max, interval: each}\n  twice: {expression: 2*x}', 'give it the number of one interval'],
    ['take: max, interval: each}\nendpoints: {m: {outcome: x, statistic: mean}}', "give its 'interval' a number"],
    ['take: max, interval: each}\nanalyses: {m: {formula: x ~ 1}}', "an analysis reads 'x'"],
  ])('is refused with %s', async (rest, message) => {
    const scenario = `${BOLUS}size: 1
treatments: [{amount: 100, times: [0, 10, 20]}]
outputs: {Cc: {times: [0, 10, 20]}}
outcomes:
  x: {output: Cc, ${rest}`;
    await expect(planOf(scenario)).rejects.toThrow(message);
  });
});
