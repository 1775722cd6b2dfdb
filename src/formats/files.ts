import type { Site } from '../errors/site.ts';
import type { Source } from '../errors/source.ts';

/** The files that a scenario names. Each is read once, however many design points use it, and counts in the run's hash. */
export interface Files {
  /** A path as written in the scenario, or beside another file, made absolute. */
  resolve(written: string, beside?: string): string;
  exists(path: string): boolean;
  /** A model, a project or a result. An unreadable or oversized file is an error at `site`. */
  text(path: string, site: Site): Source;
  /** A data file. */
  bytes(path: string, site: Site): Uint8Array;
  /** Tells the user, once, what was made of a file. */
  remark(text: string): void;
  /** Keeps what was made from files, under a key that holds all that it depends on. */
  once<Value>(key: string, make: () => Value): Value;
  /** As `once`, for what no plan holds on to, and which can go when every point has been planned. */
  whilePlanning<Value>(key: string, make: () => Value): Value;
}
