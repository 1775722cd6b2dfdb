import { setFlagsFromString } from 'node:v8';
import { sha256 } from '../node/disk.ts';
import { defaultFolder } from '../node/store/folder.ts';
import { type Supervisor, serve } from '../node/threads/supervised.ts';
import type { Result } from '../result/result.ts';
import type { Progress } from '../run/compute.ts';
import { refuseIfFruitless } from '../run/failure.ts';
import type { FitProgress } from '../run/fit-monitor.ts';
import type { Shard } from '../run/series.ts';
import { studyOf } from '../run/study.ts';
import type { StudyArguments } from './arguments.ts';
import { counted, redirectOutput, type Stream, say } from './messages.ts';
import { openScenario } from './open-scenario.ts';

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

/** From this many points on, the result is large enough for the heap's slack to matter. */
const FEWEST_POINTS_OF_TIGHT_HEAP = 10_000;

/** V8 otherwise lets garbage grow to three times what is live. The setting is the process's, so the library leaves it. */
function keepHeapTight(): void {
  setFlagsFromString('--heap-growing-percent=20');
}

async function conclude(result: Result, folder: string, json?: boolean): Promise<void> {
  // No shard needs the summary's code.
  (await import('./show-result.ts')).showResult(result, folder, json);
  refuseIfFruitless(result);
}

async function work(job: CommandJob, { tell, onClaim }: Supervisor<CommandEvent>): Promise<void> {
  redirectOutput((stream, text) => tell({ stream, text }));
  const { command, file, shard, json } = job;
  const scenario = await openScenario(file, job);
  if (scenario.points.length >= FEWEST_POINTS_OF_TIGHT_HEAP) {
    keepHeapTight();
  }
  const study = studyOf(scenario, command, { ...job, shards: shard?.of }, sha256);
  const folder = job.out ?? defaultFolder(study);
  const options = { ...job, onClaim, folder, onNote: say };
  if (command === 'fit') {
    const { fitInFolder } = await import('../node/fit-study.ts');
    const result = await fitInFolder(scenario, study, { ...options, onProgress: (fit) => tell({ fit }) });
    return conclude(result, folder, json);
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
  return conclude(result, folder, json);
}

void serve(work);
