import Papa from 'papaparse';
import { InputError } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import { isNumber } from './cells.ts';

/** Hands over a file's rows, as trimmed cells, until `visit` returns false. Empty rows are passed over. */
export type RowReader = (visit: (cells: string[], line: number) => boolean) => void;

export interface Sheet {
  readonly file: string;
  /** The character between cells. A workbook has none. */
  readonly delimiter?: string;
  readonly read: RowReader;
}

const SPACES = ' ';
/** In order of preference, since a comma may be a decimal mark in a file that any of the others separates. */
const DELIMITERS = [';', '\t', '|', ','];
const SAMPLE_CHARACTERS = 100_000;
const SAMPLE_ROWS = 200;

export const isBlank = (cells: readonly string[]): boolean => cells.every((cell) => cell === '');

const lineEndOf = (text: string): '\n' | '\r' => (text.includes('\n') ? '\n' : '\r');

function readSpaced(text: string): RowReader {
  return (visit) => {
    let line = 0;
    for (const [, row] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
      line++;
      const cells = Array.from(row.matchAll(/"([^"]*)"|\S+/g), ([bare, quoted]) => (quoted ?? bare).trim());
      if (cells.length > 0 && !visit(cells, line)) {
        return;
      }
    }
  };
}

function readDelimited(file: string, text: string, delimiter: string): RowReader {
  return (visit) => {
    let next = 1;
    Papa.parse<string[]>(text, {
      delimiter,
      newline: lineEndOf(text),
      // The fast mode would hold every line of the file at once.
      fastMode: false,
      step({ data, errors }, parser): void {
        const line = next++;
        if (errors.length > 0) {
          throw new InputError('a quotation mark in this row is not closed', { file, line, column: 1 });
        }
        for (const cell of data) {
          if (cell.includes('\n')) {
            next += cell.split('\n').length - 1;
          }
        }
        // The parser sees no quotes in a cell that is padded.
        const cells = data.map((cell) => (cell[0] === ' ' ? cell.trim().replace(/^"(.*)"$/, '$1') : cell).trim());
        if (!isBlank(cells) && !visit(cells, line)) {
          parser.abort();
        }
      },
    });
  };
}

const readerFor = (file: string, text: string, delimiter: string): RowReader =>
  delimiter === SPACES ? readSpaced(text) : readDelimited(file, text, delimiter);

export function firstRows(read: RowReader): { cells: string[]; line: number }[] {
  const rows: { cells: string[]; line: number }[] = [];
  read((cells, line) => rows.push({ cells, line }) < SAMPLE_ROWS);
  return rows;
}

/** The commonest number of cells in a row, and how many rows have it. */
export function usualWidth(widths: readonly number[]): { width: number; rows: number } {
  const counts = new Map<number, number>();
  for (const width of widths) {
    counts.set(width, (counts.get(width) ?? 0) + 1);
  }
  const [width, rows] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [0, 0];
  return { width, rows };
}

/** The library's own guess is misled by a title and by decimal commas, and knows no runs of spaces. */
function findDelimiter(file: string, text: string): string {
  const sample = text
    .slice(0, SAMPLE_CHARACTERS)
    .replace(/"[^"\r\n]*"/g, 'x')
    .replaceAll('"', '');
  const rowsBy = (delimiter: string): string[][] =>
    firstRows(readerFor(file, sample, delimiter)).flatMap(({ cells }) => (cells[0].startsWith('#') ? [] : [cells]));
  const splitsRows = (delimiter: string): boolean => {
    const widths = rowsBy(delimiter).map(({ length }) => length);
    const { width, rows } = usualWidth(widths);
    // Spaces separate numbers with decimal commas if they split every row and commas do not.
    return width > 1 && (delimiter !== ',' || rows === widths.length || !/\d,\d+ +-?\d|\d +-?\d+,\d/.test(sample));
  };
  // A sign that only stands in a column of notes splits the rows too, but leaves their numbers stuck together.
  const numbersBy = (delimiter: string): number => rowsBy(delimiter).flat().filter(isNumber).length;
  const [best] = DELIMITERS.filter(splitsRows).sort((a, b) => numbersBy(b) - numbersBy(a));
  return best ?? (splitsRows(SPACES) ? SPACES : ';');
}

/** The parser holds all the cells of a line at once. */
function checkLineLengths(file: string, text: string): void {
  const lineEnd = lineEndOf(text);
  for (let start = 0, line = 1; text.length - start > LIMITS.textBytes; line++) {
    const end = text.indexOf(lineEnd, start);
    if (end < 0 || end - start > LIMITS.textBytes) {
      throw new InputError(`this line is past the limit of ${LIMITS.textBytes / 1e6} MB`, { file, line, column: 1 });
    }
    start = end + 1;
  }
}

export function textSheet(file: string, whole: string): Sheet {
  // Programs from the days of DOS end a file with Ctrl-Z.
  const text = whole.endsWith('\x1a') ? whole.slice(0, -1) : whole;
  checkLineLengths(file, text);
  const delimiter = findDelimiter(file, text);
  return { file, delimiter, read: readerFor(file, text, delimiter) };
}
