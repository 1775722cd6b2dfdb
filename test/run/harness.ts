import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';

export const PROGRAM = resolve('dist/trialsim.js');
export const MEANS = resolve('test/run/scenarios/means.yaml');
export const REFIT = resolve('test/run/scenarios/refit.yaml');

/** The built library, whose runs have the same hash as the command's. `require` keeps vitest from transforming it. */
export const library: typeof import('../../src/index.ts') = createRequire(import.meta.url)(resolve('dist/index.js'));

/** An empty folder that lasts as long as the test. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'trialsim-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The scenario in `file`, with some of its keys replaced. */
export const variant = (file: string, changes: object) => ({ ...parse(readFileSync(file, 'utf8')), ...changes });

export function saved(scenario: object, name = 'trial.yaml'): string {
  const file = join(scratch(), name);
  writeFileSync(file, stringify(scenario));
  return file;
}

export function trialsim(words: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
  return spawnSync(process.execPath, [PROGRAM, ...words], { encoding: 'utf8', timeout: 100_000, ...options });
}

export function startTrialsim(words: string[]) {
  const child = spawn(process.execPath, [PROGRAM, ...words], { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  return { child, ended: once(child, 'close').then(([status, signal]) => ({ status, signal, stderr })) };
}

/** The text of each file of a results folder, but the journal's. */
export function outputsOf(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true }).filter((name) => !/^(journal\b|figures$)/.test(name));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

export function storeFiles(folder: string, ending: string): string[] {
  const store = join(folder, 'journal');
  return readdirSync(store).flatMap((name) => (name.endsWith(ending) ? [join(store, name)] : []));
}

/** Runs into a folder on one thread, and tells how many replicates it had to compute. */
export async function runInto(out: string, source: string | object, options: Parameters<typeof library.run>[1] = {}) {
  let computed = 0;
  const result = await library.run(source, {
    threads: 1,
    out,
    onProgress: ({ done, reused }) => (computed = done - reused),
    ...options,
  });
  return { result, computed, outputs: outputsOf(out) };
}

/** Runs until at least so many replicates are in the journal. */
export async function runUntil(out: string, source: string | object, replicates: number, options = {}) {
  const controller = new AbortController();
  const onProgress = ({ done }: { done: number }) => done >= replicates && controller.abort('enough');
  await library.run(source, { threads: 1, out, signal: controller.signal, onProgress, ...options }).then(
    () => Promise.reject(new Error('the run was not cancelled')),
    (reason) => reason === 'enough' || Promise.reject(reason),
  );
}
