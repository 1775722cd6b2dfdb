import { expect, test } from 'vitest';
import { createEvaluator } from '../../../src/conduct/evaluator.ts';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { CONTEXT, model, planOf, trialOf } from './support.ts';

// Nothing is cleared, so the level is the sum of the doses so far.
const ACCUMULATING = model(`
  [LONGITUDINAL]
  input = {V, a}
  PK:
  depot(target=total)
  EQUATION:
  ddt_total = 0
  level = total/V
  DEFINITION:
  y = {distribution=normal, prediction=level, errorModel=constant(a)}`);

/** Doses are weekly, from week 0 to week 25. Those up to the interim at week 12 are 13, and so are those after it. */
async function findings({ treatment = '', more = '', where = ', where: time <= 12' }) {
  const plan = await planOf(`${ACCUMULATING}parameters: {values: {V: 1, a: 0.01}}
outputs: {y: {times: [4, 8, 12, 16, 20, 26], beforeDose: true}}
covariates: {WT: 2}
treatments: [{amount: 1, times: {from: 0, to: 25, by: 1}${treatment}}]
groups: {small: {size: 3}, none: {size: 0}, large: {size: 20}}
analyses: {early: {method: focei, fixed: {V: 1}${where}}}
outcomes:
  forecast: {analysis: early, output: level, at: 26}
  received: {doses: sum, between: [0, 12]}
  final: {output: y, at: 26}
${more}`);
  const trial = trialOf(plan);
  const evaluator = createEvaluator(plan.evaluation, plan.analyses.map(createFitter), { intervals: false });
  const { outcomes } = evaluator.evaluate(trial, CONTEXT);
  const rounded = (name) => Array.from(outcomes.get(name).values, (value) => Number(value.toFixed(6)));
  return { forecast: rounded('forecast'), received: rounded('received'), final: rounded('final') };
}

const rule = (at, action) => `, titration: {at: [${at}], rules: [{when: y > 0, action: ${action}}]}`;

test.each([
  ['a dose raised after the interim', rule(16, 'raise, by: 5'), 26],
  ['a stop after it', rule(16, 'stop'), 26],
  ['a dose raised before it', rule(8, 'raise, by: 5'), 8 + 18 * 6],
  ['a dose raised at it, and again later', rule('12, 20', 'raise, by: 1'), 12 + 14 * 2],
  ['a stop before it', rule(8, 'stop'), 8],
  ['an amount per kilo', `, per: WT${rule('8, 16', 'raise, by: 1')}`, 2 * (8 + 18 * 2)],
])('with %s, a forecast has the doses prescribed at the interim', async (_, treatment, total) => {
  expect((await findings({ treatment })).forecast).toEqual(new Array(23).fill(total));
});

test('only the doses missed before the interim count', async () => {
  const { forecast, received } = await findings({ treatment: ', skip: 0.3' });
  expect(new Set(received).size).toBeGreaterThan(2);
  expect(forecast).toEqual(received.map((sum) => sum + 13));
});

test('only a stop of treatment before the interim counts', async () => {
  const { forecast, received, final } = await findings({ more: 'stopTreatment: {rate: 0.7}' });
  expect(received.some((sum) => sum < 13)).toBe(true);
  expect(forecast.some((sum, subject) => sum > final[subject] + 1)).toBe(true);
  expect(forecast).toEqual(received.map((sum) => (sum < 13 ? sum : 26)));
});

test('at a look, the doses go on', async () => {
  const more = 'looks: {by: time, at: [6, 10]}';
  expect((await findings({ more, where: '' })).forecast).toEqual(new Array(23).fill(26));
});
