import { describe, expect, it } from 'vitest';
import { at, everyone, expectMean, failure, LINE, LINE_VALUES, model, rows, simulator } from './support.ts';

const line = (dropout, more = 'size: 100', times = '[0, 4]') =>
  `${LINE}${LINE_VALUES}outputs: {y: {times: ${times}}, f: {times: [2, 5]}}\ndropout: ${dropout}\n${more}`;

function expectBetween(value, [low, high]) {
  expect(value).toBeGreaterThan(low);
  expect(value).toBeLessThan(high);
}

describe('the intercept for a rate', () => {
  // The bounds lose 0.298 and 0.302, by integrate() in R over y ~ N(20, 5²) and N(14, 5²).
  it.each([1, 2, 3])('is within 0.002 of it, with the seed %i', async (seed) => {
    const { intercepts } = await simulator(line('{mechanism: MAR, output: y, previous: 0.25, rate: 0.3}'), {}, seed);
    expectBetween(intercepts[0], [-6.110922, -6.086605]);
  });

  it('is one for the groups that share the element, weighted by size', async () => {
    const groups = `groups:
  small: {size: 10}
  large: {size: 30, parameters: {values: {base_pop: 14}}}
  own: {size: 5, dropout: {mechanism: MCAR, output: y, rate: 0.3}}
  none: {size: 5, dropout: {mechanism: MCAR, output: y, rate: 0}}`;
    const { intercepts } = await simulator(line('{mechanism: MAR, output: y, previous: 0.25, rate: 0.3}', groups));
    expectBetween(intercepts[0], [-5.034645, -5.008916]);
    expect(intercepts).toEqual([intercepts[0], intercepts[0], expect.closeTo(Math.log(0.3 / 0.7), 4), null]);
  });

  it('holds for the included subjects, and for a steep coefficient', async () => {
    const simulate = await simulator(
      line('{mechanism: MNAR, output: y, current: 30, rate: 0.1}', 'size: 20000\ninclusion: y > 15', '[0, 1, 4]'),
    );
    expectMean(Array.from(simulate().trial.leftAt, Number.isFinite), 0.1);
  });
});

describe('a subject who leaves', () => {
  it('has no record of any output after the last visit attended', async () => {
    const { trial } = (
      await simulator(line('{mechanism: MCAR, output: y, intercept: 0}', 'size: 4000', '[0, 3, 6]'))
    )();
    const courses = everyone(trial, (subject) => `${trial.leftAt[subject]}: ${rows(trial, 'time', subject)}`);
    expect(new Set(courses)).toEqual(new Set(['0: 0', '3: 0,2,3', 'Infinity: 0,2,3,5,6']));
    expectMean(
      Array.from(trial.leftAt, (time) => time === 3),
      0.25,
    );
    expect(trial.droppedOut.filter(Boolean).length).toBe(4000 - at(trial, 'y', 6).length);
  });
});

describe('dropout beside a terminal event', () => {
  const mortal = (dropout, hazard = 0.1) => `${model(`
    [LONGITUDINAL]
    input = {h}
    EQUATION:
    f = t
    DEFINITION:
    death = {type=event, maxEventNumber=1, hazard=h}`)}size: 20000
parameters: {values: {h: ${hazard}}}
outputs: {f: {times: [0, 5, 10]}, death: {until: 10, terminal: true}}
dropout: ${dropout}`;

  it.each(['{mechanism: MCAR, rate: 0.5}', '{mechanism: MCAR, output: f, intercept: -1}'])(
    'censors without bias: %s',
    async (dropout) => {
      const { trial } = (await simulator(mortal(dropout)))();
      const deaths = everyone(trial, (subject) => rows(trial, 'death', subject).at(-1));
      // Events less the cumulative hazard over the follow-up have a mean of 0.
      expectMean(
        deaths.map((died, subject) => died - 0.1 * rows(trial, 'time', subject).at(-1)),
        0,
      );
      expect(trial.droppedOut.filter(Boolean).length).toBe(
        deaths.filter((died, subject) => !died && trial.leftAt[subject] < Infinity).length,
      );
    },
  );

  it('says so if too few live to be lost', async () => {
    expect(await failure(mortal('{mechanism: MCAR, output: f, rate: 0.9}', 1).replace('[0, 5, 10]', '[2, 5]'))).toMatch(
      /^InputError 11:1: no intercept loses 0.9 of the subjects; the nearest is 0.1\d+$/,
    );
  });
});
