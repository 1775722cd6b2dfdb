import { InputError } from '../../errors/input-error.ts';
import { isMissing, isNumber } from './cells.ts';
import { firstRows, type Sheet, usualWidth } from './rows.ts';

export interface Header {
  readonly line: number;
  /** Empty for a column without a name, such as R's row names. */
  readonly names: readonly string[];
  /** The row as it stands, to know it where a table repeats it. */
  readonly cells: readonly string[];
  isComment(cells: readonly string[]): boolean;
}

const FAMILIAR = /^[#@ ]*(id|time|dv|y|amt|group)$/i;

const filled = (cells: readonly string[]): number => cells.filter((cell) => cell !== '').length;
const usedWidth = (cells: readonly string[]): number => cells.findLastIndex((cell) => cell !== '') + 1;

/** NONMEM's header starts with `#` or `C`, so that NONMEM passes over it. */
function namesIn(cells: readonly string[], width: number): string[] {
  const [first, ...rest] = cells;
  if (/^[#@C]$/.test(first) && usedWidth(cells) > width) return rest;
  if (/^C ?ID$/.test(first) && !rest.some((name) => /^id$/i.test(name))) return ['ID', ...rest];
  return [first.replace(/^(?:[#@]\s*|C (?=[A-Z]+$))/, ''), ...rest];
}

/** The row that names the columns, below any titles and notes: the fullest that comes before the numbers start. */
export function findHeader({ file, read }: Sheet): Header {
  const rows = firstRows(read);
  if (rows.length === 0) throw new InputError('this file is empty', { file, line: 1, column: 1 });
  const { width } = usualWidth(rows.map(({ cells }) => cells.length));
  const usualFill = usualWidth(rows.map(({ cells }) => filled(cells))).width;
  // A cell such as Y is a column's name only in a row without numbers: among them it is a flag.
  const isFamiliar = (cells: readonly string[]): boolean =>
    cells.some((cell) => FAMILIAR.test(cell)) && !cells.some(isNumber);
  const isData = (cells: readonly string[]): boolean =>
    cells.length === width && filled(cells) >= usualFill && cells.some(isNumber) && !cells[0].startsWith('#');
  const dataAt = rows.findIndex(({ cells }) => isData(cells) && !cells.some((cell) => /^(id|time)$/i.test(cell)));
  const merit = (cells: readonly string[]): number =>
    Math.min(filled(cells.filter((cell) => !isNumber(cell))), width) +
    (isFamiliar(cells) ? 1 : 0) -
    (cells.length > width + 1 ? width : 0);
  const [header] = rows.slice(0, Math.max(dataAt < 0 ? 5 : dataAt, 1)).sort((a, b) => merit(b.cells) - merit(a.cells));
  const names = namesIn(header.cells, width);
  const { line, cells } = header;
  if (names.filter(isNumber).length * 2 >= filled(names)) {
    throw new InputError('the first row must name the columns, and this one holds numbers', { file, line, column: 1 });
  }
  for (const [at, name] of names.entries()) {
    if (name !== '' && names.indexOf(name) < at) {
      throw new InputError(`two columns are named '${name}'`, { file, line, column: at + 1 });
    }
  }
  const below = rows.filter((row) => row.line > line && row.cells.length === width).map((row) => row.cells[0]);
  return { line, names, cells, isComment: commentRule(cells[0], names[0], below, width) };
}

/**
 * NONMEM sets a row aside with `#` or `C` before its numbers. Where the first column holds text, as in #2 or C3, a
 * whole row that starts so is data.
 */
function commentRule(written: string, name: string, firstCells: readonly string[], width: number): Header['isComment'] {
  const flagsWithC = written[0] === 'C' && (name === 'C' || name !== written);
  const isMarked = (cell: string): boolean =>
    cell[0] === '#' || (flagsWithC && (name === 'C' ? cell === 'C' : cell[0] === 'C'));
  const others = firstCells.filter((cell) => !isMarked(cell));
  const holdsText = others.length === 0 || others.some((cell) => !isNumber(cell) && !isMissing(cell));
  return (cells) => isMarked(cells[0]) && (!holdsText || cells.length !== width || /^#\s/.test(cells[0]));
}
