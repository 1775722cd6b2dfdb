import { resolve } from 'node:path';
import { sha256 } from '../node/disk.ts';
import { formatRanges } from '../node/ranges.ts';
import { submitToSlurm } from '../node/slurm/submit.ts';
import { defaultFolder, readStudy } from '../node/store/folder.ts';
import { studyOf } from '../run/study.ts';
import type { StudyArguments } from './arguments.ts';
import { print } from './messages.ts';
import { openScenario } from './open-scenario.ts';

const DEFAULT_SHARDS = 10;

export async function slurmCommand(
  file: string,
  sbatchOptions: readonly string[],
  options: StudyArguments & { readonly shards?: number; readonly throttle?: number },
): Promise<void> {
  const scenario = await openScenario(file, { ...options, command: 'run' });
  const study = studyOf(scenario, 'run', options, sha256);
  const folder = options.out ?? defaultFolder(study);
  const shards = options.shards ?? readStudy(folder)?.shards ?? DEFAULT_SHARDS;
  // The seed and the replicates are spelt out, so that editing them in the file cannot reach shards that are waiting.
  const runArguments = [
    resolve(file),
    `--seed=${scenario.seed}`,
    `--replicates=${scenario.replicates}`,
    ...Object.entries(options.set ?? {}).map(([name, value]) => `--set=${name}=${value}`),
    ...(options.threads ? [`--threads=${options.threads}`] : []),
    ...(options.records ? ['--records'] : []),
  ];
  const { arrays, queued, merge, logs } = await submitToSlurm(
    { ...study, shards },
    { ...options, folder, inputs: scenario.paths, runArguments, sbatchOptions },
  );
  if (queued.length > 0) {
    print(`Still in the queue: shards ${formatRanges(queued)} of ${shards}.`);
  }
  for (const array of arrays) {
    print(`Submitted shards ${formatRanges(array.shards)} of ${shards} as job ${array.job}.`);
  }
  print(`Submitted the merge as job ${merge}. It writes the results to ${folder}; the logs are in ${logs}.`);
}
