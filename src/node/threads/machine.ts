import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { posix } from 'node:path';

const CGROUPS = '/sys/fs/cgroup';

/** What Slurm, PBS, LSF and Grid Engine say that a job was given. They do not always enforce it. */
const ALLOCATIONS = ['SLURM_CPUS_PER_TASK', 'SLURM_CPUS_ON_NODE', 'NCPUS', 'LSB_DJOB_NUMPROC', 'NSLOTS'];

export interface Machine {
  /** The CPUs that this process may be scheduled on. */
  readonly cpus: number;
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** The text of a file, which is empty if the file cannot be read. */
  read(file: string): string;
}

function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** A group is bound by the quotas of those above it too, and a container sees its own group as the root. */
function withAncestors(group: string): string[] {
  return group === '/' ? [group] : [group, ...withAncestors(posix.dirname(group))];
}

/** CPU time per period, for cgroups of version 2 and 1. Where there is no quota it is NaN or negative. */
function cgroupQuotas({ read }: Machine): number[] {
  return Array.from(read('/proc/self/cgroup').matchAll(/^\d+:([^:]*):(\/.*)$/gm)).flatMap(([, controllers, path]) =>
    withAncestors(path).map((group) => {
      if (controllers === '') {
        const [quota, period] = read(posix.join(CGROUPS, group, 'cpu.max')).split(' ');
        return Number(quota) / Number(period);
      }
      if (!controllers.split(',').includes('cpu')) {
        return Number.NaN;
      }
      const setting = (name: string): number => Number(read(posix.join(CGROUPS, controllers, group, name)));
      return setting('cpu.cfs_quota_us') / setting('cpu.cfs_period_us');
    }),
  );
}

/** As many threads as there are CPUs for this process: the least of its affinity, its quotas and its allocation. */
export function defaultThreads(
  machine: Machine = { cpus: availableParallelism(), environment: process.env, read: readOrEmpty },
): number {
  const allocated = ALLOCATIONS.map((name) => Number(machine.environment[name]));
  const limits = [...cgroupQuotas(machine), ...allocated].filter((cpus) => cpus > 0);
  return Math.ceil(Math.min(machine.cpus, ...limits));
}

/** The bytes that this process may use: the machine's memory, or less under a cgroup's limit. */
export function memoryAllowed(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}
