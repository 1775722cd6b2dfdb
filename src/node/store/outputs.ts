import { createHash } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../errors/input-error.ts';
import { draftPath, readJson, removeFile, removeIfEmpty, writeJson } from './draft.ts';

export const RESULT_FILE = 'result.json';
export const REPORT_FILE = 'report.html';
export const RECORDS_FILE = 'records.csv';
export const FIGURES_FOLDER = 'figures';

/** Lists the files that trialsim has put in the results folder: the only ones that it will ever replace or remove. */
const LIST_FILE = 'outputs.json';

/** The files of a results folder. Each appears whole or not at all. */
export interface Outputs {
  write(name: string, pieces: Iterable<string>): void;
  /** For a file that is filled along with others. If nothing is added to its header, it does not appear. */
  stream(name: string, header: string): { add(lines: string | Uint8Array): void; finish(): void };
  /** Removes the files that were written before and have not been written again, but for those to keep. */
  removeStale(isKept?: (name: string) => boolean): void;
}

/** The list of files is read from disk, so no other path in it may lead out of the results folder itself. */
export function isFigure(name: string): boolean {
  return [FIGURES_FOLDER, `trialsim-${FIGURES_FOLDER}`].includes(dirname(name));
}

export function writtenOutputs(store: string): string[] {
  return readJson<string[]>(store, LIST_FILE) ?? [];
}

/** A key that is the same for every path that leads to one file. */
function identityOf(path: string): string | undefined {
  if (!existsSync(path)) {
    return undefined;
  }
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev} ${ino}`;
}

/** The names in a folder under which one of the `inputs` lies, through links too. */
export function namesRead(folder: string, inputs: readonly string[]): string[] {
  if (!existsSync(folder)) {
    return [];
  }
  const identities = new Set(inputs.flatMap((path) => identityOf(path) ?? []));
  return readdirSync(folder).filter((name) => identities.has(identityOf(join(folder, name)) ?? ''));
}

/** A table can be written under another name. The main files cannot, and what was written before will be removed. */
export function refuseToReplaceInputs(
  folder: string,
  reads: readonly string[],
  written: readonly string[],
  records: boolean,
): void {
  const replaced = [...written, RESULT_FILE, REPORT_FILE, ...(records ? [RECORDS_FILE] : [])];
  const name = reads.find((read) => replaced.includes(read));
  if (name) {
    throw new InputError(
      `this command reads ${join(folder, name)}, which its results would replace; choose another --out`,
    );
  }
}

/** Hashes a file in pieces, since records can outgrow memory. */
function digestOf(file: string): string {
  const [hash, buffer, descriptor] = [createHash('sha256'), Buffer.alloc(1 << 20), openSync(file, 'r')];
  for (let count = readSync(descriptor, buffer); count > 0; count = readSync(descriptor, buffer)) {
    hash.update(buffer.subarray(0, count));
  }
  closeSync(descriptor);
  return hash.digest('hex');
}

function isCopyOf(draft: string, file: string): boolean {
  const stats = lstatSync(file);
  return stats.isFile() && stats.size === statSync(draft).size && digestOf(file) === digestOf(draft);
}

const isTaken = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

function moveAside(file: string): string {
  let aside = `${file}.kept`;
  for (let copy = 2; isTaken(aside); copy++) {
    aside = `${file}.kept${copy}`;
  }
  renameSync(file, aside);
  return aside;
}

interface OutputSetting {
  readonly store: string;
  readonly drafts: string;
  /** The names of the command's own inputs in the folder. */
  readonly reads?: readonly string[];
  onNote?(note: string): void;
}

export function openOutputs(folder: string, { store, drafts, reads = [], onNote }: OutputSetting): Outputs {
  const fresh = new Set<string>();
  const list = (names: readonly string[]): void => writeJson(drafts, join(store, LIST_FILE), names);
  const keepAside = (file: string): void => {
    const aside = moveAside(file);
    onNote?.(`${file} was not written by trialsim, and is kept as ${basename(aside)}`);
  };
  function makeFolder(path: string): void {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      if (isTaken(path)) {
        keepAside(path);
      }
      mkdirSync(path, { recursive: true });
    }
  }
  function publish(draft: string, name: string): void {
    const file = join(folder, name);
    const [top] = name.split('/');
    if (reads.includes(top)) {
      onNote?.(`${join(folder, top)} is read by this command, so ${name} is written to trialsim-${name}`);
      publish(draft, `trialsim-${name}`);
      return;
    }
    if (top !== name) {
      makeFolder(dirname(file));
    }
    const written = writtenOutputs(store);
    if (!written.includes(name)) {
      // If the list was lost, the files that come out the same again are known by their contents.
      if (isTaken(file) && !isCopyOf(draft, file)) {
        keepAside(file);
      }
      list([...written, name]);
    }
    renameSync(draft, file);
    fresh.add(name);
  }
  return {
    write(name, pieces): void {
      const draft = draftPath(drafts);
      for (const piece of pieces) {
        appendFileSync(draft, piece);
      }
      publish(draft, name);
    },
    stream(name, header) {
      const draft = draftPath(drafts);
      let begun = false;
      return {
        add(lines): void {
          if (lines.length === 0) {
            return;
          }
          if (!begun) {
            appendFileSync(draft, header);
          }
          begun = true;
          appendFileSync(draft, lines);
        },
        finish(): void {
          if (begun) {
            publish(draft, name);
          }
        },
      };
    },
    removeStale(isKept): void {
      const written = writtenOutputs(store);
      const stale = written.filter((name) => !fresh.has(name) && !isKept?.(name));
      for (const name of stale) {
        removeFile(drafts, join(folder, isFigure(name) ? dirname(name) : '', basename(name)));
      }
      for (const emptied of new Set(stale.filter(isFigure).map(dirname))) {
        removeIfEmpty(join(folder, emptied));
      }
      if (stale.length > 0) {
        list(written.filter((name) => !stale.includes(name)));
      }
    },
  };
}
