import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fitHere } from '../run/fit-here.ts';
import { library } from '../run/harness.ts';
import { loaded, pk, predictions } from '../scenario/data/dosing-support.ts';

const COLUMNS = ['ID', 'GROUP', 'OCC', 'TIME', 'AMT', 'RATE', 'ADM', 'ADDL', 'II', 'SS', 'FORM', 'DV'];

const MODEL = pk(
  'FORM = {use=regressor}\nPK:\ncompartment(amount=Cc)\noral(adm=1, ka=0.8, Tlag=0.3, p=FORM)\niv(adm=2)\nelimination(k=0.1*FORM)',
  ', FORM',
);

const doses = fc.record({
  AMT: fc.constantFrom(50, 100),
  RATE: fc.constantFrom(0, 0, 20),
  ADM: fc.constantFrom(1, 2),
  ADDL: fc.constantFrom(0, 0, 2),
  II: fc.constantFrom(6, 12),
  SS: fc.constantFrom(0, 0, 1, 2),
  DV: fc.constantFrom(0, '.'),
});

/** Rows of one time apply in the file's order, so each row of an occasion has a time of its own. */
const occasions = fc.record({
  first: doses,
  later: fc.uniqueArray(fc.record({ TIME: fc.integer({ min: 1, max: 40 }), dose: fc.option(doses, { freq: 2 }) }), {
    maxLength: 4,
    selector: ({ TIME }) => TIME,
  }),
  forms: fc.array(fc.constantFrom(0.5, 1, '.'), { minLength: 5, maxLength: 5 }),
});

const files = fc
  .array(fc.record({ own: fc.array(occasions, { minLength: 1, maxLength: 2 }), restarts: fc.boolean() }), {
    minLength: 4,
    maxLength: 6,
  })
  .map((subjects) => {
    let label = 0;
    return subjects.flatMap(({ own, restarts }, subject) =>
      own.flatMap(({ first, later, forms }, occasion) =>
        [{ TIME: 0, dose: first }, ...later, { TIME: 41.5 }].map(({ TIME, dose }, at) => ({
          ID: `s${subject}`,
          GROUP: subject % 2 ? 'drug' : 'placebo',
          OCC: occasion + 1,
          TIME: TIME + (restarts ? 0 : 48 * occasion),
          FORM: at === 0 ? 1 : forms[at - 1],
          ...(dose ?? { DV: ++label + Math.sin(label) / 2 }),
        })),
      ),
    );
  });

const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });
const spelt = (rows, columns = COLUMNS) =>
  [columns, ...rows.map((row) => columns.map((name) => row[name] ?? '.'))].map((cells) => cells.join()).join('\n');

/** A file in order of subject, occasion and time; and the same file shuffled, or sorted by time alone. */
const spellings = files.chain((rows) =>
  fc.record({
    clean: fc.constant(spelt(rows.toSorted((a, b) => a.ID.localeCompare(b.ID) || a.OCC - b.OCC || a.TIME - b.TIME))),
    other: fc
      .tuple(shuffled(rows), shuffled(COLUMNS), fc.boolean())
      .map(([mixed, columns, byTime]) => spelt(byTime ? mixed.toSorted((a, b) => a.TIME - b.TIME) : mixed, columns)),
  }),
);

/** A table as text to seven digits, without regard to the order of its rows. */
const digest = (rows = []) =>
  rows
    .map((row) => JSON.stringify(row, (_, value) => (typeof value === 'number' ? +value.toPrecision(7) : value)))
    .sort();

describe('rows and columns in another order', () => {
  it('give the same predictions', async () => {
    const property = fc.asyncProperty(spellings, async ({ clean, other }) => {
      expect(await predictions(MODEL, other)).toEqual(await predictions(MODEL, clean));
    });
    await fc.assert(property, { seed: 14, numRuns: 25 });
  });

  it('give the same outcomes, tests and regression', async () => {
    const scenario = {
      data: { file: 'trial.csv', order: { GROUP: ['placebo'] } },
      outcomes: { last: { output: 'DV', take: 'last' }, top: { output: 'DV', take: 'max' }, given: { doses: 'sum' } },
      endpoints: {
        last: { outcome: 'last', statistic: 'mean' },
        top: { outcome: 'top', statistic: 'mean' },
        given: { outcome: 'given', statistic: 'mean' },
      },
      comparisons: { last: { endpoint: 'last', reference: 'placebo' } },
      analyses: { line: { formula: 'DV ~ TIME + GROUP' } },
    };
    const answer = async (rows) => {
      const { result: tables } = await fitHere(await loaded(rows, scenario));
      return ['endpoints', 'comparisons', 'estimates'].map((name) => digest(tables[name]));
    };
    const property = fc.asyncProperty(spellings, async ({ clean, other }) => {
      const expected = await answer(clean);
      expect(expected.map(({ length }) => length > 0)).toEqual([true, true, true]);
      expect(await answer(other)).toEqual(expected);
    });
    await fc.assert(property, { seed: 14, numRuns: 15 });
  });
});

describe('groups, covariates and outputs in another order', () => {
  const model = `[INDIVIDUAL]
input = {V_pop, omega_V}
DEFINITION:
V = {distribution=logNormal, typical=V_pop, sd=omega_V}
${pk('EQUATION:\nCc = pkmodel(V=V*WT/70, k=0.1*AGE/50)', ', V, WT, AGE')}`;
  const arms = fc.array(fc.record({ size: fc.integer({ min: 3, max: 9 }), amount: fc.integer({ min: 10, max: 99 }) }), {
    minLength: 3,
    maxLength: 4,
  });

  it('give the same simulated trials', async () => {
    const answer = async (groups, arrange) => {
      const within = (map) => Object.fromEntries(arrange(Object.entries(map)));
      const scenario = {
        model,
        parameters: { values: within({ V_pop: 10, omega_V: 0.3, a: 0.2 }) },
        covariates: within({
          WT: { distribution: 'normal', mean: 70, sd: 5 },
          AGE: { distribution: 'uniform', min: 30, max: 70 },
        }),
        groups: Object.fromEntries(
          groups.map(({ name, size, amount }) => [name, { size, treatments: [{ amount, times: [0] }] }]),
        ),
        outputs: within({ y: { times: [1, 5] }, Cc: { times: [2] } }),
        outcomes: within({ last: { output: 'y', take: 'last' }, level: { output: 'Cc', take: 'last' } }),
        endpoints: within({
          last: { outcome: 'last', statistic: 'mean' },
          level: { outcome: 'level', statistic: 'mean' },
        }),
        comparisons: { last: { endpoint: 'last', reference: 'arm0' } },
      };
      const [tables] = (await library.run(scenario, { replicates: 4, threads: 1 })).points;
      return ['endpoints', 'comparisons'].map((name) => digest(tables[name]));
    };
    const orders = arms
      .map((given) => given.map((arm, at) => ({ ...arm, name: `arm${at}` })))
      .chain((groups) => fc.tuple(fc.constant(groups), shuffled(groups)));
    const property = fc.asyncProperty(orders, async ([groups, mixed]) => {
      const expected = await answer(groups, (entries) => entries);
      expect(expected.map(({ length }) => length > 0)).toEqual([true, true]);
      expect(await answer(mixed, (entries) => entries.toReversed())).toEqual(expected);
    });
    await fc.assert(property, { seed: 14, numRuns: 6 });
  });
});
