import { spawnSync } from 'node:child_process';
import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { acquire, newLock, release, WHOLE } from '../../src/node/store/lock.ts';
import { scratch } from '../run/harness.ts';

async function lock(folder: string, hash: string, part: string) {
  const own = newLock(folder, hash, part);
  await acquire(own);
  return () => release(own);
}

function folderLockedBy(pid: number, host: string, ageSeconds = 0): string {
  const folder = scratch();
  const file = join(folder, `whole.abc.${pid}.1.${encodeURIComponent(host)}.lock`);
  writeFileSync(file, '');
  const touched = Date.now() / 1000 - ageSeconds;
  utimesSync(file, touched, touched);
  return folder;
}

test('of several that start together, one gets the lock', async () => {
  const folder = scratch();
  const attempts = await Promise.allSettled([1, 2, 3].map(() => lock(folder, 'abc', WHOLE)));
  const releases = attempts.flatMap((attempt) => (attempt.status === 'fulfilled' ? [attempt.value] : []));
  expect(releases).toHaveLength(1);
  releases[0]();
  expect(readdirSync(folder)).toEqual([]);
});

test('shards share a folder with each other only', async () => {
  const folder = scratch();
  const releases = [await lock(folder, 'abc', 'shard-1-of-2'), await lock(folder, 'abc', 'shard-2-of-2')];
  const rivals = [lock(folder, 'abc', WHOLE), lock(folder, 'abc', 'shard-1-of-2'), lock(folder, 'xyz', 'shard-3-of-3')];
  await Promise.all(rivals.map((rival) => expect(rival).rejects.toThrow(`another trialsim (process ${process.pid}`)));
  for (const release of releases) {
    release();
  }
});

test.each([
  ['a process that has ended', () => folderLockedBy(spawnSync('true').pid, hostname())],
  ['an earlier process with this number', () => folderLockedBy(process.pid, hostname())],
  ['a process whose number has gone to another', () => folderLockedBy(process.ppid, hostname(), 300)],
  ['a machine that has fallen silent', () => folderLockedBy(1, 'node7.cluster', 300)],
])('the lock of %s is cleared', async (_, locked) => {
  const folder = locked();
  (await lock(folder, 'abc', WHOLE))();
  expect(readdirSync(folder)).toEqual([]);
});

test('a fresh lock from another machine holds', async () => {
  await expect(lock(folderLockedBy(7, 'node7.cluster'), 'abc', WHOLE)).rejects.toThrow('process 7 on node7.cluster');
});
