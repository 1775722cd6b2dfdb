import { expect, test } from 'vitest';
import { evaluate, longitudinal, slopes, valueIn } from '../../model/evaluate.ts';

test('macros become the flows between states, in whatever order they stand', () => {
  const model = longitudinal(
    'V, ka, Cl, Vm, Km',
    `PK:
    elimination(Cl)
    elimination(cmt=1, Vm, Km)
    oral(ka, type=2)
    peripheral(k21=0.25, k12=0.5, amount=Ap, volume=2*V, concentration=Cp)
    compartment(amount=Ac, volume=V, concentration=Cc)
    compartment(cmt=12, amount=Am)
    peripheral(k_12_3=1, k_3_12=2, amount=Ad)
    transfer(from=1, to=12, kt=0.125)
    elimination(cmt=12, Cl=8, V=4)
    effect(ke0=3, concentration=Ce)
    EQUATION:
    ddt_Am = 1000`,
  );
  const at = { V: 10, ka: 2, Cl: 5, Vm: 6, Km: 4, Ac: 80, Ap: 40, Am: 3, Ad: 7, Ce: 1, 'the depot of Ac': 100 };
  expect(slopes(model, at)).toEqual({
    'the depot of Ac': -200,
    Ac: 200 - 5 * 8 - (6 * 8) / (4 + 8) - 40 + 10 - 10,
    Ap: 40 - 10,
    Am: 1000 + 10 - 6 - 3 + 14,
    Ad: 3 - 14,
    Ce: 3 * (8 - 1),
  });
  expect([valueIn(model, 'Cc', at), valueIn(model, 'Cp', at)]).toEqual([8, 2]);
  expect(model.routes).toMatchObject([{ adm: 2, state: model.states.length - 1 }]);
});

test('pkmodel has the derivatives of the macros that it stands for', () => {
  const inputs = 'V, ka, k, k12, k21, k13, k31, ke0';
  const short = longitudinal(inputs, `EQUATION:\n{Cc, Ce} = pkmodel(${inputs})`);
  const long = longitudinal(
    inputs,
    'PK:\ncompartment(volume=V)\noral(ka)\nelimination(k)\nperipheral(k12, k21)\nperipheral(k13, k31)\neffect(ke0, concentration=Ce)',
  );
  const amountIn = (name: string) =>
    /depot/.test(name) ? 64 : /2/.test(name) ? 2 : /3/.test(name) ? 3 : name === 'Ce' ? 5 : 16;
  const [first, second] = [short, long].map((model) => {
    const states = Object.fromEntries(model.states.map(({ name }) => [name, amountIn(name)]));
    return Object.values(
      slopes(model, { V: 4, ka: 1, k: 2, k12: 3, k21: 5, k13: 7, k31: 11, ke0: 13, ...states }),
    ).sort();
  });
  expect(first).toEqual(second);
  expect(first).toHaveLength(5);
});

test('routes keep their expressions, which may read equations below', () => {
  const model = longitudinal(
    'F',
    `PK:
    depot(target=A, Tlag=1, p=share, Tk0=2)
    depot(adm=2, target=A, ka=1, Ktr=3, Mtt=4)
    empty(adm=3, target=A)
    reset(adm=4, target=all)
    EQUATION:
    share = F*A
    ddt_A = 0`,
  );
  const [zeroOrder, transit] = model.routes;
  const nodes = [
    zeroOrder.lag,
    zeroOrder.fraction,
    zeroOrder.duration,
    transit.transit.rate,
    transit.transit.meanTime,
    transit.fraction,
  ];
  expect(evaluate(model, nodes, { F: 0.5, A: 3 })).toEqual([1, 1.5, 2, 3, 4, 1]);
  expect(model.routes).toMatchObject([
    { adm: 1, state: 0 },
    { adm: 2, state: 1 },
    { action: 'empty', states: [0] },
    { action: 'reset', states: [0, 1] },
  ]);
});
