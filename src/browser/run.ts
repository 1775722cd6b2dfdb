import type { RunResult } from '../result/result.ts';
import { collect } from '../run/collect.ts';
import { type ComputeOptions, computeStudy } from '../run/compute.ts';
import { refuseIfFruitless } from '../run/failure.ts';
import type { RunHost } from '../run/host.ts';
import { checkWholeNumbers } from '../run/options.ts';
import { studyOf } from '../run/study.ts';
import { createPerformer } from '../run/tasks.ts';
import { readScenario } from '../scenario/load.ts';
import type { LoadOptions } from '../scenario/scenario.ts';
import { type FileContents, memoryFileSystem } from './memory-files.ts';
import { memoryJournal } from './memory-journal.ts';

export interface BrowserRunOptions
  extends Pick<LoadOptions, 'seed' | 'replicates' | 'set'>,
    Pick<ComputeOptions, 'signal' | 'onProgress'> {
  /** Gets the remarks that the command prints on standard error. */
  onNote?(note: string): void;
}

const BROWSER_HOST: RunHost = {
  perform: createPerformer((bytes) => bytes.slice()),
  memoryAllowed: () => Infinity,
  nextTurn: () => new Promise((resolve) => setTimeout(resolve)),
};

/**
 * Runs the scenario that `files` holds at the path `file`, as the library's `run` does. It computes on the calling
 * thread, be that a page's or a web worker's, and gives the event loop a turn between blocks of replicates.
 */
export async function run(file: string, files: FileContents, options: BrowserRunOptions = {}): Promise<RunResult> {
  const { seed, replicates, set, signal, onProgress, onNote } = options;
  checkWholeNumbers({ seed, replicates });
  const fileSystem = memoryFileSystem(files);
  const scenario = readScenario(fileSystem, file, { command: 'run', seed, replicates, set });
  for (const note of scenario.notes) {
    onNote?.(note);
  }
  const study = studyOf(scenario, 'run', {}, fileSystem.sha256);
  const journal = memoryJournal();
  await computeStudy(scenario, study, journal, BROWSER_HOST, { threads: 1, signal, onProgress });
  const result = collect(study, journal);
  refuseIfFruitless(result);
  return result;
}
