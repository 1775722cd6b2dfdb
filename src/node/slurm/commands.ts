import { spawnSync } from 'node:child_process';
import { RunError } from '../../errors/run-error.ts';
import { groupBy } from '../../numerics/group-by.ts';

/** Each cluster numbers its own jobs. */
export interface Job {
  readonly id: string;
  /** Absent for the cluster that this machine belongs to. */
  readonly cluster?: string;
}

/** These variables would hide jobs from squeue's listing, or make an array of the merge. */
const OVERRIDDEN = /^(SQUEUE_|SBATCH_ARRAY_INX$)/;

function slurm(command: string, words: readonly string[], input?: string): string {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OVERRIDDEN.test(name)));
  const { error, status, stdout, stderr } = spawnSync(command, words, {
    input,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 30,
  });
  if (status === 0) {
    return stdout;
  }
  const absent = (error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT';
  if (absent) {
    throw new RunError(`--slurm needs Slurm's ${command} on the PATH; with another scheduler, use --shard`);
  }
  throw new RunError(`${command} failed: ${stderr?.trim() || error?.message}`);
}

/** The value of the last `--clusters` or `-M` among sbatch's options. */
export function clustersIn(options: readonly string[]): string | undefined {
  const values = options.flatMap((option, at) => {
    const match = /^(?:-M(.*)|--clusters?(?:=(.*))?)$/.exec(option);
    return match ? match[1] || match[2] || options[at + 1] : [];
  });
  return values.at(-1);
}

/** Of several clusters sbatch chooses one, and names it after the job's number. */
export function sbatch(options: readonly string[], script: string): Job {
  const reply = slurm('sbatch', [...options, '--parsable'], script);
  const [, id, cluster = clustersIn(options)] = /^(\d+)(?:;(.+))?$/m.exec(reply) ?? [];
  if (!id) {
    throw new RunError(`sbatch gave no job number${reply.trim() && `, but: ${reply.trim()}`}`);
  }
  return { id, cluster };
}

/** The tasks of those job arrays that are waiting or running. Asking for the jobs by number fails once they have gone. */
export function queuedTasks<Own extends Job>(arrays: readonly Own[]): { array: Own; index: number }[] {
  return [...groupBy(arrays, ({ cluster }) => cluster)].flatMap(([cluster, own]) => {
    const where = cluster ? [`--clusters=${cluster}`] : [];
    const listing = slurm('squeue', ['--me', '--all', '--array', '--noheader', '--format=%F %K', ...where]);
    return [...listing.matchAll(/^(\d+) (\d+)$/gm)].flatMap(([, id, index]) =>
      own.filter((array) => array.id === id).map((array) => ({ array, index: Number(index) })),
    );
  });
}
