/** A control stream's data file, read as NM-TRAN reads it: by position, with its filters, dates and clock times. */

import { InputError } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { InputItem } from '../../languages/nonmem/input.ts';
import type { DataOptions, Filter } from './data-options.ts';
import { clockHours, DATE_ORDERS, dayNumber, translated } from './day-time.ts';
import { fortranNumber } from './printed.ts';

/** The records that NM-TRAN hands to NONMEM. */
export interface DataRecords {
  /** By position in $INPUT, each item's value on every record. A dropped item has none. */
  readonly columns: readonly (Float64Array | undefined)[];
  /** Each record's line in the file. */
  readonly lines: readonly number[];
}

export interface DataLayout {
  readonly input: readonly InputItem[];
  readonly options: DataOptions;
  /** The column whose runs of one value are the subjects. Without it, all the records are one subject's. */
  readonly idColumn?: number;
}

/** The fields of one line, which can say where each of them is. */
interface Line {
  readonly number: number;
  field(column: number): string;
  /** Whether every field starts with a letter, as a header's do. */
  isWords(): boolean;
  fail(column: number, reason: string): never;
}

const SEPARATOR = / *[,\t] *| +/;

function isComment(line: string, marks: readonly string[]): boolean {
  return marks.some((mark) => (mark === '@' ? /^\s*[A-Z@#]/i.test(line) : line[0] === mark));
}

function* linesIn(text: string, file: string, { input, options }: DataLayout): Generator<Line> {
  let count = 0;
  for (const [whole, line] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const number = ++count;
    // DOS editors end a file with U+001A.
    const isBlank = line.trim() === '' || line === '\x1a';
    if (whole === '' || (isBlank && !options.keepsBlankLines) || isComment(line, options.comments)) {
      continue;
    }
    const fields = line.replace(/^ +/, '').split(SEPARATOR, input.length);
    yield {
      number,
      field: (column) => fields[column] ?? '',
      isWords: () => fields.every((field) => /^"?[A-Z]/i.test(field)),
      fail(column, reason) {
        throw new InputError(reason, { file, line: number, column: column + 1 });
      },
    };
  }
}

/** NaN for text. */
function numberIn(field: string, { empty }: DataOptions): number {
  if (field === '' || field === '.') {
    return empty;
  }
  return field === '+' || field === '-' ? 0 : fortranNumber(field);
}

const SKIP_HEADER = 'if this line is a header, IGNORE=@ in $DATA skips it';

const quoted = (field: string): string => `'${field.slice(0, 40)}'`;

function meets(filter: Filter, line: Line, options: DataOptions): boolean {
  const field = line.field(filter.column);
  if ('onText' in filter) {
    return filter.onText(field);
  }
  const value = numberIn(field, options);
  if (Number.isNaN(value)) {
    const advice = line.isWords() ? SKIP_HEADER : 'leave such rows out first, with .EQ. or .NE., which compare text';
    line.fail(filter.column, `${filter.written} compares numbers, but this row has ${quoted(field)}; ${advice}`);
  }
  return filter.onNumber(value);
}

/** The lines that RECORDS, IGNORE and ACCEPT leave. */
function* keptLines(lines: Iterable<Line>, options: DataOptions): Generator<Line> {
  const { records, filters, accepts = false } = options;
  let first: Line | undefined;
  let count = 0;
  for (const line of lines) {
    first ??= line;
    if (
      records &&
      ('count' in records ? ++count > records.count : line.field(records.column) !== first.field(records.column))
    ) {
      return;
    }
    if (filters.length === 0 || filters.some((filter) => meets(filter, line, options)) === accepts) {
      yield line;
    }
  }
}

/** The position of the item with this name that is not dropped, or -1. */
export const positionOf = (input: readonly InputItem[], name: string): number =>
  input.findIndex(({ names, dropped }) => !dropped && names.includes(name));

function valueIn(line: Line, column: number, { input, options }: DataLayout): number {
  const { names } = input[column];
  const field = line.field(column);
  const isClock = (names[0] === 'TIME' || names[0] === 'II') && field.includes(':');
  const value = isClock ? clockHours(field) : numberIn(field, options);
  if (Number.isNaN(value)) {
    const advice = line.isWords()
      ? SKIP_HEADER
      : `an item that holds text needs ${names[0]}=DROP in $INPUT, or its rows need IGNORE in $DATA`;
    line.fail(
      column,
      isClock
        ? `${quoted(field)} is no clock time`
        : `${names.at(-1)} is ${quoted(field)}, which is no number; ${advice}`,
    );
  }
  if (names[0] === 'II' && (isClock || options.translations.II)) {
    return translated(value, options.translations.II);
  }
  return options.missing.includes(value) ? 0 : value;
}

function dayIn(line: Line, column: number, { input, options }: DataLayout): number {
  const [label] = input[column].names;
  const field = line.field(column);
  const day = field === '' || field === '.' ? 0 : dayNumber(field, DATE_ORDERS[label], options.last20);
  if (Number.isNaN(day)) {
    line.fail(
      column,
      `${quoted(field)} is no date in the order ${[...DATE_ORDERS[label]].join('-')}, which ${label} has`,
    );
  }
  return day;
}

/** Makes each time the hours since its subject's first record. */
function countFromFirst(times: number[], days: readonly number[], ids: readonly number[] | undefined): number[] {
  let first = 0;
  return times.map((time, row) => {
    first = ids && row > 0 && ids[row] !== ids[row - 1] ? row : first;
    return 24 * ((days[row] ?? 0) - (days[first] ?? 0)) + time - times[first];
  });
}

/** The field that a filter saw shows up an $INPUT that is out of step with the columns. */
function whyNoRows([first]: Iterable<Line>, file: string, options: DataOptions): string {
  const { filters, accepts } = options;
  const filter = first && filters.find((one) => accepts || meets(one, first, options));
  if (!filter) {
    return `${file} has no rows of data`;
  }
  const field = `${quoted(first.field(filter.column))} in column ${filter.column + 1}`;
  return `these options leave no row of ${file}: on line ${first.number}, ${filter.written} finds ${field}`;
}

/** `file` is the name that messages show. */
export function readDataRecords(text: string, file: string, layout: DataLayout): DataRecords {
  const { input, options, idColumn } = layout;
  const time = positionOf(input, 'TIME');
  // A date counts even if it is dropped, as it must be if it holds more than digits.
  const date = time < 0 ? -1 : input.findIndex(({ names }) => Object.hasOwn(DATE_ORDERS, names[0]));
  const columns = input.map(({ dropped }): number[] | undefined => (dropped ? undefined : []));
  const [lines, days]: number[][] = [[], []];
  let hasClockTimes = date >= 0;
  for (const line of keptLines(linesIn(text, file, layout), options)) {
    if (lines.length >= LIMITS.dataRows || lines.length * input.length >= LIMITS.dataCells) {
      line.fail(
        0,
        `this is past the limit of ${LIMITS.dataRows / 1e6} million rows, or ${LIMITS.dataCells / 1e6} million cells`,
      );
    }
    for (const [column, values] of columns.entries()) {
      values?.push(valueIn(line, column, layout));
    }
    if (date >= 0) {
      days.push(dayIn(line, date, layout));
    }
    hasClockTimes ||= time >= 0 && line.field(time).includes(':');
    lines.push(line.number);
  }
  if (lines.length === 0) {
    throw new InputError(whyNoRows(linesIn(text, file, layout), file, options), options.place);
  }
  const times = columns[time];
  if (times && (hasClockTimes || options.translations.TIME)) {
    const hours = hasClockTimes
      ? countFromFirst(times, days, idColumn === undefined ? undefined : columns[idColumn])
      : times;
    columns[time] = hours.map((value) => translated(value, options.translations.TIME));
  }
  return { columns: columns.map((values) => values && Float64Array.from(values)), lines };
}
