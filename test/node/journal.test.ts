import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openJournal, refuseUnlike, thisOrigin } from '../../src/node/store/journal.ts';
import { scratch } from '../run/harness.ts';

const entry = (index: number, count = 8) => ({ name: `block ${index}`, count });
const value = (index: number) => ({ sums: Float64Array.of(index, Number.NaN, -0), text: 'é'.repeat(index) });
const INDICES = [0, 1, 2, 3, 4];

function writtenJournal() {
  const folder = scratch();
  const journal = openJournal(folder, 'abc', 'whole');
  for (const index of INDICES) {
    journal.write(entry(index), value(index));
  }
  return { folder, file: join(folder, readdirSync(folder)[0]) };
}

test('what is written is read back by another process, with the machine that wrote it', () => {
  const journal = openJournal(writtenJournal().folder, 'abc', 'whole');
  expect(INDICES.map((index) => journal.read(entry(index)))).toEqual(INDICES.map(value));
  expect(journal.origins).toEqual([{ hash: 'abc', node: process.versions.node, architecture: process.arch }]);
});

test('a file cut off anywhere keeps its whole entries, and takes more', () => {
  const { folder, file } = writtenJournal();
  const bytes = readFileSync(file);
  let kept = 0;
  for (let length = 0; length <= bytes.length; length++) {
    writeFileSync(file, bytes.subarray(0, length));
    const journal = openJournal(folder, 'abc', 'whole');
    const found = INDICES.filter((index) => journal.has(entry(index)));
    expect(found).toEqual(INDICES.slice(0, found.length));
    expect(found.length).toBeGreaterThanOrEqual(kept);
    kept = found.length;
  }
  expect(kept).toBe(INDICES.length);
  writeFileSync(file, bytes.subarray(0, -1));
  openJournal(folder, 'abc', 'whole').write(entry(4), value(4));
  expect(openJournal(folder, 'abc', 'whole').read(entry(4))).toEqual(value(4));
});

test('a changed byte loses entries, and never gives a wrong one', () => {
  const { folder, file } = writtenJournal();
  const bytes = readFileSync(file);
  const damage = fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (at, flipped) => {
    writeFileSync(file, Uint8Array.from(bytes).with(at, bytes[at] ^ flipped));
    const journal = openJournal(folder, 'abc', 'whole');
    const found = INDICES.filter((index) => journal.has(entry(index)));
    expect(found.length).toBeLessThan(INDICES.length);
    expect(found.map((index) => journal.read(entry(index)))).toEqual(found.map(value));
  });
  fc.assert(damage, { seed: 1, numRuns: 300 });
});

test('of the entries of one name, the longest that fits is taken', () => {
  const journal = openJournal(scratch(), 'abc', 'whole');
  for (const count of [3, 8, 5]) {
    journal.write(entry(0, count), count);
  }
  expect([2, 3, 7, 9].map((count) => journal.readAtMost(entry(0, count)))).toEqual([undefined, 3, 5, 8]);
  expect(journal.has(entry(0, 7))).toBe(false);
});

test("another run's file is refused by name", () => {
  const { folder, file } = writtenJournal();
  expect(() => openJournal(folder, 'other', 'whole')).toThrow(`${file} comes from other inputs`);
});

test('parts from unlike machines are not mixed', () => {
  const origin = { ...thisOrigin('abc'), node: '20.19.0', architecture: 'x64' };
  expect(() => refuseUnlike([origin, { ...origin, node: '20.20.2' }])).not.toThrow();
  expect(() => refuseUnlike([origin, { ...origin, node: '24.1.0' }])).toThrow('Node 20 on x64 and Node 24 on x64');
  expect(() => refuseUnlike([origin, { ...origin, architecture: 'arm64' }])).toThrow('Node 20 on arm64');
});
