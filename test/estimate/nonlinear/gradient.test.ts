import { describe, expect, test } from 'vitest';
import { EXPECTED_INFORMATION, FOCEI, LAPLACE } from '../../../src/estimate/nonlinear/likelihood/integrator.ts';
import { MarginalLikelihood } from '../../../src/estimate/nonlinear/likelihood/marginal.ts';
import { compileAnalysis, initialValues, marginalOf, poseProblem } from '../../../src/estimate/nonlinear/problem.ts';
import { LINE, LINE_VALUES, model, oral, planOf, trialOf } from './support.ts';

const ORAL_VALUES = 'ka_pop: 1.5, omega_ka: 0.4, V_pop: 30, omega_V: 0.2, Cl_pop: 3, omega_Cl: 0.3, a: 0.2, b: 0.1';
const DOSED = 'treatments: [{amount: 300, times: [0, 12]}]\n';

/** Two effects, on a level and a rate, under any observation. */
const twoEffects = (equations, observation, output = 'times: [0, 1, 2, 4]') => `${model(`
  [INDIVIDUAL]
  input = {level_pop, omega_level, rate_pop, omega_rate}
  DEFINITION:
  level = {distribution=normal, typical=level_pop, sd=omega_level}
  rate = {distribution=logNormal, typical=rate_pop, var=omega_rate}
  [LONGITUDINAL]
  input = {level, rate, c}
  EQUATION:
  ${equations}
  DEFINITION:
  y = {${observation}}`)}
parameters: {values: {level_pop: 0.3, omega_level: 0.6, rate_pop: 0.5, omega_rate: 0.16, c: 0.7}}
outputs: {y: {${output}}}\n`;

const CASES = {
  'correlated effects and a combined error': `${model(oral('correlation = {r(V, Cl)=r1, r(ka, V)=r2}', undefined, ', r1, r2'))}
parameters: {values: {${ORAL_VALUES}, r1: 0.5, r2: -0.3}}\n${DOSED}outputs: {y: {times: [0.5, 2, 6, 13, 20]}}\n`,
  'censored values': `${model(oral())}parameters: {values: {${ORAL_VALUES}}}\n${DOSED}outputs: {y: {times: [0.5, 2, 11, 36], lloq: 3}}\n`,
  'occasions that carry over': `${model(oral('', undefined, ', gamma').replace('sd=omega_Cl', 'varlevel={id, id*occ}, sd={omega_Cl, gamma}'))}
parameters: {values: {${ORAL_VALUES}, gamma: 0.2}}\noccasions: {times: [0, 12], washout: false}\n${DOSED}outputs: {y: {times: [1, 6, 13, 20]}}\n`,
  'an ODE with two outputs': `${model(`
    [INDIVIDUAL]
    input = {Vm_pop, omega_Vm, V_pop, omega_V}
    DEFINITION:
    Vm = {distribution=logNormal, typical=Vm_pop, sd=omega_Vm}
    V = {distribution=logNormal, typical=V_pop, sd=omega_V}
    [LONGITUDINAL]
    input = {V, Vm, Km, a, e}
    EQUATION:
    Cc = pkmodel(V, Vm, Km)
    E = Cc/(Cc + 5)
    DEFINITION:
    y = {distribution=logNormal, prediction=Cc, errorModel=constant(a)}
    z = {distribution=logitNormal, prediction=E, errorModel=constant(e)}`)}solver: {relative: 1.0e-11, absolute: 1.0e-12}
parameters: {values: {Vm_pop: 20, omega_Vm: 0.3, V_pop: 30, omega_V: 0.2, Km: 3, a: 0.2, e: 0.3}}
${DOSED}outputs: {y: {times: [1, 6, 13]}, z: {times: [1, 8]}}\n`,
  'a between-subject mixture of models': twoEffects(
    'f = bsmm(level + rate*t, c, level - rate*t, 1 - c)',
    'distribution=normal, prediction=f, sd=rate',
  ),
  counts: twoEffects('mu = exp(level) + rate*t^c', 'type=count, log(P(y=k)) = k*log(mu) - mu - factln(k)'),
  'ordered categories': twoEffects(
    'x = level + rate*t',
    'type=categorical, categories={1, 2, 3}, logit(P(y<=1)) = -x, logit(P(y<=2)) = c - x',
  ),
  'a Markov chain': twoEffects(
    'x = level + c',
    'type=categorical, categories={1, 2}, dependence=Markov, logit(P(y=1|y_p=1)) = x, logit(P(y=1|y_p=2)) = -rate',
  ),
  'a Markov chain in continuous time': twoEffects(
    'up = exp(level)',
    'type=categorical, categories={1, 2, 3}, dependence=Markov, transitionRate(1,2) = up, transitionRate(2,1) = rate, transitionRate(2,3) = c, transitionRate(3,1) = rate',
  ),
  'a Markov chain whose rates change': twoEffects(
    'up = exp(level - c*t)',
    'type=categorical, categories={1, 2}, dependence=Markov, transitionRate(1,2) = up, transitionRate(2,1) = rate',
  ),
  'repeated events': twoEffects('h = rate*exp(level - c*t)', 'type=event, hazard=h', 'until: 4'),
  'interval-censored events': twoEffects(
    'h = rate*exp(level + c*t/4)',
    'type=event, eventType=intervalCensored, intervalLength=2, maxEventNumber=2, hazard=h',
    'until: 4',
  ),
};

async function problemOf(yaml, size = 6) {
  const plan = await planOf(`${yaml}size: ${size}\nanalyses: {only: {method: focei}}`);
  return poseProblem(compileAnalysis(plan.analyses[0].estimator.plan), trialOf(plan), 1);
}

describe.each(Object.keys(CASES))('with %s', (name) => {
  test('the gradient of each approximation is that of its own value', async () => {
    const problem = await problemOf(CASES[name]);
    const values = initialValues(problem.analysis.plan);
    for (const approximation of [FOCEI, EXPECTED_INFORMATION, LAPLACE, { ...LAPLACE, nodes: 2 }]) {
      const likelihood = marginalOf(problem, approximation);
      const gradient = values.slice();
      const from = likelihood.createEvaluation();
      likelihood.evaluate(values, gradient, { into: from, tolerance: 1e-9 });
      for (const [row, value] of values.entries()) {
        const nllAt = (factor) =>
          likelihood.evaluate(values.with(row, value * factor), values.slice(), { from, tolerance: 1e-9 });
        const difference = (nllAt(1.0002) - nllAt(0.9998)) / 0.0004;
        const what = `${JSON.stringify(approximation)} by ${problem.analysis.plan.parameters[row].name}`;
        // Third derivatives are themselves differences, which sets this tolerance.
        expect(Math.abs(gradient[row] * value - difference), what).toBeLessThan(1e-3 * (1 + Math.abs(difference)));
      }
    }
  });
});

test('an evaluation depends on the one that it starts from, and on no other', async () => {
  const problem = await problemOf(CASES['a between-subject mixture of models']);
  const values = initialValues(problem.analysis.plan);
  const likelihood = marginalOf(problem);
  const [from, first, again] = [0, 1, 2].map(() => likelihood.createEvaluation());
  const scaled = (factor) => values.map((value) => factor * value);
  likelihood.evaluateAtBestModes(values, values.slice(), { into: from });
  const kept = from.whole.slice();
  expect(likelihood.evaluate(scaled(1.1), values.slice(), { from, into: first })).toBeGreaterThan(0);
  likelihood.evaluateAtBestModes(scaled(0.3), values.slice());
  expect(likelihood.evaluate(scaled(Number.NaN), values.slice(), { from, into: again })).toBeNaN();
  likelihood.evaluate(scaled(1.1), values.slice(), { from, into: again });
  expect(again.whole).toEqual(first.whole);
  expect(from.whole).toEqual(kept);
});

test.each([
  ['a linear model', `${LINE}${LINE_VALUES}outputs: {y: {times: [0, 1, 3]}}\n`, 4],
  ['discrete data', CASES['a Markov chain'], 16],
])('pooling like clusters leaves the likelihood of %s as it is', async (_, yaml, most) => {
  const problem = await problemOf(yaml, 60);
  const values = initialValues(problem.analysis.plan).map((value) => 1.2 * value);
  const approximation = LAPLACE;
  const pooled = marginalOf(problem, approximation);
  const whole = new MarginalLikelihood(problem.analysis.joint, problem.sample.clusters, approximation);
  const [byPooled, byWhole] = [values.slice(), values.slice()];
  expect(pooled.clusters.length).toBeLessThanOrEqual(most);
  expect(pooled.evaluate(values, byPooled, { tolerance: 1e-9 })).toBeCloseTo(
    whole.evaluate(values, byWhole, { tolerance: 1e-9 }),
    8,
  );
  for (const [row, slope] of byWhole.entries()) {
    expect(byPooled[row]).toBeCloseTo(slope, 7);
  }
});
