import { describe, expect, it } from 'vitest';
import { everyone, expectMean, LINE, rows, simulator, subjects, trialOf } from './support.ts';

const scenario = ({ size = 30, groups = 'a: {}, b: {}', outputs = '', more = '' } = {}) => `${LINE}
parameters:
  source: population-uncertain
  values: {base_pop: 20, omega_base: 4, slope: 0.5, a: 3}
  standardErrors: {base_pop: 2, a: 0.5}
size: ${size}
covariates:
  AGE: {distribution: normal, mean: 60, sd: 10}
inclusion: AGE > 55 && y > 18
outputs: {${outputs} y: {times: [0, 4, 8]}}
visits: [{times: [4, 8], skip: 0.2}]
dropout: {mechanism: MAR, output: y, previous: 0.1, intercept: -4}
groups: {${groups}}
${more}`;

/** All that was drawn for each subject of a group. */
function people(trial, group) {
  const [groups, ages, bases] = ['group', 'AGE', 'base'].map((name) => subjects(trial, name));
  return everyone(trial, (subject) => {
    const values = rows(trial, 'y', subject).filter((value) => !Number.isNaN(value));
    return { age: ages[subject], base: bases[subject], values, left: trial.leftAt[subject] };
  }).filter((_, subject) => groups[subject] === group);
}

describe('random numbers', () => {
  it('give a replicate that does not depend on which came before', async () => {
    const [one, other] = [await simulator(scenario()), await simulator(scenario())];
    for (let replicate = 0; replicate < 10; replicate++) {
      one(replicate);
    }
    expect(one(7)).toEqual(other(7));
    expect(people(one(8).trial, 'a')).not.toEqual(people(one(7).trial, 'a'));
  });

  it('change with the seed', async () => {
    const [one, other] = [await simulator(scenario(), {}, 1), await simulator(scenario(), {}, 11)];
    expect(one().parameters.a).not.toBe(other().parameters.a);
    expect(subjects(one().trial, 'AGE')).not.toEqual(subjects(other().trial, 'AGE'));
  });

  it("keep the parameter draw and a group's first subjects at any size", async () => {
    const [small, large] = [(await simulator(scenario()))(3), (await simulator(scenario({ size: 1300 })))(3)];
    expect(large.parameters).toEqual(small.parameters);
    expect(people(large.trial, 'b').slice(0, 30)).toEqual(people(small.trial, 'b'));
    expect(new Set(subjects(large.trial, 'base')).size).toBe(2600);
  });

  it('are left alone by another group or output', async () => {
    const expected = people(await trialOf(scenario()), 'b');
    expect(people(await trialOf(scenario({ groups: 'c: {}, b: {}, a: {size: 0}' })), 'b')).toEqual(expected);
    expect(people(await trialOf(scenario({ outputs: 'f: {times: [1, 4]},' })), 'b')).toEqual(expected);
  });

  it('make groups independent', async () => {
    const trial = await trialOf(scenario({ size: 2000 }));
    const [a, b] = ['a', 'b'].map((group) => subjects(trial, 'base', group));
    const centre = a.reduce((sum, value) => sum + value) / a.length;
    expectMean(
      a.map((value, subject) => (value - centre) * (b[subject] - centre)),
      0,
    );
  });

  it('give the same subjects to all groups, with their own errors after screening', async () => {
    const trial = await trialOf(scenario({ more: 'sameSubjects: true' }));
    const [a, b] = [people(trial, 'a'), people(trial, 'b')];
    const screened = ({ age, base, values }) => [age, base, values[0]];
    expect(subjects(trial, 'id', 'b')).toEqual(subjects(trial, 'id', 'a'));
    expect(b.map(screened)).toEqual(a.map(screened));
    expect(a.filter(({ values }, subject) => values.length > 1 && values[1] === b[subject].values[1])).toEqual([]);
  });
});
