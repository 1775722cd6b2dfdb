import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../errors/input-error.ts';

/** The ending of a file that is still being written. It gets its real name only when it is whole. */
export const DRAFT_ENDING = '.trialsim-draft';

export function draftPath(folder: string): string {
  return join(folder, `${randomBytes(6).toString('hex')}${DRAFT_ENDING}`);
}

export function writeJson(folder: string, name: string, value: unknown): void {
  const draft = draftPath(folder);
  appendFileSync(draft, `${JSON.stringify(value)}\n`);
  renameSync(draft, join(folder, name));
}

/** Nothing if there is no such file. */
export function readJson<Value>(folder: string, name: string): Value | undefined {
  const file = join(folder, name);
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, 'utf8');
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file} is damaged: ${(error as Error).message}`);
  }
}
