import { expect, test } from 'vitest';
import { compileAnalysis, initialValues, marginalOf, poseProblem } from '../../../src/estimate/nonlinear/problem.ts';
import { Search } from '../../../src/estimate/nonlinear/search/search.ts';
import { model, oral, planOf, trialOf } from './support.ts';

/** A simulated trial's likelihood, with the values that it was simulated from. */
async function simulated() {
  const plan = await planOf(`${model(oral('', 'proportional(b)'))}
parameters: {values: {ka_pop: 1.5, omega_ka: 0.4, V_pop: 30, omega_V: 0.2, Cl_pop: 3, omega_Cl: 0.3, b: 0.1}}
size: 30\ntreatments: [{amount: 300, times: 0}]\noutputs: {y: {times: [0.5, 1, 2, 4, 8, 12, 24]}}
analyses: {only: {method: focei}}`);
  const problem = poseProblem(compileAnalysis(plan.analyses[0].estimator.plan), trialOf(plan), 1);
  const truth = initialValues(problem.analysis.plan);
  const error = problem.analysis.plan.parameters.findIndex(({ name }) => name === 'b');
  return { likelihood: marginalOf(problem), truth, withError: (b) => truth.with(error, b) };
}

test('from an error far too small, one descent reaches the maximum that the truth leads to', async () => {
  const { likelihood, truth, withError } = await simulated();
  const nllFrom = (start) => new Search(likelihood, start, [...truth.keys()]).descend().nll;
  expect(nllFrom(withError(1e-4))).toBeCloseTo(nllFrom(truth), 3);
});

test('a trial point is given up if it is hopeless, and is otherwise evaluated as any other', async () => {
  const { likelihood, truth, withError } = await simulated();
  const from = likelihood.createEvaluation();
  const atTruth = likelihood.evaluate(truth, truth.slice(), { into: from });
  const nllAt = (values, isTrial) => likelihood.evaluate(values, truth.slice(), { from, isTrial });
  expect(nllAt(withError(0.03), false)).toBeGreaterThan(atTruth + 100);
  expect(nllAt(withError(0.03), true)).toBe(nllAt(withError(0.03), false));
  const hopeless = withError(1e-4).map((value) => 2 * value);
  expect(nllAt(hopeless, false)).toBeLessThan(Infinity);
  expect(nllAt(hopeless, true)).toBe(Infinity);
});
