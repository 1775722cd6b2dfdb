import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../errors/input-error.ts';
import type { Study } from '../study.ts';
import { DRAFT_ENDING, readJson, writeJson } from './draft.ts';
import { JOURNAL_ENDING, readOrigin } from './journal.ts';
import { lock, WHOLE } from './lock.ts';
import { type Outputs, openOutputs, removeOutputs, writtenOutputs } from './outputs.ts';

const STUDY_FILE = 'study.json';

/** Where a results folder keeps all that is not for reading: the journal, the locks and the study's description. */
export function storeOf(folder: string): string {
  return join(folder, 'journal');
}

export function readStudy(folder: string): Study | undefined {
  const study = readJson<Study>(storeOf(folder), STUDY_FILE);
  if (study && study.format !== 1) throw new InputError(`${folder} was written by a later version of trialsim`);
  return study;
}

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

/** A run that is just starting, or was killed as it started, has left at most locks and drafts. */
function isVacant(folder: string): boolean {
  const store = storeOf(folder);
  return (
    namesIn(folder).every((name) => join(folder, name) === store) &&
    namesIn(store).every((name) => name.endsWith('.lock') || name.endsWith(DRAFT_ENDING))
  );
}

function refuseIfTaken(folder: string, hash: string): void {
  if (isVacant(folder)) return;
  const stored = readStudy(folder);
  if (stored?.hash === hash) return;
  throw new InputError(
    stored
      ? `${folder} holds results from other inputs, another seed or another build of trialsim; ` +
          'choose another --out, or replace them with --force'
      : `${folder} is not empty; choose another --out, or write into it with --force`,
  );
}

/** Takes away what trialsim wrote for any other run, and nothing else. */
function removeOtherRuns(folder: string, hash: string): void {
  const store = storeOf(folder);
  if (readStudy(folder)?.hash !== hash) removeOutputs(folder, store);
  for (const name of namesIn(store).filter((name) => name.endsWith(JOURNAL_ENDING))) {
    const origin = readOrigin(join(store, name));
    if (origin && origin.hash !== hash) rmSync(join(store, name), { force: true });
  }
}

function removeDrafts(store: string): void {
  for (const name of namesIn(store)) if (name.endsWith(DRAFT_ENDING)) rmSync(join(store, name), { force: true });
}

/** A run that failed before it had anything to keep must not stand in the way of the corrected one. */
function removeIfFruitless(folder: string, madeHere: boolean): void {
  const store = storeOf(folder);
  if (writtenOutputs(store).length > 0 || namesIn(store).some((name) => name !== STUDY_FILE)) return;
  rmSync(store, { recursive: true });
  if (madeHere && namesIn(folder).length === 0) rmdirSync(folder);
}

export interface Destination {
  readonly folder: string;
  readonly force?: boolean;
  onNote?(note: string): void;
}

/** Does `work` with the folder marked as this study's, and locked for `part`: `WHOLE`, or one that can share it. */
export async function inFolder<Value>(
  study: Study,
  part: string,
  { folder, force, onNote }: Destination,
  work: (claimed: { readonly store: string; readonly outputs: Outputs }) => Promise<Value>,
): Promise<Value> {
  if (folder === '') throw new InputError('the name of the results folder is empty');
  const store = storeOf(folder);
  for (const path of [folder, store]) {
    if (existsSync(path) && !statSync(path).isDirectory()) throw new InputError(`${path} is a file, not a folder`);
  }
  if (!force) refuseIfTaken(folder, study.hash);
  const madeHere = !existsSync(folder);
  mkdirSync(store, { recursive: true });
  const release = await lock(store, study.hash, part);
  try {
    if (force) removeOtherRuns(folder, study.hash);
    else refuseIfTaken(folder, study.hash);
    if (part === WHOLE) removeDrafts(store);
    writeJson(store, STUDY_FILE, study);
    return await work({ store, outputs: openOutputs(folder, store, onNote) });
  } finally {
    if (part === WHOLE) removeDrafts(store);
    release();
    if (part === WHOLE) removeIfFruitless(folder, madeHere);
  }
}
