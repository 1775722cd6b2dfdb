import { InputError } from '../../errors/input-error.ts';
import { numberIn } from './cells.ts';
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

const isNumber = (cell: string): boolean => !Number.isNaN(numberIn(cell));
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
  const isData = (cells: readonly string[]): boolean =>
    cells.length === width &&
    filled(cells) >= usualFill &&
    cells.some(isNumber) &&
    !cells.some((cell) => FAMILIAR.test(cell));
  const dataAt = rows.findIndex(({ cells }) => isData(cells) && !cells[0].startsWith('#'));
  const merit = (cells: readonly string[]): number =>
    Math.min(filled(cells), width) +
    (cells.some((cell) => FAMILIAR.test(cell)) ? 1 : 0) -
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
  // Ids may themselves be written #1, #2.
  const hashesAreIds = rows.every((row) => row.line <= line || row.cells[0].startsWith('#'));
  const flagsWithC = /^C/.test(cells[0]) && (names[0] === 'C' || names[0] !== cells[0]);
  const isComment = ([first]: readonly string[]): boolean =>
    first[0] === '#' ? !hashesAreIds : flagsWithC && (names[0] === 'C' ? first === 'C' : first[0] === 'C');
  return { line, names, cells, isComment };
}
