import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inFolder } from '../../src/run/store/folder.ts';
import { openJournal } from '../../src/run/store/journal.ts';
import { WHOLE } from '../../src/run/store/lock.ts';
import { outputsOf, scratch, storeFiles } from './harness.ts';

/** Stands for a run that journals something and writes the given files. */
function write(folder: string, hash: string, files: Record<string, string>, options = {}) {
  return inFolder({ format: 1, hash } as never, WHOLE, { folder, ...options }, async ({ store, outputs }) => {
    openJournal(store, hash, WHOLE).write({ name: 'block', count: 1 }, 0);
    for (const [name, text] of Object.entries(files)) outputs.write(name, [text]);
    outputs.removeStale('records.csv');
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
  for (const name of own) writeFileSync(join(folder, name), `my ${name}`);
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
