import { InputError } from '../errors/input-error.ts';
import { RunError } from '../errors/run-error.ts';

export type Stream = 'stdout' | 'stderr';

let output = (stream: Stream, text: string): void => void process[stream].write(text);

/** For a worker thread, whose own streams hold their text back for as long as it computes. */
export function redirectOutput(write: typeof output): void {
  output = write;
}

/** Everything but the answer itself goes to standard error. */
export function say(message: string): void {
  output('stderr', `${message}\n`);
}

export function printPieces(pieces: Iterable<string>): void {
  for (const piece of pieces) {
    output('stdout', piece);
  }
}

export function print(text: string): void {
  printPieces([text.endsWith('\n') ? text : `${text}\n`]);
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** Two columns, the second aligned. */
export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, text]) => `  ${label.padEnd(width)}  ${text}`.trimEnd()).join('\n');
}

const NO_ROOM = ['ENOSPC', 'EDQUOT', 'EFBIG'];

function describe(error: unknown): string {
  if (error instanceof InputError && error.place) {
    return error.message;
  }
  if (error instanceof InputError || error instanceof RunError) {
    return `trialsim: ${error.message}`;
  }
  const { code = '', syscall, message = error } = error as NodeJS.ErrnoException;
  if (NO_ROOM.includes(code)) {
    return `trialsim: there is no room to write (${message}). Make some, and give the same command to carry on.`;
  }
  if (syscall) {
    return `trialsim: ${message}`;
  }
  return `trialsim: internal error: ${message}. With TRIALSIM_DEBUG=1 it shows where, for a bug report.`;
}

export function reportError(error: unknown): void {
  say(describe(error));
  if (process.env.TRIALSIM_DEBUG) {
    say(`${(error as Error).stack}`);
  }
  process.exitCode = error instanceof InputError ? 2 : 1;
}
