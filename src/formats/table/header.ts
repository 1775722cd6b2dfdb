import { InputError } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import { isErrorCell, isMissing, isNumber } from './cells.ts';
import { firstRows, type Sheet, usualWidth } from './rows.ts';

type RowTest = (cells: readonly string[]) => boolean;

export interface Header {
  readonly line: number;
  /** The columns' names. A column without one, such as R's row names, has the empty string. */
  readonly names: readonly string[];
  /** The header's cells as written, by which a repeat of the header further down is recognised. */
  readonly cells: readonly string[];
  isComment: RowTest;
  /** Tells the rows that the first named column sets aside, given the name that this column goes by. */
  flagRule(name: string): RowTest;
}

const FLAG_COLUMN = /^(c|comment)$/i;
const FAMILIAR = /^[#@ ]*(id|time|dv|y|amt|group)$/i;

/** A spreadsheet's `#N/A` or `#REF!` starts no comment. */
const hasHash = (cell: string): boolean => cell[0] === '#' && !isMissing(cell) && !isErrorCell(cell);

/** A name as it is seen. A zero-width space, or a second byte-order mark, would cost a column its role. */
const visible = (cell: string): string =>
  cell
    .normalize()
    .replace(/\p{Cf}/gu, '')
    .replaceAll('\u00a0', ' ')
    .trim();

const isFlag = (cell: string): boolean => /^\p{L}/u.test(cell) && cell !== 'NA';

const filled = (cells: readonly string[]): number => cells.filter((cell) => cell !== '').length;
const usedWidth = (cells: readonly string[]): number => cells.findLastIndex((cell) => cell !== '') + 1;

/** NONMEM's header starts with `#` or `C`, so that NONMEM passes over it. */
function namesIn(cells: readonly string[], width: number): string[] {
  const [first, ...rest] = cells;
  if (/^[#@C]$/.test(first) && usedWidth(cells) > width) {
    return rest;
  }
  if (/^C ?ID$/.test(first) && !rest.some((name) => /^id$/i.test(name))) {
    return ['ID', ...rest];
  }
  return [first.replace(/^(?:[#@]\s*|C (?=[A-Z]+$))/, ''), ...rest];
}

/** The row that names the columns, below any titles and notes: the fullest that comes before the numbers start. */
export function findHeader({ file, read }: Sheet): Header {
  const rows = firstRows(read);
  if (rows.length === 0) {
    throw new InputError('this file is empty', { file, line: 1, column: 1 });
  }
  const { width } = usualWidth(rows.map(({ cells }) => cells.length));
  const usualFill = usualWidth(rows.map(({ cells }) => filled(cells))).width;
  // A cell such as Y is a column's name only in a row without numbers: among them it is a flag.
  const isFamiliar = (cells: readonly string[]): boolean =>
    cells.some((cell) => FAMILIAR.test(cell)) && !cells.some(isNumber);
  const isData = (cells: readonly string[]): boolean =>
    cells.length === width && filled(cells) >= usualFill && cells.some(isNumber) && !hasHash(cells[0]);
  const dataAt = rows.findIndex(({ cells }) => isData(cells) && !cells.some((cell) => /^(id|time)$/i.test(cell)));
  const merit = (cells: readonly string[]): number =>
    Math.min(filled(cells.filter((cell) => !isNumber(cell))), width) +
    (isFamiliar(cells) ? 1 : 0) -
    (cells.length > width + 1 ? width : 0);
  const [header] = rows.slice(0, Math.max(dataAt < 0 ? 5 : dataAt, 1)).sort((a, b) => merit(b.cells) - merit(a.cells));
  const names = namesIn(header.cells.map(visible), width);
  const { line, cells } = header;
  if (names.filter(isNumber).length * 2 >= filled(names)) {
    throw new InputError('the first row must name the columns, and this one holds numbers', { file, line, column: 1 });
  }
  if (names.length > LIMITS.dataColumns) {
    throw new InputError(`this is past the limit of ${LIMITS.dataColumns} columns`, { file, line, column: 1 });
  }
  const below = rows.filter((row) => row.line > line && row.cells.length === width).map((row) => row.cells[0]);
  const firstNamed = names.findIndex((name) => name !== '');
  // A header that starts with C only so that NONMEM passes over it says that rows are set aside in the same way.
  const marksWithC = cells[0][0] === 'C' && visible(cells[0]) !== names[0];
  const isSetAside = setAsideRule((cell) => hasHash(cell) || (marksWithC && cell[0] === 'C'), below, width);
  return {
    line,
    names,
    cells,
    isComment: (row) => hasHash(row[0]) && (FLAG_COLUMN.test(names[0]) || isSetAside(row)),
    flagRule: (name) => (FLAG_COLUMN.test(name) ? (row) => isFlag(row[firstNamed] ?? '') : isSetAside),
  };
}

/**
 * NONMEM sets a row aside with `#` or `C` before its numbers. Where the first column holds text, as in #2 or C3, a
 * whole row that starts so is data.
 */
function setAsideRule(isMarked: (cell: string) => boolean, firstCells: readonly string[], width: number): RowTest {
  const others = firstCells.filter((cell) => !isMarked(cell) && !isErrorCell(cell));
  const holdsText = others.length === 0 || others.some((cell) => !isNumber(cell) && !isMissing(cell));
  return (cells) => isMarked(cells[0]) && (!holdsText || cells.length !== width || /^#\s/.test(cells[0]));
}
