/** What $DATA says: the file, the rows to leave out, and how to translate times. */

import { InputError, type Place } from '../../errors/input-error.ts';
import { suggest } from '../../errors/suggest.ts';
import type { InputItem } from '../../languages/nonmem/input.ts';
import { type Option, optionsOf, unquoted, wholeNumber, wordFor } from '../../languages/nonmem/options.ts';
import { type ControlRecord, recordsNamed } from '../../languages/nonmem/records.ts';
import { fortranNumber } from './printed.ts';

/** One condition of IGNORE or ACCEPT, which compares a field as text or as a number. */
export type Filter = { readonly column: number; readonly written: string } & (
  | { readonly onText: (field: string) => boolean }
  | { readonly onNumber: (value: number) => boolean }
);

export interface Translation {
  readonly divisor: number;
  readonly decimals: number;
}

export interface DataOptions {
  readonly file: string;
  readonly place: Place;
  /** The characters that mark a line as a comment. `@` stands for any letter. */
  comments: string[];
  readonly filters: Filter[];
  /** Whether the rows that meet a filter are the ones to keep. */
  accepts?: boolean;
  /** The value of an empty field. */
  empty: number;
  /** Values that stand for 0. */
  readonly missing: number[];
  keepsBlankLines: boolean;
  /** The number of rows to read, or the column whose first run of one value they are. */
  records?: { readonly count: number } | { readonly column: number };
  /** The last year of two digits that is after 2000. */
  last20: number;
  readonly translations: { TIME?: Translation; II?: Translation };
}

const NUMERIC: Readonly<Record<string, (a: number, b: number) => boolean>> = {
  EQN: (a, b) => a === b,
  NEN: (a, b) => a !== b,
  GT: (a, b) => a > b,
  GE: (a, b) => a >= b,
  LT: (a, b) => a < b,
  LE: (a, b) => a <= b,
};
const SYMBOLS: Readonly<Record<string, string>> = { '/=': 'NE', '>': 'GT', '>=': 'GE', '<': 'LT', '<=': 'LE' };

const CONDITION =
  /^([A-Z]\w*)(?:\s*\.(EQN?|NEN?|G[TE]|L[TE])\.\s*|\s*(==?|\/=|[<>]=?)\s*|\s+)('[^']*'|"[^"]*"|[^\s'"=<>]+)$/i;

function columnOf(label: string, input: readonly InputItem[], place: Place): number {
  // A dropped column may have the name of one that is kept, which is then the one meant.
  const named = input.filter(({ names }) => names.includes(label.toUpperCase()));
  const item = named.find(({ dropped }) => !dropped) ?? named[0];
  if (!item) {
    const labels = input.flatMap(({ names }) => names);
    throw new InputError(`$INPUT has no item ${label}${suggest(label, labels)}`, place);
  }
  return input.indexOf(item);
}

function readFilter(written: string, input: readonly InputItem[], place: Place): Filter {
  const [, label, word, symbol, value] = CONDITION.exec(written) ?? [];
  if (!label) {
    throw new InputError(`expected a condition such as DOSE.GT.0, but found '${written.slice(0, 40)}'`, place);
  }
  const operator = word?.toUpperCase() ?? SYMBOLS[symbol] ?? 'EQ';
  const [column, text] = [columnOf(label, input, place), unquoted(value)];
  if (!(operator in NUMERIC)) {
    return { column, written, onText: (field) => (field === text) === (operator === 'EQ') };
  }
  const number = fortranNumber(text);
  if (Number.isNaN(number)) {
    throw new InputError(`${written} compares numbers, but '${text}' is none; .EQ. and .NE. compare text`, place);
  }
  return { column, written, onNumber: (field) => NUMERIC[operator](field, number) };
}

/** The parts of a list in brackets. Commas separate them, and so do line breaks between whole conditions. */
function listIn({ value = '' }: Option): string[] {
  const parts = (value.startsWith('(') ? value.slice(1, -1) : value).match(/(?:'[^']*'|"[^"]*"|[^,])+/g) ?? [];
  const spaced = (part: string): string => part.replace(/\s+/g, ' ').trim();
  return parts
    .flatMap((part) => (CONDITION.test(spaced(part)) ? part : part.split('\n')))
    .map(spaced)
    .filter(Boolean);
}

type Setting = (options: DataOptions, option: Option, input: readonly InputItem[]) => void;

const addFilters =
  (accepts: boolean): Setting =>
  (options, option, input) => {
    if (options.accepts === !accepts) {
      throw new InputError('$DATA may have lists to IGNORE or lists to ACCEPT, but not both', option.place);
    }
    options.accepts = accepts;
    for (const written of listIn(option)) {
      options.filters.push(readFilter(written, input, option.place));
    }
  };

function oneCharacter({ name, value = '', place }: Option): string {
  if (unquoted(value).length !== 1) {
    throw new InputError(`${name} needs one character, not '${value.slice(0, 40)}'`, place);
  }
  return unquoted(value);
}

function numberOf(text: string, { name, place }: Option): number {
  const value = fortranNumber(text);
  if (Number.isNaN(value)) {
    throw new InputError(`${name} needs a number, not '${text.slice(0, 40)}'`, place);
  }
  return value;
}

const MOST_DECIMALS = 12;

const WITH_VALUES: Readonly<Record<string, Setting>> = {
  IGNORE(options, option, input) {
    if (option.value?.startsWith('(')) {
      addFilters(false)(options, option, input);
    } else {
      options.comments.push(oneCharacter(option));
    }
  },
  ACCEPT: addFilters(true),
  NULL(options, option) {
    options.empty = numberOf(oneCharacter(option).replace(/[-+. ]/, '0'), option);
  },
  MISDAT(options, option) {
    options.missing.push(numberOf(option.value ?? '', option));
  },
  RECORDS(options, option, input) {
    const label = (option.value ?? '').replace(/^(?:IR|INDREC|INDIVIDUALRECORD)$/i, 'ID');
    options.records = /^\d/.test(label)
      ? { count: wholeNumber(option) }
      : { column: columnOf(label, input, option.place) };
  },
  LAST20(options, option) {
    options.last20 = numberOf(option.value ?? '', option);
  },
  TRANSLATE(options, option) {
    for (const part of listIn(option)) {
      const [, item, divisor, decimals = '', digits] =
        /^(TIME|II) ?\/ ?(\d*(?:\.(\d*))?)(?: ?\/ ?(\d+))?$/.exec(part.toUpperCase()) ?? [];
      if (!(Number(divisor) > 0)) {
        throw new InputError(`expected TIME/24 or II/24, say, but found '${part.slice(0, 40)}'`, option.place);
      }
      options.translations[item as 'TIME' | 'II'] = {
        divisor: Number(divisor),
        decimals: Math.min(Number(digits ?? decimals.length) || 2, MOST_DECIMALS),
      };
    }
  },
  LRECL() {},
};
const ALIASES: Readonly<Record<string, string>> = { NRECORDS: 'RECORDS', RECS: 'RECORDS', NRECS: 'RECORDS' };

/** These steer only how NONMEM copies and rereads the file. */
const IDLE = ['WIDE', 'NOWIDE', 'REWIND', 'NOREWIND', 'NOOPEN', 'FDATACSV', 'NOFDATACSV'];
const UNSUPPORTED = ['CHECKOUT', 'CHECKDATA', 'PRED_IGNORE_DATA', 'REPL'];
const OPTIONS = [...Object.keys({ ...WITH_VALUES, ...ALIASES }), 'BLANKOK', ...IDLE, ...UNSUPPORTED];

function fullName(written: string): string | undefined {
  const name = wordFor(written, OPTIONS);
  return name && (ALIASES[name] ?? name);
}

/** The file that $DATA names, as it is written. */
export function dataFileIn(records: readonly ControlRecord[]): { file: string; place: Place; options: Option[] } {
  const written = recordsNamed(records, 'DATA');
  const [first, ...options] = written.flatMap((record) =>
    optionsOf(record, (name) => (fullName(name) ?? '') in WITH_VALUES),
  );
  if (!first) {
    throw new InputError('a fit needs $DATA, with the name of a file', (written[0] ?? records[0])?.place);
  }
  const format = first.value === undefined ? options.find(({ name }) => name.startsWith('(')) : first;
  if (format) {
    throw new InputError(
      "expected the file's name, in quotes if it holds a bracket or '='; a Fortran format for its rows is not supported",
      format.place,
    );
  }
  return { file: unquoted(first.written), place: first.place, options };
}

export function readDataOptions(records: readonly ControlRecord[], input: readonly InputItem[]): DataOptions {
  const { file, place, options: written } = dataFileIn(records);
  const defaults = { empty: 0, keepsBlankLines: false, last20: 50 };
  const options: DataOptions = { file, place, comments: [], filters: [], missing: [], translations: {}, ...defaults };
  for (const given of written) {
    const joined = given.value === undefined && /^IGN[A-Z]*[^A-Z]$/.test(given.name);
    const option = joined ? { ...given, name: given.name.slice(0, -1), value: given.name.slice(-1) } : given;
    const name = fullName(option.name);
    if (name === undefined) {
      const reason = `unknown option '${option.written.slice(0, 40)}' of $DATA${suggest(option.name, OPTIONS)}`;
      throw new InputError(reason, option.place);
    }
    if (UNSUPPORTED.includes(name)) {
      throw new InputError(`the option ${name} of $DATA is not supported`, option.place);
    }
    options.keepsBlankLines ||= name === 'BLANKOK';
    WITH_VALUES[name]?.(options, option, input);
  }
  return options.comments.length > 0 ? options : { ...options, comments: ['#'] };
}
