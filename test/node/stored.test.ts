import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergeShards, rebuildReport } from '../../src/node/stored.ts';
import { outputsOf, scratch } from '../run/harness.ts';

const FIXTURE = 'test/fixtures/stored-run/format-1';
const STORED = JSON.parse(readFileSync(join(FIXTURE, 'result.json'), 'utf8'));

function copy(): string {
  const folder = scratch();
  cpSync(FIXTURE, folder, { recursive: true });
  return folder;
}

test('the result of a stored run gives a report', async () => {
  const folder = copy();
  expect(await rebuildReport({ folder })).toEqual(STORED);
  expect(outputsOf(folder)['report.html']).toMatch(/Slopes in two arms.*<svg/s);
});

test('its journal gives its numbers again', async () => {
  const folder = copy();
  rmSync(join(folder, 'result.json'));
  const { points } = await mergeShards({ folder });
  const numbers = ({ variables, comparisons, falsePositives, estimates, outputs }) => [
    variables,
    [...comparisons, ...falsePositives].map(({ successes }) => successes),
    [...estimates, ...outputs].map(({ mean }) => mean),
  ];
  expect(points.map(numbers)).toEqual(STORED.points.map(numbers));
});

test('a later format is refused as such', async () => {
  const folder = copy();
  writeFileSync(join(folder, 'journal', 'study.json'), '{"format": 2}');
  await expect(rebuildReport({ folder })).rejects.toThrow('was written by a later version of trialsim');
});

test('a journal without samples of the estimates gives no percentiles of them', async () => {
  const folder = copy();
  const { points } = await mergeShards({ folder });
  expect(points[0].estimates[0]).toMatchObject({ p5: null, p50: null, p95: null });
});
