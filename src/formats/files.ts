import type { Site } from '../errors/site.ts';
import type { Source } from '../errors/source.ts';
import type { FileSystem } from './file-system.ts';

/** A file that was read, as a result records it. */
export interface InputFile {
  /** The path as the scenario wrote it. */
  readonly name: string;
  readonly sha256: string;
  /** The text of a model or project that is short enough to quote. */
  readonly text?: string;
}

/** The files that a scenario names. Each is read once, however many design points use it, and counts in the run's hash. */
export interface Files {
  readonly fileSystem: FileSystem;
  /** A path as written in the scenario, or beside another file, made absolute. */
  resolve(written: string, beside?: string): string;
  exists(path: string): boolean;
  /** An absolute path as messages show it. */
  shown(path: string): string;
  /** A model, a project or a result. An unreadable or oversized file is an error at `site`. */
  text(path: string, site: Site): Source;
  /** A data file. */
  bytes(path: string, site: Site): Uint8Array;
  /** Tells the user, once, what was made of a file. */
  remark(text: string): void;
  /** Keeps what was made from files, under a key that holds all that it depends on. */
  once<Value>(key: string, make: () => Value): Value;
  /** As `once`, for what may differ at every design point, so that only the latest are kept. */
  recent<Value>(key: string, make: () => Value): Value;
  /** As `once`, for what no plan holds on to, and which can go when every point has been planned. */
  whilePlanning<Value>(key: string, make: () => Value): Value;
}
