import { expect, test } from 'vitest';
import { library, MEANS, runInto, runUntil, saved, scratch, variant } from './harness.ts';

const SEARCH = { variable: 'n', between: [5, 70], comparison: 'primary', group: 'active', power: 0.8 };

async function counted(scenario: object) {
  let done = 0;
  const result = await library.run(scenario, { threads: 1, onProgress: (progress) => (done = progress.done) });
  return { points: result.points, done };
}

test('each point of a sweep gets its own size, with the tables and the null check of that size', async () => {
  const changes = { variables: { n: 10 }, sweep: { effect: [8, 12] }, search: SEARCH, nullCheck: { effect: 0 } };
  const { points, done } = await counted(variant(MEANS, { ...changes, replicates: 2000 }));
  expect(done).toBe(points[0].search[0].replicates + points[1].search[0].replicates + 2 * 2000);
  // R: power.t.test(delta = c(8, 12), sd = 10, power = 0.8) gives n = 25.52 and 11.94.
  for (const [index, size] of [26, 12].entries()) {
    const { search, searchCurve, variables, comparisons, falsePositives, groups, replicates } = points[index];
    const [{ value, lower, upper }] = search;
    expect(Math.abs(value - size)).toBeLessThanOrEqual(2);
    expect([lower <= value, value <= upper]).toEqual([true, true]);
    expect([variables.n, groups[0].size, replicates]).toEqual([value, value, 2000]);
    expect(comparisons[0].rate).toBeGreaterThanOrEqual(0.8);
    expect(searchCurve.find((row) => row.value === value).successes).toBe(comparisons[0].successes);
    expect(Math.abs(falsePositives[0].rate - 0.05)).toBeLessThan(4 * Math.sqrt((0.05 * 0.95) / 2000));
  }
});

test('any variable can be searched, on a grid of fractions', async () => {
  const search = { ...SEARCH, variable: 'effect', between: [0, 30], by: 0.1 };
  const [{ value }] = (await counted(variant(MEANS, { search }))).points[0].search;
  // R: power.t.test(n = 10, sd = 10, power = 0.8) gives delta = 13.25, which 1,200 replicates place to within 0.2.
  expect(Math.abs(value - 13.25)).toBeLessThan(0.8);
  expect(`${value}`).toMatch(/^\d+(\.\d)?$/);
});

const TWO_DOSES = {
  replicates: 1000,
  variables: { n: 10 },
  size: '$n',
  groups: { control: {}, low: {}, high: {} },
  responses: {
    y: { type: 'continuous', mean: { control: 0, low: 0.5, high: 0.5 }, sd: { control: 1e-6, low: 1, high: 1 } },
  },
  outcomes: { final: { output: 'y', at: 0 } },
  endpoints: { mean: { outcome: 'final', statistic: 'mean' } },
  comparisons: { primary: { endpoint: 'mean', reference: 'control', test: 'welch', alternative: 'greater' } },
};
const HALVES = { alpha: 0.1, weights: { 'primary.low': 0.5, 'primary.high': 0.5 } };

// The control does not vary, so the tests are independent, each at the level 0.05. R: power.t.test(delta = 0.5,
// type = 'one.sample', alternative = 'one.sided') gives n = 14.1 for the power 1 - sqrt(0.2), and 34.9 for sqrt(0.8).
test.each([
  ['primary', 'any', 14, undefined, 'gives primary a power of 80% for at least one group'],
  ['testing', 'all', 35, HALVES, 'gives the graph a power of 80% for every node at once'],
])('a search can ask that of the rows of %s, %s succeed', async (comparison, rows, size, testing, goal) => {
  const search = { variable: 'n', between: [5, 70], comparison, rows, power: 0.8 };
  const result = await library.run(saved({ ...TWO_DOSES, testing, search }), { threads: 1 });
  const [{ search: found, families }] = result.points;
  expect(Math.abs(found[0].value - size)).toBeLessThanOrEqual(3);
  expect(families.find(({ name }) => name === comparison)[rows]).toBeGreaterThanOrEqual(0.8);
  expect(await library.renderReport(result)).toContain(goal);
});

test.each([
  [{ comparison: 'testing' }, /'rows: any' or 'rows: all'/],
  [{ comparison: 'testing', rows: 'all', group: 'low' }, /no meaning for the whole graph/],
  [{ comparison: 'primary', rows: 'all', group: 'low' }, /cannot stand beside 'rows'/],
])('a search for %j is refused', async (aim, message) => {
  const search = { variable: 'n', between: [5, 70], power: 0.8, ...aim };
  await expect(library.run(saved({ ...TWO_DOSES, testing: HALVES, search }))).rejects.toThrow(message);
});

test('a target out of reach gives no value, and the best power found', async () => {
  const [{ search, variables, comparisons }] = (
    await counted(variant(MEANS, { search: { ...SEARCH, between: [3, 10] } }))
  ).points;
  expect(search[0]).toMatchObject({ value: null, upper: null, bestValue: variables.n, bestPower: comparisons[0].rate });
  // R: power.t.test(n = 10, delta = 8, sd = 10) gives 0.395.
  expect(Math.abs(search[0].bestPower - 0.395)).toBeLessThan(4 * Math.sqrt(0.24 / 1200));
});

test('a search that is stopped goes on to the same answer', async () => {
  const [out, scenario] = [scratch(), variant(MEANS, { search: SEARCH })];
  await runUntil(out, scenario, 1000);
  const [resumed, whole] = [await runInto(out, scenario), await runInto(scratch(), scenario)];
  expect(resumed.outputs).toEqual(whole.outputs);
  expect(whole.computed).toBe(whole.result.points[0].search[0].replicates);
  expect(resumed.computed).toBeLessThanOrEqual(whole.computed - 1000);
});

test('a null check is the run at the null values, and is done once for points that share it', async () => {
  const sweep = { n: [5, 10], effect: [4, 8, 12] };
  const shared = await counted(variant(MEANS, { variables: {}, sweep, nullCheck: { effect: 0 } }));
  expect(shared.done).toBe((6 + 2) * 1200);
  const among = await counted(
    variant(MEANS, { variables: {}, sweep: { ...sweep, effect: [0, 8] }, nullCheck: { effect: 0 } }),
  );
  expect(among.done).toBe(4 * 1200);
  const atNull = [0, 2].map((point) => among.points[point].comparisons[0].successes);
  expect(shared.points.map((point) => point.falsePositives[0].successes)).toEqual(atNull.flatMap((n) => [n, n, n]));
  expect(among.points.map((point) => point.falsePositives[0].successes)).toEqual(atNull.flatMap((n) => [n, n]));
});
