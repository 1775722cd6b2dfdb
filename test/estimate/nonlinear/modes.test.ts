import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { FOCEI, LAPLACE } from '../../../src/estimate/nonlinear/likelihood/integrator.ts';
import { MarginalLikelihood } from '../../../src/estimate/nonlinear/likelihood/marginal.ts';
import { compileAnalysis, initialValues, poseProblem } from '../../../src/estimate/nonlinear/problem.ts';
import { normalCdf } from '../../../src/numerics/distributions.ts';
import { createRandom, streamAt } from '../../../src/numerics/random.ts';
import { fitData, model, normalNll, oral, planOf, trialOf } from './support.ts';

const bateman = (t, ka, k, V) => (t > 0 ? ((100 * ka) / V / (ka - k)) * (Math.exp(-k * t) - Math.exp(-ka * t)) : 0);

/** Each has two log-normal parameters, given as [typical value, SD], and its prediction in closed form. */
const CASES = {
  'a narrow surge': {
    random: { peak: [10, 0.2], height: [4, 0.3] },
    equation: '1 + height*exp(-(t - peak)^2)',
    predict: (t, peak, height) => 1 + height * Math.exp(-((t - peak) ** 2)),
    times: Array.from({ length: 20 }, (_, at) => at + 2),
    sd: 0.4,
    steps: [0.02, 0.16],
  },
  'flip-flop kinetics': {
    random: { ka: [0.31, 0.6], V: [10, 0.6] },
    equation: 'pkmodel(ka, V, Cl=2)',
    predict: (t, ka, V) => bateman(t, ka, 2 / V, V),
    times: [1, 2, 4, 8, 16],
    sd: 0.2,
  },
  'a random lag time and censored values': {
    random: { Tlag: [1, 0.5], ka: [1, 0.6] },
    equation: 'pkmodel(Tlag, ka, V=10, Cl=1)',
    predict: (t, lag, ka) => bateman(t - lag, ka, 0.1, 10),
    times: [0.5, 1, 1.5, 2, 4, 8],
    sd: 0.6,
    limit: 1,
  },
};

const modelOf = ({ random, equation }) => {
  const names = Object.keys(random);
  return model(`
    [INDIVIDUAL]
    input = {${names.flatMap((name) => [`${name}_pop`, `omega_${name}`])}}
    DEFINITION:
    ${names.map((name) => `${name} = {distribution=logNormal, typical=${name}_pop, sd=omega_${name}}`).join('\n')}
    [LONGITUDINAL]
    input = {${names}, a}
    EQUATION:
    f = ${equation}
    DEFINITION:
    y = {distribution=normal, prediction=f, errorModel=constant(a)}`);
};

const valuesOf = ({ random, sd }) =>
  `{${Object.entries(random)
    .map(([name, [typical, omega]]) => `${name}_pop: ${typical}, omega_${name}: ${omega}`)
    .join(', ')}, a: ${sd}}`;

const parametersAt = ({ random }, effects) =>
  Object.values(random).map(([typical, omega], at) => typical * Math.exp(omega * effects[at]));

/** Simulated subjects, whose first effects are spread evenly out to 3.2 SDs. */
function subjectsOf(given, count) {
  const random = createRandom(streamAt(1, 'subjects'));
  return Array.from({ length: count }, (_, at) => {
    const own = parametersAt(given, [6.4 * (at / (count - 1) - 0.5), random.normal()]);
    return given.times.map((t) => given.predict(t, ...own) + given.sd * random.normal());
  });
}

function fileOf({ times, equation, limit = -Infinity }, subjects) {
  const rows = subjects.flatMap((values, id) => [
    ...(equation.startsWith('pkmodel') ? [`${id},0,100,.,0`] : []),
    ...values.map((y, at) => `${id},${times[at]},.,${Math.max(y, limit)},${Number(y < limit)}`),
  ]);
  return ['ID,TIME,AMT,DV,CENS', ...rows].join('\n');
}

/** −2 log of the joint density of a subject's values and standardised effects. */
function deviance(given, values, effects) {
  const { times, predict, sd, limit = -Infinity } = given;
  const [first, second] = parametersAt(given, effects);
  return values.reduce(
    (sum, y, at) => {
      const f = predict(times[at], first, second);
      return sum + (y < limit ? -2 * Math.log(normalCdf((limit - f) / sd)) : normalNll(y, f, sd));
    },
    normalNll(effects[0], 0, 1) + normalNll(effects[1], 0, 1),
  );
}

/** The least deviance on a grid that is finer than the modes are wide, and −2 log of the integral over it. */
function overGrid(given, values) {
  const { steps = [0.08, 0.08] } = given;
  let [least, integral] = [Infinity, 0];
  for (let u = -5; u < 5; u += steps[0]) {
    for (let v = -5; v < 5; v += steps[1]) {
      const nll = deviance(given, values, [u, v]);
      least = Math.min(least, nll);
      integral += Math.exp(-nll / 2) * steps[0] * steps[1];
    }
  }
  return { least, integrated: -2 * Math.log(integral) };
}

describe.each(Object.entries(CASES))('with %s', (_, given) => {
  const subjects = subjectsOf(given, 12);
  const file = fileOf(given, subjects);

  test('a grid finds no better mode, and SAEM has the mass of every mode', async () => {
    const fit = await fitData(modelOf(given), file, `method: saem, fixed: ${valuesOf(given)}`);
    const { effects } = fit.diagnose();
    const grids = subjects.map((values) => overGrid(given, values));
    for (const [id, values] of subjects.entries()) {
      const mode = Object.entries(given.random).map(
        ([name, [, omega]]) => effects.find((row) => `${row.id}` === `${id}` && row.effect === name).mode / omega,
      );
      expect(deviance(given, values, mode), `subject ${id}`).toBeLessThan(grids[id].least + 1e-6);
    }
    const exact = grids.reduce((sum, { integrated }) => sum + integrated, 0);
    // Three times the Monte Carlo error that is aimed for.
    expect(Math.abs(fit.minus2LogLikelihood - exact)).toBeLessThan(0.3);
  });

  test('the likelihood depends neither on the path, nor on the order or company of the subjects', async () => {
    const yaml = `${modelOf(given)}data: {file: data.csv}\nanalyses: {only: {method: focei, initial: ${valuesOf(given)}}}`;
    const plan = await planOf(yaml, { 'data.csv': file });
    const analysis = compileAnalysis(plan.analyses[0].estimator.plan);
    const { clusters } = poseProblem(analysis, trialOf(plan), 1).sample;
    const values = initialValues(analysis.plan);
    const gradient = values.slice();
    const approximation = fc.constantFrom(FOCEI, LAPLACE, { ...LAPLACE, nodes: 3 });
    const factors = fc.array(fc.double({ min: 0.6, max: 1.6, noNaN: true }), { minLength: 5, maxLength: 5 });
    fc.assert(
      fc.property(approximation, fc.shuffledSubarray([...clusters], { minLength: 4 }), factors, (how, some, detour) => {
        const apart = some.map((cluster) =>
          new MarginalLikelihood(analysis.joint, [cluster], how).evaluateAtBestModes(values, gradient),
        );
        const together = new MarginalLikelihood(analysis.joint, some, how);
        const [far, followed] = [together.createEvaluation(), together.createEvaluation()];
        together.evaluateAtBestModes(
          values.map((value, row) => value * detour[row]),
          gradient,
          { into: far },
        );
        together.evaluate(values, gradient, { from: far, into: followed, tolerance: 1e-6 });
        together.improveModes(followed);
        expect(followed.nll).toBeCloseTo(
          apart.reduce((sum, nll) => sum + nll),
          3,
        );
      }),
      { seed: 1, numRuns: 8 },
    );
  });
});

test('a state that regrows from a trace is followed all the way down', async () => {
  const tumour = model(`
    [LONGITUDINAL]
    input = {kill, a}
    EQUATION:
    t_0 = 0
    N_0 = 1
    ddt_N = (1 - kill*exp(-t/10))*N
    DEFINITION:
    y = {distribution=logNormal, prediction=N, errorModel=constant(a)}`);
  // The nadir is near 1e-29.
  const logSize = (t) => t - 100 * (1 - Math.exp(-t / 10));
  const times = [1, 20, 60, 100];
  const rows = times.map((t) => `1,${t},${Math.exp(logSize(t))}`);
  const fit = await fitData(tumour, ['ID,TIME,DV', ...rows].join('\n'), 'method: focei, fixed: {kill: 10, a: 0.1}');
  const exact = times.reduce((sum, t) => sum + normalNll(0, 0, 0.1) + 2 * logSize(t), 0);
  expect(fit.minus2LogLikelihood).toBeCloseTo(exact, 3);
});

test.each(['focei', 'saem'])('a fit by %s is the same whatever was fitted before', async (method) => {
  const plan = await planOf(`${model(oral('', 'proportional(b)'))}
parameters: {values: {ka_pop: 1.2, omega_ka: 0.4, V_pop: 60, omega_V: 0.25, Cl_pop: 8, omega_Cl: 0.3, b: 0.15}}
size: 6
treatments: [{amount: 50, times: 0, steadyState: 12}]
outputs: {y: {times: [1, 2, 4, 8, 11]}}
analyses: {only: {method: ${method}, fixed: {omega_ka: 0.4, ka_pop: 1.2, omega_V: 0.25, V_pop: 60}}}`);
  const fitter = createFitter(plan.analyses[0]);
  const fitOf = (replicate) => fitter.fit(trialOf(plan, replicate), { seed: 1, replicate }).terms;
  const first = fitOf(0);
  fitOf(1);
  expect(fitOf(0)).toEqual(first);
});
