import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, posix, relative, resolve } from 'node:path';
import { LIMITS } from '../errors/limits.ts';
import type { Site } from '../errors/site.ts';
import { fileSource, type Source } from '../errors/source.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Files } from './files.ts';
import { decodeText } from './text.ts';

/** Larger files are recorded in a result by their hash alone. */
const LONGEST_QUOTED = 50_000;

const READ_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EACCES: 'permission is denied',
};

type Refuser = Pick<Site, 'fail'>;

/** A path as messages show it: from the working folder, if it is below that. */
export function shownPath(path: string): string {
  const fromHere = relative('.', path);
  return fromHere.startsWith('..') ? path : fromHere;
}

export function readLimited(path: string, limit: number, site: Refuser): Uint8Array {
  let fault: string;
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= limit) {
      return readFileSync(path);
    }
    fault = stats.isFile() ? `it is past the limit of ${limit / 1e6} MB` : 'it is not a file';
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    fault = READ_FAULTS[code] ?? message;
  }
  return site.fail(`cannot read ${shownPath(path)}: ${fault}`);
}

/**
 * The text of a scenario or a model. Its accents are composed, as those of a data file's cells are. YAML's parser knows
 * no lone carriage return, nor the no-break spaces that text copied from a page has as indentation and after a colon.
 */
export function sourceText(bytes: Uint8Array): string {
  return decodeText(bytes)
    .normalize()
    .replace(/\r(?!\n)/g, '\n')
    .replace(/(?:^|[:,-])[ \u00a0]+/gm, (spaces) => spaces.replaceAll('\u00a0', ' '));
}

/** Linux tells a file name with composed accents from one with decomposed accents, which is how a Mac may save it. */
function onDisk(folder: string, name: string): string {
  const paths = [name, name.normalize('NFD')].map((spelt) => resolve(folder, spelt));
  return paths.find(existsSync) ?? paths[0];
}

export interface RecordingFiles extends Files {
  /** Every file read so far, in the order of reading. */
  used(): Scenario['inputs']['files'];
  /** Where those files are, and those read before. */
  paths(): string[];
  remarks(): string[];
  /** Frees what `whilePlanning` has kept. */
  endPlanning(): void;
}

function memoIn(made: Map<string, unknown>): Files['once'] {
  return <Value>(key: string, make: () => Value): Value => {
    if (!made.has(key)) {
      made.set(key, make());
    }
    return made.get(key) as Value;
  };
}

/** `readAlready` are the paths that the caller reads itself. */
export function createFiles(folder: string, readAlready: readonly string[] = []): RecordingFiles {
  const interim = new Map<string, unknown>();
  const used = new Map<string, Scenario['inputs']['files'][number]>();
  const remarks = new Set<string>();
  const asWritten = new Map<string, string>();
  const read = (path: string, limit: number, site: Site): { bytes: Uint8Array; name: string; sha256: string } => {
    const bytes = readLimited(path, limit, site);
    return {
      bytes,
      name: asWritten.get(path) ?? basename(path),
      sha256: createHash('sha256').update(bytes).digest('hex'),
    };
  };
  const once = memoIn(new Map());
  return {
    resolve(written, beside): string {
      const name = written.replaceAll('\\', '/');
      const path = onDisk(beside === undefined ? folder : dirname(beside), name);
      asWritten.set(path, beside === undefined ? name : posix.join(posix.dirname(asWritten.get(beside) ?? '.'), name));
      return path;
    },
    exists: existsSync,
    text: (path, site) =>
      once(`text ${path}`, (): Source => {
        const { bytes, name, sha256 } = read(path, LIMITS.textBytes, site);
        const text = sourceText(bytes);
        used.set(path, { name, sha256, ...(text.length <= LONGEST_QUOTED && { text }) });
        return fileSource(shownPath(path), text);
      }),
    bytes(path, site): Uint8Array {
      const { bytes, name, sha256 } = read(path, LIMITS.dataBytes, site);
      used.set(path, { name, sha256 });
      return bytes;
    },
    remark: (text) => void remarks.add(text),
    remarks: () => [...remarks],
    once,
    whilePlanning: memoIn(interim),
    endPlanning: () => interim.clear(),
    used: () => [...used.values()],
    paths: () => [...readAlready, ...used.keys()],
  };
}
