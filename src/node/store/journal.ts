import { randomBytes } from 'node:crypto';
import { appendFileSync, closeSync, constants, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { InputError } from '../../errors/input-error.ts';
import type { Journal, JournalEntry } from '../../run/journal.ts';
import { replaceFile } from './draft.ts';
import { encodeFrame, type JournalFrame, listFrames, readFrame } from './frames.ts';

export const JOURNAL_ENDING = '.journal';
const ORIGIN = 'origin';

/** The first frame of every file: which run it belongs to, and what computed it. */
export interface Origin {
  readonly hash: string;
  readonly node: string;
  readonly architecture: string;
}

/**
 * A journal in a folder. Every process appends to a new file of its own and reads those of the others, so no process
 * can damage what another wrote, and a torn end needs no repair.
 */
export interface FolderJournal extends Journal {
  /** The origins of the files that were there when the journal was opened. */
  readonly origins: readonly Origin[];
}

export function thisOrigin(hash: string): Origin {
  return { hash, node: process.versions.node, architecture: process.arch };
}

/** A journal file's origin, or undefined if the file was cut off within its first frame. */
export function readOrigin(file: string): Origin | undefined {
  for (const [name, frame] of listFrames(file)) {
    const payload = name === ORIGIN ? readFrame(frame) : undefined;
    return payload && JSON.parse(payload.toString());
  }
  return undefined;
}

/** Appends without ever creating the file: a journal that a later run has removed must stay removed. */
function append(file: string, bytes: Uint8Array): void {
  const descriptor = openSync(file, constants.O_WRONLY | constants.O_APPEND);
  try {
    appendFileSync(descriptor, bytes);
  } finally {
    closeSync(descriptor);
  }
}

function originFrame(hash: string): Buffer {
  return encodeFrame(ORIGIN, 0, Buffer.from(JSON.stringify(thisOrigin(hash))));
}

/** The bytes of a journal file with one entry, for a value that is replaced again and again. */
export function journalOf<Value>(hash: string, { name, count }: JournalEntry<Value>, value: Value): Buffer {
  return Buffer.concat([originFrame(hash), encodeFrame(name, count, serialize(value))]);
}

/** Opens the files in `folder`. What is written goes to a file whose name starts with `part`, begun in `drafts`. */
export function openJournal(folder: string, hash: string, part: string, drafts: string = folder): FolderJournal {
  const frames = new Map<string, JournalFrame[]>();
  const remember = (name: string, frame: JournalFrame): void =>
    void frames.set(name, frames.get(name)?.concat(frame) ?? [frame]);
  const origins: Origin[] = [];
  for (const fileName of readdirSync(folder).sort()) {
    const file = join(folder, fileName);
    const origin = fileName.endsWith(JOURNAL_ENDING) ? readOrigin(file) : undefined;
    if (!origin) {
      continue;
    }
    if (origin.hash !== hash) {
      throw new InputError(`${file} comes from other inputs, another seed or another build of trialsim; take it away`);
    }
    origins.push(origin);
    for (const [name, frame] of listFrames(file)) {
      remember(name, frame);
    }
  }

  const file = join(folder, `${part}.${randomBytes(4).toString('hex')}${JOURNAL_ENDING}`);
  let size = 0;

  function payloadOf({ name, count }: JournalEntry<unknown>, least = count): Buffer | undefined {
    const candidates = (frames.get(name) ?? []).filter((frame) => frame.count >= least && frame.count <= count);
    for (const frame of candidates.sort((a, b) => b.count - a.count)) {
      const payload = readFrame(frame);
      if (payload) {
        return payload;
      }
    }
    return undefined;
  }

  const decode = <Value>(payload: Buffer | undefined): Value | undefined => payload && deserialize(payload);
  return {
    origins,
    has: (entry) => payloadOf(entry) !== undefined,
    read: (entry) => decode(payloadOf(entry)),
    readAtMost: (entry) => decode(payloadOf(entry, 0)),
    write({ name, count }, value): void {
      if (size === 0) {
        const origin = originFrame(hash);
        replaceFile(drafts, file, origin);
        size = origin.length;
      }
      const bytes = encodeFrame(name, count, serialize(value));
      append(file, bytes);
      remember(name, { file, start: size, length: bytes.length, count });
      size += bytes.length;
    },
  };
}

/** Major versions of Node, and processors, differ in the last digit of functions such as `Math.pow`. */
export function refuseUnlike(origins: readonly Origin[]): void {
  const kinds = new Set(origins.map(({ node, architecture }) => `Node ${node.split('.')[0]} on ${architecture}`));
  if (kinds.size >= 2) {
    throw new InputError(
      `this run would mix replicates from ${[...kinds].join(' and ')}, whose arithmetic can differ in the last digits; ` +
        'keep to one, start afresh with another --out, or accept the mixture with --force',
    );
  }
}
