import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../errors/input-error.ts';
import { RunError } from '../../errors/run-error.ts';
import type { Study } from '../../run/study.ts';
import { DRAFT_ENDING, readJson, removeFile, removeIfEmpty, writeJson } from './draft.ts';
import { JOURNAL_ENDING, readOrigin } from './journal.ts';
import { acquire, isHeld, keepAlive, type Lock, newLock, release, WHOLE } from './lock.ts';
import { namesRead, type Outputs, openOutputs, refuseToReplaceInputs, writtenOutputs } from './outputs.ts';

const STUDY_FILE = 'study.json';

export function defaultFolder({ scenario, hash }: Study): string {
  return join('results', `${scenario.name}-${hash}`);
}

/** Where a results folder keeps all that is not for reading: the journal, the locks and the study's description. */
export function storeOf(folder: string): string {
  return join(folder, 'journal');
}

export function readStudy(folder: string): Study | undefined {
  const study = readJson<Study>(storeOf(folder), STUDY_FILE);
  if (study && study.format !== 1) {
    throw new InputError(`${folder} was written by a later version of trialsim`);
  }
  return study;
}

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
const isPassing = (name: string): boolean => name.endsWith('.lock') || name.endsWith(DRAFT_ENDING);

/** The journal's files, each with the hash of the run that it belongs to. */
function journalFiles(store: string): { file: string; hash: string }[] {
  return namesIn(store).flatMap((name) => {
    const file = join(store, name);
    const origin = name.endsWith(JOURNAL_ENDING) && readOrigin(file);
    return origin ? { file, hash: origin.hash } : [];
  });
}

/** The hash of the run that a folder holds. If its description was cut off, the journal still tells. */
export function hashIn(folder: string): string | undefined {
  return readStudy(folder)?.hash ?? journalFiles(storeOf(folder)).at(0)?.hash;
}

/** Whether the claimed folder has anything that its run could go on from. */
export function hasJournal({ lock }: Claim): boolean {
  return journalFiles(lock.store).some(({ hash }) => hash === lock.hash);
}

/** A run that is just starting, or was killed as it started, has left nothing outside the journal. */
function isVacant(folder: string): boolean {
  const store = storeOf(folder);
  return (
    namesIn(folder).every((name) => join(folder, name) === store) &&
    namesIn(store).every((name) => isPassing(name) || name === STUDY_FILE || name.endsWith(JOURNAL_ENDING))
  );
}

function refuseIfTaken(folder: string, hash: string): void {
  const stored = hashIn(folder);
  if (stored ? stored === hash : isVacant(folder)) {
    return;
  }
  throw new InputError(
    stored
      ? `${folder} holds results from other inputs, another seed or another build of trialsim; ` +
          'choose another --out, or replace them with --force'
      : `${folder} is not empty; choose another --out, or write into it with --force`,
  );
}

/** A process's hold on a results folder. It is plain data, so that another thread can keep it alive, and end it. */
export interface Claim {
  readonly folder: string;
  readonly lock: Lock;
  /** Whether the folder was made for this claim. */
  readonly madeHere: boolean;
}

/** Takes away what trialsim wrote for any other run, and nothing else. */
function removeOtherRuns({ folder, lock }: Claim, outputs: Outputs): void {
  if (hashIn(folder) !== lock.hash) {
    outputs.removeStale();
  }
  for (const { file, hash } of journalFiles(lock.store)) {
    if (hash !== lock.hash) {
      removeFile(lock.drafts, file);
    }
  }
}

/** A run that ends before it has anything to keep must not stand in the way of the corrected one. */
export function endClaim({ folder, lock, madeHere }: Claim): void {
  const { store, part, drafts } = lock;
  const isFruitless =
    part === WHOLE && isHeld(lock) && namesIn(store).every((name) => name === STUDY_FILE || isPassing(name));
  if (isFruitless && readStudy(folder)?.hash === lock.hash) {
    removeFile(drafts, join(store, STUDY_FILE));
  }
  release(lock);
  if (isFruitless) {
    for (const made of madeHere ? [store, folder] : [store]) {
      removeIfEmpty(made);
    }
  }
}

export interface Destination {
  readonly folder: string;
  readonly force?: boolean;
  /** The paths of the files that the command reads, none of which may be removed, replaced or renamed. */
  readonly inputs?: readonly string[];
  onNote?(note: string): void;
  /** Called before the lock is taken. */
  onClaim?(claim: Claim): void;
}

/** Does `work` with the folder marked as this study's, and locked for `part`: `WHOLE`, or one that can share it. */
export async function inFolder<Value>(
  study: Study,
  part: string,
  { folder, force, inputs, onNote, onClaim }: Destination,
  work: (claimed: { readonly store: string; readonly drafts: string; readonly outputs: Outputs }) => Promise<Value>,
): Promise<Value> {
  if (folder === '') {
    throw new InputError('the name of the results folder is empty');
  }
  const store = storeOf(folder);
  for (const path of [folder, store]) {
    if (existsSync(path) && !statSync(path).isDirectory()) {
      throw new InputError(`${path} is a file, not a folder`);
    }
  }
  const reads = inputs ? namesRead(folder, inputs) : (study.reads ?? []);
  refuseToReplaceInputs(folder, reads, writtenOutputs(store), study.records);
  if (!force) {
    refuseIfTaken(folder, study.hash);
  }
  const lock = newLock(store, study.hash, part);
  const claim = { folder, lock, madeHere: !existsSync(folder) };
  onClaim?.(claim);
  mkdirSync(store, { recursive: true });
  await acquire(lock);
  const stopHeartbeat = keepAlive(lock);
  try {
    const { drafts } = lock;
    const outputs = openOutputs(folder, { store, drafts, reads, onNote });
    if (force) {
      removeOtherRuns(claim, outputs);
    } else {
      refuseIfTaken(folder, study.hash);
    }
    writeJson(drafts, join(store, STUDY_FILE), { ...study, reads });
    return await work({ store, drafts, outputs });
  } catch (error) {
    if (isHeld(lock)) {
      throw error;
    }
    throw new RunError(`${folder} was removed, or taken over by another trialsim while this one was suspended`);
  } finally {
    stopHeartbeat();
    endClaim(claim);
  }
}
