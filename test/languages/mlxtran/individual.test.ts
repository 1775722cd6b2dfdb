import { describe, expect, test } from 'vitest';
import { bindInputs } from '../../../src/model/bind.ts';
import { compile, evaluate, longitudinal, valueIn } from '../../model/evaluate.ts';

const individual = (inputs: string, body: string) =>
  compile(`[INDIVIDUAL]\ninput = {${inputs}}\n${body}\n[LONGITUDINAL]\ninput = {V}`);
const namesOf = (list: readonly { name: string }[]) => list.map(({ name }) => name);

test.each([
  ['normal, typical=m', 0.8, { kind: 'identity' }],
  ['LOGNORMAL, reference=m', 0.3 * Math.exp(0.5), { kind: 'log' }],
  ['normal, transformation=log, prediction=m', 0.3 * Math.exp(0.5), { kind: 'log' }],
  ['logNormal, mean=m', Math.exp(0.8), { kind: 'identity' }],
  [
    'logitNormal, typical=m, min=-1, max=1',
    -1 + 2 / (1 + (0.7 / 1.3) * Math.exp(-0.5)),
    { kind: 'logit', min: -1, max: 1 },
  ],
  ['probitNormal, typical=m', 0.4902665696, { kind: 'probit', min: 0, max: 1 }], // R: pnorm(qnorm(0.3) + 0.5)
])('distribution=%s', (fields, expected, scale) => {
  const model = individual('m, w', `DEFINITION:\nV = {distribution=${fields}, sd=w}`);
  expect(valueIn(model, 'V', { m: 0.3, eta_V: 0.5 })).toBeCloseTo(expected, 9);
  expect(model.parameters).toMatchObject([
    { role: 'typical', scale },
    { role: 'sd', scale: { kind: 'log' } },
  ]);
});

test('covariates are transformed, regrouped and given coefficients, in sections of any order', () => {
  const model = compile(`
    [LONGITUDINAL]
    input = V
    [INDIVIDUAL]
    input = {V_pop, power, shift, lw, kind}
    DEFINITION:
    V = {distribution=logNormal, typical=V_pop, covariate={lw, kind}, coefficient={power, {shift, 0}}, no-variability}
    [COVARIATE]
    input = {WT, DRUG}
    DRUG = {type=categorical, categories={none, '10 mg', 20}}
    EQUATION:
    lw = log(WT/70)
    DEFINITION:
    kind = {transform=DRUG, categories={'active'={'10 mg', 20}, control=none}, reference=control}`);
  const at = (DRUG: number) => valueIn(model, 'V', { V_pop: 10, power: 2, shift: Math.LN2, WT: 140, DRUG });
  expect([0, 1, 2].map(at)).toEqual([40, 80, 80].map((value) => expect.closeTo(value, 10)));
  expect([namesOf(model.covariates), namesOf(model.subjectVariables)]).toEqual([
    ['WT', 'DRUG'],
    ['lw', 'kind'],
  ]);
});

test('levels, variances and correlations', () => {
  const model = individual(
    'v1, v2, rho',
    `DEFINITION:
    V = {distribution=normal, typical=1, varlevel={id, id*occ}, var={v1, v2}}
    W = {distribution=normal, typical=V, varlevel=id*occ, sd=0.5}
    correlation = {level=id*occ, r(W, V)=rho}`,
  );
  expect(model.effects.map(({ name, level }) => `${name} ${level}`)).toEqual(['V id', 'V occasion', 'W occasion']);
  expect(
    evaluate(
      model,
      model.effects.map(({ sd }) => sd),
      { v1: 4, v2: 9 },
    ),
  ).toEqual([2, 3, 0.5]);
  expect(model.correlations).toMatchObject([{ effects: [2, 1] }]);
  expect(model.parameters.map(({ role }) => role)).toEqual(['variance', 'variance', 'correlation']);
  expect(valueIn(model, 'W', { eta_V: 10, kappa_V: 100, kappa_W: 1000 })).toBe(1111);
});

test('an SD that depends on a covariate scales a standard effect', () => {
  const model = compile(
    '[COVARIATE]\ninput = N\n[INDIVIDUAL]\ninput = {w, N}\nDEFINITION:\nV = {distribution=normal, typical=0, sd=w/sqrt(N)}\n[LONGITUDINAL]',
  );
  expect(evaluate(model, [model.effects[0].sd, model.subjectVariables[0].node], { w: 6, N: 9, eta_V: 2 })).toEqual([
    1, 4,
  ]);
});

test("a latent class's probabilities are population parameters", () => {
  const model = compile(
    '[COVARIATE]\ninput = p\nDEFINITION:\nc = {type=categorical, categories={1, 2, 3}, P(c=1)=p, P(c=3)=0.5}\n[LONGITUDINAL]\ninput = c',
  );
  expect(model.parameters).toMatchObject([{ name: 'p', role: 'probability' }]);
  expect(evaluate(model, model.covariates[0].probabilities, { p: 0.125 })).toEqual([0.125, 0.375, 0.5]);
});

test('bsmm chooses by one latent covariate, and wsmm weighs', () => {
  const model = longitudinal(
    'p',
    'EQUATION:\nf = bsmm(10, p, 20, 1 - p)\ng = bsmm(1, p, 2)\nh = wsmm(10, p, 20, 1 - p)',
  );
  expect(model.covariates).toMatchObject([{ name: 'bsmm', categories: ['1', '2'] }]);
  expect(evaluate(model, model.covariates[0].probabilities, { p: 0.25 })).toEqual([0.25, 0.75]);
  expect(['f', 'g', 'h'].map((name) => valueIn(model, name, { p: 0.25, bsmm: 1 }))).toEqual([20, 2, 17.5]);
});

describe('bindInputs', () => {
  const model = compile(`
    [INDIVIDUAL]
    input = {WT, perKg, w}
    DEFINITION:
    V = {distribution=logNormal, typical=perKg*WT, sd=w}
    [LONGITUDINAL]
    input = {x, V, dose, k}
    EQUATION:
    f = k*dose/V + x`);

  test('turns supplied parameters into covariates and regressors, once', () => {
    const supplied = { covariates: ['dose', 'AGE', 'WT'], regressors: ['x'] };
    const bound = bindInputs(model, supplied);
    expect([bound.parameters, bound.covariates, bound.regressors, bound.inputs].map(namesOf)).toEqual([
      ['perKg', 'w', 'k'],
      ['WT', 'dose'],
      ['x'],
      ['V', 'dose', 'k'],
    ]);
    expect(valueIn(bound, 'f', { WT: 50, perKg: 2, k: 3, dose: 200, x: 0.5 })).toBe(6.5);
    expect(bindInputs(model, supplied)).toBe(bound);
    expect(bindInputs(model, { covariates: ['AGE'] })).toBe(model);
  });

  test('refuses what cannot vary so', () => {
    expect(() => bindInputs(model, { regressors: ['WT'] })).toThrow(
      "model.txt:3:14: 'WT' must be constant for a subject",
    );
    expect(() => bindInputs(model, { covariates: ['w'] })).toThrow("model.txt:3:25: 'w' describes random effects");
  });
});
