import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createPlannedTrials } from '../../src/conduct/planned-trials.ts';
import { prepareSimulation } from '../../src/sim/simulator.ts';
import { prescribedAfter } from '../../src/trial/prescriptions.ts';
import { simulation, valuesOf } from '../outcomes/support.ts';
import { BOLUS, doses, everyone, expectMean, failure, model, pointOf, rows, trialOf } from './support.ts';

const near = (values, digits = 6) => values.map((value) => expect.closeTo(value, digits));
const recorded = (trial, name, subject = 0) => rows(trial, name, subject).filter((value) => !Number.isNaN(value));
const timesOf = (trial, name, subject = 0, column = 'time') =>
  rows(trial, column, subject).filter((_, row) => !Number.isNaN(rows(trial, name, subject)[row]));

describe('times', () => {
  it('may be lists of ranges that overlap, for doses and outputs alike', async () => {
    const trial = await trialOf(`${BOLUS}size: 1
treatments: [{amount: 100, times: [{from: 0, to: 4, by: 2}, {from: 4, to: 12, by: 8}]}]
outputs: {Cc: {times: [0.3, {from: 0.1, to: 0.4, by: 0.1}, 9, 9]}}`);
    expect([doses(trial, 'time'), rows(trial, 'time')]).toEqual([
      [0, 2, 4, 12],
      [0.1, 0.2, 0.3, 0.4, 9],
    ]);
  });

  it('after a dose are just after it at 0, and just before a later dose', async () => {
    const trial = await trialOf(`${BOLUS}size: 1
treatments: [{amount: 100, times: [0, 10, 30]}]
outputs: {Cc: {times: {afterDose: [0, 10], doses: [1, 3]}}}`);
    const third = 10 * (1 + Math.exp(-2) + Math.exp(-3));
    expect(rows(trial, 'time')).toEqual([0, 10, 30, 40]);
    expect(rows(trial, 'Cc')).toEqual(near([10, 10 / Math.E, third, third / Math.E]));
    expect(doses(trial, 'rowsBefore')).toEqual([0, 2, 2]);
  });

  it('number the doses anew in each occasion', async () => {
    const trial = await trialOf(`${BOLUS}size: 1
occasions: {times: [0, 100]}
regimens: {A: {treatments: [{amount: 1, times: [0, 12]}]}, B: {treatments: [{amount: 1, times: [0, 24]}]}}
groups: {AB: {sequence: [A, B]}}
outputs: {Cc: {times: {afterDose: 1, doses: 2}, eachOccasion: true}}`);
    expect(timesOf(trial, 'Cc')).toEqual([13, 125]);
  });
});

describe('a delay', () => {
  it('follows the protocol as it is worked out in closed form', async () => {
    const settings = fc.record({
      every: fc.constantFrom(7, 10, 21),
      by: fc.constantFrom(0.7, 3, 7),
      atMost: fc.integer({ min: 0, max: 4 }),
      // An odd level cannot tie with a trough.
      level: fc.integer({ min: 1, max: 60 }).map((tenths) => tenths / 10 + 0.0137),
    });
    await fc.assert(
      fc.asyncProperty(settings, async ({ every, by, atMost, level }) => {
        const given = [0];
        const at = (time) => given.reduce((sum, dose) => sum + 10 * Math.exp(-0.1 * (time - dose)), 0);
        const [troughs, areas] = [[], []];
        for (let waits = 0; given.length < 4 && waits <= atMost; ) {
          const time = given.at(-1) + every + waits * by;
          if (at(time) > level) {
            waits++;
            continue;
          }
          troughs.push(at(time));
          areas.push((at(given.at(-1)) - at(time)) / 0.1);
          given.push(time);
          waits = 0;
        }
        const { trialOf, evaluate } = await simulation(
          `size: 1
treatments:
  - amount: 100
    times: {from: 0, to: ${3 * every}, by: ${every}}
    titration:
      at: {from: ${every}, to: ${3 * every}, by: ${every}}
      rules: [{when: Cc > ${level}, action: delay, by: ${by}, atMost: ${atMost}}]
outputs: {Cc: {times: {afterDose: [0, ${every}]}}}
outcomes: {area: {output: Cc, take: auc, interval: each, rule: linearUpLogDown}}`,
          BOLUS,
        );
        const trial = trialOf();
        expect(doses(trial, 'time')).toEqual(near(given));
        expect(recorded(trial, 'Cc').slice(1, given.length)).toEqual(near(troughs));
        expect(timesOf(trial, 'Cc', 0, 'nominalTime')).toEqual([0, 1, 2, 3, 4].map((dose) => dose * every));
        expect(valuesOf(evaluate(trial), 'area').slice(0, areas.length)).toEqual(near(areas));
      }),
      { seed: 6, numRuns: 25 },
    );
  });

  it('agrees with deSolve on infusions, saturable elimination and reductions after a nadir', async () => {
    const trial = await trialOf(`${model(`
      [LONGITUDINAL]
      input = {top}
      PK:
      depot(target=A)
      EQUATION:
      t_0 = 0
      N_0 = 4
      ddt_A = -top*A/(40 + A)
      ddt_N = 0.6*exp(-0.06*A) - 0.15*N`)}
parameters: {values: {top: 12}}
solver: {relative: 1e-9}
size: 1
outputs:
  N: {times: {from: 0, to: 140, by: 7}, beforeDose: true}
  A: {times: {afterDose: 2}}
treatments:
  - amount: 150
    duration: 2
    times: {from: 0, to: 84, by: 21}
    titration:
      at: {from: 21, to: 84, by: 21}
      rules:
        - {when: N < 1.3, action: delay, by: 4}
        - {when: lowest(N) < 0.5 && reductions < 2, action: lower, factor: 0.8}`);
    expect(doses(trial, 'time')).toEqual([0, 25, 50, 71, 92]);
    expect(doses(trial, 'amount')).toEqual(near([150, 150, 120, 96, 96]));
    expect(recorded(trial, 'A')).toEqual(near([136.2951, 139.6239, 111.0583, 89.08349, 86.8427], 3));
    expect([8, 16].map((week) => recorded(trial, 'N')[week])).toEqual(near([0.749001, 1.961995], 5));
  });

  // Each measurement is below 10 with the chance of a half.
  const LEVEL = {
    Mlxtran: `${model(`
      [LONGITUDINAL]
      input = {a}
      EQUATION:
      Cc = pkmodel(V=1, Cl=1)
      level = 10
      DEFINITION:
      Y = {distribution=normal, prediction=level, errorModel=constant(a)}`)}parameters: {values: {a: 1}}\n`,
    NONMEM: model(`
      $PROBLEM level
      $DATA none.csv
      $INPUT ID TIME AMT DV
      $SUBROUTINES ADVAN1
      $PK
      K = THETA(1)*EXP(ETA(1))
      $ERROR
      Y = 10 + EPS(1)
      $THETA (0,1)
      $OMEGA 0.04
      $SIGMA 1`),
    nlmixr2: model(`
      level <- function() {
      ini({ k <- 1; a <- 1 })
      model({
      d/dt(central) <- -k*central
      f <- 10 + 0*central
      Y <- f
      Y ~ add(a)
      })
      }`),
  };
  const cases = Object.keys(LEVEL).flatMap((language) =>
    ['[0, 10]', '{afterDose: 0}'].map((times) => [language, times]),
  );

  it.each(cases)('measures again with a new error, in %s with the times %s', async (language, times) => {
    const name = language === 'nlmixr2' ? 'Y.obs' : 'Y';
    const trial = await trialOf(`${LEVEL[language]}size: 600
outputs: {${name}: {times: ${times}, beforeDose: true}}
treatments:
  - {amount: 1, times: [0, 10], titration: {at: 10, rules: [{when: ${name} < 10, action: delay, by: 3, atMost: 2}]}}`);
    const second = everyone(trial, (subject) => doses(trial, 'time', subject)[1]);
    for (const [time, share] of [
      [10, 1 / 2],
      [13, 1 / 4],
      [16, 1 / 8],
      [undefined, 1 / 8],
    ]) {
      expectMean(
        second.map((own) => own === time),
        share,
      );
    }
  });

  const PASSING = `${BOLUS}size: 1
outputs: {Cc: {times: [10, 20, 60], beforeDose: true}}
treatments:
  - {amount: 100, times: [0, 10, 20], titration: {at: 10, rules: [{when: time < 15, action: delay, by: 7}, {when: Cc < 0, action: stop}]}}
  - {amount: 1, times: [12, 24]}
`;

  it('moves its own treatment past another, and not the outputs of fixed times', async () => {
    const trial = await trialOf(PASSING);
    const [times, amounts] = [
      [0, 12, 17, 24, 27],
      [100, 1, 100, 1, 100],
    ];
    expect([doses(trial, 'time'), doses(trial, 'amount'), rows(trial, 'time')]).toEqual([times, amounts, [10, 20, 60]]);
    const last = times.reduce((sum, time, dose) => sum + (amounts[dose] / 10) * Math.exp(-0.1 * (60 - time)), 0);
    expect(rows(trial, 'Cc')[2]).toBeCloseTo(last, 9);
  });

  it('is foreseen by a forecast only once it is ordered', async () => {
    const { prescriptions } = await trialOf(PASSING);
    const after = (now) => prescribedAfter(prescriptions, 0, 0, now).map(({ time }) => time);
    expect([after(5), after(11)]).toEqual([
      [10, 12, 20, 24],
      [12, 17, 24, 27],
    ]);
  });

  it('keeps a trial in order with all else that can happen, in batches of any size', async () => {
    const { source } = await pointOf(`${model(`
      [LONGITUDINAL]
      input = {a}
      EQUATION:
      Cc = pkmodel(V=10, Cl=1)
      count = 4 - 0.5*Cc
      h = 0.001*Cc
      DEFINITION:
      y = {distribution=normal, prediction=count, errorModel=constant(a)}
      death = {type=event, maxEventNumber=1, hazard=h}`)}
parameters: {values: {a: 1}}
solver: {relative: 1e-9}
size: 150
occasions: {times: [0, 45]}
outputs:
  y: {times: {from: 0, to: 120, by: 10}, beforeDose: true, lloq: 0.5}
  Cc: {times: {afterDose: [1, 10]}}
  death: {until: 120, terminal: true}
visits: [{skip: 0.1}, {times: [20, 40], window: [-1, 0]}]
dropout: {mechanism: MAR, output: y, previous: -0.3, intercept: -3}
intercurrent: {toxicity: {when: y < 1, stopTreatment: true}}
treatments:
  - amount: 100
    skip: 0.1
    times: {from: 0, to: 60, by: 20}
    titration:
      at: [20, 40, 60]
      rules:
        - {when: y < 3, action: delay, by: 5, atMost: 3}
        - {when: lowest(y) < 2, action: lower, factor: 0.5}`);
    const plan = source.simulation;
    const simulate = (size) => createPlannedTrials(plan, prepareSimulation(plan, 1), 1, size);
    const [whole, single] = [simulate(512), simulate(1)];
    single(0);
    const { trial } = whole(1);
    expect(isDeepStrictEqual(structuredClone(single(1).trial), structuredClone(trial))).toBe(true);
    let delayed = 0;
    for (let subject = 0; subject < trial.subjectCount; subject++) {
      const [times, given, amounts] = [
        rows(trial, 'time', subject),
        doses(trial, 'time', subject),
        doses(trial, 'amount', subject),
      ];
      expect(times).toEqual(times.toSorted((a, b) => a - b));
      const toxic = times[rows(trial, 'toxicity', subject).indexOf(1)] ?? Infinity;
      expect(given.filter((time) => time > toxic - 1e-6)).toEqual([]);
      const sum = (time) =>
        given.reduce(
          (total, dose, at) => total + (dose < time ? (amounts[at] / 10) * Math.exp(0.1 * (dose - time)) : 0),
          0,
        );
      expect(recorded(trial, 'Cc', subject)).toEqual(near(timesOf(trial, 'Cc', subject).map(sum)));
      delayed += given.some((time) => time % 20 !== 0);
    }
    expect(delayed).toBeGreaterThan(20);
  });
});

describe('lowest and highest', () => {
  const amounts = async (rules, outputs = 'Cc: {times: [0, 1, 10, 11, 20, 30], beforeDose: true}') =>
    doses(
      await trialOf(`${BOLUS}size: 1
outputs: {${outputs}}
treatments: [{amount: 100, times: [0, 10, 20, 30], titration: {at: [10, 20, 30], rules: ${rules}}}]`),
      'amount',
    );

  it('begin after the last dose that was given, and end with the visit', async () => {
    const rules =
      '[{when: time == 10, action: hold}, {when: time == 20, action: set, to: highest(Cc)}, {when: time == 30, action: set, to: lowest(Cc)}]';
    const third = 10 * Math.exp(-0.1);
    expect(await amounts(rules)).toEqual(near([100, third, 10 * Math.exp(-3) + third / 10 / Math.E]));
  });

  it('can read an output that the visit does not record', async () => {
    const outputs = 'Cc: {times: [10, 20, 30], beforeDose: true}, peak: {variable: Cc, times: {afterDose: 1}}';
    expect(await amounts('[{when: Cc > 0 && highest(peak) > 12, action: lower, by: 60}]', outputs)).toEqual([
      100, 100, 40, 40,
    ]);
  });
});

it.each([
  ['{afterDose: 1, doses: 4}', 'action: stop', 'there is no dose 4: the last that is planned is dose 3'],
  ['{doses: 1}', 'action: stop', "'doses' needs 'afterDose'"],
  ['{afterDose: [1, 10, 15]}', 'action: delay, by: 7', "keep 'afterDose' within the time to the next dose"],
  ['10', 'action: delay', "the action 'delay' needs 'by'"],
  ['10', 'action: delay, by: 0.001', "say how often with 'atMost'"],
  ['10', 'action: hold, atMost: 2', "'atMost' does not go with the action 'hold'"],
  ['10', 'action: set, to: lowest(2*Cc)', 'lowest() takes the name of one output that holds numbers'],
])('refuses the times %s with %s', async (times, action, message) => {
  expect(
    await failure(`${BOLUS}size: 1
outputs: {Cc: {times: ${times}, beforeDose: true}}
treatments: [{amount: 1, times: [0, 10, 20], titration: {at: 10, rules: [{when: Cc > 1, ${action}}]}}]`),
  ).toContain(message);
});
