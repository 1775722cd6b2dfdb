import { describe, expect, it } from 'vitest';
import { createRerandomiser } from '../../src/conduct/rerandomise.ts';
import { doses, everyone, expectMean, failure, pointOf, rows, subjects } from '../sim/support.ts';

const FILES = {
  'real.csv': `ID,TIME,DV,AMT,ARM\n${['a', 'b', 'c', 'd', 'e'].map((id, i) => `${id},0,.,${10 * (i + 1)},9\n${id},1,${i + 1},0,9\n`).join('')}`,
};

const scenario = (groups, sampling = '') => `data: {file: real.csv${sampling}}\ngroups: {${groups}}`;

async function rerandomiser(...options) {
  const { source, shape } = await pointOf(scenario(...options), FILES);
  return { rerandomise: createRerandomiser(source.rerandomisation, 1), file: source.rerandomisation.trial, shape };
}

describe('re-randomising real subjects', () => {
  it("refuses 'check', as a run draws no checks", async () => {
    const fitted = `
model: |
  [LONGITUDINAL]
  input = {mu, a}
  DEFINITION:
  y = {distribution=normal, prediction=mu, errorModel=constant(a)}
analyses: {mean: {method: focei, initial: {mu: 1, a: 1}, check: {corrected: true}}}`;
    await expect(pointOf(scenario('one: {}, other: {}') + fitted, FILES)).rejects.toThrow("'check' has no effect");
  });

  it("shares them out equally, with each group's covariates, and leaves the file's arrays as they are", async () => {
    const { rerandomise, file, shape } = await rerandomiser(
      'control: {covariates: {ARM: 0}}, treated: {covariates: {ARM: 1}}',
    );
    const trial = rerandomise(0);
    expect(shape.groups).toEqual([
      { name: 'control', size: 3 },
      { name: 'treated', size: 2 },
    ]);
    expect([subjects(trial, 'ARM', 'control'), subjects(trial, 'ARM', 'treated')]).toEqual([
      [0, 0, 0],
      [1, 1],
    ]);
    expect(trial.rows.has('ARM')).toBe(false);
    expect(trial.rows.get('DV')).toBe(file.rows.get('DV'));
    expect(subjects(trial, 'id')).toEqual(['a', 'b', 'c', 'd', 'e']);
    expect(rerandomise(0)).toEqual(trial);
    const arms = Array.from({ length: 2000 }, (_, replicate) => subjects(rerandomise(replicate), 'ARM'));
    expectMean(
      arms.map((arm) => arm[4]),
      0.4,
    );
    expectMean(
      arms.map((arm) => arm[0] * arm[1]),
      0.1,
    );
  });

  it.each([
    ['some of them', 'x: {size: 1}, y: {size: 2}', '', 3],
    ['with replacement, as new subjects', 'x: {size: 10}, y: {size: 20}', ', sampling: replace', 30],
  ])('takes %s, each with their own rows and doses', async (_, groups, sampling, count) => {
    const trial = (await rerandomiser(groups, sampling)).rerandomise(2);
    expect(['id', 'ID'].map((name) => new Set(subjects(trial, name)).size)).toEqual([count, count]);
    expect(subjects(trial, 'id', 'x')).toHaveLength(count / 3);
    expect(everyone(trial, (subject) => doses(trial, 'amount', subject)[0] / rows(trial, 'DV', subject)[0])).toEqual(
      Array(count).fill(10),
    );
  });

  it.each([
    ['x: {size: 4}, y: {size: 2}', '2:34: the groups need 6 subjects, but the data have 5'],
    ['x: {dropout: {mechanism: MCAR, rate: 0.1}}', "2:14: 'dropout' has no effect with 'data'"],
    ['x: {covariates: {Z: 1}}, y: {}', "2:35: the covariate 'Z' has no value in group 'y'"],
  ])('refuses %s', async (groups, message) => {
    expect(await failure(scenario(groups), FILES)).toContain(`InputError ${message}`);
  });
});
