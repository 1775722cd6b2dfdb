import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findingsOn, planOf, simulation, valuesOf } from '../outcomes/support.ts';

const RUNS = { seed: 20, numRuns: 20 };

const unit = fc.integer({ min: -15, max: 12 }).map((power) => 3 * 10 ** power);
const whole = (min, max) => fc.integer({ min, max });
const subjects = (fields) => fc.array(fc.record(fields), { minLength: 12, maxLength: 24 });
const groupOf = (subject) => (subject % 2 ? 'b' : 'a');

function expectSameTests(actual, expected) {
  expect(actual.comparisons.map(({ decision }) => decision)).toEqual(expected.comparisons.map((row) => row.decision));
  expected.comparisons.forEach(({ p, decision }, row) => {
    if (decision !== 'undecided') {
      expect(actual.comparisons[row].p).toBeCloseTo(p, 7);
    }
  });
}

describe('tests of changes', () => {
  const scenario = (paired) => `
sameSubjects: ${paired}
outcomes:
  base: {output: y, at: 0}
  final: {output: y, at: 1}
  change: {output: y, at: 1, change: difference}
  computed: {expression: 2 * (final - base)}
  area: {output: y, take: auc, change: difference}
endpoints:
  change: {outcome: change, statistic: mean}
  computed: {outcome: computed, statistic: mean}
  area: {outcome: area, statistic: mean}
analyses: {lm: {formula: change ~ group}, inline: {formula: I(final - base) ~ group}}
comparisons:
  lm: {analysis: lm, term: groupb}
  inline: {analysis: inline, term: groupb}
${['change', 'computed', 'area']
  .flatMap((endpoint) =>
    (paired ? ['paired-t', 'signed-rank'] : ['welch', 't', 'wilcoxon']).map(
      (test) => `  ${endpoint}_${test.replace('-', '')}: {endpoint: ${endpoint}, reference: a, test: ${test}}`,
    ),
  )
  .join('\n')}`;
  const findings = (rows, paired, value) => {
    const lines = rows.flatMap((row, subject) =>
      [0, 1].map((time) => `${paired ? subject >> 1 : subject},${groupOf(subject)},${time},${value(row, time)}`),
    );
    return findingsOn(['id,group,time,y', ...lines].join(' '), scenario(paired));
  };
  const rows = subjects({ base: whole(1, 1e5), change: whole(-2, 2) });

  test('are those of whole numbers, from any baselines and in any unit', () =>
    fc.assert(
      fc.asyncProperty(rows, unit, fc.boolean(), async (rows, unit, paired) => {
        const exact = await findings(rows, paired, ({ change }, time) => time * change);
        expectSameTests(
          await findings(rows, paired, ({ base, change }, time) => (base / 7 + time * change) * unit),
          exact,
        );
      }),
      RUNS,
    ));

  test('are all undecided when everyone changes alike', () =>
    fc.assert(
      fc.asyncProperty(rows, unit, fc.boolean(), async (rows, unit, paired) => {
        const { comparisons } = await findings(rows, paired, ({ base }, time) => (base / 7 - time * 0.8) * unit);
        expect(comparisons.filter(({ decision }) => decision !== 'undecided')).toEqual([]);
      }),
      RUNS,
    ));
});

describe('times that are differences of dates', () => {
  const dates = { entry: whole(0, 3650).map((day) => 2000 + day / 365.25) };
  const since = (entry, time, unit) => (entry + time / 10 - entry) * unit;

  test('give the survival analyses of whole numbers, in any unit', () =>
    fc.assert(
      fc.asyncProperty(subjects({ ...dates, time: whole(1, 6), died: whole(0, 1) }), unit, async (rows, unit) => {
        const findings = (timeOf, three) =>
          findingsOn(
            ['id,group,time,died', ...rows.map((row, id) => `${id},${groupOf(id)},${timeOf(row)},${row.died}`)].join(
              ' ',
            ),
            `
outcomes:
  os: {output: died, take: timeToEvent}
  past: {expression: os > ${three}}
  reached: {expression: os >= ${three}}
endpoints:
  alive: {outcome: os, statistic: survival, at: ${three}}
  median: {outcome: os, statistic: medianSurvival}
analyses: {cox: {formula: Surv(os) ~ group}}
comparisons:
  logrank: {endpoint: median, reference: a}
  milestone: {endpoint: alive, reference: a, test: milestone}
  cox: {analysis: cox, term: groupb}`,
          );
        const exact = await findings(({ time }) => time, 3);
        const actual = await findings(({ entry, time }) => since(entry, time, unit), 0.3 * unit);
        expectSameTests(actual, exact);
        for (const name of ['past', 'reached']) {
          expect(valuesOf(actual, name)).toEqual(valuesOf(exact, name));
        }
        const rounded = ({ endpoints }, scale) =>
          endpoints.map(({ name, value }) => (name === 'median' ? value / scale : value).toFixed(6));
        expect(rounded(actual, unit / 10)).toEqual(rounded(exact, 1));
      }),
      RUNS,
    ));

  test('are found by at, windows and where, in any unit', () =>
    fc.assert(
      fc.asyncProperty(subjects({ ...dates, visits: whole(2, 5), y: whole(1, 9) }), unit, async (rows, unit) => {
        rows[0].visits = 5;
        const findings = (timeOf, step) => {
          const lines = rows.flatMap((row, id) =>
            Array.from({ length: row.visits }, (_, visit) => `${id},${timeOf(row, visit)},${row.y + visit * id}`),
          );
          return findingsOn(
            ['id,time,y', ...lines].join(' '),
            `
outcomes:
  at: {output: y, at: ${3 * step}, change: difference, baseline: ${step}}
  total: {output: y, take: sum, between: [${step}, ${3 * step}]}
  carried: {output: y, take: sum, between: [${step}, ${3 * step}], missing: last}
analyses: {late: {formula: y ~ 1, where: time >= ${3 * step}}}`,
          );
        };
        const exact = await findings((_, visit) => visit, 1);
        const actual = await findings(({ entry }, visit) => since(entry, visit, unit), unit / 10);
        for (const name of ['at', 'total', 'carried']) {
          expect(valuesOf(actual, name)).toEqual(valuesOf(exact, name));
        }
        expect(actual.fits[0].observations).toBe(exact.fits[0].observations);
      }),
      RUNS,
    ));
});

test('a column defined as a difference of decimals is the decimal, and conditions on it are exact', () =>
  fc.assert(
    fc.asyncProperty(subjects({ base: whole(1, 1e6), change: whole(-6, -4) }), async (rows) => {
      const lines = rows.map(({ base, change }, id) => `${id},${base / 10},${(base + change) / 10}`);
      const { source } = await planOf(
        `data: {file: data.csv, define: {change: final - base, fell: final - base <= -0.5}}
outcomes: {a: {expression: change}, b: {expression: fell}}`,
        ['id,base,final', ...lines].join('\n'),
      );
      const column = (name) => [...source.trial.subjects.get(name).values];
      expect(column('change')).toEqual(rows.map(({ change }) => change / 10));
      expect(column('fell')).toEqual(rows.map(({ change }) => Number(change <= -5)));
    }),
    RUNS,
  ));

test('windows of a bolus are its closed form on both sides of the doses, whatever is recorded', () =>
  fc.assert(
    fc.asyncProperty(
      fc.record({ lag: whole(0, 2), from: whole(0, 5), length: whole(1, 6), beforeDose: fc.boolean() }),
      fc.uniqueArray(whole(0, 10), { minLength: 1, maxLength: 5 }),
      async ({ lag, from, length, beforeDose }, given) => {
        const doses = given.toSorted((a, b) => a - b);
        const takes = ['auc', 'min', 'max', 'first', 'last', 'timeOfMax'];
        const { replicates } = await simulation(
          `size: 1
treatments: [{amount: 1, times: [${doses}]}]
outputs: {A: {times: {from: 0, to: 12, by: 1}, beforeDose: ${beforeDose}}}
outcomes:
${takes.map((take) => `  ${take}: {output: A, take: ${take}, between: [${from}, ${from + length}]}`).join('\n')}`,
          `model: |\n  [LONGITUDINAL]\n  PK:\n  depot(target=A, Tlag=${lag})\n  EQUATION:\n  ddt_A = -0.3*A\n`,
        );
        const level = (time, after) =>
          doses
            .filter((dose) => (after ? dose + lag <= time : dose + lag < time))
            .reduce((sum, dose) => sum + Math.exp(-0.3 * (time - dose - lag)), 0);
        const ends = Array.from({ length }, (_, step) => [
          level(from + step, true),
          level(from + step + 1, false),
        ]).flat();
        const expected = {
          auc: ends.reduce((sum, value) => sum + value / 2, 0),
          min: Math.min(...ends),
          max: Math.max(...ends),
          first: ends[0],
          last: ends.at(-1),
          timeOfMax: from + Math.ceil(ends.indexOf(Math.max(...ends)) / 2),
        };
        const [findings] = replicates(1);
        for (const take of takes) {
          expect(valuesOf(findings, take)[0], take).toBeCloseTo(expected[take], 5);
        }
      },
    ),
    RUNS,
  ));
