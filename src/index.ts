import { InputError } from './errors/input-error.ts';
import { RunError } from './errors/run-error.ts';
import { publishStoppedFit } from './node/checkpoint.ts';
import { sha256 } from './node/disk.ts';
import { fitInFolder, fitOnThreads } from './node/fit-study.ts';
import { loadScenario, scenarioFromObject } from './node/load.ts';
import { NODE_HOST } from './node/run-host.ts';
import { runInFolder, runWithoutFolder } from './node/run-study.ts';
import type { FitEvent, FitJob } from './node/threads/fit-worker.ts';
import { defaultThreads } from './node/threads/machine.ts';
import { supervise } from './node/threads/supervisor.ts';
import type { FitResult, Result, RunResult } from './result/result.ts';
import type { Progress } from './run/compute.ts';
import { refuseIfFruitless } from './run/failure.ts';
import type { FitProgress } from './run/fit-monitor.ts';
import { checkWholeNumbers } from './run/options.ts';
import { studyOf } from './run/study.ts';
import type { Scenario, Variables } from './scenario/scenario.ts';

export type { Place } from './errors/input-error.ts';
export type { PointResult } from './result/result.ts';
export type { FitProgress, FitResult, Progress, Result, RunResult, Variables };
export { InputError, RunError };

/** The path of a scenario file, or an object with the same keys. */
export type ScenarioSource = string | object;

export interface Options {
  readonly seed?: number;
  /** Pins variables, as `--set` does. */
  readonly set?: Variables;
  /** By default, as many as this process has CPUs. */
  readonly threads?: number;
  /** The folder that the paths in a scenario object are relative to. By default, the working folder. */
  readonly base?: string;
  /** A results folder to write, and to resume from. Without one, nothing is left on disk. */
  readonly out?: string;
  /** Writes into `out` even if it holds something else. */
  readonly force?: boolean;
  /** Also writes records.csv into `out`. */
  readonly records?: boolean;
  /** Cancels the work, which then rejects with the signal's reason. What `out` has by then is kept. */
  readonly signal?: AbortSignal;
  /** Gets the remarks that the command prints on standard error. */
  onNote?(note: string): void;
}

export interface RunOptions extends Options {
  readonly replicates?: number;
  onProgress?(progress: Progress): void;
}

export interface FitOptions extends Options {
  /** Estimates nothing, as `--evaluate`: the result is that of a project's stored results, or of the starting values. */
  readonly evaluate?: boolean;
  /** Called as each analysis begins, and after each of its iterations. */
  onProgress?(progress: FitProgress): void;
}

async function load(
  source: ScenarioSource,
  command: 'run' | 'fit',
  options: Omit<RunOptions & FitOptions, 'onProgress'>,
): Promise<Scenario> {
  const { seed, replicates, set, evaluate, base = '.', records, out, signal, onNote } = options;
  signal?.throwIfAborted();
  if (records && out === undefined) {
    throw new InputError("'records' needs a folder to write to, in 'out'");
  }
  if (evaluate && command === 'run') {
    throw new InputError("'evaluate' is for fit, not for run");
  }
  const loading = { command, seed, replicates, set, evaluate };
  const scenario = await (typeof source === 'string'
    ? loadScenario(source, loading)
    : scenarioFromObject(source, base, loading));
  for (const note of scenario.notes) {
    onNote?.(note);
  }
  return scenario;
}

/**
 * Simulates and analyses every replicate of a scenario. Rejects with an InputError for bad input, and with a RunError
 * if the run cannot go on, or if an analysis or a comparison comes to nothing in every replicate.
 */
export async function run(source: ScenarioSource, options: RunOptions = {}): Promise<RunResult> {
  checkWholeNumbers(options);
  const { threads = defaultThreads(), out: folder } = options;
  const scenario = await load(source, 'run', options);
  const study = studyOf(scenario, 'run', options, sha256);
  const result = await (folder === undefined
    ? runWithoutFolder(scenario, study, { ...options, threads })
    : runInFolder(scenario, study, { ...options, threads, folder }));
  refuseIfFruitless(result);
  return result;
}

/** Analyses the real trial in a scenario's `data`. A fit that fails is not an error: see `converged` in `fits`. */
export async function fit(source: ScenarioSource, options: FitOptions = {}): Promise<FitResult> {
  checkWholeNumbers(options);
  const { threads = defaultThreads(), out: folder, force, signal, onNote, onProgress } = options;
  const scenario = await load(source, 'fit', options);
  const study = studyOf(scenario, 'fit', options, sha256);
  if (signal) {
    const job: FitJob = {
      study,
      plan: scenario.plan(scenario.points[0]),
      paths: scenario.paths,
      threads,
      folder,
      force,
    };
    return supervise<FitEvent, FitResult>('fit.cjs', job, {
      signal,
      // Options of the user's program, such as --input-type or a loader, are not for our threads.
      execArgv: [],
      onEvent: (event) => ('note' in event ? onNote?.(event.note) : onProgress?.(event.progress)),
      onStopped: async (claim) => void publishStoppedFit(claim),
    });
  }
  if (folder === undefined) {
    return (await fitOnThreads(scenario, { threads, onProgress })).result;
  }
  return fitInFolder(scenario, study, { ...options, threads, folder });
}

/** The report of a result, as one self-contained HTML page. */
export function renderReport(result: Result): Promise<string> {
  return NODE_HOST.perform('renderReport', result);
}
