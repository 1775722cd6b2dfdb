import { describe, expect, test } from 'vitest';
import { trueValues } from '../../src/estimate/analysis.ts';
import { caseData, csv, estimatesOf, fitData, model, planOf } from '../estimate/nonlinear/support.ts';

const DATA = csv('ID,TIME,y,ARM,WT 1,0,1,0,60 1,1,2,0,60 2,0,2,1,80 2,1,4,1,80');

/** The names that the equations do not define are their inputs. */
function modelOf(equations, individual = '') {
  const names = new Set(equations.match(/\b[A-Za-z]\w*\b(?!\()/g));
  const inputs = [...names].filter((name) => !/^(level|t|if|else|end|ddt_level|level_0|t_0)$/.test(name));
  return model(`${individual}
    [LONGITUDINAL]
    input = {${inputs}, a}
    EQUATION:
    ${equations}
    DEFINITION:
    y = {distribution=normal, prediction=level, errorModel=constant(a)}`);
}

const random = (distribution, more = '', inputs = '') => `[INDIVIDUAL]
  input = {E_pop, omega_E${inputs}}
  DEFINITION:
  E = {distribution=${distribution}, typical=E_pop, sd=omega_E${more}}`;

/** Each term that averaging adds, with the parameter that it scales. */
async function effectsOf(modelKey, keys = '') {
  const yaml = `${modelKey}data: {file: data.csv}\nanalyses: {only: {method: focei, averageOver: ARM${keys}}}`;
  const [{ derived }] = (await planOf(yaml, { 'data.csv': DATA })).analyses;
  return derived.map(({ name, expression }) => `${name}: ${expression.operands?.[1].name}`);
}

describe('the drug effect under averaging', () => {
  test.each([
    ['level = b + ARM*E*t', ['drugEffect: E']],
    ['level = b*exp(E*ARM)', ['drugEffect: E']],
    ['level = b*(1 - ARM*E*t/(T50 + t))', ['drugEffect: E']],
    ['level = b + ARM*E*t^hill/(T50^hill + t^hill)', ['drugEffect: E']],
    ['level = b + (1 - exp(-k*t))*E*ARM', ['drugEffect: E']],
    ['level = b + ARM*(1 + g*(WT - 70))*E', ['drugEffect: E']],
    ['level = (b + ARM*E)*(1 - exp(-k*t))', ['drugEffect: E']],
    ['if ARM == 1\n level = b + E*t\n else\n level = b\n end', ['drugEffect: E']],
    ['t_0 = 0\n level_0 = b\n ddt_level = k*b*(1 - ARM*E) - k*level', ['drugEffect: E']],
    ['level = b + ARM*(step + slope*t)', ['drugEffect_step: step', 'drugEffect_slope: slope']],
    // None of these parameters is 0 where there is no effect.
    ['level = b*ratio^ARM', []],
    ['level = b + ARM*exp(logE)', []],
    ['level = (1 - ARM)*b0 + ARM*b1', []],
  ])('of %s', async (equations, expected) => {
    expect(await effectsOf(modelOf(equations))).toEqual(expected);
  });

  test.each(['normal', 'logNormal', 'logitNormal'])('is the typical value of a %s effect', async (distribution) => {
    expect(await effectsOf(modelOf('level = b*(1 - ARM*E)', random(distribution)))).toEqual(['drugEffect: E_pop']);
  });

  test.each(['{0, 1}', '{1, 0}'])('is the coefficient of a covariate with the categories %s', async (categories) => {
    const coefficients = categories.replace('1', 'beta');
    const individual = random('logNormal', `, covariate=ARM, coefficient=${coefficients}`, ', beta, ARM').replace(
      'DEFINITION:',
      `ARM = {type=categorical, categories=${categories}}\n  DEFINITION:`,
    );
    expect(await effectsOf(modelOf('level = E', individual))).toEqual(['drugEffect: beta']);
  });

  test('is left out of the base model, and gives way to a term of its name', async () => {
    const line = modelOf('level = b + ARM*E*t');
    expect(await effectsOf(line, ', fixed: {thetaMix: 0.5}')).toEqual([]);
    expect(await effectsOf(line, ', derived: {drugEffect: thetaMix*b}')).toEqual(['drugEffect: b']);
  });

  test('has the value that R gives, and can be read by a derived term', async () => {
    const { checks } = JSON.parse(caseData('averaging/counts.expect.json'));
    const { value, absolute } = checks.find(({ where }) => where.term === 'typicalEffect');
    const fit = await fitData(
      'model: model.txt\n',
      caseData('averaging/data/untreated-counts.csv'),
      'method: laplace, averageOver: ARM, fixed: {slope_pop: 0}, derived: {ratio: exp(drugEffect)}',
      { 'model.txt': caseData('averaging/models/counts.txt') },
    );
    const { drugEffect, ratio } = estimatesOf(fit);
    expect(Math.abs(drugEffect - value)).toBeLessThan(absolute);
    expect(ratio).toBeCloseTo(Math.exp(drugEffect), 12);
  });

  test('is truly the simulated parameter, or 0 in re-randomised subjects', async () => {
    const truthWith = async (source, treated = '') => {
      const yaml = `${modelOf('level = b + ARM*E*t')}${source}
groups: {control: {covariates: {ARM: 0}}, treated: {covariates: {ARM: 1}${treated}}}
analyses: {only: {method: focei, averageOver: ARM}}`;
      const { analyses, shape } = await planOf(yaml, { 'data.csv': DATA });
      return trueValues(analyses[0], shape.parameters).drugEffect;
    };
    const simulated = 'parameters: {values: {b: 1, E: 3, a: 1}}\nsize: 5\noutputs: {y: {times: 1}}';
    expect(await truthWith(simulated)).toBe(3);
    expect(await truthWith(simulated, ', parameters: {values: {E: 4}}')).toBeUndefined();
    expect(await truthWith('data: {file: data.csv}')).toBe(0);
  });
});
