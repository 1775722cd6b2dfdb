import {
  type Cells,
  isDressedNumber,
  isErrorCell,
  isNumber,
  isStrength,
  standsForNumber,
} from '../../formats/table/cells.ts';
import { doubtfulMarkIn } from '../../formats/table/decimal-marks.ts';
import type { DataTable } from '../../formats/table/table.ts';
import { gather } from '../../trial/select.ts';
import type { Column } from '../../trial/trial.ts';
import type { Role } from '../schema/data.ts';

/** Indices of a table's rows. */
export type Rows = Int32Array;

export const allRows = ({ rowCount }: DataTable): Rows => new Int32Array(rowCount).map((_, row) => row);

const isTextAt = (cells: Cells, row: number): boolean => Number.isNaN(cells.numbers[row]) && cells.textAt(row) !== '';

export const firstTextRow = (cells: Cells, rows: Rows): number | undefined => rows.find((row) => isTextAt(cells, row));

/** The first of those rows whose point or comma could be either a decimal mark or a thousands separator. */
export function firstDoubtfulRow(cells: Cells, rows: Rows): number | undefined {
  const marks = cells.unsettledMarks?.() ?? [];
  return marks.length > 0 ? rows.find((row) => marks.includes(doubtfulMarkIn(cells.textAt(row)))) : undefined;
}

/** A column with more distinct values such as `10 mg` than this holds measurements, not the names of arms. */
const MOST_DRESSED_LEVELS = 10;

/** Whether a column with some text in it is one of numbers all the same, which would be spoilt as categories. */
export function looksNumeric(cells: Cells, rows: Rows): boolean {
  let [numbers, texts] = [0, 0];
  for (const row of rows) {
    if (!Number.isNaN(cells.numbers[row])) {
      numbers++;
    } else if (cells.textAt(row) !== '') {
      texts++;
    }
  }
  const { spellings } = cells;
  if (spellings.length <= MOST_DRESSED_LEVELS && spellings.every(isStrength)) {
    return false;
  }
  const plain = spellings.filter(isNumber).length;
  if (numbers > texts || (numbers > 0 && 2 * plain > spellings.length)) {
    return true;
  }
  const numeric = plain + spellings.filter(isDressedNumber).length;
  const words = spellings.length - numeric - spellings.filter(standsForNumber).length;
  return words === 0 ? numeric > 0 : numeric - plain > Math.max(MOST_DRESSED_LEVELS, words);
}

function adviceOn(text: string, name: string, role?: Role): string {
  const otherwise = role
    ? `if ${name} means something else, say 'columns: {${role}: false}'`
    : `if ${name} holds categories, list them under 'order'`;
  if (isErrorCell(text)) {
    return "it is a spreadsheet's error: mend the formula, or leave the cell empty if the value is missing";
  }
  if (isDressedNumber(text)) {
    const doubt = text.endsWith('%') ? 'a percentage may be meant as it stands or as a share of 1, so ' : '';
    return `${doubt}write the number alone; ${otherwise}`;
  }
  if (/^[<>]|^(bl[oq]+|bql|lloq|nd|nq)$/i.test(text)) {
    return 'for a value beyond a limit, give the limit and put 1 (below) or -1 (above) in a CENS column, or leave the cell empty';
  }
  if (/^\d+([:/-]\d+)+/.test(text)) {
    return 'give dates and clock times as the time elapsed';
  }
  return `correct it, or leave the cell empty if the value is missing; ${otherwise}`;
}

/** Refuses text, and numbers whose value is in doubt, in those rows. `role` is one that asks for numbers there. */
export function checkNumbers(table: DataTable, cells: Cells, rows: Rows, role?: Role): void {
  const row = firstTextRow(cells, rows);
  if (row !== undefined) {
    const text = cells.textAt(row);
    table.fail(
      row,
      cells,
      `'${text}' in the column ${cells.name} is not a number; ${adviceOn(text, cells.name, role)}`,
    );
  }
  const doubtful = firstDoubtfulRow(cells, rows);
  if (doubtful !== undefined) {
    table.fail(
      doubtful,
      cells,
      `'${cells.textAt(doubtful)}' in the column ${cells.name} may have a decimal mark or a thousands separator; save the file with commas between cells, decimal points and no thousands separators`,
    );
  }
}

/** Refuses a spreadsheet's error among categories, unless the scenario names it. */
export function checkErrorCells(table: DataTable, cells: Cells, rows: Rows, named: readonly string[] = []): void {
  if (cells.rankAt) {
    return;
  }
  const row = rows.find((at) => isErrorCell(cells.textAt(at)) && !named.includes(cells.textAt(at)));
  if (row !== undefined) {
    const text = cells.textAt(row);
    table.fail(row, cells, `'${text}' in the column ${cells.name} is no value; ${adviceOn(text, cells.name)}`);
  }
}

export const numberColumn = ({ numbers }: Cells, rows: Rows): Column => ({ values: gather(numbers, rows) });

/** Strings themselves sort by UTF-16 units, which put emoji before some letters. */
export function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) {
    at++;
  }
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** `arrange` is given the levels in order of appearance. */
export function levelColumn(
  cells: Cells,
  rows: Rows,
  arrange: (levels: string[]) => string[] = (levels) => levels,
): Column & { readonly levels: readonly string[] } {
  const appearance = new Map<string, number>();
  const values = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const text = cells.textAt(rows[at]);
    values[at] = text === '' ? Number.NaN : (appearance.get(text) ?? appearance.set(text, appearance.size).size - 1);
  }
  const levels = arrange([...appearance.keys()]);
  const codes = new Int32Array(levels.length);
  for (const [code, level] of levels.entries()) {
    codes[appearance.get(level) as number] = code;
  }
  for (let at = 0; at < values.length; at++) {
    if (values[at] >= 0) {
      values[at] = codes[values[at]];
    }
  }
  return { values, levels };
}

/** A label without what typing varies: letter case, accents, width, spacing, invisible characters and a final stop. */
export const skeletonOf = (label: string): string =>
  label
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f\p{Cc}\p{Cf}\s]|(?<=\p{L})\.$/gu, '');

/** `placebo` beside `Placebo` is nearly always a slip, which would silently split a group. */
export function checkLookalikes(table: DataTable, cells: Cells, rows: Rows, levels: readonly string[]): void {
  if (cells.rankAt) {
    return;
  }
  const first = new Map<string, string>();
  for (const level of levels) {
    const twin = first.get(skeletonOf(level));
    if (twin !== undefined) {
      const row = Math.max(...[level, twin].map((text) => rows.find((at) => cells.textAt(at) === text) ?? 0));
      table.fail(
        row,
        cells,
        `the column ${cells.name} has both '${twin}' and '${level}'; spell them alike or, if they differ, list both under 'order'`,
      );
    }
    first.set(skeletonOf(level), level);
  }
}
