import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../errors/input-error.ts';

/**
 * A process changes a results folder only by renaming files into and out of a folder of drafts that is its own. So a
 * file appears whole or not at all. And whoever takes over from a suspended process removes that process's drafts,
 * after which none of its writes can succeed, wherever it was suspended.
 */
export const DRAFT_ENDING = '.trialsim-draft';

/** A new name in `folder`. */
export function draftPath(folder: string): string {
  return join(folder, `${randomBytes(6).toString('hex')}${DRAFT_ENDING}`);
}

export function replaceFile(drafts: string, file: string, contents: string | Uint8Array): void {
  const draft = draftPath(drafts);
  writeFileSync(draft, contents);
  renameSync(draft, file);
}

export function removeFile(drafts: string, file: string): void {
  if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory() ?? true) {
    return;
  }
  const draft = draftPath(drafts);
  renameSync(file, draft);
  rmSync(draft);
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // The folder has files, which another run may have put there just now.
  }
}

/** The folder is renamed first, so that its owner cannot add to it while it is being emptied. */
export function removeDrafts(drafts: string): void {
  const doomed = draftPath(dirname(drafts));
  try {
    renameSync(drafts, doomed);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') {
      throw error;
    }
  }
  rmSync(doomed, { recursive: true, force: true });
}

export function writeJson(drafts: string, file: string, value: unknown): void {
  replaceFile(drafts, file, `${JSON.stringify(value)}\n`);
}

/** What a power cut or a full disk leaves of a JSON file: nothing, its beginning, or zero bytes. */
const CUT_OFF = /^(?:[{[\0]|\s*$)/;

/** The value in a JSON file, or undefined if there is no such file or it was cut off. */
export function readJson<Value>(folder: string, name: string): Value | undefined {
  const file = join(folder, name);
  if (!existsSync(file)) {
    return undefined;
  }
  const text = readFileSync(file, 'utf8');
  try {
    return JSON.parse(text);
  } catch {
    if (CUT_OFF.test(text)) {
      return undefined;
    }
    throw new InputError(`${file} was not written by trialsim; move it away, or use another folder`);
  }
}
