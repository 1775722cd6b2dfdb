import { expect, test } from 'vitest';
import { defaultThreads } from '../../src/node/threads/machine.ts';

const threads = (files: Record<string, string>, environment = {}) =>
  defaultThreads({ cpus: 64, environment, read: (file) => files[file] ?? '' });

test('without limits, every CPU is used', () => {
  expect(threads({})).toBe(64);
  expect(threads({ '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/cpu.max': 'max 100000\n' })).toBe(64);
});

test("a container's quota counts, rounded up", () => {
  expect(threads({ '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/cpu.max': '250000 100000\n' })).toBe(3);
  expect(threads({ '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/cpu.max': '20000 100000\n' })).toBe(1);
});

test('the quota of a group above counts', () => {
  const files = {
    '/proc/self/cgroup': '0::/pods/one\n',
    '/sys/fs/cgroup/pods/one/cpu.max': 'max 100000\n',
    '/sys/fs/cgroup/pods/cpu.max': '400000 100000\n',
  };
  expect(threads(files)).toBe(4);
});

test('cgroups of version 1 count, though a container does not see the path that it is given', () => {
  const files = (quota: string) => ({
    '/proc/self/cgroup': '5:cpuset:/docker/f00\n4:cpu,cpuacct:/docker/f00\n',
    '/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': quota,
    '/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
  });
  expect(threads(files('200000\n'))).toBe(2);
  expect(threads(files('-1\n'))).toBe(64);
});

test("a scheduler's allocation counts", () => {
  expect(threads({}, { SLURM_CPUS_PER_TASK: '4', SLURM_CPUS_ON_NODE: '16' })).toBe(4);
  expect(threads({}, { SLURM_CPUS_ON_NODE: '1' })).toBe(1);
  expect(threads({}, { NSLOTS: '128', NCPUS: '' })).toBe(64);
});
