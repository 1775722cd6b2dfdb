import { describe, expect, it } from 'vitest';
import { DEFAULT_TOLERANCES } from '../../../src/model/kernel/kernel.ts';
import { type Case, expectClose, PATHS, solve } from './helpers.ts';

const SOLVERS = ['explicit', 'stiff', 'vector'] as const;
const UNITS = [1, 1e-12, 1e12];

const given = (model: string, rest: Partial<Case>): Case => ({
  model,
  values: { k: 1 },
  outputs: ['X'],
  tolerances: DEFAULT_TOLERANCES,
  ...rest,
});

/** To 1e-4 of each value, however small. */
const expectRight = (actual: number[], expected: number[]) => expectClose(actual, expected, 1e-4, 0);

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/** `length` states in a row, of which the last is X. The rate of the ith is `rate(i)`. */
function chain(length: number, rate = (_: number) => 'k'): string {
  const name = (i: number) => (i === length - 1 ? 'X' : `A${i}`);
  const inflow = (i: number) => (i > 0 ? `${rate(i - 1)}*${name(i - 1)}` : '');
  const lines = Array.from({ length }, (_, i) => `ddt_${name(i)} = ${inflow(i)} - ${rate(i)}*${name(i)}`);
  return `PK: depot(target=A0) EQUATION: ${lines.join('\n')}`;
}

describe.each(SOLVERS)('under the default tolerances, by the %s path', (path) => {
  it.each(UNITS)('a decay keeps its digits to the end, with doses of %d', (amount) => {
    const times = [1, 30, 200, 550];
    const model = 'PK: depot(target=X) EQUATION: ddt_X = -k*X';
    expectRight(
      solve(given(model, { doses: [{ amount }], times, path })),
      times.map((t) => amount * Math.exp(-t)),
    );
  });

  it('a decay goes on through underflow, and the next dose is right', () => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -3*k*A ddt_X = 3*k*A - k*X';
    const [gone, back] = solve(given(model, { doses: [{}, { time: 5000 }], times: [4999, 5040], path }));
    expect(gone).toBeGreaterThanOrEqual(0);
    expect(gone).toBeLessThan(1e-270);
    expectRight([back], [150 * Math.exp(-40)]);
  });

  it.each([1, 0.5])('saturable elimination falls to the level of a depot, of which a share of %d arrives', (k) => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -0.3*A ddt_X = k*0.3*A - 4*X/(0.5 + X)';
    // deSolve’s lsoda at rtol 1e-13.
    expectRight(
      solve(given(model, { values: { k }, doses: [{ amount: 100 / k }], times: [36, 72], path })),
      [7.94922454e-5, 1.62132367e-9],
    );
  });

  it('saturable elimination falls to the level of a depot that transit input has filled', () => {
    const model = 'EQUATION: X = pkmodel(Mtt=1.22, Ktr=3.34, ka=0.381, V=k, Vm=1.62, Km=0.339)';
    // deSolve’s lsoda at rtol 1e-13.
    expectRight(solve(given(model, { doses: [{}], times: [72], path })), [1.7316804e-11]);
  });

  it.each([34, 140])('a tumour that only a marker shows grows back after %d weeks of kill', (stop) => {
    const model = `EQUATION: N_0 = 1 ddt_N = k*N - 2*k*(t < ${stop})*N X_0 = 1 ddt_X = N`;
    expectRight(solve(given(model, { times: [2 * stop + 3], path })), [2 + Math.exp(3)]);
  });

  it.each([3, 8, 20])('a chain of %d states is right from its first moments to its tail', (length) => {
    const times = [0.01, 1, 20, 150];
    expectRight(
      solve(given(chain(length), { doses: [{ amount: 1e-9 }], times, path })),
      times.map((t) => (1e-9 * t ** (length - 1) * Math.exp(-t)) / factorial(length - 1)),
    );
  });

  it.each(UNITS)('a state leaves 0 as a fractional power, at a kink and at a jump, in units of %d', (k) => {
    const model = `EQUATION: ddt_A = k ddt_X = k*(A/k)^0.3 ddt_Y = max(0, A - k)
      if A > 1.5*k r = k else r = 0 end ddt_Z = r`;
    expectRight(solve(given(model, { values: { k }, outputs: ['X', 'Y', 'Z'], times: [2], path })), [
      (k * 2 ** 1.3) / 1.3,
      k / 2,
      k / 2,
    ]);
  });

  it.each(UNITS)('a state that runs out stays at 0, in units of %d', (k) => {
    const model = 'EQUATION: X_0 = k if X > 0 r = k else r = 0 end ddt_X = -r';
    const [half, none] = solve(given(model, { values: { k }, times: [0.5, 7], path }));
    expectRight([half], [k / 2]);
    expect(none).toBeGreaterThanOrEqual(0);
    expect(none).toBeLessThan(1e-9 * k);
  });

  it.each([0.3, 0.1, 0.03, 0.01])('a peak that is above a level for about %d is not stepped over', (width) => {
    // A = 100·t·e⁻ᵗ is the same at u/(eᵘ − 1) and u later.
    const start = width / Math.expm1(width);
    const model = 'PK: depot(target=D) EQUATION: ddt_D = -D ddt_A = D - A ddt_X = A > k';
    const values = { k: 100 * start * Math.exp(-start) };
    expectClose(solve(given(model, { values, doses: [{}], times: [24], path })), [width], 0, 1e-4);
  });

  it.each([0.3, 1, 3, 10])('a kill that acts above a level of %d is right after a week of doses', (k) => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -0.3*A X_0 = 1 ddt_X = X*(0.05 - (A > k))';
    const days = [0, 1, 2, 3, 4, 5, 6];
    const peaks = days.map((day) => (100 * Math.expm1(-7.2 * (day + 1))) / Math.expm1(-7.2));
    const above = peaks.reduce((sum, peak) => sum + Math.log(peak / k) / 0.3, 0);
    const doses = days.map((day) => ({ time: 24 * day }));
    expectRight(solve(given(model, { values: { k }, doses, times: [168], path })), [Math.exp(0.05 * 168 - above)]);
  });

  it('a damped oscillation keeps its sign and digits', () => {
    const times = [2, 41, 44, 101];
    const model = 'EQUATION: X_0 = 1e-9 ddt_X = -k*X + Y ddt_Y = -X - k*Y';
    expectRight(
      solve(given(model, { times, path })),
      times.map((t) => 1e-9 * Math.exp(-t) * Math.cos(t)),
    );
  });

  it.each([
    'ddt_X = sin(t)^2 + cos(t)^2 - 1',
    'A_0 = 1 B_0 = 1 ddt_A = -A/30 ddt_B = -B*exp(log(1/30)*k) ddt_X = A - B - X',
    'A_0 = 1 B_0 = 1 ddt_A = -A^2 ddt_B = -1/(1 + t)^2 ddt_X = A - B - X',
    'A_0 = 1e-20 ddt_A = -A/30 ddt_X = log(1 + A + sin(t)^2 - sin(t)*sin(k*t)) - X',
  ])('a state that is rounding noise is passed: %s', (text) => {
    expect(Math.abs(solve(given(`EQUATION: ${text}`, { times: [100], path }))[0])).toBeLessThan(1e-9);
  });

  it.each(UNITS)('transit input keeps its tail, with doses of %d', (amount) => {
    // With a shape of 2, the input is D·t·e⁻ᵗ, and the amount is D·(e⁻ᵗ(t/2 − 1/4) + e⁻³ᵗ/4).
    const model = 'PK: compartment(cmt=1, amount=X) oral(cmt=1, Mtt=2, Ktr=k, ka=5) elimination(cmt=1, k=3)';
    const direct = (t: number, rate: number) =>
      (Math.exp(-t) * ((rate - 1) * t - 1) + Math.exp(-rate * t)) / (rate - 1) ** 2;
    const times = [1, 20, 60];
    expectRight(
      solve(given(model, { doses: [{ amount }], times, path })),
      times.map((t) => amount * 2.5 * (direct(t, 3) - direct(t, 5))),
    );
  });

  it.each(UNITS)('a steady state has the digits of its deep trough, with doses of %d', (amount) => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -3*k*A ddt_X = 3*k*A - k*X';
    for (const interval of [0.05, 48]) {
      const trough = (rate: number) => 1 / Math.expm1(rate * interval);
      expectRight(solve(given(model, { doses: [{ amount, steadyState: interval }], times: [0], path })), [
        1.5 * amount * (trough(1) - trough(3)),
      ]);
    }
  });

  it('a steady state may be one in which a state dies out', () => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -k*A X_0 = 1e-9 ddt_X = 0.01*X*(1 - X/1e-8) - A*X/300';
    const [gone] = solve(given(model, { doses: [{ steadyState: 12 }], times: [0], path }));
    expect(gone).toBeGreaterThan(0);
    expect(gone).toBeLessThan(1e-250);
  });

  it.each([1e-10, 1e-20, 1e-60])('a state that all but dies out keeps the steady state of its source of %d', (k) => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -A X_0 = 1 ddt_X = k - 0.1*X - A*X^2';
    expectRight(solve(given(model, { values: { k }, doses: [{ steadyState: 12 }], times: [0], path })), [10 * k]);
  });

  it.each(UNITS)('derivatives are right where the states are at rest, in units of %d', (unit) => {
    const model = 'EQUATION: X_0 = base ddt_X = k*(base - X) + effect*exp(-3*t) ddt_Y = effect*t^1.5';
    const values = { k: 1, base: unit, effect: 0 };
    const [, byEffect, , ofEmpty] = solve(
      given(model, { values, outputs: ['X', 'Y'], directions: ['effect'], order: 1, times: [2], path }),
    );
    if (unit <= 1) {
      expectClose([byEffect], [(Math.exp(-2) - Math.exp(-6)) / 2], 1e-3, 0);
    }
    expectClose([ofEmpty], [2 ** 2.5 / 2.5], 1e-3, 0);
  });

  it.each(UNITS)('derivatives follow a decay, with a volume of %d', (V) => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -Cl/V*A X = A/V';
    const X = (100 / V) * Math.exp(-40);
    expectRight(
      solve(given(model, { values: { V, Cl: V }, directions: ['Cl', 'V'], order: 1, doses: [{}], times: [40], path })),
      [X, (-40 * X) / V, (39 * X) / V],
    );
  });

  it.each(UNITS)('a delayed decay keeps its digits, with doses of %d', (amount) => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -k*A ddt_X = delay(A, 5) - 2*X';
    expectRight(solve(given(model, { doses: [{ amount, time: 1 }], times: [56], path })), [amount * Math.exp(-50)]);
  });
});

it('predator and prey keep their phase over twenty sharp cycles', () => {
  const model = 'EQUATION: X_0 = 10 Y_0 = 10 ddt_X = 1.1*X - 0.4*X*Y ddt_Y = 0.1*X*Y - 0.4*Y';
  // deSolve’s lsoda at rtol 1e-14.
  expectRight(
    solve(given(model, { outputs: ['X', 'Y'], times: [230, 300] })),
    [2.0506296, 10.550191, 23.418017, 0.91250123],
  );
});

describe('stiff problems', () => {
  it.each([1, 1e-12, 1e12])('are found whatever the units of each state: Robertson’s reactions, with %d', (k) => {
    const model = `EQUATION: X_0 = 1 ddt_X = -0.04*X + 1e4*Y/k*Z*k
      ddt_Y = k*(0.04*X - 1e4*Y/k*Z*k - 3e7*(Y/k)^2) ddt_Z = 3e7*(Y/k)^2/k`;
    // deSolve’s radau at rtol 1e-12 and atol 1e-24.
    expectRight(solve(given(model, { values: { k }, outputs: ['X', 'Y'], times: [1e11] })), [
      2.08334015e-8,
      8.33336077e-14 * k,
    ]);
  });
});

describe.each(PATHS)('linear kinetics, by the %s path', (path) => {
  it('keep their digits just after a dose', () => {
    // With the rates k, 2k, …, the last of five states holds D·e⁻ᵏᵗ(1 − e⁻ᵏᵗ)⁴.
    const times = [1e-5, 1e-3, 0.1, 50];
    const model = chain(5, (i) => `${i + 1}*k`);
    expectRight(
      solve(given(model, { doses: [{}], times, path })),
      times.map((t) => 100 * Math.exp(-t) * Math.expm1(-t) ** 4),
    );
  });

  it('keep their digits with equal rates and states in very different units', () => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -k*A ddt_X = 1e15*k*A - k*X';
    expectRight(solve(given(model, { doses: [{}], times: [30], path })), [1e17 * 30 * Math.exp(-30)]);
  });
});
