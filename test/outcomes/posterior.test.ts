import { describe, expect, it } from 'vitest';
import { chancesOfBest, predictiveProbability } from '../../src/outcomes/comparisons/posterior.ts';
import { DataCut } from '../../src/outcomes/data-cut.ts';
import { findingsOn, planOf, rowOf } from './support.ts';

// The expected values are R's: conjugate updates with integrate(), and sums over every pair of future counts.
const ones = (count, n) => Array.from({ length: n }, (_, at) => Number(at < count));
const COUNTS = { control: ones(2, 6), drug: ones(4, 8), other: ones(1, 4) };
const VALUES = { control: [1.2, 3.4, 2.2, 0.7, 2.9, 1.8], drug: [3.1, 2.2, 4.8, 3.9, 1.7, 2.6, 4.4, 3.3] };
const ROBUST = 'priors: {control: [{weight: 0.7, a: 8, b: 24}, {weight: 0.3, a: 1, b: 1}]}';
const AGAINST = 'reference: control, alternative: greater';

function csvOf(groups) {
  const lines = Object.entries(groups).flatMap(([group, values]) =>
    values.map((y, at) => `${group}${at},${group},0,${y}`),
  );
  return ['ID,GROUP,TIME,Y', ...lines].join('\n');
}

const yamlOf = (statistic, keys) => `outcomes: {y: {output: Y, at: 0}}
endpoints: {e: {outcome: y, statistic: ${statistic}}}
comparisons: {c: {endpoint: e, test: posterior, ${keys}}}`;

const rowFor = async (groups, statistic, keys) =>
  rowOf(await findingsOn(csvOf(groups), yamlOf(statistic, keys)), 'c', 'drug');

async function atLook(groups, statistic, keys) {
  const { evaluation: plan, source } = await planOf(
    `data: {file: data.csv}\n${yamlOf(statistic, keys)}`,
    csvOf(groups),
  );
  const cut = new DataCut({ plan, fitters: [], trial: source.trial, context: { seed: 1, replicate: 0 } });
  cut.take(plan.steps);
  return [plan.comparisons[0], cut];
}

describe('test: posterior', () => {
  it('gives the probability and the credible limit under a mixture', async () => {
    const row = await rowFor(COUNTS, 'proportion', `${AGAINST}, margin: 0.05, probability: 0.8, ${ROBUST}`);
    expect(row).toMatchObject({ decision: 'success', upper: 1, p: Number.NaN });
    expect(row.statistic).toBeCloseTo(0.821194133975789, 9);
    expect(row.lower).toBeCloseTo(0.06473594582, 7);
  });

  it('does not count a probability that equals the threshold as above it', async () => {
    const row = await rowFor({ control: [0, 0], drug: [1, 1] }, 'proportion', `${AGAINST}, probability: 0.95`);
    expect(row).toMatchObject({ decision: 'failure', statistic: 0.95, estimate: 0.5 });
  });

  it('takes the prior of a geometric mean on the logarithm', async () => {
    const groups = { control: VALUES.control.map(Math.exp), drug: VALUES.drug.map(Math.exp) };
    const keys = `${AGAINST}, margin: ${Math.exp(0.3)}, priors: {control: {mean: 2.5, sd: 0.5}}`;
    expect((await rowFor(groups, 'geometricMean', keys)).statistic).toBeCloseTo(0.928134716930279, 9);
  });

  it('is undecided where a mean has no SD', async () => {
    expect((await rowFor({ ...VALUES, drug: [1] }, 'mean', AGAINST)).decision).toBe('undecided');
  });

  it.each([
    [`${AGAINST}, priors: {contrl: {a: 1, b: 1}}`, /unknown group 'contrl'/],
    [`${AGAINST}, priors: {control: {mean: 1, sd: 1}}`, /a proportion has a beta prior, with 'a' and 'b', not 'mean'/],
    [`${AGAINST}, priors: {control: {a: 1}}`, /lacks 'b'/],
    [`${AGAINST}, priors: {control: [{weight: 0.5, a: 1, b: 1}]}`, /add up to 0.5/],
    [`${AGAINST}, groups: [drug], priors: {other: {a: 1, b: 1}}`, /'other' is not in this comparison/],
    [`${AGAINST}, alpha: 0.1`, /'alpha' has no effect/],
    ['reference: control', /needs a direction/],
    ['alternative: greater', /or the 'margin'/],
    ['alternative: greater, margin: 30', /between 0 and 1, and cannot be 30/],
  ])('refuses %s', async (keys, message) => {
    await expect(rowFor(COUNTS, 'proportion', keys)).rejects.toThrow(message);
  });
});

describe('what rules read of a posterior', () => {
  it.each([
    ['alternative: greater, margin: 0.05', 0.687557812769011],
    ['alternative: less, margin: 0.3', 0.389344154997375],
    ['equivalence: [-0.1, 0.4]', 0.663006365903432],
  ])('the predictive probability of proportions, with %s', async (claim, expected) => {
    const look = await atLook(COUNTS, 'proportion', `reference: control, ${claim}, probability: 0.8, ${ROBUST}`);
    expect(predictiveProbability(...look, 1, [15, 20, 4])).toBeCloseTo(expected, 9);
  });

  // R simulated two million futures, which gives these a standard error of 0.0003.
  it.each([
    ['[{weight: 0.7, mean: 2.5, sd: 0.2}, {weight: 0.3, mean: 2.5, sd: 2}]', 0.725474],
    ['{mean: 2.5, sd: 0.5}', 0.7907355],
  ])('the predictive probability of means, with the prior %s', async (prior, expected) => {
    const look = await atLook(VALUES, 'mean', `${AGAINST}, margin: 0.3, probability: 0.9, priors: {control: ${prior}}`);
    expect(Math.abs(predictiveProbability(...look, 1, [15, 20]) - expected)).toBeLessThan(0.001);
    expect(predictiveProbability(...look, 1, [6, 8])).toBe(1);
  });

  it.each([
    ['greater', [0.0762689761658074, 0.705312237644398, 0.218418786189795]],
    ['less', [0.5310973981048, 0.0613277918675601, 0.40757481002764]],
  ])('the chances of being the best, where that is %s', async (side, expected) => {
    const look = await atLook(COUNTS, 'proportion', `reference: control, alternative: ${side}, ${ROBUST}`);
    expect(chancesOfBest(...look, [0, 1, 2])).toEqual(expected.map((chance) => expect.closeTo(chance, 9)));
  });
});
