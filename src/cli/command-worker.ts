import { sha256 } from '../node/disk.ts';
import { defaultFolder } from '../node/store/folder.ts';
import { type Supervisor, serve } from '../node/threads/supervised.ts';
import type { Progress } from '../run/compute.ts';
import { refuseIfFruitless } from '../run/failure.ts';
import type { FitProgress } from '../run/fit-monitor.ts';
import type { Shard } from '../run/series.ts';
import { studyOf } from '../run/study.ts';
import type { StudyArguments } from './arguments.ts';
import { counted, redirectOutput, type Stream, say } from './messages.ts';
import { openScenario } from './open-scenario.ts';
import { showResult } from './show-result.ts';

/** A `run` or a `fit` whose options have been checked. */
export interface CommandJob extends StudyArguments {
  readonly command: 'run' | 'fit';
  readonly file: string;
  readonly threads: number;
  readonly shard?: Shard;
  readonly evaluate?: boolean;
}

export type CommandEvent =
  | { readonly stream: Stream; readonly text: string }
  | { readonly replicates: Progress }
  | { readonly fit: FitProgress };

async function work(job: CommandJob, { tell, ...supervisor }: Supervisor<CommandEvent>): Promise<void> {
  redirectOutput((stream, text) => tell({ stream, text }));
  const { command, file, shard, json } = job;
  const scenario = await openScenario(file, job);
  const study = studyOf(scenario, command, { ...job, shards: shard?.of }, sha256);
  const folder = job.out ?? defaultFolder(study);
  const options = { ...job, ...supervisor, folder, onNote: say };
  if (command === 'fit') {
    const { fitInFolder } = await import('../node/fit-study.ts');
    const result = await fitInFolder(scenario, study, { ...options, onProgress: (fit) => tell({ fit }) });
    showResult(result, folder, json);
    return refuseIfFruitless(result);
  }
  const { runInFolder, runShard } = await import('../node/run-study.ts');
  let [done, reused] = [0, 0];
  const onProgress = (replicates: Progress): void => {
    ({ done, reused } = replicates);
    tell({ replicates });
  };
  const result = await (shard
    ? runShard(scenario, study, { ...options, onProgress, shard })
    : runInFolder(scenario, study, { ...options, onProgress }));
  if (reused > 0) {
    say(`Reused ${counted(reused, 'replicate')} of ${done.toLocaleString('en')}.`);
  }
  if (!result) {
    return say(`Shard ${shard?.index} of ${shard?.of} is done. When all are: trialsim merge ${folder}`);
  }
  showResult(result, folder, json);
  refuseIfFruitless(result);
}

await serve(work);
