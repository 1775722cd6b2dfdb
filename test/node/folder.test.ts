import {
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inFolder } from '../../src/node/store/folder.ts';
import { openJournal } from '../../src/node/store/journal.ts';
import { WHOLE } from '../../src/node/store/lock.ts';
import { library, MEANS, outputsOf, runInto, scratch, storeFiles, trialsim, variant } from '../run/harness.ts';

/** Stands for a run that journals something and writes the given files. */
function write(folder: string, hash: string, files: Record<string, string>, options = {}) {
  return inFolder({ format: 1, hash } as never, WHOLE, { folder, ...options }, async ({ store, outputs }) => {
    openJournal(store, hash, WHOLE).write({ name: 'block', count: 1 }, 0);
    for (const [name, text] of Object.entries(files)) {
      outputs.write(name, [text]);
    }
    outputs.removeStale((name) => name === 'records.csv');
  });
}

test('a folder that holds something else is refused, and left as it was', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'notes.txt'), 'mine');
  await expect(write(folder, 'a', {})).rejects.toThrow(`${folder} is not empty`);
  await expect(write(join(folder, 'notes.txt'), 'a', {}, { force: true })).rejects.toThrow('is a file, not a folder');
  expect(readdirSync(folder)).toEqual(['notes.txt']);
});

test("another run's results are replaced only by force, and then wholly", async () => {
  const folder = scratch();
  await write(folder, 'a', { 'result.json': 'a', 'looks.csv': 'a' });
  await expect(write(folder, 'b', { 'result.json': 'b' })).rejects.toThrow('holds results from other inputs');
  expect(outputsOf(folder)).toEqual({ 'result.json': 'a', 'looks.csv': 'a' });
  await write(folder, 'b', { 'result.json': 'b' }, { force: true });
  expect(outputsOf(folder)).toEqual({ 'result.json': 'b' });
  expect(storeFiles(folder, '.journal')).toHaveLength(1);
});

test('a table that the run no longer has is removed, and its records are not', async () => {
  const folder = scratch();
  await write(folder, 'a', { 'result.json': 'many', 'reasons.csv': 'many', 'records.csv': 'many' });
  await write(folder, 'a', { 'result.json': 'few' });
  expect(outputsOf(folder)).toEqual({ 'result.json': 'few', 'records.csv': 'many' });
});

test("force destroys nothing of the user's, even under a name that trialsim needs", async () => {
  const folder = scratch();
  mkdirSync(join(folder, 'journal'));
  const own = ['notes.txt', 'result.json', 'result.json.kept', 'journal/diary.journal', 'journal/study.json'];
  for (const name of own) {
    writeFileSync(join(folder, name), `my ${name}`);
  }
  const notes: string[] = [];
  await expect(write(folder, 'a', {}, { force: true })).rejects.toThrow('study.json');
  expect(readFileSync(join(folder, 'journal/study.json'), 'utf8')).toBe('my journal/study.json');

  writeFileSync(join(folder, 'journal/study.json'), '{"format": 1, "hash": "z"}');
  await write(folder, 'a', { 'result.json': 'a' }, { force: true, onNote: (note: string) => notes.push(note) });
  await write(folder, 'b', { 'result.json': 'b' }, { force: true });
  expect(outputsOf(folder)).toEqual({
    'notes.txt': 'my notes.txt',
    'result.json': 'b',
    'result.json.kept': 'my result.json.kept',
    'result.json.kept2': 'my result.json',
  });
  expect(readFileSync(join(folder, 'journal/diary.journal'), 'utf8')).toBe('my journal/diary.journal');
  expect(notes).toEqual([expect.stringContaining('is kept as result.json.kept2')]);
});

test('a run that fails before it has anything leaves no folder in the way', async () => {
  const parent = scratch();
  const failing = inFolder({ format: 1, hash: 'a' } as never, WHOLE, { folder: join(parent, 'out') }, async () => {
    throw new Error('nobody qualifies');
  });
  await expect(failing).rejects.toThrow('nobody qualifies');
  expect(readdirSync(parent)).toEqual([]);
});

test.each([
  ['by its path', (file: string) => file],
  ['through a symbolic link', (file: string, link: string) => symlinkSync(file, link) ?? link],
  ['through a hard link', (file: string, link: string) => linkSync(file, link) ?? link],
])("force does not remove an earlier run's records that a fit reads %s", async (_, reach) => {
  const out = scratch();
  const { outputs } = await runInto(out, MEANS, { replicates: 1, records: true });
  const refit = { data: { file: reach(join(out, 'records.csv'), join(scratch(), 'link.csv')) } };
  await expect(library.fit(refit, { out, force: true })).rejects.toThrow(`reads ${join(out, 'records.csv')}`);
  expect(outputsOf(out)).toEqual(outputs);
});

test('inputs under the names of results stay where they are, in a run and in a merge', async () => {
  const cwd = scratch();
  const scenario = variant(MEANS, { replicates: 2 });
  const own = { 'groups.csv': scenario.model, 'points.csv': JSON.stringify({ ...scenario, model: 'groups.csv' }) };
  for (const [name, text] of Object.entries(own)) {
    writeFileSync(join(cwd, name), text);
  }
  expect(trialsim(['run', 'points.csv', '--out', '.', '--force', '--shard', '1/1'], { cwd }).status).toBe(0);
  expect(trialsim(['merge', '.'], { cwd }).stderr).toContain('is written to trialsim-groups.csv');
  const { outputs } = await runInto(cwd, join(cwd, 'points.csv'));
  expect(outputs).toMatchObject({ ...own, 'trialsim-points.csv': expect.stringMatching(/^point,/) });

  const other = scratch();
  writeFileSync(join(other, 'result.json'), JSON.stringify(scenario));
  await expect(runInto(other, join(other, 'result.json'), { force: true })).rejects.toThrow('this command reads');
});

test('a run recovers from journal files that are empty or cut off, with no force and no stray file', async () => {
  const out = scratch();
  const { outputs } = await runInto(out, MEANS, { replicates: 5 });
  for (const [ending, length] of [
    ['study.json', 0],
    ['.json', 9],
    ['.journal', 0],
  ] as const) {
    for (const file of storeFiles(out, ending)) {
      truncateSync(file, length);
    }
    expect(await runInto(out, MEANS, { replicates: 5 })).toMatchObject({ computed: ending === '.journal' ? 5 : 0 });
    expect(outputsOf(out)).toEqual(outputs);
  }
  truncateSync(storeFiles(out, 'study.json')[0]);
  await expect(runInto(out, MEANS, { seed: 9 })).rejects.toThrow('holds results from other inputs');
});

test.each([
  ['finishes a file', ({ records }) => records.finish()],
  ['adds to a file', ({ records }) => records.add('late') ?? records.finish()],
  ['writes a file', ({ outputs }) => outputs.write('result.json', ['late'])],
  ['removes stale files', ({ outputs }) => outputs.removeStale()],
  ['adds to its journal', ({ journal }) => journal.write({ name: 'block', count: 2 }, 0)],
  ['begins a journal', ({ unused }) => unused.write({ name: 'block', count: 2 }, 0)],
])('a run that wakes after another has taken its folder, and %s, changes nothing', async (_, wake) => {
  const folder = scratch();
  const listing = () => [outputsOf(folder), readdirSync(join(folder, 'journal'))];
  let before: unknown;
  const sleeper = inFolder({ format: 1, hash: 'a' } as never, WHOLE, { folder }, async ({ store, drafts, outputs }) => {
    const [journal, unused] = [1, 2].map(() => openJournal(store, 'a', WHOLE, drafts));
    journal.write({ name: 'block', count: 1 }, 0);
    const records = outputs.stream('records.csv', 'header');
    records.add('early');
    utimesSync(storeFiles(folder, '.lock')[0], 0, 0);
    await write(folder, 'b', { 'records.csv': 'b', 'result.json': 'b' }, { force: true });
    before = listing();
    wake({ records, outputs, journal, unused });
  });
  await expect(sleeper).rejects.toThrow('taken over by another trialsim');
  expect(listing()).toEqual(before);
});
