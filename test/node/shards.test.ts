import { copyFileSync, statSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { sha256 } from '../../src/node/disk.ts';
import { loadScenario } from '../../src/node/load.ts';
import { formatRanges } from '../../src/node/ranges.ts';
import { runShard } from '../../src/node/run-study.ts';
import { mergeShards } from '../../src/node/stored.ts';
import { studyOf } from '../../src/run/study.ts';
import {
  library,
  MEANS,
  outputsOf,
  REFIT,
  runInto,
  runUntil,
  saved,
  scratch,
  storeFiles,
  trialsim,
  variant,
} from '../run/harness.ts';

/** Gives the number of replicates that the shard computed. */
async function shard(file: string, folder: string, index: number, of: number, { seed = 1, records = false } = {}) {
  const scenario = await loadScenario(file, { command: 'run', seed });
  let computed = 0;
  await runShard(scenario, studyOf(scenario, 'run', { records, shards: of }, sha256), {
    folder,
    shard: { index, of },
    threads: 1,
    onProgress: ({ done, reused }) => (computed = done - reused),
  });
  return computed;
}

test('one, two and three threads, and three shards, write the same bytes', async () => {
  const { outputs } = await runInto(scratch(), REFIT, { records: true });
  for (const threads of [2, 3]) {
    const started = vi.fn();
    process.on('worker', started);
    expect((await runInto(scratch(), REFIT, { records: true, threads })).outputs).toEqual(outputs);
    process.off('worker', started);
    expect(started).toHaveBeenCalledTimes(threads);
  }
  const folder = scratch();
  for (const index of [3, 1, 2]) {
    await shard(REFIT, folder, index, 3, { records: true });
  }
  expect(trialsim(['merge', folder, '--json'])).toMatchObject({ status: 0, stdout: outputs['result.json'] });
  expect(outputsOf(folder)).toEqual(outputs);
});

test('a graph and a decision come out the same from shards, and from a run that was stopped', async () => {
  const node = { endpoint: 'rate', reference: 'control', test: 'score', alternative: 'greater' };
  const scenario = {
    replicates: 400,
    variables: { chance: 0.6 },
    nullCheck: { chance: 0.3 },
    size: 20,
    groups: { control: {}, low: {}, high: {} },
    responses: { y: { type: 'binary', probability: { control: 0.3, low: '$chance', high: '$chance' } } },
    accrual: { duration: 10 },
    looks: { by: 'subjects', at: [30, 60], stopWith: ['primary'] },
    outcomes: { responder: { output: 'y', at: 0 } },
    endpoints: { rate: { outcome: 'responder', statistic: 'proportion' } },
    comparisons: {
      primary: { ...node, spending: { hsd: -2 }, futility: [0] },
      likely: { ...node, test: 'posterior', margin: 0.1, probability: 0.8 },
    },
    testing: { weights: { 'primary.low': 0.5, 'primary.high': 0.5 }, edges: 'holm' },
    decisions: { dose: { choose: 'rate', best: 'highest', among: 'likely' } },
  };
  const [file, sharded, stopped] = [saved(scenario), scratch(), scratch()];
  const whole = await library.run(file, { threads: 1 });
  for (const index of [2, 1]) {
    expect(await shard(file, sharded, index, 2)).toBeGreaterThan(0);
  }
  expect(await mergeShards({ folder: sharded })).toEqual(whole);
  await runUntil(stopped, file, 200);
  const resumed = await runInto(stopped, file);
  expect(resumed.computed).toBeLessThan(800);
  expect(resumed.result).toEqual(whole);
});

test('shards that run at once divide the work, and a merge names those that are missing', async () => {
  const folder = scratch();
  const file = saved(
    variant(MEANS, { replicates: 600, sweep: { n: [5, 6] }, variables: { effect: 8 }, nullCheck: { effect: 0 } }),
  );
  const early = await Promise.all([1, 4].map((index) => shard(file, folder, index, 5)));
  expect(() => mergeShards({ folder })).toThrow('shards 2-3,5 of 5 are missing or unfinished');
  const late = await Promise.all([2, 3, 5].map((index) => shard(file, folder, index, 5)));
  expect([...early, ...late].reduce((sum, count) => sum + count)).toBe(4 * 600);
  expect(Math.min(...early, ...late)).toBeGreaterThan(0);
  expect(await mergeShards({ folder })).toEqual(await library.run(file));

  const [damaged] = storeFiles(folder, '.journal').filter((name) => basename(name).startsWith('shard-3'));
  truncateSync(damaged, Math.floor(statSync(damaged).size / 2));
  expect(() => mergeShards({ folder })).toThrow('shard 3 of 5 is missing');
});

test('shards of different inputs are neither run into one folder nor merged', async () => {
  const [folder, other] = [scratch(), scratch()];
  await shard(MEANS, folder, 1, 2);
  await expect(shard(MEANS, folder, 2, 2, { seed: 2 })).rejects.toThrow(
    'holds results from other inputs, another seed',
  );
  await shard(MEANS, other, 2, 2, { seed: 2 });
  const [foreign] = storeFiles(other, '.journal');
  copyFileSync(foreign, join(folder, 'journal', basename(foreign)));
  expect(() => mergeShards({ folder })).toThrow(`${basename(foreign)} comes from other inputs`);
});

test('a search is sharded by design point', async () => {
  const folder = scratch();
  const search = { variable: 'n', between: [5, 70], comparison: 'primary', power: 0.8 };
  const file = saved(variant(MEANS, { replicates: 200, variables: { n: 10 }, sweep: { effect: [8, 12] }, search }));
  const computed = [];
  for (const index of [1, 2, 3]) {
    computed.push(await shard(file, folder, index, 3, { records: true }));
  }
  expect(computed.map((count) => count > 0)).toEqual([true, true, false]);
  await mergeShards({ folder });
  expect(outputsOf(folder)).toEqual((await runInto(scratch(), file, { records: true })).outputs);
});

test('numbers are listed as ranges', () => {
  expect([[1], [1, 2, 3, 7, 9, 10]].map(formatRanges)).toEqual(['1', '1-3,7,9-10']);
});
