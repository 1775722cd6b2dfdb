import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { createRandom, streamAt } from '../../src/numerics/random.ts';
import {
  library,
  MEANS,
  outputsOf,
  PROGRAM,
  runInto,
  runUntil,
  saved,
  scratch,
  startTrialsim,
  storeFiles,
  trialsim,
  variant,
} from '../run/harness.ts';

const RECORDS = { records: true };
const LONG = { ...RECORDS, replicates: 3000 };
const runWords = (out: string) => ['run', MEANS, '--replicates', '3000', '--records', '--threads', '1', '--out', out];

let uninterrupted: Record<string, string>;
const wholeRun = async () => (uninterrupted ??= (await runInto(scratch(), MEANS, LONG)).outputs);

/** Resolves once a journal file that was not there before has something in it. */
async function journalGrows(out: string): Promise<void> {
  const files = () => (existsSync(join(out, 'journal')) ? storeFiles(out, '.journal') : []);
  const before = files().length;
  await vi.waitUntil(() => files().length > before, { timeout: 60_000, interval: 5 });
}

test('killed at random moments, a run ends with the bytes of an uninterrupted one', async () => {
  const out = scratch();
  const random = createRandom(streamAt(1, 'kill'));
  for (let kill = 0; kill < 3; kill++) {
    const { child, ended } = startTrialsim(runWords(out));
    await Promise.race([journalGrows(out), ended]);
    await sleep(100 * random.uniform());
    child.kill('SIGKILL');
    await ended;
    if (existsSync(join(out, 'result.json'))) {
      break;
    }
  }
  const { outputs, computed } = await runInto(out, MEANS, LONG);
  expect(computed).toBeLessThan(3000);
  expect(outputs).toEqual(await wholeRun());
  expect(storeFiles(out, '.lock')).toEqual([]);
});

test('Ctrl-C says how to go on, and a second run meanwhile is turned away', async () => {
  const out = scratch();
  const { child, ended } = startTrialsim([...runWords(out), '--replicates', '1000000']);
  await journalGrows(out);
  child.kill('SIGSTOP');
  await expect(runInto(out, MEANS)).rejects.toThrow(`another trialsim (process ${child.pid}`);
  child.kill('SIGINT');
  child.kill('SIGCONT');
  expect(await ended).toMatchObject({ signal: 'SIGINT', stderr: expect.stringContaining('same command carries on') });
  expect(storeFiles(out, '.lock')).toEqual([]);
  expect((await runInto(out, MEANS, LONG)).outputs).toEqual(await wholeRun());
});

test('Ctrl-C before the first replicate names no folder, since none is left', async () => {
  const out = join(scratch(), 'out');
  const slow = {
    model:
      '[LONGITUDINAL]\ninput = {mu, a}\nDEFINITION:\ny = {distribution=normal, prediction=mu, errorModel=constant(a)}',
    parameters: { values: { mu: 1, a: 1 } },
    size: 200,
    outputs: { y: { times: { from: 1, to: 50, by: 1 } } },
    analyses: { slow: { formula: 'y ~ time + us(time | id)' } },
  };
  const { child, ended } = startTrialsim(['run', saved(slow), '--threads', '1', '--out', out]);
  await vi.waitUntil(() => existsSync(join(out, 'journal', 'study.json')), { timeout: 60_000, interval: 5 });
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ signal: 'SIGINT', stderr: 'Stopped.\n' });
  expect(existsSync(out)).toBe(false);
});

test('a truncated journal is made good', async () => {
  const out = scratch();
  await runInto(out, MEANS, LONG);
  const [file] = storeFiles(out, '.journal');
  truncateSync(file, Math.floor(0.6 * statSync(file).size));
  const { outputs, computed } = await runInto(out, MEANS, LONG);
  expect([computed > 0, computed < 3000]).toEqual([true, true]);
  expect(outputs).toEqual(await wholeRun());
});

test('a run whose writes fail says so, and carries on when there is room', async () => {
  const out = scratch();
  // The shell's limit on the size of a file fails a write part of the way through, as a full disk does.
  const limited = spawnSync('bash', [
    '-c',
    'ulimit -f 700; exec "$@"',
    '-',
    process.execPath,
    PROGRAM,
    ...runWords(out),
  ]);
  expect([limited.status, `${limited.stderr}`]).toEqual([1, expect.stringMatching(/^trialsim: there is no room.*\n$/)]);
  expect(outputsOf(out)).toEqual({});
  const { outputs, computed } = await runInto(out, MEANS, LONG);
  expect(computed).toBeLessThan(3000);
  expect(outputs).toEqual(await wholeRun());
});

test('more replicates compute only the new ones, and fewer keep the rest', async () => {
  const out = scratch();
  const first = await runInto(out, MEANS, { replicates: 700, ...RECORDS });
  const extended = await runInto(out, MEANS, RECORDS);
  expect([first.computed, extended.computed]).toEqual([700, 500]);
  expect(extended.outputs).toEqual((await runInto(scratch(), MEANS, RECORDS)).outputs);
  expect(await runInto(out, MEANS, { replicates: 700, ...RECORDS })).toEqual({ ...first, computed: 0 });
  expect(await runInto(out, MEANS, RECORDS)).toEqual({ ...extended, computed: 0 });
});

test('a replicate is the same in a run of 10 and of 100, and its records can be added later', async () => {
  const [short, long] = [scratch(), scratch()];
  await runInto(long, MEANS, { replicates: 100 });
  const many = (await runInto(long, MEANS, { replicates: 100, ...RECORDS })).outputs;
  const few = (await runInto(short, MEANS, { replicates: 10, ...RECORDS })).outputs;
  expect(few['records.csv'].split('\n')).toHaveLength(1 + 10 * 20 + 1);
  for (const name of ['records.csv', 'replicate-comparisons.csv']) {
    expect(many[name].startsWith(few[name])).toBe(true);
  }
});

test('an unfinished run is reported as partial', async () => {
  const out = scratch();
  await runUntil(out, MEANS, 1);
  const { status, stdout } = trialsim(['report', out, '--json']);
  const { partial, points } = JSON.parse(stdout);
  expect([status, partial]).toEqual([0, { done: points[0].replicates, wanted: 1200 }]);
  expect(points[0].replicates).toBeLessThan(1200);
  expect(Object.keys(outputsOf(out)).filter((name) => !name.startsWith('figures'))).toEqual(['report.html']);
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toMatch(/partial/i);
});

/** Its equations oscillate too fast to be solved in any time that a test would wait, which no plan can foresee. */
const ENDLESS = {
  model: `[INDIVIDUAL]\ninput = {k_pop, omega}\nDEFINITION:\nk = {distribution=logNormal, typical=k_pop, sd=omega}\n[LONGITUDINAL]\ninput = {k}\nEQUATION:\nx_0 = 1\nddt_x = k*y\nddt_y = -k*x*(1 + x^2)\n`,
  parameters: { values: { k_pop: 1, omega: 0.1 } },
  size: 400_000,
  outputs: { x: { times: 1000 } },
};

test('one signal ends a run inside a replicate, on one thread, and leaves no lock', async () => {
  const out = join(scratch(), 'out');
  const { child, ended } = startTrialsim(['run', saved(ENDLESS), '--threads', '1', '--out', out]);
  await vi.waitUntil(() => existsSync(join(out, 'journal', 'study.json')), { timeout: 60_000 });
  await sleep(500);
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ signal: 'SIGTERM', stderr: 'Stopped.\n' });
  expect(existsSync(out)).toBe(false);
});

test("a signal ends the library's run inside a replicate too", async () => {
  await expect(library.run(ENDLESS, { threads: 1, signal: AbortSignal.timeout(1000) })).rejects.toThrow('timeout');
});

test('a run whose readers have gone finishes all the same', async () => {
  const out = scratch();
  const scenario = saved(variant(MEANS, { replicates: 3, variables: { n: 10, effect: 8, unused: 1 } }));
  const child = spawn(process.execPath, [PROGRAM, 'run', scenario, '--json', '--out', out]);
  for (const stream of [child.stdout, child.stderr]) {
    stream.destroy();
  }
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(Object.keys(outputsOf(out))).toContain('report.html');
});
