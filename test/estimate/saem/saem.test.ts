import { readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import * as information from '../../../src/estimate/saem/information.ts';
import { adviceFor } from '../../../src/result/advice.ts';
import { library } from '../../run/harness.ts';
import { scenarioFile } from '../../sim/support.ts';
import { fitData, model } from '../nonlinear/support.ts';

const CASES = 'test/acceptance/cases/estimation';

const UNRELATED_EFFECTS = ['b', 'c', 'd', 'e'];

/** Quadrature's answer for these cases is checked against R in the acceptance tests. */
async function besideQuadrature(name, change = (scenario) => scenario) {
  const scenario = parse(readFileSync(`${CASES}/${name}.yaml`, 'utf8'));
  const exact = Object.values(scenario.analyses).find(({ method }) => method === 'agq');
  const fitWith = (keys) => library.fit(keys, { base: CASES, threads: 1 });
  const reference = await fitWith({ ...scenario, analyses: { exact } });
  const saem = await fitWith(
    change({ ...scenario, analyses: { saem: { ...exact, method: 'saem', nodes: undefined } } }),
  );
  expect(saem.fits[0].converged).toBe(true);
  expect(Math.abs(saem.fits[0].minus2LogLikelihood - reference.fits[0].minus2LogLikelihood)).toBeLessThan(0.3);
  for (const { term, estimate, standardError } of reference.estimates) {
    const found = saem.estimates.find((row) => row.term === term);
    // Four times the Monte Carlo error that SAEM stops at.
    expect(Math.abs(found.estimate - estimate) / standardError, term).toBeLessThan(0.24);
    expect(Math.abs(found.standardError / standardError - 1), term).toBeLessThan(0.15);
  }
}

describe('SAEM reaches the exact maximum', () => {
  it('for binary data, with parameters that have no variability', () => besideQuadrature('binary'));

  it('for censored data', () => besideQuadrature('censored'));

  it('with too many effects for quadrature, where the likelihood is sampled', () =>
    besideQuadrature('binary', (scenario) => {
      const definitions = UNRELATED_EFFECTS.map((name) => `${name} = {distribution=normal, typical=0, sd=0.0001}`);
      const model = scenario.model
        .replace('DEFINITION:', `DEFINITION:\n${definitions.join('\n')}`)
        .replace('input = {base, trend}', `input = {base, trend, ${UNRELATED_EFFECTS}}`)
        .replace('trend * t', `trend * t + ${UNRELATED_EFFECTS.join(' + ')}`);
      return { ...scenario, model };
    }));
});

it('gives the exact likelihood when every parameter is fixed', async () => {
  const scenario = parse(readFileSync(`${CASES}/binary.yaml`, 'utf8'));
  const fitWith = (analyses) => library.fit({ ...scenario, analyses }, { base: CASES, threads: 1 });
  const reference = await fitWith({ exact: { method: 'agq', nodes: 21 } });
  const fixed = Object.fromEntries(reference.estimates.map(({ term, estimate }) => [term, estimate]));
  const { fits } = await fitWith({ saem: { method: 'saem', fixed } });
  expect(fits[0].minus2LogLikelihood).toBeCloseTo(reference.fits[0].minus2LogLikelihood, 2);
});

it.each([
  ['a typical value', 2020, 'typical=B_pop, covariate=YEAR, coefficient=beta', 'B_pop, beta, YEAR', '', 'B'],
  ['a factor', 20, 'typical=1', '', 'B_pop, beta, YEAR', 'B * B_pop * exp(beta * YEAR)'],
])('gives the coefficient of an uncentred covariate beside %s', async (_, origin, typical, individual, direct, f) => {
  const growth = model(`
    [INDIVIDUAL]
    input = {${['omega', individual].filter(Boolean)}}
    DEFINITION:
    B = {distribution=logNormal, ${typical}, sd=omega}
    [LONGITUDINAL]
    input = {${['B, a', direct].filter(Boolean)}}
    ${direct && 'YEAR = {use=regressor}'}
    EQUATION:
    f = ${f}
    DEFINITION:
    y = {distribution=logNormal, prediction=f, errorModel=constant(a)}`);
  // Each subject has two values, so the maximum is the regression of their mean logarithms on the year.
  const years = [-2, -1, 0, 1, 2].flatMap((year) => [year, year]);
  const rows = years.flatMap((year, id) =>
    [-0.1, 0.1].map(
      (error, t) => `${id},${t},${origin + year},${Math.exp(0.1 * year + (id % 2 ? 0.3 : -0.3) + error)}`,
    ),
  );
  const file = ['ID,TIME,YEAR,DV', ...rows].join('\n');
  const fit = await fitData(growth, file, 'method: saem, initial: {B_pop: 1, beta: 0, omega: 1, a: 1}');
  const { estimate, standardError } = fit.terms.find(({ name }) => name === 'beta');
  expect(fit.status).toBe('converged');
  expect(estimate).toBeCloseTo(0.1, 2);
  expect(standardError / (0.3 / Math.sqrt(20))).toBeCloseTo(1, 1);
});

describe('with flip-flop kinetics', () => {
  const flipFlop = model(`
    [INDIVIDUAL]
    input = {V_pop, omega_V, k_pop, omega_k, ka_pop, omega_ka}
    DEFINITION:
    V = {distribution=logNormal, typical=V_pop, sd=omega_V}
    k = {distribution=logNormal, typical=k_pop, sd=omega_k}
    ka = {distribution=logNormal, typical=ka_pop, sd=omega_ka}
    [LONGITUDINAL]
    input = {V, k, ka, a}
    EQUATION:
    Cc = pkmodel(ka, V, k)
    DEFINITION:
    y = {distribution=logNormal, prediction=Cc, errorModel=constant(a)}`);
  const fixed =
    'V_pop: 12.659206, omega_V: 0.520213, k_pop: 0.269442, omega_k: 0.396997, ka_pop: 0.526264, omega_ka: 0.287494, a: 0.092094';
  // Simulated subjects. Each of these has one mode, and 4% to 11% of their mass on a ridge where k exceeds ka.
  const withRidges = [
    [2.957, 5.175, 4.486, 2.919, 0.8493, 0.1592, 0.001008],
    [2.377, 4.152, 4.807, 3.34, 1.101, 0.3429, 0.004122],
    [3.546, 4.428, 5.066, 2.725, 0.4745, 0.06612, 0.0001426],
    [0.8965, 2.041, 2.38, 2.59, 1.514, 0.5778, 0.03134],
  ];
  const withTwoModes = [1.041, 1.833, 2.018, 1.746, 0.6849, 0.2126, 0.003437];

  // The right values are from R: V integrated out in closed form, and ka and k on a grid of 0.012 in their logarithms.
  it.each([
    ['where every subject has one mode', withRidges, -22.163],
    ['beside a subject with two', [...withRidges, withTwoModes], -37.029],
  ])('counts the mass along curved ridges, %s', async (_, subjects, right) => {
    const rows = subjects.flatMap((values, id) => [
      `${id},0,100,.`,
      ...[0.5, 1, 2, 4, 8, 12, 24].map((time, at) => `${id},${time},.,${values[at]}`),
    ]);
    const fit = await fitData(flipFlop, ['ID,TIME,AMT,DV', ...rows].join('\n'), `method: saem, fixed: {${fixed}}`);
    // Twice the Monte Carlo error that is aimed for. Without the ridges, it is 0.5 too high.
    expect(Math.abs(fit.minus2LogLikelihood - right)).toBeLessThan(0.2);
  });
});

describe('with an ODE solver', () => {
  const decay = (equations) =>
    model(`
      [INDIVIDUAL]
      input = {k_pop, omega}
      DEFINITION:
      k = {distribution=logNormal, typical=k_pop, sd=omega}
      [LONGITUDINAL]
      input = {k, a}
      EQUATION:
      ${equations}
      DEFINITION:
      y = {distribution=normal, prediction=f, errorModel=constant(a)}`);
  // The floor is never reached, but it makes SAEM sample the likelihood.
  const solved = decay('t_0 = 0\nx_0 = 10\nddt_x = -k * x^2\nf = max(x, -1)');
  const closedForm = decay('f = 10 / (1 + 10 * k * t)');
  const dataWith = (sd) => {
    const rows = [-1.4, -0.8, -0.4, -0.1, 0.1, 0.4, 0.8, 1.4].flatMap((effect, id) =>
      [1, 3, 9].map((t) => `${id},${t},${10 / (1 + Math.exp(0.5 * effect) * t) + sd * Math.sin(7 * id + 2 * t)}`),
    );
    return ['ID,TIME,DV', ...rows].join('\n');
  };

  it('matches quadrature on the closed form, and names its tasks', async () => {
    const initial = 'initial: {k_pop: 0.1, omega: 0.5, a: 0.3}';
    const exact = await fitData(closedForm, dataWith(0.4), `method: agq, nodes: 21, ${initial}`);
    const file = scenarioFile(`${solved}data: {file: d.csv}\nanalyses: {only: {method: saem, ${initial}}}`, {
      'd.csv': dataWith(0.4),
    });
    const tasks = [];
    const { fits, estimates } = await library.fit(file, { threads: 1, onProgress: ({ task }) => tasks.push(task) });
    expect(Math.abs(fits[0].minus2LogLikelihood - exact.minus2LogLikelihood)).toBeLessThan(0.3);
    for (const { name, standardError } of exact.terms) {
      const found = estimates.find(({ term }) => term === name);
      expect(Math.abs(found.standardError / standardError - 1), name).toBeLessThan(0.15);
    }
    expect(tasks).toContain('sampling the likelihood, subject 8 of 8');
  });

  it('takes the information from quadrature where that applies and the sample is too noisy', async () => {
    // A trace of proportional error keeps the model from being fitted as a linear one.
    const model = `model: |
  [INDIVIDUAL] input = {m_pop, omega}
  DEFINITION: m = {distribution=normal, typical=m_pop, sd=omega}
  [LONGITUDINAL] input = {m, a}
  EQUATION: f = m
  DEFINITION: y = {distribution=normal, prediction=f, errorModel=combined2(a, 0.000001)}
`;
    // Six subjects with means 1 to 6, each seen 0.5 above and below: the mean's variance is that of the means over six.
    const rows = [1, 2, 3, 4, 5, 6].flatMap((id) => [`${id},1,${id - 0.5}`, `${id},2,${id + 0.5}`]);
    const noisy = vi.spyOn(information, 'sampleInformation').mockReturnValue(undefined);
    const analysis = 'method: saem, initial: {m_pop: 3, omega: 1, a: 1}';
    const fit = await fitData(model, `ID,TIME,y\n${rows.join('\n')}`, analysis);
    const sampled = noisy.mock.calls.length;
    noisy.mockRestore();
    expect(sampled).toBe(1);
    expect(fit.terms.find(({ name }) => name === 'm_pop').standardError / Math.sqrt(35 / 72)).toBeCloseTo(1, 1);
  });

  it('converges without standard errors, and says why, where the information stays too noisy', async () => {
    const initial = 'initial: {k_pop: 0.1, omega: 0.5, a: 0.3}';
    const exact = await fitData(closedForm, dataWith(0.4), `method: agq, nodes: 21, ${initial}`);
    const noisy = vi.spyOn(information, 'sampleInformation').mockReturnValue(undefined);
    const fit = await fitData(solved, dataWith(0.4), `method: saem, ${initial}`).finally(() => noisy.mockRestore());
    expect(fit.status).toBe('converged');
    expect(adviceFor(fit.reason)).toContain('approximate standard errors');
    expect(fit.terms.map(({ standardError }) => standardError)).toEqual([Number.NaN, Number.NaN, Number.NaN]);
    expect(Math.abs(fit.minus2LogLikelihood - exact.minus2LogLikelihood)).toBeLessThan(0.3);
  });

  it('keeps the full tolerance where the data are precise enough to show a coarse one', async () => {
    const fixed = 'fixed: {k_pop: 0.1, omega: 0.5, a: 0.00002}';
    // A tolerance that the user sets is never made coarser.
    const [sampled, full] = await Promise.all(
      ['', 'solver: {relative: 1.000001e-6}\n'].map((solver) =>
        fitData(solved + solver, dataWith(0.00002), `method: saem, ${fixed}`),
      ),
    );
    expect(sampled.minus2LogLikelihood).toBeCloseTo(full.minus2LogLikelihood, 2);
  });
});
