import { basename, dirname, join } from 'pathe';
import { LIMITS } from '../errors/limits.ts';
import type { Site } from '../errors/site.ts';
import { fileSource, type Source } from '../errors/source.ts';
import { BoundedCache, remembered } from '../numerics/cache.ts';
import { type FileSystem, readLimited, shownPath } from './file-system.ts';
import type { Files, InputFile } from './files.ts';
import { sourceText } from './text.ts';

/** Larger files are recorded in a result by their hash alone. */
const LONGEST_QUOTED = 50_000;
const RECENT_KEPT = 256;

/** Linux tells a file name with composed accents from one with decomposed accents, which is how a Mac may save it. */
function spellingThatExists(fileSystem: FileSystem, folder: string, name: string): string {
  const paths = [name, name.normalize('NFD')].map((spelt) => fileSystem.resolve(folder, spelt));
  return paths.find((path) => fileSystem.exists(path)) ?? paths[0];
}

/** Files that remember what was read from them, for the run's hash and its record of inputs. */
export interface RecordingFiles extends Files {
  /** Every file read so far, in the order of reading. */
  used(): InputFile[];
  /** The absolute paths of those files, and of those that the caller read itself. */
  paths(): string[];
  remarks(): string[];
  /** Frees what `whilePlanning` has kept. */
  endPlanning(): void;
}

function memoIn(made: Map<string, unknown>): Files['once'] {
  return <Value>(key: string, make: () => Value): Value => remembered(made, key, make) as Value;
}

/** Written paths start from `folder`. `readAlready` are the paths that the caller reads itself. */
export function createFiles(
  fileSystem: FileSystem,
  folder: string,
  readAlready: readonly string[] = [],
): RecordingFiles {
  const interim = new Map<string, unknown>();
  const used = new Map<string, InputFile>();
  const remarks = new Set<string>();
  const asWritten = new Map<string, string>();
  const read = (path: string, limit: number, site: Site): { bytes: Uint8Array; name: string; sha256: string } => {
    const bytes = readLimited(fileSystem, path, limit, site);
    return { bytes, name: asWritten.get(path) ?? basename(path), sha256: fileSystem.sha256(bytes) };
  };
  const once = memoIn(new Map());
  const recent = new BoundedCache<unknown>(RECENT_KEPT);
  return {
    resolve(written, beside): string {
      const name = written.replaceAll('\\', '/');
      const path = spellingThatExists(
        fileSystem,
        beside === undefined ? folder : fileSystem.resolve(beside, '..'),
        name,
      );
      asWritten.set(path, beside === undefined ? name : join(dirname(asWritten.get(beside) ?? '.'), name));
      return path;
    },
    fileSystem,
    exists: (path) => fileSystem.exists(path),
    shown: (path) => shownPath(fileSystem, path),
    text: (path, site) =>
      once(`text ${path}`, (): Source => {
        const { bytes, name, sha256 } = read(path, LIMITS.textBytes, site);
        const text = sourceText(bytes);
        used.set(path, { name, sha256, ...(text.length <= LONGEST_QUOTED && { text }) });
        return fileSource(shownPath(fileSystem, path), text);
      }),
    bytes(path, site): Uint8Array {
      fileSystem.checkData?.(path, site);
      const { bytes, name, sha256 } = read(path, LIMITS.dataBytes, site);
      used.set(path, { name, sha256 });
      return bytes;
    },
    remark: (text) => void remarks.add(text),
    remarks: () => [...remarks],
    once,
    recent: <Value>(key: string, make: () => Value): Value => recent.get(key, make) as Value,
    whilePlanning: memoIn(interim),
    endPlanning: () => interim.clear(),
    used: () => [...used.values()],
    paths: () => [...readAlready, ...used.keys()],
  };
}
