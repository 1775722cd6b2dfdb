import { describe, expect, it } from 'vitest';
import { type Case, expectClose, failure, held, PATHS, solve } from './helpers.ts';

// One compartment with V = 10 and k = 0.1. Figures written out are sums of its exponentials, to seven digits.
const IV = 'EQUATION:\nCc = pkmodel(V, Cl, Tlag, p)';
const VALUES = { V: 10, Cl: 1, Tlag: 0, p: 1 };
const left = (time: number) => Math.exp(-0.1 * time);

describe.each(PATHS)('doses, by the %s path', (path) => {
  const curve = (given: Partial<Case>, values = {}) =>
    solve({ model: IV, values: { ...VALUES, ...values }, doses: [{}], path, ...given });

  it('takes a sample after a dose at its time, unless it is placed before', () => {
    const records = [
      { time: 12, channel: 0 },
      { time: 12, channel: 0, dosesBefore: 0 },
    ];
    expectClose(curve({ doses: [{}, { time: 12 }], records }), [13.011942, 3.011942]);
  });

  it('places a sample between two doses of one instant', () => {
    expectClose(curve({ doses: [{}, { amount: 50 }], records: [{ time: 0, channel: 0, dosesBefore: 1 }] }), [10]);
  });

  it('treats times equal but for rounding as one', () => {
    expect(7.9 + 0.3).not.toBe(8.2);
    expectClose(curve({ doses: [{ time: 7.9 }], times: [8.2] }, { Tlag: 0.3 }), [10]);
    expectClose(curve({ doses: [{ time: 0.1 + 0.2 }], times: [0.3] }), [10]);
  });

  it('scales the rate of an infusion by p, and keeps its duration', () => {
    expectClose(curve({ doses: [{ duration: 10 }], times: [5, 10] }, { p: 0.5 }), [1.967347, 3.160603]);
  });

  it('delays an infusion by its lag', () => {
    expectClose(curve({ doses: [{ duration: 10 }], times: [5, 10, 15] }, { Tlag: 5 }), [0, 3.934693, 6.321206]);
  });

  it('adds overlapping infusions', () => {
    const doses = [{ duration: 10 }, { time: 1, amount: 50, duration: 5 }];
    expectClose(curve({ doses, times: [6, 10] }), [8.446577, 8.958709]);
  });

  it('reads p when the dose is given', () => {
    const model = 'EQUATION:\nif t < 1 F = 0.5 else F = 1 end\nCc = pkmodel(V, Cl, Tlag, p=F)';
    expectClose(curve({ model, values: { V: 1, Cl: 0, Tlag: 2 }, times: [3] }), [50]);
  });

  it.each([0.1, 0.1 + 1e-13, 0.1 + 1e-8])('is right when ka is %d and k is 0.1', (ka) => {
    const model = 'EQUATION:\nCc = pkmodel(ka, V, Cl)';
    expectClose(curve({ model, values: { ka, V: 10, Cl: 1 }, times: [10] }), [3.678794]);
  });

  it('holds or interpolates a regressor', () => {
    const given = { model: 'EQUATION:\nCc = pkmodel(V, Cl)', values: { V: 10 }, regressorNames: ['Cl'], times: [10] };
    expectClose(curve({ ...given, regressors: [held([0, 10], [1, 2])] }), [3.678794]);
    expectClose(curve({ ...given, regressors: [held([0, 10], [1, 2], true)] }), [2.231302]);
  });

  it('uses the regressor on a row for that record alone', () => {
    const records = [
      { time: 5, channel: 0, regressors: [20] },
      { time: 5, channel: 0, regressors: [10] },
    ];
    const given = { model: 'EQUATION:\nCc = pkmodel(V, k)', values: { k: 0.1 }, regressorNames: ['V'] };
    expectClose(curve({ ...given, regressors: [held([0], [10])], records }), [5 * left(5), 10 * left(5)]);
  });

  it('scales and misses doses by their factors', () => {
    const given = { doses: [{}, { time: 5 }], doseFactors: [0.5, 0], times: [10] };
    expectClose(curve({ ...given, model: `${IV}\nlast = tDose + amtDose`, outputs: ['Cc', 'last'] }), [
      5 * left(10),
      50,
    ]);
  });

  it('carries amounts into a new occasion, or washes them out with what is still on its way', () => {
    const given = { occasionStarts: [10], times: [20] };
    expectClose(curve(given, { Cl: [1, 2] }), [10 * left(30)]);
    expectClose(curve({ ...given, resets: [10], doses: [{ duration: 15 }, { time: 10 }] }, { Cl: [1, 2] }), [
      10 * left(20),
    ]);
  });

  it('empties and resets after the doses of the same instant', () => {
    const model = `PK: depot(target=A) empty(adm=2, target=A) reset(adm=3, target=all)
      EQUATION: A_0 = 7 ddt_A = -k*A`;
    const doses = [{}, { time: 5, adm: 2 }, { time: 5 }, { time: 8, adm: 3 }];
    const given = { model, values: { k: 0.1 }, outputs: ['A'], doses, times: [4, 5, 10] };
    expectClose(curve(given), [107 * left(4), 0, 7 * left(2)]);
  });

  it('holds the states until t_0, and refuses a dose before it', () => {
    const given = {
      model: 'PK:\ndepot(target=A)\nEQUATION: t_0 = T A_0 = 7 ddt_A = -0.1*A',
      outputs: ['A'],
      times: [1, 9],
    };
    expectClose(curve({ ...given, values: { T: 4 }, doses: [] }), [7, 7 * left(5)]);
    expectClose(curve({ ...given, values: { T: -4 }, doses: [] }), [7 * left(5), 7 * left(13)]);
    expect(failure({ ...given, values: { T: 4 }, doses: [{}], path })).toMatchObject({
      reason: expect.stringContaining('a dose comes before t_0 (4)'),
      place: { line: 4 },
    });
  });

  describe('at steady state', () => {
    const every12 = [{ steadyState: 12 }];

    it('carries a lagged dose past the next', () => {
      expectClose(curve({ doses: every12, times: [0, 2, 4] }, { Tlag: 3 }), [5.818064, 4.763428, 12.94834]);
      expectClose(curve({ doses: every12, times: [0, 2, 4] }, { Tlag: 27 }), [5.818064, 4.763428, 12.94834]);
      expectClose(curve({ doses: every12, times: [0] }, { Tlag: 12 }), [10 / (1 - left(12))]);
    });

    it('runs infusions that are longer than the interval', () => {
      expectClose(curve({ doses: [{ steadyState: 12, duration: 20 }], times: [0, 8] }), [7.641119, 8.940086]);
    });

    it('gives the trough to a sample before the dose', () => {
      const records = [{ time: 0, channel: 0, dosesBefore: 0 }];
      expectClose(curve({ doses: every12, records }), [(10 * left(12)) / (1 - left(12))]);
    });

    it('replaces earlier doses, and adds those of the same instant', () => {
      const doses = [{}, { time: 5, steadyState: 12 }, { time: 5, steadyState: 8 }];
      expectClose(curve({ doses, times: [5] }), [10 / (1 - left(12)) + 10 / (1 - left(8))]);
    });

    it('is right for a drug that accumulates ten thousandfold', () => {
      expectClose(curve({ doses: [{ steadyState: 1 }], times: [0] }, { Cl: 1e-3 }), [10 / -Math.expm1(-1e-4)]);
    });

    it.each([0, -0.1])('is refused at a clearance of %d', (Cl) => {
      expect(failure({ model: IV, values: { ...VALUES, Cl }, doses: every12, times: [1], path })).toMatchObject({
        reason: expect.stringContaining('no steady state'),
        place: { line: 4 },
      });
    });
  });
});

describe('steady state of nonlinear models', () => {
  const saturable = {
    model: 'EQUATION:\nCc = pkmodel(ka, V, Vm, Km)',
    values: { ka: 0.8, V: 45, Vm: 20, Km: 5 },
    times: [0, 4],
  };
  const manyDoses = (count: number, dose: object) =>
    Array.from({ length: count }, (_, k) => ({ ...dose, time: 12 * (k + 1 - count) }));

  it('is where many doses lead, near saturation too', () => {
    const limit = solve({ ...saturable, doses: manyDoses(4000, { amount: 225 }) });
    expectClose(solve({ ...saturable, doses: [{ amount: 225, steadyState: 12 }] }), limit);
  });

  it.each([240, 241, 1000])('is refused when %d every 12 is at least what can be eliminated', (amount) => {
    const given = {
      ...saturable,
      doses: [{ amount, steadyState: 12 }],
      tolerances: { relative: 1e-6, absolute: 1e-8 },
    };
    expect(failure(given)?.reason).toContain('no steady state');
  });

  it('keeps a conserved total, and leaves alone a state that the doses do not reach', () => {
    const model = `PK: depot(target=L) EQUATION: R_0 = 5 S_0 = 3 ddt_S = 1
      bind = 0.01*L*R - 0.3*LR ddt_L = -0.2*L - bind ddt_R = -bind ddt_LR = bind`;
    const given = { model, values: { unused: 0 }, outputs: ['L', 'R', 'LR'], times: [2] };
    const limit = solve({ ...given, doses: manyDoses(100, {}) });
    expectClose(solve({ ...given, outputs: ['L', 'R', 'LR', 'S'], doses: [{ steadyState: 12 }] }), [...limit, 5]);
  });

  it('counts an area under the curve from the start, where over one interval it is dose / Cl', () => {
    const given = { model: `${IV}\nddt_AUC = Cc`, values: VALUES, doses: [{ steadyState: 12 }], times: [0, 12] };
    expectClose(solve({ ...given, outputs: ['AUC'] }), [0, 100]);
  });

  it('includes doses in transit', () => {
    const model = 'EQUATION: Cc = pkmodel(Mtt, Ktr, ka, V, k)';
    const given = { model, values: { Mtt: 15, Ktr: 0.3, ka: 1, V: 10, k: 0.1 }, times: [0, 5, 40] };
    expectClose(solve({ ...given, doses: [{ steadyState: 12 }] }), solve({ ...given, doses: manyDoses(40, {}) }));
  });
});

describe.each(['explicit', 'stiff', 'vector'] as const)('transit input, by the %s path', (path) => {
  const model = 'PK: depot(target=A, Mtt, Ktr, ka) EQUATION: ddt_A = 0';

  it('is a chain of compartments when their number is whole, for overlapping doses too', () => {
    const chain = `PK: depot(target=T1)
      EQUATION: ddt_T1 = -Ktr*T1 ddt_T2 = Ktr*(T1 - T2) ddt_T3 = Ktr*(T2 - T3) ddt_D = Ktr*T3 - ka*D ddt_A = ka*D`;
    const given = { outputs: ['A'], doses: [{}, { time: 1 }, { time: 1.5 }], times: [0.5, 2, 4, 9] };
    const expected = solve({ ...given, model: chain, values: { Ktr: 1.5, ka: 1 } });
    expectClose(solve({ ...given, model, values: { Mtt: 2, Ktr: 1.5, ka: 1 }, path }), expected);
  });

  it.each([0.2, 1, 1.4, 400])('delivers the whole dose at a shape of %d, with no sample near the pulse', (shape) => {
    const values = { Mtt: 2, Ktr: shape / 2, ka: 1 };
    expectClose(solve({ model, values, outputs: ['A'], doses: [{ time: 50 }], times: [1000], path }), [100]);
  });
});

describe('a dose that cannot be given', () => {
  it.each([
    ['Tlag', -1, {}, 'the lag time is -1; it must be 0 or more'],
    ['Tk0', -2, {}, 'Tk0 is -2; it must be 0 or more'],
    ['p', Number.NaN, {}, 'the dose times its fraction p is NaN'],
    [
      'Tk0',
      2,
      { duration: 1 },
      'a dose with a rate or duration cannot go to a macro with Tk0, which times the input itself',
    ],
  ])('fails at its macro: %s = %d', (name, value, dose, reason) => {
    const given = { model: `EQUATION:\nCc = pkmodel(V, k, ${name})`, values: { V: 1, k: 1, [name]: value } };
    expect(failure({ ...given, doses: [{ time: 3, ...dose }], times: [5] })).toMatchObject({
      reason,
      time: 3,
      place: { line: 4 },
    });
  });
});
