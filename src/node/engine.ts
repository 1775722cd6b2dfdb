import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

/**
 * The engine is the one script that holds the library and the work of every thread. Compiling it would be half of a
 * small run, so the build keeps V8's bytecode beside it. Another Node finds no bytecode of its own, and compiles.
 */
export const ENGINE_FILE = 'engine.js';
export const BYTECODE_FILE = `engine-${process.version}-${process.platform}-${process.arch}.bytecode`;

export interface Engine {
  readonly script: Script;
  /** For each entry point, the function that runs its module and gives its exports. */
  readonly entries: Readonly<Record<string, () => unknown>>;
}

export function loadEngine(folder: string): Engine {
  const [filename, bytecode] = [join(folder, ENGINE_FILE), join(folder, BYTECODE_FILE)];
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  const entries = {};
  script.runInThisContext()(entries, createRequire(filename), pathToFileURL(filename).href);
  return { script, entries };
}
