import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DEFAULT_TOLERANCES } from '../../../src/model/kernel/kernel.ts';
import { type Case, expectClose, setUp, solve } from './helpers.ts';

const RUNS = { seed: 1, numRuns: 40 };

/** From few values, so that rates often coincide and events often share an instant. */
const rate = fc.oneof(
  fc.constantFrom(0.1, 0.5),
  fc.integer({ min: -40, max: 20 }).map((power) => Math.exp(power / 10)),
);
const time = fc.integer({ min: 0, max: 120 }).map((tenths) => tenths * 0.3);
const inOrder = <Item>(item: fc.Arbitrary<Item>, timeOf: (item: Item) => number) =>
  fc.array(item, { minLength: 1, maxLength: 6 }).map((items) => items.sort((a, b) => timeOf(a) - timeOf(b)));
const dose = fc
  .record({
    time,
    amount: fc.integer({ min: 1, max: 500 }),
    adm: fc.constantFrom(1, 2, 3),
    duration: fc.constantFrom(0, 0, 0.6, 15),
    steadyState: fc.constantFrom(0, 0, 0, 0, 6, 12),
  })
  .map((given) => (given.adm === 3 ? { ...given, duration: 0 } : given));
const regimen = fc.record({ doses: inOrder(dose, (given) => given.time), times: inOrder(time, (at) => at) });

describe.each([
  ['one compartment', '', {}],
  ['two', 'peripheral(k12, k21)', { k12: rate, k21: rate }],
  ['three', 'peripheral(k12, k21) peripheral(k13, k31)', { k12: rate, k21: rate, k13: rate, k31: rate }],
])('closed forms and solvers, for %s', (_, peripherals, rates) => {
  const model = `PK: compartment(cmt=1, volume=10, concentration=Cc) ${peripherals} elimination(cmt=1, k)
    iv(adm=1) oral(adm=2, ka, Tlag) oral(adm=3, Tk0, p=0.7) effect(cmt=1, ke0, concentration=Ce)`;
  const values = fc.record({ ...rates, k: rate, ka: rate, ke0: rate, Tlag: fc.constantFrom(0, 0.9, 14), Tk0: time });

  it('differ in that closed forms owe nothing to tolerances', () => {
    const given = { model, values: fc.sample(values, RUNS)[0], outputs: ['Ce'], doses: [{ adm: 2 }], times: [20] };
    expect(solve({ ...given, tolerances: { relative: 0.1, absolute: 0.1 } })).toEqual(solve(given));
  });

  it('agree on random regimens', () => {
    const agree = (given: Partial<Case>, drawn: Record<string, number>) => {
      const [exact, ...solved] = (['closed-form', 'explicit', 'stiff', 'vector'] as const).map((path) =>
        solve({ model, values: drawn, outputs: ['Cc', 'Ce'], ...given, path }),
      );
      for (const solution of solved) {
        expectClose(solution, exact, 1e-7, 1e-8);
      }
    };
    fc.assert(fc.property(regimen, values, agree), RUNS);
  });
});

describe('the vector path', () => {
  const subject = (kon: number, given: Partial<Case> = {}): Case => ({
    model: `PK: depot(target=L) EQUATION: R_0 = 4 bind = kon*L*R - 0.1*kon*LR h = 0.02*exp(-R)
      ddt_L = -0.05*L - bind ddt_R = 1.5*(4 - R) - bind ddt_LR = bind - 0.4*LR^2/(1 + LR)
      DEFINITION: E = {type=event, hazard=h}`,
    values: { kon },
    outputs: ['L', 'R'],
    doses: [{}, { time: 28, duration: 1 }],
    times: [1, 27, 60],
    gaps: [[0.1, 0.2]],
    followUp: [60],
    tolerances: DEFAULT_TOLERANCES,
    ...given,
  });

  it('gives a subject the same bits in any company, stiff or not', () => {
    const same = (rates: number[]) => {
      const together = rates.map((kon) => setUp(subject(kon)));
      expect(together[0].kernel.solveAll(together.map(({ job }) => job))).toBeUndefined();
      for (const [position, { job, events }] of together.entries()) {
        const alone = setUp(subject(rates[position]));
        alone.kernel.solve(alone.job);
        expect([job.out, events]).toEqual([alone.job.out, alone.events]);
      }
    };
    const kon = fc.integer({ min: -8, max: 8 }).map(Math.exp);
    fc.assert(fc.property(fc.array(kon, { minLength: 1, maxLength: 12 }), same), { ...RUNS, numRuns: 15 });
  });

  it('gives the bits of JavaScript where there is only arithmetic, derivatives included', () => {
    const given = subject(0.001, { gaps: [], directions: ['kon'], order: 2 });
    expect(solve({ ...given, path: 'vector' })).toEqual(solve({ ...given, path: 'explicit' }));
  });

  it('reports the first subject that fails', () => {
    const jobs = [1, 1, 1, -5, 1, Number.NaN, 1].map((kon) => setUp(subject(kon)));
    expect(jobs[0].kernel.solveAll(jobs.map(({ job }) => job))?.job).toBe(3);
  });

  it.each<[string, (x: number) => number, number[]]>([
    ['exp(X)', Math.exp, [-800, -700, -20.3, -0.34, 0, 1e-9, 0.35, 1, 300]],
    ['log(X)', Math.log, [1e-310, 1e-200, 0.7, 0.71, 1, 1 + 1e-9, 1.41, 1.42, 2, 1e100]],
    ['X^(x/x*1.7)', (x) => x ** 1.7, [1e-20, 0.3, 1, 55]],
    ['X^(x - x*x)', (x) => x ** (x - x * x), [-2, 0, 1]],
    ['invlogit(X)', (x) => 1 / (1 + Math.exp(-x)), [-800, -3, 0, 30, 800]],
    [
      'atan2(X, 2) + abs(X) + floor(X) + min(X, 1)',
      (x) => Math.atan2(x, 2) + Math.abs(x) + Math.floor(x) + Math.min(x, 1),
      [-1.5, 2.5],
    ],
  ])('works out %s', (formula, exact, points) => {
    const model = `EQUATION: X_0 = x ddt_X = 0 ddt_Y = ${formula}`;
    const integrals = points.flatMap((x) =>
      solve({ model, values: { x }, outputs: ['Y'], times: [1], path: 'vector' }),
    );
    expectClose(integrals, points.map(exact), 2e-14, 0);
  });
});

describe('a large system', () => {
  it.each(['explicit', 'stiff', 'vector'] as const)('is cut into pieces by the %s path', (path) => {
    const chain = Array.from({ length: 29 }, (_, i) => `ddt_X${i + 1} = k*(X${i} - X${i + 1})`).join(' ');
    const given = {
      model: `EQUATION: X0_0 = 1 ddt_X0 = -k*X0 ${chain}`,
      values: { k: 3 },
      outputs: ['X29'],
      times: [10],
    };
    // The Poisson probability of 29 at a mean of 10k, and its derivative by k.
    const poisson = Array.from({ length: 29 }, (_, i) => 30 / (i + 1)).reduce((a, b) => a * b, Math.exp(-30));
    expectClose(solve({ ...given, path, directions: ['k'], order: 1 }), [poisson, poisson * (29 / 3 - 10)]);
  });
});
