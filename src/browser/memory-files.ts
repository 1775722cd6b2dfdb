import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { relative, resolve } from 'pathe';
import type { FileSystem } from '../formats/file-system.ts';

/** The contents of files by their paths, such as `trial.yaml` and `models/pk.txt`. */
export type FileContents = Readonly<Record<string, string | Uint8Array>>;

const bytesOf = (contents: string | Uint8Array): Uint8Array =>
  typeof contents === 'string' ? utf8ToBytes(contents) : contents;

/** A file system that holds just these files, and whose working folder is its root. */
export function memoryFileSystem(contents: FileContents): FileSystem {
  const absolute = (...paths: string[]): string => resolve('/', ...paths);
  const files = new Map(Object.entries(contents).map(([path, file]) => [absolute(path), bytesOf(file)]));
  return {
    resolve: absolute,
    relative: (from, to) => relative(absolute(from), absolute(to)),
    exists: (path) => [...files.keys()].some((file) => file === path || file.startsWith(`${path}/`)),
    read(path, checkSize) {
      const bytes = files.get(path);
      return bytes ? (checkSize(bytes.length) ?? bytes) : { fault: 'there is no such file' };
    },
    // The browser's own digest is asynchronous, and planning is not.
    sha256: (hashed) => bytesToHex(sha256(bytesOf(hashed))),
  };
}
