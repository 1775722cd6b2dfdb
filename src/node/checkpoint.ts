import { join } from 'node:path';
import { interruptedFitResult } from '../result/fit-result.ts';
import type { FitResult } from '../result/result.ts';
import type { Checkpoint } from '../run/fit-monitor.ts';
import type { Journal, JournalEntry } from '../run/journal.ts';
import type { Study } from '../run/study.ts';
import { publishTables } from './publish.ts';
import { readJson, removeFile, replaceFile } from './store/draft.ts';
import { type Claim, readStudy, storeOf } from './store/folder.ts';
import { JOURNAL_ENDING, journalOf, openJournal } from './store/journal.ts';
import { WHOLE } from './store/lock.ts';
import { openOutputs, RESULT_FILE, writtenOutputs } from './store/outputs.ts';

/** A fit's checkpoint is a journal file of one entry, which is replaced as the fit goes on. */
const FILE = `fit${JOURNAL_ENDING}`;
const ENTRY: JournalEntry<Checkpoint> = { name: 'checkpoint', count: 0 };

export function readCheckpoint(journal: Journal): Checkpoint | undefined {
  return journal.read(ENTRY);
}

export function writeCheckpoint(store: string, drafts: string, hash: string, checkpoint: Checkpoint): void {
  replaceFile(drafts, join(store, FILE), journalOf(hash, ENTRY, checkpoint));
}

export function removeCheckpoint(store: string, drafts: string): void {
  removeFile(drafts, join(store, FILE));
}

/** The estimates so far of the unfinished fit in a folder, if it has any. */
export function fitSoFar(folder: string, study: Study): FitResult | undefined {
  const checkpoint = readCheckpoint(openJournal(storeOf(folder), study.hash, WHOLE));
  const analyses = [...(checkpoint?.analyses.values() ?? [])].flatMap(({ rows }) => rows ?? []);
  return analyses.length > 0 ? interruptedFitResult(study.scenario, study.version, analyses) : undefined;
}

/**
 * Writes the estimates so far of a fit that was stopped, unless the folder has the result of the same fit finished.
 * Tells whether there is anything to go on from.
 */
export function publishStoppedFit({ folder, lock: { store, drafts, hash } }: Claim): boolean {
  const study = readStudy(folder);
  const result = study?.hash === hash && fitSoFar(folder, study);
  if (!result) {
    return false;
  }
  const stored = writtenOutputs(store).includes(RESULT_FILE) ? readJson<FitResult>(folder, RESULT_FILE) : undefined;
  if (!stored || stored.interrupted) {
    publishTables(result, openOutputs(folder, { store, drafts, reads: study.reads }));
  }
  return true;
}
