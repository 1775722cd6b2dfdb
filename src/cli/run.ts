import { InputError } from '../errors/input-error.ts';
import type { ComputeOptions, Progress } from '../run/compute.ts';
import { checkOptions } from '../run/options.ts';
import { withRenderer } from '../run/renderer.ts';
import { runInFolder, runShard } from '../run/run-study.ts';
import type { Shard } from '../run/series.ts';
import type { Destination } from '../run/store/folder.ts';
import { defaultFolder, studyOf } from '../run/study.ts';
import type { StudyArguments } from './arguments.ts';
import { counted, say } from './messages.ts';
import { findFile, openScenario } from './open-scenario.ts';
import { createProgressBar } from './progress.ts';
import { failIfFruitless, showResult } from './show-result.ts';
import { slurmCommand } from './slurm.ts';

interface RunArguments extends StudyArguments {
  readonly shard?: Shard;
  readonly slurm?: boolean;
  readonly shards?: number;
}

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Shows the progress of `work`. On a signal it lets `work` tidy up, and then dies of that signal, as shells expect. */
async function watched<Value>(
  folder: string,
  work: (watch: Pick<ComputeOptions & Destination, 'signal' | 'onProgress' | 'onNote'>) => Promise<Value>,
): Promise<Value> {
  const bar = createProgressBar();
  const interruption = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void => interruption.abort(signal);
  let last: Progress | undefined;
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    return await work({
      signal: interruption.signal,
      onProgress(progress): void {
        last = progress;
        bar.update(progress);
      },
      onNote(note): void {
        bar.clear();
        say(note);
      },
    });
  } finally {
    bar.clear();
    for (const signal of SIGNALS) process.off(signal, interrupt);
    if (interruption.signal.aborted) {
      say(`Stopped, with ${counted(last?.done ?? 0, 'replicate')} kept in ${folder}. The same command carries on.`);
      process.kill(process.pid, interruption.signal.reason);
    }
    if (last?.reused) say(`Reused ${counted(last.reused, 'replicate')} of ${last.done.toLocaleString('en')}.`);
  }
}

async function runWhole(file: string, options: RunArguments, threads: number): Promise<void> {
  await withRenderer(threads, async (renderer) => {
    const scenario = await openScenario(file, { ...options, command: 'run' });
    const study = studyOf(scenario, 'run', options);
    const folder = options.out ?? defaultFolder(study);
    const result = await watched(folder, (watch) =>
      runInFolder(scenario, study, { ...options, ...watch, threads, folder, renderer }),
    );
    showResult(result, folder, options.json);
    failIfFruitless(result);
  });
}

async function runPart(file: string, options: RunArguments, threads: number, shard: Shard): Promise<void> {
  const scenario = await openScenario(file, { ...options, command: 'run' });
  const study = studyOf(scenario, 'run', { ...options, shards: shard.of });
  const folder = options.out ?? defaultFolder(study);
  await watched(folder, (watch) => runShard(scenario, study, { ...options, ...watch, threads, folder, shard }));
  say(`Shard ${shard.index} of ${shard.of} is done. When all are: trialsim merge ${folder}`);
}

export async function runCommand(written: string, sbatchOptions: string[], options: RunArguments): Promise<void> {
  const { shard, slurm, shards } = options;
  const { threads } = checkOptions({ ...options, shards: shard?.of ?? shards });
  if (!slurm && sbatchOptions.length > 0) {
    throw new InputError(`run takes one file, but '${sbatchOptions[0]}' follows it`);
  }
  if (!slurm && shards !== undefined) {
    throw new InputError('--shards goes with --slurm; for one shard, use --shard I/N');
  }
  const file = findFile(written);
  if (slurm) await slurmCommand(file, sbatchOptions, options);
  else if (shard) await runPart(file, options, threads, shard);
  else await runWhole(file, options, threads);
}
