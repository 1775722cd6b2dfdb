import { describe, expect, it } from 'vitest';
import { hadEvent } from '../../src/trial/ignore-after.ts';
import { at, expectMean, failure, trialOf } from './support.ts';

const scenario = (event, more = '', size = 6000) => `size: ${size}
responses: {y: {type: continuous, times: [0, 2, 4, 6], mean: [30, 28, 26, 24], sd: 5, correlation: 0.5}}
outcomes: {base: {output: y, at: 0}, mid: {output: y, at: 4}, last: {output: y, at: 6}, best: {output: y, take: min}}
intercurrent: {rescue: ${event}}
${more}`;
const rescued = (trial) => Array.from(hadEvent(trial, 'rescue'));

describe('a condition that reads an outcome', () => {
  it("has each subject's own baseline", async () => {
    const trial = await trialOf(scenario('{when: y > base + 1, at: 4, shift: {y: -9}}'));
    const [base, mid] = [at(trial, 'y', 0), at(trial, 'y', 4)];
    expect(rescued(trial)).toEqual(mid.map((value, subject) => Number(value > base[subject] + 1)));
    // The change is N(-4, 5²), so it is above 1 with the chance Φ(-1).
    expectMean(rescued(trial), 0.158655);
  });

  it('waits for that record, and is not met if its visit is missed', async () => {
    const trial = await trialOf(scenario('{probability: 0.5 * (mid > -100)}', 'visits: [{skip: 0.2}]'));
    expectMean(rescued(trial), 0.5 * 0.8);
  });

  it.each([
    ['{when: y > best}', "4:35: a condition cannot read the outcome 'best'"],
    ['{when: y > mid, at: [2, 4]}', 'a record at 4, which is not yet known at 2'],
    ['{when: y > last}', "'rescue' can never happen"],
    ["{when: group == 'a'}", "give 'probability' a value for each group"],
  ])('refuses %s', async (event, message) => {
    expect(await failure(scenario(event, '', 2))).toContain(message);
  });
});
