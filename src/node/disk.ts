import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { FileSystem } from '../formats/file-system.ts';

const READ_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EACCES: 'permission is denied',
};

export const sha256: FileSystem['sha256'] = (contents) => createHash('sha256').update(contents).digest('hex');

/** The files of this machine. */
export const DISK: FileSystem = {
  resolve,
  relative,
  exists: existsSync,
  read(path, checkSize) {
    try {
      const stats = statSync(path);
      return stats.isFile() ? (checkSize(stats.size) ?? readFileSync(path)) : { fault: 'it is not a file' };
    } catch (error) {
      const { code = '', message } = error as NodeJS.ErrnoException;
      return { fault: READ_FAULTS[code] ?? message };
    }
  },
  sha256,
};
