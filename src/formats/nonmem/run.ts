/** A NONMEM run's files: its stream, and the results beside it that have the same stem. */

import { basename, extname } from 'pathe';
import { InputError } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Site } from '../../errors/site.ts';
import { fileSource, type Source } from '../../errors/source.ts';
import { optionsOf, unquoted, wordFor } from '../../languages/nonmem/options.ts';
import { type ControlRecord, isControlStream, readRecords, recordsNamed } from '../../languages/nonmem/records.ts';
import type { Files } from '../files.ts';
import { decodeText } from '../text.ts';
import { readListing } from './listing.ts';
import type { PrintedStep, ProblemChoice } from './printed.ts';
import { readExt, tableColumn } from './tables.ts';

const LISTINGS = ['lst', 'res'];
const STREAMS = ['ctl', 'mod', 'nmctl', 'con'];

/** Files with these endings are told by them. A scenario may quote a whole stream. */
const OTHER_KINDS = ['yaml', 'yml', 'json', 'mlxtran', 'csv', 'tsv', 'xlsx', 'ext'];

const endingOf = (path: string): string => extname(path).slice(1).toLowerCase();

/** Whether NONMEM wrote the file, to judge by its name. */
export const isResultFile = (path: string): boolean => ['ext', ...LISTINGS].includes(endingOf(path));

/** Whether a file holds a control stream, or is a listing that begins with one. A file that cannot be read does not. */
export function isStreamFile(path: string, { fileSystem }: Pick<Files, 'fileSystem'>): boolean {
  if (OTHER_KINDS.includes(endingOf(path))) {
    return false;
  }
  const bytes = fileSystem.read(path, (size) => (size > LIMITS.textBytes ? { fault: 'it is no stream' } : undefined));
  if ('fault' in bytes || !bytes.includes('$'.charCodeAt(0))) {
    return false;
  }
  const text = decodeText(bytes);
  return isControlStream(text) && !/^model[ \t]*:/m.test(text);
}

/** Results may be larger than the limit of a model's text, and no result quotes them. */
const resultText = (path: string, site: Site, files: Files): Source =>
  fileSource(files.shown(path), decodeText(files.bytes(path, site)));

/** The results that lie beside a stream, if there are any. */
export const resultBeside = (path: string, files: Files): string | undefined =>
  sibling(path, ['ext', ...LISTINGS], files);

/** The file with this one's stem and the first of the endings that exists, in either letter case. */
function sibling(path: string, endings: readonly string[], files: Files): string | undefined {
  const stem = basename(path, extname(path));
  return endings
    .flatMap((ending) => [ending, ending.toUpperCase()])
    .map((ending) => files.resolve(`${stem}.${ending}`, path))
    .find((file) => files.exists(file));
}

export interface PrintedRun extends PrintedStep {
  /** The file that the estimates are from, as messages show it. */
  readonly file: string;
}

function readPrinted(path: string, choice: ProblemChoice, site: Site, files: Files): PrintedRun {
  const source = resultText(path, site, files);
  const beside = (ending: string): Source | undefined => {
    const file = sibling(path, [ending], files);
    return file === undefined ? undefined : resultText(file, site, files);
  };
  const step = endingOf(path) === 'ext' ? readExt(source, beside, choice) : readListing(source, choice);
  return { ...step, file: files.shown(path) };
}

/** Runs `read`, and gives the InputError that it throws in place of its value. */
export function attempt<Value>(read: () => Value): Value | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) {
      return error;
    }
    throw error;
  }
}

/**
 * What the run of a stream printed, or nothing if it was never run: the `.ext`, or else the listing. A `.cov` is often
 * not passed on, and the listing's covariances then serve. `path` may also be one of those results itself.
 */
export function printedRun(path: string, site: Site, files: Files): PrintedRun | undefined {
  const own = endingOf(path);
  const choice = own === 'ext' ? 'last' : 'first';
  const [ext, listing] = [['ext'], LISTINGS].map((endings) =>
    endings.includes(own) ? path : sibling(path, endings, files),
  );
  const read = (file?: string): PrintedRun | InputError | undefined =>
    file === undefined ? undefined : attempt(() => readPrinted(file, choice, site, files));
  const [fromExt, fromListing] = [read(ext), read(listing)];
  const [precise, listed] = [fromExt, fromListing].map((run) => (run instanceof InputError ? undefined : run));
  const agree =
    precise &&
    listed &&
    [...listed.values].every(([name, value]) => roundsTo(precise.values.get(name), value, listed.digits));
  if (agree) {
    const [a, b = a] = precise.errors.keys();
    const lacksCorrelations = a === undefined || Number.isNaN(precise.correlation(a, b));
    const { errors, correlation, rounding } = lacksCorrelations && listed.errors.size > 0 ? listed : precise;
    return { ...precise, errors, correlation, rounding, recordCount: listed.recordCount };
  }
  if (precise && listed && !isResultFile(path)) {
    files.remark(`${precise.file} and ${listed.file} hold different estimates; the first is used.`);
  }
  const named = isResultFile(path) ? (own === 'ext' ? fromExt : fromListing) : undefined;
  const found = named ?? precise ?? listed ?? fromExt ?? fromListing;
  if (found instanceof InputError) {
    throw found;
  }
  return found;
}

/** Whether a value is printed so, with that many significant digits. */
export function roundsTo(value: number | undefined, printed: number, digits: number): boolean {
  const lastPlace = 10 ** (Math.floor(Math.log10(Math.abs(printed))) + 1 - digits);
  return Math.abs(Number(value) - printed) <= 0.51 * lastPlace;
}

/** The records of the stream that gave a result: those that its listing repeats, or else those of a stream beside it. */
export function streamOfResult(path: string, site: Site, files: Files): ControlRecord[] | undefined {
  const listing = endingOf(path) === 'ext' ? sibling(path, LISTINGS, files) : path;
  for (const file of [listing, sibling(path, STREAMS, files)]) {
    const records = file === undefined ? [] : attempt(() => readRecords(resultText(file, site, files)));
    if (!(records instanceof InputError) && records.length > 0) {
      return records;
    }
  }
  return undefined;
}

/** The PRED of every record, from the first of the stream's tables that has it for so many records. */
export function tabulatedPredictions(
  records: readonly ControlRecord[],
  recordCount: number,
  { path, site, files }: { path: string; site: Site; files: Files },
): { table: string; values: number[] } | undefined {
  const isFile = (name: string): boolean => wordFor(name, ['FILE']) !== undefined;
  for (const record of recordsNamed(records, 'TABLE')) {
    const options = attempt(() => optionsOf(record, isFile));
    const table = options instanceof InputError ? undefined : options.find(({ name }) => isFile(name))?.value;
    const file = table && files.resolve(unquoted(table), path);
    const values = file && files.exists(file) ? tableColumn(resultText(file, site, files), 'PRED') : undefined;
    if (table && values?.length === recordCount) {
      return { table: unquoted(table), values };
    }
  }
  return undefined;
}
