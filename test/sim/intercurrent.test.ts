import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hadEvent } from '../../src/trial/ignore-after.ts';
import {
  BOLUS,
  doses,
  everyone,
  expectMean,
  failure,
  LINE,
  LINE_VALUES,
  model,
  rows,
  simulator,
  trialOf,
} from './support.ts';

const line = (events, more = 'size: 8000') =>
  `${LINE}${LINE_VALUES}outputs: {y: {times: [0, 4, 8]}}\nintercurrent: ${events}\n${more}`;
const had = (trial, name) => Array.from(hadEvent(trial, name));
const recorded = (trial, name, subject = 0) => rows(trial, name, subject).filter((value) => !Number.isNaN(value));

/** Progression has the hazard 0.2. Death has 0.1, or 0.03 once `switched` is 1. */
const CANCER = `${model(`
  [LONGITUDINAL]
  input = {switched}
  switched = {use=regressor}
  EQUATION:
  hp = 0.2
  hd = 0.1 - 0.07*switched
  DEFINITION:
  progression = {type=event, maxEventNumber=1, hazard=hp}
  death = {type=event, maxEventNumber=1, hazard=hd}`)}regressors: {switched: 0}
outputs: {progression: {until: 12, terminal: false}, death: {until: 12, terminal: true}}
size: 6000
`;

describe('an event at a rate', () => {
  it('reaches its share by the last output time, or by `per`', async () => {
    const trial = await trialOf(line('{slow: {rate: 0.3}, fast: {rate: 0.3, per: 2}}'));
    expectMean(had(trial, 'slow'), 0.3);
    expectMean(had(trial, 'fast'), 1 - 0.7 ** 4);
  });

  it('competes with dropout, of which withdrawal is one more reason', async () => {
    const dropout = 'size: 8000\ndropout: {mechanism: MCAR, rate: 0.1, per: 2}';
    const trial = await trialOf(line('{moved: {rate: 0.4, withdraw: 1}}', dropout));
    const [own, other] = [-Math.log(0.6), -4 * Math.log(0.9)];
    const lost = 1 - Math.exp(-own - other);
    expectMean(had(trial, 'moved'), (lost * own) / (own + other));
    expectMean(Array.from(trial.droppedOut, Boolean), lost);
    expect(Array.from(trial.droppedOut, (reason) => Number(reason === 2))).toEqual(had(trial, 'moved'));
  });
});

describe('an event at a visit', () => {
  it('comes at the first that meets the condition, and the last counts for nothing', async () => {
    // y is N(20, 5²) at 0 and N(22, 5²) at 4, with the correlation 0.64: both are below their means by Sheppard's formula.
    const trial = await trialOf(line('{high: {when: y > 20 + time/2}, chance: {probability: 0.3}}'));
    expectMean(had(trial, 'high'), 0.75 - Math.asin(0.64) / (2 * Math.PI));
    expectMean(had(trial, 'chance'), 1 - 0.7 ** 2);
  });

  it('changes nothing up to its own time, and shifts all that comes later', () =>
    fc.assert(
      fc.asyncProperty(fc.integer({ min: 15, max: 25 }), fc.integer({ min: -9, max: 9 }), async (level, amount) => {
        const plain = await trialOf(line('{}', 'size: 20'));
        const trial = await trialOf(line(`{rescue: {when: y > ${level}, shift: {y: ${amount}}}}`, 'size: 20'));
        for (let subject = 0; subject < 20; subject++) {
          const values = recorded(plain, 'y', subject);
          const first = values.findIndex((value) => value > level);
          expect(recorded(trial, 'y', subject)).toEqual(
            values.map((value, visit) => (first >= 0 && visit > first ? value + amount : value)),
          );
        }
      }),
      { seed: 1, numRuns: 8 },
    ));

  it('sees what an earlier event did, and can read that event', async () => {
    const events = '{u: {at: 0, shift: {y: 1000}}, v: {when: y > 500 && u == 1}, w: {when: u == 1, at: 0}}';
    const trial = await trialOf(line(events, 'size: 1'));
    expect(['u', 'v', 'w'].map((name) => rows(trial, name).join(''))).toEqual(['01111', '00011', '00000']);
  });

  it.each([
    [false, [0, 1, 2]],
    [true, [0, 1]],
  ])('with beforeDose %s, ends the doses after it', async (beforeDose, given) => {
    const trial = await trialOf(`${BOLUS}size: 1
treatments: [{amount: 100, times: [0, 1, 2, 3]}]
outputs: {Cc: {times: [1, 2, 5], beforeDose: ${beforeDose}}}
intercurrent: {toxic: {when: Cc > ${beforeDose ? 15 : 25}, stopTreatment: true}}`);
    expect(doses(trial, 'time')).toEqual(given);
    expect(rows(trial, 'onTreatment')).toEqual([1, 1, 0, 0]);
    const left = given.reduce((sum, time) => sum + 10 * Math.exp(-0.1 * (5 - time)), 0);
    expect(recorded(trial, 'Cc')[2]).toBeCloseTo(left, 6);
  });

  it('is seen by the dosing rules', async () => {
    const trial = await trialOf(`${BOLUS}size: 1
treatments: [{amount: 10, times: [0, 2, 4], titration: {at: [1, 3], rules: [{when: Cc > 50, action: lower, by: 4}]}}]
outputs: {Cc: {times: [1, 3, 5]}}
intercurrent: {rise: {at: 1, shift: {Cc: 100}}}`);
    expect(doses(trial, 'amount')).toEqual([10, 10, 6]);
  });

  it.each([
    ['NONMEM', '$PROBLEM\n$INPUT ID TIME DV DOSE\n$PRED\nE = THETA(1)*DOSE\nY = E + EPS(1)\n$THETA 2\n$SIGMA 1', 'E'],
    ['nlmixr2', 'function() {\nini({b <- 2; s <- 1})\nmodel({\nE <- b*DOSE\nE ~ add(s)\n})\n}', 'E'],
  ])('changes a regressor of a %s model', async (_, text, output) => {
    const trial = await trialOf(`${model(text)}size: 1
regressors: {DOSE: 5}
outputs: {${output}: {times: [0, 1, 2]}}
intercurrent: {halved: {at: 1, regressors: {DOSE: 2.5}}}`);
    expect(recorded(trial, output)).toEqual([10, 10, 5]);
  });
});

describe('an event on an event output', () => {
  it('happens at that time, and the hazard changes from then on', async () => {
    const trial = await trialOf(
      `${CANCER}intercurrent: {crossover: {when: progression == 1, probability: 0.6, regressors: {switched: 1}}}`,
    );
    const progressed = (2 / 3) * (1 - Math.exp(-3.6));
    expectMean(had(trial, 'crossover'), 0.6 * progressed);
    // Alive at 12 after progression: the integral over s of 0.2·exp(−0.3s)·exp(−h(12 − s)).
    const alive = (h) => (0.2 * (Math.exp(-12 * h) - Math.exp(-3.6))) / (0.3 - h);
    expectMean(
      everyone(trial, (subject) => !rows(trial, 'death', subject).includes(1)),
      Math.exp(-3.6) + 0.6 * alive(0.03) + 0.4 * alive(0.1),
    );
    const gaps = everyone(trial, (subject) => {
      const first = rows(trial, 'crossover', subject).indexOf(1);
      return first < 0 ? 1 : first - rows(trial, 'progression', subject).indexOf(1);
    });
    expect(new Set(gaps)).toEqual(new Set([1]));
  });
});

describe('with responses', () => {
  it('tries each alternative at the visits that record what it reads', async () => {
    const trial = await trialOf(`size: 3
responses:
  rare: {type: continuous, times: [0, 8], mean: 1, sd: 0, correlation: 0}
  often: {type: continuous, times: [0, 2, 4, 8], mean: time, sd: 0, correlation: 0}
intercurrent:
  either: {when: (rare > 5 || often > 3) && time > 0}
  stale: {when: (rare == 1 || often > 100) && time > 0}`);
    expect(trial.time[rows(trial, 'either', 0).indexOf(1)]).toBeCloseTo(4, 6);
    expect(had(trial, 'stale')).toEqual([0, 0, 0]);
  });

  it('finds the dropout intercept anew when only the group that is followed has changed', async () => {
    const intercept = async (level) => {
      const { intercepts } = await simulator(`size: 10
groups:
  own: {covariates: {level: 0}, dropout: {mechanism: MNAR, output: y, current: 1, rate: 0.2}}
  other: {covariates: {level: ${level}}}
responses: {y: {type: continuous, times: [0, 4], mean: level, sd: 0, correlation: 0}}
intercurrent: {switched: {at: 0, follows: other}}`);
      return intercepts[0];
    };
    expect(await intercept(1)).toBeCloseTo(Math.log(0.25) - 1, 4);
    expect(await intercept(3)).toBeCloseTo(Math.log(0.25) - 3, 4);
  });

  it('keeps the event that made a subject follow a group that has none', async () => {
    const trial = await trialOf(`size: 300
groups: {control: {}, active: {}}
responses: {relapse: {type: event, median: 6, shape: 1.3, hazardRatio: {control: 1, active: 0}, until: 6, terminal: false}}
intercurrent: {crossover: {when: relapse == 1, follows: active}}`);
    expect(had(trial, 'relapse')).toEqual(had(trial, 'crossover'));
    expectMean(had(trial, 'crossover').slice(0, 300), 0.5);
  });
});

describe('bad input', () => {
  const groups = 'size: 5\ngroups: {a: {}, b: {}}';
  it.each([
    ['{e: {withdraw: 1}}', "say when 'e' happens"],
    ['{e: {rate: 0.1, when: y > 1}}', "'when' cannot stand beside 'rate'"],
    ['{e: {probability: 0.1, per: 2}}', "'per' goes with 'rate'"],
    ['{e: {rate: {a: 0.1}}}', "'b'"],
    ['{e: {rate: {a: 0.1, b: 0.1, c: 0.1}}}', "'c'"],
    ['{e: {rate: {a: 0.1, b: 1.2}}}', '1.2'],
    ['{e: {probability: 1.5}}', 'a probability is from 0 to 1'],
    ['{e: {when: y > 1, at: 3}}', 'has no visit at 3'],
    ['{e: {when: y > 1, at: 8}}', "'e' can never happen"],
    ['{e: {when: f > 1}}', "'f' has no recorded value"],
    ['{e: {at: 4, shift: {z: 1}}}', "'z' is not among the outputs"],
    ['{e: {at: 4, follows: a}}', "'follows' is for 'responses'"],
    ['{y: {at: 4}}', "the trial already has a column 'y'"],
  ])('%s is refused with its place', async (events, reason) => {
    const message = await failure(line(events, groups));
    expect(message).toMatch(/^InputError 14:\d+: /);
    expect(message).toContain(reason);
  });

  it('stops at a probability that turns out to be none', async () => {
    expect(await failure(line('{e: {probability: y}}', groups))).toMatch(/^RunError .*'probability' is .*not 0 to 1/);
  });

  it.each([
    ['progression == 0', 'is not met'],
    ['progression == 0 && time > 3', 'is not met'],
    ['progression >= 2 && time > 3', 'is not met'],
    ['progression == 1 || time >= 6', 'make two intercurrent events'],
  ])('refuses %s, which would not be tried when it is met', async (when, reason) => {
    expect(await failure(`${CANCER}intercurrent: {e: {when: '${when}'}}`)).toContain(reason);
  });

  it('takes alternatives that an event output must meet', async () => {
    const trial = await trialOf(`size: 300
responses:
  y: {type: continuous, mean: 0, sd: 1}
  relapse: {type: event, median: 6, until: 6, terminal: false}
intercurrent: {e: {when: relapse == 1 && (y > 0 || y <= 0)}}`);
    expect(had(trial, 'e')).toEqual(had(trial, 'relapse'));
  });

  it('refuses to wait for the planned time of a visit that has a window', async () => {
    const windows = 'size: 50\nvisits: [{times: 4, window: 1}]';
    expect(await failure(line('{e: {when: time == 4}}', windows))).toContain("choose visits with 'at'");
    expect(had(await trialOf(line('{e: {when: time == 0}}', windows)), 'e')).not.toContain(0);
  });
});
