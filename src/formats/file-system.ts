import type { Site } from '../errors/site.ts';
import type { Estimates } from './estimates/estimates.ts';

/** Why a file cannot be read, in words that can follow "cannot read FILE:". */
export interface Unreadable {
  readonly fault: string;
}

/** A file of estimates as the scenario names it. */
export interface EstimatesSource {
  readonly from: string;
  readonly analysis?: string;
}

/** Where a host keeps the user's files: on a disk, or in the memory of a page. */
export interface FileSystem {
  /** Joins paths into an absolute one, starting from the working folder. */
  resolve(...paths: string[]): string;
  relative(from: string, to: string): string;
  exists(path: string): boolean;
  /** `checkSize` is asked first, so that a file that is too large is refused without being read. */
  read(path: string, checkSize: (bytes: number) => Unreadable | undefined): Uint8Array | Unreadable;
  /** In hexadecimal digits. A string is hashed as UTF-8. */
  sha256(contents: string | Uint8Array): string;
  /** For a host that keeps estimates in place of their files, which may also hold subjects' values. */
  estimates?(source: EstimatesSource, read: () => Estimates): Estimates;
  /** For a host that may refuse a file that is no model or project, and so may hold subjects' rows. */
  checkData?(path: string, site: Site): void;
}

/** A path as messages show it: from the working folder, if it is below that. */
export function shownPath(fileSystem: FileSystem, path: string): string {
  const fromHere = fileSystem.relative('.', path);
  return fromHere.startsWith('..') ? path : fromHere;
}

export function readLimited(fileSystem: FileSystem, path: string, limit: number, site: Pick<Site, 'fail'>): Uint8Array {
  const tooLarge = { fault: `it is past the limit of ${limit / 1e6} MB` };
  const read = fileSystem.read(path, (bytes) => (bytes > limit ? tooLarge : undefined));
  return 'fault' in read ? site.fail(`cannot read ${shownPath(fileSystem, path)}: ${read.fault}`) : read;
}
