/** Splits a control stream into its records. */
import { InputError, type Place } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { nearest } from '../../errors/suggest.ts';

/** The records that the model, its data or its fit are read from. */
const READ = [
  ...['PROBLEM', 'INPUT', 'DATA', 'SUBROUTINES', 'MODEL', 'ABBREVIATED', 'CONTR', 'ESTIMATION', 'SIMULATION'],
  ...['PRED', 'PK', 'DES', 'ERROR', 'MIX', 'INFN', 'THETA', 'OMEGA', 'SIGMA'],
  ...['PRIOR', 'THETAP', 'THETAPV', 'OMEGAP', 'OMEGAPD', 'SIGMAP', 'SIGMAPD'],
] as const;

/** The records that steer only NONMEM's memory, searches and output, or ask for a further task. */
const ACCEPTED = [
  ...['SIZES', 'TABLE', 'COVARIANCE', 'ETAS', 'PHIS', 'SCATTERPLOT', 'WARNINGS', 'DEFAULT', 'FORMAT', 'TOL'],
  ...['NONPARAMETRIC', 'DESIGN', 'CHAIN', 'RCOV', 'RCOVI'],
] as const;

const BAYESIAN_PRIOR = 'the only prior that can be read is NWPRI';
const EQUILIBRIUM = 'a compartment needs a differential equation, and cannot be in equilibrium';

/** Why each of the other records cannot be honoured. */
const REFUSED: Readonly<Record<string, string>> = {
  MSFI: "it takes the parameters from NONMEM's binary file; write them in $THETA, $OMEGA and $SIGMA",
  LEVEL: 'random effects cannot be shared by several subjects',
  AES: EQUILIBRIUM,
  AESINITIAL: EQUILIBRIUM,
  BIND: "it changes which record's items an additional or lagged dose sees",
  THETAI: 'write the transformation of the THETAs in the code',
  THETAR: 'write the transformation of the THETAs in the code',
  ANNEAL: 'it lets SAEM move variances that the stream fixes',
  SUPER: 'only the first $PROBLEM is read',
  INCLUDE: "put the file's text in its place",
  INDEX: 'it serves subroutines in Fortran',
  OMIT: 'it serves raw data averages',
  OLKJDF: BAYESIAN_PRIOR,
  SLKJDF: BAYESIAN_PRIOR,
  OVARF: BAYESIAN_PRIOR,
  SVARF: BAYESIAN_PRIOR,
  TTDF: BAYESIAN_PRIOR,
};

export type RecordName = (typeof READ)[number] | (typeof ACCEPTED)[number];

const NAMES: readonly string[] = [...READ, ...ACCEPTED, ...Object.keys(REFUSED)];

/** Spellings that are no start of a record's name. They may be cut short in turn. */
const ALIASES: Readonly<Record<string, RecordName>> = {
  SUBS: 'SUBROUTINES',
  INPT: 'INPUT',
  INFILE: 'DATA',
  THTA: 'THETA',
  THETAS: 'THETA',
  OMEGAS: 'OMEGA',
  SIGMAS: 'SIGMA',
  ESTM: 'ESTIMATION',
  ESTIMATE: 'ESTIMATION',
  SIML: 'SIMULATION',
  SIMULATE: 'SIMULATION',
  COVR: 'COVARIANCE',
  TABLES: 'TABLE',
  SCATTERPLOTS: 'SCATTERPLOT',
  SCATTERGRAMS: 'SCATTERPLOT',
  SCATTERS: 'SCATTERPLOT',
};

export type CodeRecord = 'PRED' | 'PK' | 'DES' | 'ERROR' | 'MIX' | 'INFN';

export const CODE_RECORDS: readonly RecordName[] = ['PRED', 'PK', 'DES', 'ERROR', 'MIX', 'INFN'];

export interface ControlRecord {
  readonly name: RecordName;
  readonly place: Place;
  /** What follows the name. Comments, and each `&` with its line break, are blanked, so that offsets hold. */
  readonly body: Source;
  /** The same text with its comments. */
  readonly written: string;
}

const RECORD_START = /^[^\S\r\n]*\$([A-Za-z]+)/gm;

/** A listing repeats its stream up to the first of these lines. A front end may put its own banner first. */
const END_OF_ECHO =
  /^[^;\r\n]?[ \t]*(?:\*+\r?\n\*+ +SYSTEM INFORMATION|NM-TRAN MESSAGES|WARNINGS AND ERRORS|License Registered|NONLINEAR MIXED EFFECTS MODEL PROGRAM)/m;

/** Whether `written` is the word, or the word cut to three letters or more. Both are in upper case. */
export function abbreviates(written: string, word: string): boolean {
  return word.startsWith(written) && written.length >= Math.min(3, word.length);
}

function fullName(written: string): string | undefined {
  const among = [...NAMES, ...Object.keys(ALIASES)];
  const found = among.includes(written) ? written : among.find((name) => abbreviates(written, name));
  return found && (ALIASES[found] ?? found);
}

/** Whether a line starts with $PROBLEM, or two lines start with the name of a record. */
export function isControlStream(text: string): boolean {
  const names = Array.from(text.matchAll(RECORD_START), (match) => fullName(match[1].toUpperCase()));
  return names.includes('PROBLEM') || names.filter((name) => name !== undefined).length >= 2;
}

/**
 * The records of the first $PROBLEM, in order. If another problem follows, its $PROBLEM is the last record. The text
 * may also be a listing that starts with its stream.
 */
export function readRecords(source: Source): ControlRecord[] {
  const echoEnd = source.text.search(END_OF_ECHO);
  const text = echoEnd < 0 ? source.text : source.text.slice(0, echoEnd);
  const starts = [...text.matchAll(RECORD_START)];
  // A listing starts with the date and time.
  const stray = blankComments(text.slice(0, starts[0]?.index).replace(/^.*\d:\d\d.*/, blank), true).search(/\S/);
  if (stray >= 0 && echoEnd < 0) {
    throw new InputError(
      "this is in no record: a record starts with '$', and a comment with ';'",
      source.placeAt(stray),
    );
  }
  const records: ControlRecord[] = [];
  let problems = 0;
  for (const [at, match] of starts.entries()) {
    const from = match.index + match[0].length;
    const place = source.placeAt(from - match[1].length - 1);
    const name = recordName(match[1].toUpperCase(), place);
    const written = text.slice(from, starts[at + 1]?.index);
    const body = {
      text: blankComments(written, CODE_RECORDS.includes(name)),
      placeAt: (offset: number): Place => source.placeAt(from + offset),
    };
    records.push({ name, place, body, written });
    if (name === 'PROBLEM' && ++problems === 2) {
      break;
    }
  }
  return records;
}

/** Of a listing only the stream at its top, with the line that ends it. The rest may print the data. */
export function streamPart(text: string): string {
  const end = END_OF_ECHO.exec(text);
  return end ? text.slice(0, end.index + end[0].length) : text;
}

export function recordsNamed(records: readonly ControlRecord[], name: RecordName): ControlRecord[] {
  return records.filter((record) => record.name === name);
}

function recordName(written: string, place: Place): RecordName {
  const name = fullName(written);
  if (name === undefined) {
    const meant = nearest(written, NAMES);
    throw new InputError(`unknown record $${written.slice(0, 40)}${meant ? `; did you mean $${meant}?` : ''}`, place);
  }
  if (name in REFUSED) {
    throw new InputError(`$${name} is not supported: ${REFUSED[name]}`, place);
  }
  return name as RecordName;
}

const blank = (text: string): string => ' '.repeat(text.length);

/** Outside code, a semicolon between quotes is part of a file's name. DOS editors end a file with U+001A. */
function blankComments(text: string, isCode: boolean): string {
  return text
    .replace(isCode ? /;.*/g : /'[^'\r\n]*'|"[^"\r\n]*"|;.*/g, (part) => (part[0] === ';' ? blank(part) : part))
    .replace(/&[ \t]*(?:\r\n?|\n)/g, blank)
    .replaceAll('\x1a', ' ');
}
