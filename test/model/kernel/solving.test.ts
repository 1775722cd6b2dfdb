import { describe, expect, it } from 'vitest';
import { DEFAULT_TOLERANCES } from '../../../src/model/kernel/kernel.ts';
import { type Case, expectClose, failure, held, PATHS, setUp, solve } from './helpers.ts';

const equation = (text: string, given: Partial<Case> = {}): Case => ({
  model: `EQUATION:\n${text}`,
  values: { k: 0.1 },
  outputs: ['X'],
  ...given,
});

describe('algebraic models', () => {
  it('read time, regressors, occasions and the last dose', () => {
    const given = equation('X = k*t + w\nY = tDose + amtDose + inftDose', {
      values: { k: [1, 2] },
      outputs: ['X', 'Y'],
      regressorNames: ['w'],
      regressors: [held([1, 3], [10, 30], true)],
      occasionStarts: [4],
      doses: [{ time: 2, duration: 0.5 }],
      times: [0, 2, 4],
    });
    expect(solve(given)).toEqual([10, 0, 22, 102.5, 38, 102.5]);
  });

  it('write a value that is not finite as it is', () => {
    expect(solve(equation('X = k/t', { times: [0] }))).toEqual([Infinity]);
  });

  it('let a record change the later doses', () => {
    const { kernel, job } = setUp(
      equation('X = amtDose', { doses: [{}, { time: 2 }], doseFactors: [1, 1], times: [1, 3] }),
    );
    kernel.solve({ ...job, afterRecord: (record) => record === 0 && job.doseFactors?.fill(0.25) });
    expect([...job.out]).toEqual([100, 25]);
  });
});

describe.each(PATHS)('conditions on time, by the %s path', (path) => {
  it('are not stepped over', () => {
    const text = 'if t >= 50 & t < 51 r = 100 else r = 0 end\nddt_A = r - k*A\nX = A/10';
    expectClose(solve(equation(text, { times: [60], path })), [3.869022]);
  });

  it.each([
    ['if rem(t, 24) < 1 r = 1 end', 10],
    ['if t - 24*floor(t/24) >= 23.5 r = 1 end', 5],
    ['if ceil(t/24) == 3 r = 1 end', 24],
    ['r = max(0, 1 - abs(t - 100))', 1],
    ['r = min(t, 1)', 239.5],
    ['if t - tDose < 0.25 & amtDose > 0 r = 1 end', 0.5],
    ['if t == 0 r = 1 end', 0],
    ['if sin(t*3.141592653589793/12) > 0.5 r = 1 end', 80],
  ])('integrate %s', (text, area) => {
    expectClose(solve(equation(`${text}\nddt_X = r`, { doses: [{ time: 7 }, { time: 90 }], times: [240], path })), [
      area,
    ]);
  });

  it('include those on an interpolated regressor', () => {
    const given = { regressorNames: ['w'], regressors: [held([0, 100, 200], [0, 100, 0], true)], times: [200], path };
    expectClose(solve(equation('if w > 99.5 r = 1 end\nddt_X = r', given)), [1]);
  });

  it('are judged at the exact time in outputs', () => {
    expect(solve(equation('if t <= 5 X = 1 end\nddt_A = X\nY = A', { outputs: ['X', 'A'], times: [5], path }))[0]).toBe(
      1,
    );
  });
});

describe('stiff problems', () => {
  const tolerances = DEFAULT_TOLERANCES;

  it('are found to be stiff: Robertson’s reactions', () => {
    const text = 'X_0 = 1 ddt_X = -0.04*X + 1e4*Y*Z ddt_Y = 0.04*X - 1e4*Y*Z - 3e7*Y^2 ddt_Z = 3e7*Y^2';
    // deSolve's radau at rtol 1e-12.
    expectClose(solve(equation(text, { times: [40, 4e5], tolerances })), [0.7158270687, 0.004938274521], 1e-5);
    expect(failure(equation(text, { times: [4e5], tolerances, path: 'explicit' }))?.reason).toContain(
      'a million steps',
    );
  });

  it('follow a forcing in time: Prothero and Robinson’s equation', () => {
    const given = { times: [1, 10], tolerances };
    expectClose(solve(equation('ddt_X = -1e6*(X - sin(t)) + cos(t)', given)), [Math.sin(1), Math.sin(10)], 1e-5);
  });

  it('resolve a very fast transient late in a trial', () => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -1e13*A*(1 + X/100) ddt_X = 1e13*A*(1 + X/100)';
    expectClose(solve(equation('', { model, doses: [{ time: 1e4 }], times: [2e4], tolerances })), [100]);
  });
});

describe('linear systems without distinct real rates', () => {
  it('oscillate', () => {
    expectClose(solve(equation('X_0 = 1 ddt_X = Y ddt_Y = -X', { times: [100] })), [Math.cos(100)], 1e-12, 0);
  });

  it('give the Erlang curve of a chain', () => {
    const text = 'A_0 = 1 ddt_A = -k*A ddt_B = k*(A - B) ddt_C = k*(B - C) ddt_X = k*(C - X)';
    expectClose(solve(equation(text, { times: [20] })), [(8 / 6) * Math.exp(-2)], 1e-13, 0);
  });
});

describe.each(['explicit', 'stiff'] as const)('delays, by the %s path', (path) => {
  // By the method of steps, X′ = −X(t − 1) with a history of 1 is Σ (−1)ʲ (t − j + 1)ʲ/j!, over j up to t + 1.
  const exact = (t: number) => {
    let [sum, factorial] = [1, 1];
    for (let j = 1; j <= t + 1; j++) {
      factorial *= j;
      sum += ((-1) ** j * (t - j + 1) ** j) / factorial;
    }
    return sum;
  };
  const text = 'X_0 = 1\nddt_X = -delay(X, k)\nY = delay(X, k)';

  it('have the initial value as their history', () => {
    const given = { values: { k: 1 }, outputs: ['X', 'Y'], times: [0.5, 3.3, 9], path, tolerances: DEFAULT_TOLERANCES };
    expectClose(solve(equation(text, given)), [0.5, 1, exact(3.3), exact(2.3), exact(9), exact(8)], 1e-6, 1e-6);
  });

  it('repeat a dose', () => {
    const model = 'PK: depot(target=A) EQUATION: ddt_A = -k*A ddt_X = delay(A, 5)';
    expectClose(solve(equation('', { model, doses: [{ time: 1 }], times: [6, 16], path })), [
      0,
      1000 * (1 - Math.exp(-1)),
    ]);
  });

  it('may be 0, but not negative', () => {
    expectClose(solve(equation(text, { values: { k: 0 }, times: [1], path })), [Math.exp(-1)]);
    expect(failure(equation(text, { values: { k: -1 }, times: [1], path }))?.reason).toBe(
      "the delay of 'X' is -1; it must be 0 or more",
    );
  });
});

describe('a solution that cannot go on', () => {
  const stopped = (text: string) => failure(equation(text, { times: [5], tolerances: DEFAULT_TOLERANCES }));

  it('blows up, at its time and place', () => {
    const { reason, time, place } = stopped('ddt_Y = -Y\nX_0 = 1\nddt_X = X^2 + Y') ?? {};
    expect(reason).toContain("'X' blows up");
    expect(time).toBeCloseTo(1, 4);
    expect(place?.line).toBe(6);
  });

  it('is not defined from the start', () => {
    expect(stopped('ddt_X = log(X - 1)')).toMatchObject({ reason: "'X' or its rate of change is not finite", time: 0 });
  });

  it('chatters', () => {
    expect(stopped('X_0 = 1 if X > 0 r = -1e3 else r = 1e3 end ddt_X = r')?.reason).toContain(
      'the solver cannot go on',
    );
  });

  it('switches without end', () => {
    expect(stopped('ddt_X = floor(1e9*t)')?.reason).toContain('more than a million times');
  });

  it('leaves nothing behind for the next subject', () => {
    const given = equation('X_0 = 1 ddt_X = k*X^2', { times: [5] });
    const first = solve(given);
    expect(failure({ ...given, values: { k: 1 } })).toBeDefined();
    expect(solve(given)).toEqual(first);
  });
});
