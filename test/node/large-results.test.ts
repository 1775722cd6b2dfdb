import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scenarioFromObject } from '../../src/node/load.ts';
import { resultText } from '../../src/node/publish.ts';
import { addRanked, mergeDistributions, noDistribution, ranksOf, sampleOf } from '../../src/result/distribution.ts';
import { mergeBlocks } from '../../src/result/fold.ts';
import { packSamples, sampleAt } from '../../src/result/packed-samples.ts';
import { pointResult } from '../../src/result/point.ts';
import { prepareSeries, runBlock } from '../../src/run/replicates.ts';
import { MEANS, variant } from '../run/harness.ts';

test('a result written in pieces is the JSON of the whole', () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 6 })), (value) => {
    const result = { ...value, absent: undefined };
    expect([...resultText(result as never)].join('')).toBe(`${JSON.stringify(result, null, 1)}\n`);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a packed distribution merges as the distribution itself does', () => {
  const property = fc.property(fc.array(fc.array(fc.double(), { maxLength: 60, size: 'max' })), (lists) => {
    const cells = lists.map((values) => {
      const cell = noDistribution(8);
      for (const [subject, value] of values.entries()) {
        addRanked(cell, value, ranksOf(0, 0), subject);
      }
      return cell;
    });
    const packed = packSamples(cells);
    for (const [index, cell] of cells.entries()) {
      const merged = noDistribution(8);
      mergeDistributions(merged, sampleAt(packed, index));
      const direct = noDistribution(8);
      mergeDistributions(direct, cell);
      expect(merged).toEqual(direct);
      expect(sampleOf(merged)).toEqual(sampleOf(cell));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

async function blocksOf(changes: object, count: number) {
  const scenario = await scenarioFromObject(variant(MEANS, changes), '.', { command: 'run' });
  const task = { key: JSON.stringify(changes), plan: scenario.plan(scenario.points[0]), seed: 1 };
  const head = prepareSeries(task);
  const summaries = [0, 1, 2].map(
    (at) =>
      runBlock({ ...task, head, point: 1, block: { first: at * count, count }, summary: {} }, (bytes) => bytes.slice())
        .summary,
  );
  const merged = (most?: number, expected = 3 * count) =>
    pointResult(
      head.layout,
      mergeBlocks(head.layout, expected, () => summaries.map(({ tally }) => tally), most),
      { point: 1 },
    );
  return { summaries, merged };
}

test('merging a few output times at a time changes no figure', async () => {
  const { merged } = await blocksOf(
    { outputs: { y: { times: [0, 1, 2, 3, 4] } }, outcomes: undefined, endpoints: undefined, comparisons: undefined },
    100,
  );
  expect(merged().outputs.map(({ n }) => n)).toEqual(Array(10).fill(3000));
  expect(merged(130_000)).toEqual(merged());
  // A sample that outgrows the room kept for it must not spill into its neighbour's.
  expect(merged(undefined, 10)).toEqual(merged());
});

test("the percentiles of a term are those of the replicates' own estimates", async () => {
  const { summaries, merged } = await blocksOf({ analyses: { mean: { formula: 'y ~ 1' } } }, 7);
  const lines = summaries
    .flatMap(({ lines }) => Buffer.concat(lines.flat()).toString().split('\n'))
    .filter((line) => line.includes('(Intercept)'));
  const sorted = lines.map((line) => Number(line.split(',')[6])).sort((a, b) => a - b);
  // Of 21 values, R's type 7 takes the 2nd, the 11th and the 20th.
  const { p5, p50, p95 } = merged().estimates.find(({ term }) => term === '(Intercept)');
  expect(sorted).toHaveLength(21);
  for (const [found, at] of [
    [p5, 1],
    [p50, 10],
    [p95, 19],
  ]) {
    expect(found).toBeCloseTo(sorted[at], 10);
  }
});
