import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../errors/input-error.ts';
import { groupBy } from '../../numerics/group-by.ts';
import type { Study } from '../../run/study.ts';
import { packageRoot } from '../package-root.ts';
import { formatRanges } from '../ranges.ts';
import { readJson, writeJson } from '../store/draft.ts';
import { type Destination, inFolder, storeOf } from '../store/folder.ts';
import { openJournal } from '../store/journal.ts';
import { missingShards } from '../stored.ts';
import { clustersIn, type Job, queuedTasks, sbatch } from './commands.ts';

const PART = 'submit';
const JOBS_FILE = 'slurm.json';
/** The highest index of a job array that Slurm's default MaxArraySize of 1001 allows. */
const HIGHEST_INDEX = 1000;

export interface SlurmRequest extends Destination {
  /** The arguments of `trialsim run` that every shard gets, with absolute paths. */
  readonly runArguments: readonly string[];
  readonly sbatchOptions: readonly string[];
  readonly threads?: number;
  /** The most shards that may run at once. */
  readonly throttle?: number;
}

export interface Submission {
  readonly arrays: readonly { readonly job: string; readonly shards: readonly number[] }[];
  /** The shards that an earlier submission still has in the queue. */
  readonly queued: readonly number[];
  readonly merge: string;
  readonly logs: string;
}

/** A task's shard is its index plus the `offset`. */
interface JobArray extends Job {
  readonly offset: number;
}

/** The job arrays that have been submitted for a folder. */
interface Jobs {
  /** What the jobs were asked to compute, to tell whether a new submission asks the same. */
  readonly order: string;
  readonly arrays: readonly JobArray[];
}

const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * Submits a trialsim command. Of two like options sbatch takes the last, so the user's override the `defaults` and not
 * the `settings`. A job goes to the cluster of the `earlier` ones, since only there can it depend on them.
 */
function submit(
  command: string,
  { sbatchOptions }: SlurmRequest,
  { defaults, settings, earlier }: { defaults: string[]; settings: string[]; earlier: readonly Job[] },
): Job {
  const program = [process.execPath, join(packageRoot, 'dist', 'trialsim.js')].map(quote).join(' ');
  const cluster = earlier.at(0)?.cluster;
  const options = [...defaults, ...sbatchOptions, ...settings, ...(cluster ? [`--clusters=${cluster}`] : [])];
  return sbatch(options, `#!/bin/sh\nexec ${program} ${command}\n`);
}

/** After `afterok`, a failed shard would leave a job waiting for ever. This way the merge's log names what is missing. */
function after(jobs: readonly Job[]): string[] {
  return jobs.length > 0 ? [`--dependency=afterany:${jobs.map(({ id }) => id).join(':')}`] : [];
}

/** In sbatch's file names, % starts a replacement. */
function logOption(logs: string, pattern: string): string {
  return `--output=${join(logs.replaceAll('%', '%%'), pattern)}`;
}

function checkRequest({ folder, sbatchOptions }: SlurmRequest): void {
  if (resolve(folder).includes('\\')) {
    throw new InputError('Slurm cannot write logs to a path with a backslash in it');
  }
  if (sbatchOptions.length > 0 && !sbatchOptions[0].startsWith('-')) {
    throw new InputError(`'${sbatchOptions[0]}' is no option of sbatch; the number of shards is given with --shards`);
  }
  const reserved = sbatchOptions.find((option) => /^(-a|--ar|--wr)/.test(option));
  if (reserved) {
    throw new InputError(
      `trialsim makes the job array itself, so sbatch cannot be given ${reserved}; see --shards and --throttle`,
    );
  }
}

/** Tasks that are still to run would put their own order back in place of the new one. */
function refuseChangeOfOrder(folder: string, order: string): void {
  const earlier = readJson<Jobs>(storeOf(folder), JOBS_FILE);
  const [task] = earlier && earlier.order !== order ? queuedTasks(earlier.arrays) : [];
  if (task) {
    throw new InputError(
      `job ${task.array.id} is still in the queue for ${folder}, with other options; let it end, or cancel it`,
    );
  }
}

function refuseChangeOfCluster([queued]: readonly Job[], { folder, sbatchOptions }: SlurmRequest): void {
  const wanted = clustersIn(sbatchOptions);
  if (!queued || !wanted || wanted === queued.cluster) {
    return;
  }
  if (queued.cluster && wanted.split(',').some((name) => name === queued.cluster || name === 'all')) {
    return;
  }
  throw new InputError(
    `job ${queued.id} is still in the queue for ${folder}, on ${queued.cluster ?? 'this cluster'}; ` +
      'submit to that one, let it end, or cancel it',
  );
}

/** Submits the shards that are neither finished nor queued as job arrays, and the merge as a job that waits for all. */
export function submitToSlurm(study: Study & { readonly shards: number }, request: SlurmRequest): Promise<Submission> {
  checkRequest(request);
  const { hash, shards, records, scenario } = study;
  const { threads, throttle } = request;
  const order = JSON.stringify([hash, shards, records, scenario.replicates]);
  refuseChangeOfOrder(request.folder, order);
  const folder = resolve(request.folder);
  return inFolder(study, PART, request, async ({ store, drafts }) => {
    const tasks = queuedTasks(readJson<Jobs>(store, JOBS_FILE)?.arrays ?? []);
    const queued = new Set(tasks.map(({ array, index }) => array.offset + index));
    const live = [...new Set(tasks.map(({ array }) => array))];
    refuseChangeOfCluster(live, request);
    const missing = missingShards(study, openJournal(store, hash, PART), shards).filter((shard) => !queued.has(shard));
    const logs = resolve(store, 'logs');
    mkdirSync(logs, { recursive: true });

    const words = ['run', ...request.runArguments, `--out=${folder}`].map(quote).join(' ');
    const byOffset = groupBy(missing, (shard) => shard - 1 - ((shard - 1) % HIGHEST_INDEX));
    const arrays = Array.from(byOffset, ([offset, own]) => {
      const log = logOption(logs, `shard-${offset > 0 ? `${offset}+` : ''}%a.%A.log`);
      const indices = formatRanges(own.map((shard) => shard - offset));
      const job = submit(`${words} --shard="$((SLURM_ARRAY_TASK_ID + ${offset}))/${shards}"`, request, {
        defaults: [`--job-name=${scenario.name}`, log, ...(threads ? [`--cpus-per-task=${threads}`] : [])],
        // Slurm throttles each array by itself, so throttled arrays take turns.
        settings: throttle ? [`--array=${indices}%${throttle}`, ...after(live)] : [`--array=${indices}`],
        earlier: live,
      });
      live.push({ ...job, offset });
      writeJson(drafts, join(store, JOBS_FILE), { order, arrays: live } satisfies Jobs);
      return { job: job.id, shards: own };
    });
    const merge = submit(`merge ${quote(folder)}`, request, {
      defaults: [`--job-name=${scenario.name}-merge`, logOption(logs, 'merge.%j.log')],
      settings: after(live),
      earlier: live,
    });
    return { arrays, queued: [...queued].sort((a, b) => a - b), merge: merge.id, logs };
  });
}
