import { existsSync, mkdirSync } from 'node:fs';
import { InputError } from '../errors/input-error.ts';
import { RunError } from '../errors/run-error.ts';
import type { Result, RunResult } from '../result/result.ts';
import { collect, isComplete } from '../run/collect.ts';
import type { Journal } from '../run/journal.ts';
import { finishedEntry } from '../run/series.ts';
import type { Study } from '../run/study.ts';
import { fitSoFar } from './checkpoint.ts';
import { publishReport, publishRun } from './publish.ts';
import { formatRanges } from './ranges.ts';
import { NODE_HOST } from './run-host.ts';
import { draftPath, readJson, removeDrafts } from './store/draft.ts';
import { type Destination, hashIn, inFolder, readStudy, storeOf } from './store/folder.ts';
import { openJournal, refuseUnlike } from './store/journal.ts';
import { WHOLE } from './store/lock.ts';
import { openOutputs, RESULT_FILE } from './store/outputs.ts';

function refuseAsEmpty(folder: string): never {
  if (hashIn(folder)) {
    throw new InputError(`the description of the run in ${folder} is damaged; the run's command writes it again`);
  }
  throw new InputError(existsSync(folder) ? `${folder} holds no run of trialsim` : `there is no folder ${folder}`);
}

const isUnfinished = (result: Result): boolean =>
  Boolean(result.command === 'run' ? result.partial : result.interrupted);

/** The stored result, unless it is an interrupted fit's, or the run has since been asked for other replicates. */
function finishedResult(folder: string, study: Study | undefined): Result | undefined {
  const result = readJson<Result>(folder, RESULT_FILE);
  if (!result) {
    return undefined;
  }
  if (result.format > 1) {
    throw new InputError(`${folder} was written by a later version of trialsim`);
  }
  if (result.format !== 1 || !result.inputs) {
    return undefined;
  }
  if (!study) {
    return result;
  }
  const hasSameInputs = result.inputs.digest === study.scenario.digest;
  const isWhole = result.command === 'fit' ? !result.interrupted : result.replicates === study.scenario.replicates;
  return hasSameInputs && isWhole ? result : undefined;
}

function resultSoFar(folder: string, study: Study): Result {
  const result =
    study.command === 'fit' ? fitSoFar(folder, study) : collect(study, openJournal(storeOf(folder), study.hash, WHOLE));
  if (result && (result.command === 'fit' || result.points.length > 0)) {
    return result;
  }
  throw new RunError(`the ${study.command} in ${folder} has not come far enough to report on`);
}

function storedResult(folder: string, study: Study | undefined): Result {
  return finishedResult(folder, study) ?? (study ? resultSoFar(folder, study) : refuseAsEmpty(folder));
}

/** Writes the report of a results folder again. It takes no lock, so that a run can be looked at while it goes on. */
export async function rebuildReport({ folder, onNote }: Destination): Promise<Result> {
  const study = readStudy(folder);
  const result = storedResult(folder, study);
  const store = storeOf(folder);
  const drafts = draftPath(store);
  mkdirSync(drafts, { recursive: true });
  try {
    const report = await NODE_HOST.perform('renderReport', result);
    // Meanwhile another run may have taken the folder, or this one may have ended and written its whole report.
    const isTakenOver = !existsSync(drafts) || readStudy(folder)?.hash !== study?.hash;
    const hasFinishedSince = !isTakenOver && isUnfinished(result) && finishedResult(folder, study);
    if (isTakenOver || hasFinishedSince) {
      return await rebuildReport({ folder, onNote });
    }
    publishReport(report, openOutputs(folder, { store, drafts, reads: study?.reads, onNote }));
    return result;
  } finally {
    removeDrafts(drafts);
  }
}

/** The shards, out of so many, that have work left. If all claim to have finished, a file has been damaged since. */
export function missingShards(study: Study, journal: Journal, of: number): number[] {
  if (isComplete(study, journal)) {
    return [];
  }
  const all = Array.from({ length: of }, (_, index) => index + 1);
  const unfinished = all.filter((index) => !journal.has(finishedEntry(study, { index, of })));
  return unfinished.length > 0 ? unfinished : all;
}

/** Joins what shards have computed into the results that one run would have written. */
export function mergeShards(destination: Destination): Promise<RunResult> {
  const { folder, force } = destination;
  const study = readStudy(folder) ?? refuseAsEmpty(folder);
  if (study.command !== 'run') {
    throw new InputError(`${folder} holds a fit, which has no shards`);
  }
  const journal = openJournal(storeOf(folder), study.hash, WHOLE);
  if (!force) {
    refuseUnlike(journal.origins);
  }
  const missing = missingShards(study, journal, study.shards ?? 1);
  if (missing.length > 0) {
    if (!study.shards) {
      throw new InputError(`the run in ${folder} is unfinished; give its command again to carry on`);
    }
    const which = missing.length === 1 ? `shard ${missing[0]}` : `shards ${formatRanges(missing)}`;
    throw new InputError(
      `${which} of ${study.shards} ${missing.length === 1 ? 'is' : 'are'} missing or unfinished in ${folder}; ` +
        'run what is missing, and merge again',
    );
  }
  return inFolder(study, WHOLE, { ...destination, force: false }, ({ outputs }) => publishRun(study, journal, outputs));
}
