import { InputError } from '../errors/input-error.ts';
import { defaultThreads } from '../node/threads/machine.ts';
import { checkWholeNumbers } from '../run/options.ts';
import type { Shard } from '../run/series.ts';
import type { StudyArguments } from './arguments.ts';
import { findFile } from './open-scenario.ts';
import { watchCommand } from './watch.ts';

interface RunArguments extends StudyArguments {
  readonly shard?: Shard;
  readonly slurm?: boolean;
  readonly shards?: number;
  readonly throttle?: number;
}

export async function runCommand(written: string, sbatchOptions: string[], options: RunArguments): Promise<void> {
  const { shard, slurm, shards, threads = defaultThreads() } = options;
  checkWholeNumbers({ ...options, shards: shard?.of ?? shards });
  if (!slurm && sbatchOptions.length > 0) {
    throw new InputError(`run takes one file, but '${sbatchOptions[0]}' follows it`);
  }
  if (!slurm && shards !== undefined) {
    throw new InputError('--shards goes with --slurm; for one shard, use --shard I/N');
  }
  if (!slurm && options.throttle !== undefined) {
    throw new InputError('--throttle goes with --slurm');
  }
  const file = findFile(written);
  if (slurm) {
    await (await import('./slurm.ts')).slurmCommand(file, sbatchOptions, options);
  } else {
    await watchCommand({ ...options, command: 'run', file, threads });
  }
}
