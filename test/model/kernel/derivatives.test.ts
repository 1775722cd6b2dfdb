import { describe, it } from 'vitest';
import { type Case, checkDerivatives, held } from './helpers.ts';

const pk = (values: Record<string, number>, given: Partial<Case> = {}): Case => ({
  model: `EQUATION: Cc = pkmodel(${Object.keys(values)})`,
  values,
  doses: [{}, { time: 6 }],
  ...given,
});

const LINEAR: Record<string, Case> = {
  'a lag and a fraction': pk({ Tlag: 0.4, p: 0.8, ka: 1.1, V: 10, Cl: 1 }),
  'a lagged infusion': pk({ Tlag: 0.4, V: 10, Cl: 1 }, { doses: [{ duration: 8 }, { time: 1, duration: 1 }] }),
  Tk0: pk({ Tlag: 0.4, Tk0: 7, V: 10, k: 0.2 }),
  'equal rates': pk({ ka: 0.2, V: 10, k: 0.2 }),
  'steady state': pk({ Tlag: 5, Tk0: 9, V: 10, k: 0.2 }, { doses: [{ steadyState: 12 }] }),
  occasions: pk(
    { V: 10, k: 0.2 },
    { values: { V: [10, 12], k: [0.2, 0.3] }, occasionStarts: [4], directions: ['V', ['k', 0], ['k', 1]] },
  ),
  'an initial value, t_0 and a switch': {
    model: 'EQUATION: t_0 = T Cc_0 = base^2 if t < S r = 1 else r = base end ddt_Cc = r - 0.3*Cc',
    values: { T: -1, base: 2, S: 2.5 },
  },
};

describe('derivatives of linear models', () => {
  for (const path of ['closed-form', 'explicit'] as const) {
    it.each(Object.keys(LINEAR))(`by the ${path} path: %s`, (name) => checkDerivatives({ ...LINEAR[name], path }));
  }

  it('of three compartments', () => {
    const values = { ka: 1.1, V: 10, k: 0.2, k12: 0.5, k21: 0.3, k13: 0.1, k31: 0.04 };
    checkDerivatives(pk(values, { directions: ['k', 'k12', 'k31'] }));
  });
});

describe('derivatives', () => {
  const saturable = { Tlag: 0.4, V: 10, Vm: 15, Km: 2 };
  const cases: Record<string, Case> = {
    'an algebraic model': {
      model: 'EQUATION: Cc = a*w*(1 - exp(-b*t))',
      values: { a: 2, b: 0.3 },
      regressorNames: ['w'],
      regressors: [held([0, 10], [1, 2], true)],
    },
    'the stiff method': pk(saturable, { path: 'stiff', directions: ['Tlag', 'Vm'] }),
    'a saturable steady state': pk(saturable, { doses: [{ steadyState: 12 }], directions: ['Tlag', 'Vm'] }),
    transit: pk({ Tlag: 0.4, Mtt: 2, Ktr: 1.7, ka: 1.1, V: 10, k: 0.2 }, { directions: ['Tlag', 'Mtt', 'Ktr'] }),
    'a delay': {
      model: 'PK: depot(target=Cc, Tlag) EQUATION: Cc_0 = 5 ddt_Cc = -k*delay(Cc, tau)',
      values: { Tlag: 0.4, k: 0.2, tau: 1.9 },
      doses: [{ amount: 10 }],
      times: [3.1, 7],
    },
    'a Hill term at a concentration of 0': {
      model: 'PK: depot(target=A, ka=1) EQUATION: ddt_A = -k*A ddt_Cc = A^n/(A^n + 20^n) - Cc',
      values: { k: 0.2, n: 1.5 },
      doses: [{ time: 1 }],
    },
    'a lag into equations that read time': {
      model: 'PK: depot(target=Cc, Tlag) EQUATION: ddt_Cc = sin(t) - k*t*Cc',
      values: { Tlag: 0.4, k: 0.05 },
      doses: [{}],
    },
    'the time above a threshold': {
      model: 'PK: depot(target=A, Tlag, ka) EQUATION: ddt_A = -k*A if A > M r = 1 end ddt_Cc = r',
      values: { Tlag: 0.4, ka: 1, k: 0.2, M: 50 },
      doses: [{}, { time: 9 }],
    },
    'a kink at a threshold, and a curve in time': {
      model: 'EQUATION: A_0 = 9 ddt_A = -k*A if sin(w*t) > 0.5 r = 1 end ddt_Cc = max(A - M, 0) + r',
      values: { k: 0.2, M: 4, w: 0.5 },
    },
    'a branch that is not defined past its threshold': {
      model: 'EQUATION: A_0 = M ddt_A = -1 if A > 0 r = A^2.5 end ddt_Cc = r',
      values: { M: 4 },
    },
    'states at rest': {
      model: 'EQUATION: Cc_0 = 3 ddt_Cc = k*(target^2 - Cc^2)',
      values: { k: 2, target: 3 },
    },
  };
  it.each(Object.keys(cases))('of %s', (name) => checkDerivatives(cases[name]));

  it.each([
    'h = a*b*t^(b - 1)',
    'h = a*exp((b - 0.6)*t)',
    'if t < 4*b h = a else h = a^2 end',
    'h = a*b*t^(b - 1)*exp(-a*A/100)',
  ])('of the cumulative hazard of %s', (text) => {
    const model = `PK: depot(target=A) EQUATION: ddt_A = -0.1*A ${text} DEFINITION: E = {type=event, hazard=h}`;
    checkDerivatives({ model, values: { a: 0.3, b: 0.6 }, outputs: ['H(E)'], doses: [{}] });
  });
});
