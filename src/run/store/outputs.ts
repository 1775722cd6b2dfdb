import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { draftPath, readJson, writeJson } from './draft.ts';

/** Lists the files that trialsim has put in the results folder: the only ones that it will ever replace or remove. */
const LIST_FILE = 'outputs.json';

/** The files of a results folder. Each appears whole or not at all. */
export interface Outputs {
  write(name: string, pieces: Iterable<string>): void;
  /** For a file that is filled along with others. If nothing is added to its header, it does not appear. */
  stream(name: string, header: string): { add(lines: string | Uint8Array): void; finish(): void };
  /** Removes what was written before and has not been written again, but for one file. */
  removeStale(except: string): void;
}

export function writtenOutputs(store: string): string[] {
  return readJson<string[]>(store, LIST_FILE) ?? [];
}

export function removeOutputs(folder: string, store: string, kept: ReadonlySet<string> = new Set()): void {
  const written = writtenOutputs(store);
  for (const name of written) if (!kept.has(name)) rmSync(join(folder, basename(name)), { force: true });
  if (written.length > 0)
    writeJson(
      store,
      LIST_FILE,
      written.filter((name) => kept.has(name)),
    );
}

function moveAside(file: string): string {
  let aside = `${file}.kept`;
  for (let copy = 2; existsSync(aside); copy++) aside = `${file}.kept${copy}`;
  renameSync(file, aside);
  return aside;
}

export function openOutputs(folder: string, store: string, onNote?: (note: string) => void): Outputs {
  mkdirSync(store, { recursive: true });
  const fresh = new Set<string>();
  function publish(draft: string, name: string): void {
    const file = join(folder, name);
    const written = writtenOutputs(store);
    if (!written.includes(name)) {
      if (existsSync(file)) {
        const aside = moveAside(file);
        onNote?.(`${file} was not written by trialsim, and is kept as ${basename(aside)}`);
      }
      writeJson(store, LIST_FILE, [...written, name]);
    }
    renameSync(draft, file);
    fresh.add(name);
  }
  return {
    write(name, pieces): void {
      const draft = draftPath(store);
      for (const piece of pieces) appendFileSync(draft, piece);
      publish(draft, name);
    },
    stream(name, header) {
      const draft = draftPath(store);
      let begun = false;
      return {
        add(lines): void {
          if (lines.length === 0) return;
          if (!begun) appendFileSync(draft, header);
          begun = true;
          appendFileSync(draft, lines);
        },
        finish(): void {
          if (begun) publish(draft, name);
        },
      };
    },
    removeStale: (except) => removeOutputs(folder, store, new Set([...fresh, except])),
  };
}
