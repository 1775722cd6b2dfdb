import { expect, test } from 'vitest';
import { library, MEANS, runInto, runUntil, scratch, variant } from './harness.ts';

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
