import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { library, MEANS, REFIT, runInto, scratch, variant } from '../run/harness.ts';

const { run, InputError, RunError } = library;

test('a file and an object give the same numbers, again and again, with or without a folder', async () => {
  const result = await run(MEANS, { set: { n: 26 } });
  // R: power.t.test(n = 26, delta = 8, sd = 10) gives 0.8075.
  expect(Math.abs(result.points[0].comparisons[0].rate - 0.8075)).toBeLessThan(4 * Math.sqrt(0.16 / 1200));
  expect((await run(variant(MEANS, {}), { set: { n: 26 } })).points).toEqual(result.points);
  const { outputs } = await runInto(scratch(), MEANS, { set: { n: 26 } });
  expect(JSON.parse(outputs['result.json'])).toEqual(result);
  expect((await run(MEANS, { set: { n: 26 }, seed: 2 })).points).not.toEqual(result.points);
});

test('progress rises to the total', async () => {
  const seen = [];
  await run(MEANS, { onProgress: (progress) => seen.push(progress) });
  expect(seen.length).toBeGreaterThan(1);
  expect(seen.map(({ done }) => done)).toEqual(seen.map(({ done }) => done).sort((a, b) => a - b));
  expect(seen.at(-1)).toEqual({ done: 1200, reused: 0, total: 1200 });
});

test('a signal cancels a run on the pool, or one that has not begun', async () => {
  const controller = new AbortController();
  const running = run(REFIT, {
    replicates: 1e7,
    threads: 2,
    signal: controller.signal,
    onProgress: ({ done }) => done > 0 && controller.abort(),
  });
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
  await expect(run(MEANS, { signal: AbortSignal.abort('no') })).rejects.toBe('no');
});

test("an error in a worker keeps its class, and names the replicate's design point", async () => {
  const model = variant(MEANS, {})
    .model.replace('DEFINITION:', 'EQUATION:\nf = log(mu)\nDEFINITION:')
    .replace('prediction=mu', 'prediction=f');
  const error = await run(variant(MEANS, { model }), { replicates: 1e6, threads: 2 }).catch((error) => error);
  expect(error).toBeInstanceOf(RunError);
  expect(error.message).toMatch(/placebo.*\(replicate \d+, n = 10, effect = 8\)$/s);
});

test('bad options are input errors', async () => {
  await expect(run(MEANS, { replicates: 1.5 })).rejects.toBeInstanceOf(InputError);
  await expect(run(MEANS, { records: true })).rejects.toThrow("'records' needs a folder");
});

test('one point of a sweep that cannot be decided does not fail the run, but all of them do', async () => {
  const swept = (n: number[]) => run(variant(MEANS, { variables: { effect: 8 }, sweep: { n } }), { replicates: 5 });
  expect((await swept([1, 5])).points.map(({ comparisons }) => comparisons[0].undecided)).toEqual([5, 0]);
  await expect(swept([1])).rejects.toThrow("the comparison 'primary' is undecided in every replicate");
});

test("a fit finds its data from an object's base folder", async () => {
  const base = scratch();
  writeFileSync(join(base, 'line.csv'), 'x,y\n0,1\n1,3\n2,4\n3,8\n');
  const { estimates } = await library.fit(
    { data: { file: 'line.csv' }, analyses: { line: { formula: 'y ~ x' } } },
    { base },
  );
  // The slope is Σ(x − 1.5)·y / Σ(x − 1.5)² = 11 / 5.
  expect(estimates.find(({ term }) => term === 'x').estimate).toBeCloseTo(2.2, 12);
});

test("the manual's example runs", () => {
  const cwd = scratch();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(resolve('.'), join(cwd, 'node_modules', 'trialsim'));
  writeFileSync(join(cwd, 'package.json'), '{}');
  copyFileSync(MEANS, join(cwd, 'trial.yaml'));
  writeFileSync(join(cwd, 'example.mjs'), /```js\n(.*?)```/s.exec(readFileSync('docs/library.md', 'utf8'))[1]);
  const { status, stdout } = spawnSync(process.execPath, ['example.mjs'], { cwd, encoding: 'utf8' });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/effect.* 0\.\d+/)]);
  expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toContain('<svg');
});
