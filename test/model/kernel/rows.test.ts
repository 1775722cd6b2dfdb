import { describe, expect, it } from 'vitest';
import { rebuildModel } from '../../../src/model/ir/rebuild.ts';
import { buildSchedule, courseOfEnds } from '../../../src/model/schedule.ts';
import { buildSimulatedSchedule } from '../../../src/model/simulated-rows.ts';
import { type Case, checkDerivatives, expectClose, failure, held, PATHS, solve } from './helpers.ts';

const { exp } = Math;

/**
 * Gives an Mlxtran model NONMEM's conventions. The regressors that `kept` and `draws` name become those, `fields` makes
 * others data items, and the variables R and D become the modelled rate and duration.
 */
const asNonmem =
  ({ kept = {}, draws = [], fields = {} } = {}) =>
  (model) => {
    const nodeOf = (name) => model.variables.find((variable) => variable.name === name)?.node;
    const [place, keptNames] = [model.variables[0].place, Object.keys(kept)];
    const rules = { regressorsFrom: 'intervalEnd', doseReadAt: 'entry', steadyStateReplaces: 'all' };
    const off = model.states.map((_, state) => ({ action: 'empty', adm: -1 - state, states: [state], place }));
    const adapted = {
      ...model,
      conventions: { ...model.conventions, ...rules },
      regressors: model.regressors.map((one) => ({ ...one, item: { field: fields[one.name] } })),
      routes: [
        ...model.routes.map((route) => ({ ...route, modelRate: nodeOf('R'), modelDuration: nodeOf('D') })),
        ...off,
      ],
      kept: keptNames.map((name) => ({ name, place, update: nodeOf(kept[name]) })),
      draws: draws.map((name) => ({ name, place, distribution: 'normal' })),
    };
    return rebuildModel(adapted, ({ kind, index }, g) => {
      const name = kind === 'regressor' ? model.regressors[index].name : '';
      if (draws.includes(name)) {
        return g.leaf('draw', draws.indexOf(name));
      }
      return name in kept ? g.leaf('kept', keptNames.indexOf(name)) : undefined;
    });
  };

const dose = (parts) => ({ time: 0, amount: 100, adm: 1, duration: 0, steadyState: 0, ...parts });
const NO_BREAKS = { washouts: [], occasionStarts: [] };

/** A table's schedule. A row is an observation unless it has a `dose` or is `other`; `additional` doses are no rows. */
function table(model, rows, additional = []) {
  const itemsOf = (row) => model.regressors.map(({ name }) => row[name] ?? 0);
  const written = rows.flatMap((row, at) =>
    row.dose ? dose({ time: row.time, rowAfter: at, regressors: itemsOf(row), ...row.dose }) : [],
  );
  const implied = additional.map((parts) =>
    dose({ ...parts, rowAfter: rows.findIndex(({ time }) => time >= parts.time) }),
  );
  const times = rows.map(({ time }) => time);
  const history = {
    start: times[0],
    doses: [...implied, ...written].sort((a, b) => a.time - b.time),
    regressors: model.regressors.map(({ name }) =>
      courseOfEnds(
        times,
        rows.map((row) => row[name] ?? 0),
      ),
    ),
    washouts: rows.flatMap(({ time, reset }, row) => (reset ? { time, before: { row, dose: 0 } } : [])),
    occasionStarts: [],
    order: 'rowsAfterLagged',
  };
  const records = rows.map((row, at) => ({
    time: row.time,
    channel: row.dose || row.other ? -1 : 0,
    row: at,
    regressors: itemsOf(row),
    closesRow: true,
  }));
  return buildSchedule(history, records);
}

/** One compartment, with `A` as its output unless the case says otherwise. */
function oneCompartment(route, equations, values, rows, more = {}): Case {
  const { additional, kept, rate = 'k', ...rest } = more;
  const items = new Set(rows.flatMap(Object.keys).filter((name) => name === name.toUpperCase()));
  return {
    model: `PK: depot(target=A${route}) EQUATION: ${equations} ddt_A = -${rate}*A`,
    values: { k: 0.1, ...values },
    regressorNames: [...items, ...Object.keys(kept ?? {})],
    outputs: ['A'],
    adapt: asNonmem({ kept }),
    schedule: (model) => table(model, rows, additional),
    ...rest,
  };
}

const at = (...times) => times.map((time) => ({ time }));
/** What is left at time t of an infusion at this rate between two times. */
const infused = (rate, from, to, t, k = 0.1) => (rate / k) * (exp(-k * Math.max(0, t - to)) - exp(-k * (t - from)));
const sum = (count, term) => Array.from({ length: count }, (_, n) => term(n)).reduce((a, b) => a + b);

const CASES: Record<string, [Case, number[]]> = {
  'an interval has the items of the first row at its end, and a record its own': [
    oneCompartment(
      '',
      'Y = A*S',
      {},
      [
        { time: 0, W: 9, dose: {} },
        { time: 2, W: 1, S: 1 },
        { time: 2, W: 7, S: 2 },
        { time: 3, W: 4, other: true },
        { time: 5, W: 2, S: 3 },
      ],
      { rate: 'k*W', outputs: ['Y'] },
    ),
    [100 * exp(-0.2), 200 * exp(-0.2), 300 * exp(-1)],
  ],
  'a lagged dose has the F of the row that ends its interval, and comes before that row': [
    oneCompartment(', p=f*F, Tlag=lag', '', { f: 0.5, lag: 1.5 }, [
      { time: 0, F: 9, dose: {} },
      { time: 1, F: 8 },
      { time: 2, F: 1 },
      { time: 2, F: 7 },
    ]),
    [0, 50 * exp(-0.05), 50 * exp(-0.05)],
  ],
  'a dose that lands on a row has the F of the first row there, and comes before a row above a dose': [
    oneCompartment(', p=F, Tlag=L', '', {}, [
      { time: 0, F: 9, L: 2, dose: {} },
      { time: 2, F: 0.5, other: true },
      { time: 2, F: 7 },
      { time: 2, F: 0.1, dose: {} },
      { time: 3, F: 6 },
    ]),
    [50, 60 * exp(-0.1)],
  ],
  'an additional dose has the lag of its written dose': [
    oneCompartment(
      ', Tlag=lag*L',
      '',
      { lag: 1 },
      [
        { time: 0, L: 1, dose: {} },
        { time: 20, L: 5 },
      ],
      {
        additional: [{ time: 10, repeats: 0 }],
      },
    ),
    [100 * (exp(-1.9) + exp(-0.9))],
  ],
  'F may read the time and the amount at which the dose enters': [
    oneCompartment(', p=f*t + A/100, Tlag=lag', '', { f: 0.5, lag: 1.5 }, [
      { time: 0, dose: {} },
      { time: 1, dose: {} },
      ...at(4),
    ]),
    [75 * exp(-0.25) + (125 + 75 * exp(-0.1)) * exp(-0.15)],
  ],
  'F shortens an infusion that is timed by its rate': [
    oneCompartment(', p=f', '', { f: 0.6 }, [{ time: 0, dose: { duration: 10, timing: 'rate' } }, ...at(4, 8)]),
    [infused(10, 0, 6, 4), infused(10, 0, 6, 8)],
  ],
  'a modelled rate holds under F, and so does a modelled duration': [
    oneCompartment(', p=f, Tlag=lag', 'R = r D = d', { f: 0.6, r: 20, d: 5, lag: 0.5 }, [
      { time: 0, dose: { timing: 'modelRate' } },
      { time: 1, dose: { timing: 'modelDuration' } },
      { time: 2, dose: {} },
      ...at(3, 9),
    ]),
    [3, 9].map((t) => infused(20, 0.5, 3.5, t) + infused(12, 1.5, 6.5, t) + 60 * exp(-0.1 * (t - 2.5))),
  ],
  'a modelled rate is read anew for each interval': [
    oneCompartment(', p=f', 'R = r*W', { f: 0.9, r: 10 }, [
      { time: 0, W: 5, dose: { timing: 'modelRate' } },
      { time: 2, W: 1 },
      { time: 9, W: 2 },
    ]),
    [infused(10, 0, 2, 2), infused(10, 0, 2, 9) + infused(20, 2, 5.5, 9)],
  ],
  'at steady state, lagged infusions that F shortens overlap, and additional doses go on': [
    oneCompartment(
      ', p=f*F, Tlag=lag',
      '',
      { f: 0.83, lag: 2.2 },
      [
        { time: 0, F: 1, dose: { duration: 20, timing: 'rate', steadyState: 6 } },
        { time: 1, F: 1 },
        { time: 11, F: 1 },
      ],
      { additional: [{ time: 6, duration: 20, timing: 'rate', repeats: 0 }] },
    ),
    [1, 11].map((t) => sum(80, (n) => (8.2 - 6 * n < t ? infused(5, 8.2 - 6 * n, 24.8 - 6 * n, t) : 0))),
  ],
  'a steady state comes in its turn, replaces an earlier one, and takes a superposed one': [
    oneCompartment('', '', {}, [
      { time: 0, dose: {} },
      ...at(5),
      { time: 5, dose: { steadyState: 3 } },
      { time: 5, dose: { steadyState: 12 } },
      { time: 6, dose: { steadyState: 8, superposed: true } },
      ...at(7),
    ]),
    [100 * exp(-0.5), (100 * exp(-0.2)) / (1 - exp(-1.2)) + (100 * exp(-0.1)) / (1 - exp(-0.8))],
  ],
  'a steady state replaces the states that its dose cannot reach, and cancels their doses': [
    oneCompartment(
      ') depot(adm=2, target=B, Tlag=lag',
      'ddt_B = base - B ddt_AUC = A',
      { base: 3, lag: 0.7 },
      [
        { time: 0, dose: { adm: 2 } },
        { time: 0.5, dose: {} },
        { time: 1, dose: { adm: 2 } },
        { time: 1, dose: { steadyState: 12 } },
        ...at(3),
      ],
      { outputs: ['B', 'AUC'] },
    ),
    [3, (1000 * (1 - exp(-0.2))) / (1 - exp(-1.2))],
  ],
  'a constant infusion at the modelled rate ends at its row, without F': [
    oneCompartment(', p=0.5', 'R = r', { r: 4 }, [
      { time: 0, dose: { amount: 0, steadyRate: -1, timing: 'modelRate' } },
      ...at(2),
    ]),
    [40 * exp(-0.2)],
  ],
  'switching a compartment off ends its infusion, and spares a dose below it': [
    oneCompartment('', '', {}, [
      { time: 0, dose: { duration: 10 } },
      ...at(2),
      { time: 2, dose: { adm: -1, amount: 0 } },
      { time: 2, dose: { amount: 7 } },
      ...at(12),
    ]),
    [infused(10, 0, 10, 2), 7 * exp(-1)],
  ],
  'kept variables move once for each row, all at once, and outlast a reset': [
    oneCompartment(
      '',
      'count = N + 1 total = SUM + c*A*N',
      { c: 2 },
      [{ time: 0, dose: {} }, ...at(1, 1), { time: 2, other: true }, { time: 3, other: true, reset: true }, ...at(4)],
      { kept: { N: 'count', SUM: 'total' }, outputs: ['count', 'total'] },
    ),
    [2, 200 * exp(-0.1), 3, 600 * exp(-0.1), 6, 600 * (exp(-0.1) + exp(-0.2))],
  ],
  'a rate constant may read the amount at the previous row': [
    oneCompartment('', '', { c: 0.01 }, [{ time: 0, dose: {} }, ...at(2, 5)], {
      kept: { LAST: 'A' },
      rate: 'k*c*LAST',
    }),
    [100 * exp(-0.2), 100 * exp(-0.2 - 0.3 * exp(-0.2))],
  ],
  'kept variables outlast a time that goes back, and initial values read them': [
    oneCompartment('', 'A_0 = 10 + LAST', {}, [], {
      kept: { LAST: 'A' },
      schedule: (model) => ({ ...table(model, at(0, 5)), next: table(model, [{ time: 1, dose: {} }, ...at(3)]) }),
    }),
    [10, 10 * exp(-0.5), (110 + 10 * exp(-0.5)) * exp(-0.2)],
  ],
};

describe.each(PATHS)('rows of a table, by the path %s', (path) => {
  it.each(Object.entries(CASES))('%s', (_, [given, expected]) => expectClose(solve({ ...given, path }), expected));
});

describe.each(['closed-form', 'vector'] as const)('derivatives over rows, by the path %s', (path) => {
  it.each(Object.entries(CASES))('%s', (_, [given]) => checkDerivatives({ ...given, path }));
});

it.each(PATHS)('with covariates that hold forwards, only an additional dose has the F at its entry: %s', (path) => {
  const given = {
    ...oneCompartment(', p=F, Tlag=2', '', { k: 0 }, [{ F: 1 }], { path, schedule: undefined }),
    adapt: (model) => ({ ...model, conventions: { ...model.conventions, doseReadAt: 'entry' } }),
    doses: [{ regressors: [1] }, { time: 10 }, { time: 20 }],
    regressors: [held([0, 1, 5, 9, 11, 15, 19, 21], [1, 2, 3, 4, 5, 6, 7, 8])],
    times: [5, 15, 25],
  };
  // From rxode2 5.0.1.
  expectClose(solve(given), [100, 600, 1400]);
});

it.each(PATHS)('copies of one route each take a bolus and a constant infusion: %s', (path) => {
  const given = {
    model: 'PK: depot(target=A) EQUATION: ddt_A = -k*A ddt_B = -2*k*B',
    values: { k: 0.1 },
    adapt: (model) => ({ ...model, routes: model.states.map((_, state) => ({ ...model.routes[0], state })) }),
    doses: [{ amount: 0, steadyRate: 2 }, { time: 1 }],
  };
  const expected = [0.1, 0.2].map((k) => (2 / k) * exp(-3 * k) + 100 * exp(-2 * k));
  expectClose(solve({ ...given, outputs: ['A', 'B'], times: [3], path }), expected);
});

it('an infusion with an F of 0 gives nothing', () => {
  const rows = [
    { time: 0, dose: { duration: 10, timing: 'rate' } },
    { time: 0, dose: { timing: 'modelRate' } },
    ...at(4),
  ];
  expect(solve(oneCompartment(', p=f', 'R = 5', { f: 0 }, rows))).toEqual([0]);
});

it.each([
  ['R = 0', 'modelRate', 'the rate of the infusion is 0; it must be positive'],
  ['D = -1', 'modelDuration', 'the duration of the infusion is -1; it must be 0 or more'],
  ['R = 1', 'modelDuration', "a dose asks for the model's own duration, but the model sets none for 'A'"],
])('with %s, a dose timed by %s fails', (equation, timing, reason) => {
  expect(failure(oneCompartment('', equation, {}, [{ time: 0, dose: { timing } }, ...at(1)]))?.reason).toBe(reason);
});

describe.each(['closed-form', 'vector'] as const)('the rows of a simulated subject, by the path %s', (path) => {
  const observation = (time) => ({ time, channel: 0, closesRow: true });
  const variable = (time) => ({ time, channel: 0 });
  const simulate = ({ route = '', equations = '', outputs, names, doses, records, courses = {}, ...rest }) =>
    solve({
      model: `PK: depot(target=A${route}) EQUATION: ${equations} ddt_A = -k*A`,
      values: { k: 0.1 },
      regressorNames: names,
      outputs,
      path,
      schedule: (model) => {
        const regressors = model.regressors.map(({ name }) => courses[name] ?? held([0], [0]));
        return buildSimulatedSchedule(model, { start: 0, doses: doses.map(dose), regressors, ...NO_BREAKS }, records);
      },
      ...rest,
    });

  it('are the doses that are taken, with their amounts, and the observations', () => {
    const values = simulate({
      equations: 'count = N + 1 given = TOTAL + AMT',
      names: ['AMT', 'N', 'TOTAL'],
      adapt: asNonmem({ kept: { N: 'count', TOTAL: 'given' }, fields: { AMT: 'amount' } }),
      outputs: ['count', 'given'],
      doses: at(0, 1, 2),
      doseFactors: [1, 0, 0.5],
      records: [variable(0.5), observation(3), variable(3), observation(4)],
    });
    expect(values).toEqual([2, 100, 3, 150, 3, 150, 4, 150]);
  });

  it('include the start and each step of a regressor, with its old value', () => {
    const values = simulate({
      equations: 'now = t area = SUM + W*(t - BEFORE) + A',
      names: ['W', 'SUM', 'BEFORE'],
      adapt: asNonmem({ kept: { SUM: 'area', BEFORE: 'now' } }),
      outputs: ['area'],
      doses: [],
      courses: { W: held([0, 2, 3], [1, 10, 100]) },
      records: [observation(3), variable(5)],
    });
    expect(values).toEqual([12, 212]);
  });

  it('each have their own draws, which an output of a variable shares', () => {
    const values = simulate({
      route: ', p=Z',
      equations: 'Y = Z',
      names: ['Z'],
      adapt: asNonmem({ draws: ['Z'] }),
      outputs: ['Y', 'A'],
      doses: at(0),
      records: [observation(0), variable(0), observation(10)],
      draws: [11, 12, 13, 0.5],
    });
    expectClose(values, [11, 50, 11, 50, 13, 50 * exp(-1)]);
  });

  it('let a lagged dose enter with its own items, and with the regressors of that time', () => {
    const values = simulate({
      route: ', p=FORM*W, Tlag=2',
      names: ['FORM', 'W'],
      adapt: asNonmem(),
      outputs: ['A'],
      doses: [{ regressors: [0.5, Number.NaN] }],
      courses: { W: held([0, 1], [1, 3]) },
      records: [observation(4)],
    });
    expectClose(values, [150 * exp(-0.2)]);
  });
});
