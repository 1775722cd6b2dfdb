import { gather } from '../../trial/select.ts';
import type { Column } from '../../trial/trial.ts';
import { type Cells, isNumber } from './cells.ts';
import type { Table } from './table.ts';

/** Indices of a table's rows. */
export type Rows = Int32Array;

export const allRows = ({ rowCount }: Table): Rows => Int32Array.from({ length: rowCount }, (_, row) => row);

const isTextAt = (cells: Cells, row: number): boolean => Number.isNaN(cells.numbers[row]) && cells.textAt(row) !== '';

export const firstTextRow = (cells: Cells, rows: Rows): number | undefined => rows.find((row) => isTextAt(cells, row));

/** Whether a column with some text in it is one of numbers all the same, which would be spoilt as categories. */
export function looksNumeric(cells: Cells, rows: Rows): boolean {
  const numbers = rows.filter((row) => !Number.isNaN(cells.numbers[row])).length;
  const texts = rows.filter((row) => isTextAt(cells, row)).length;
  const spelt = cells.spellings.filter(isNumber).length;
  return numbers > texts || (numbers > 0 && 2 * spelt > cells.spellings.length);
}

function adviceOn(text: string, name: string): string {
  if (/^[<>]|^(bl[oq]+|bql|lloq|nd|nq)$/i.test(text)) {
    return 'for a value beyond a limit, give the limit and put 1 (below) or -1 (above) in a CENS column, or leave the cell empty';
  }
  if (/^\d+([:/-]\d+)+/.test(text)) return 'give dates and clock times as the time elapsed';
  return `correct it, or leave the cell empty if the value is missing; if ${name} holds categories, list them under 'order'`;
}

/** Refuses text, and numbers whose value is in doubt, in those rows. */
export function checkNumbers(table: Table, cells: Cells, rows: Rows): void {
  const row = firstTextRow(cells, rows);
  if (row !== undefined) {
    const text = cells.textAt(row);
    table.fail(row, cells, `'${text}' in the column ${cells.name} is not a number; ${adviceOn(text, cells.name)}`);
  }
  table.checkDecimalMarks(cells);
}

export const numberColumn = ({ numbers }: Cells, rows: Rows): Column => ({ values: gather(numbers, rows) });

/** UTF-8 bytes sort as code points do, which UTF-16 strings do not. */
export const byCodePoint = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** `arrange` is given the levels in order of appearance. */
export function levelColumn(
  cells: Cells,
  rows: Rows,
  arrange: (levels: string[]) => string[] = (levels) => levels,
): Column & { readonly levels: readonly string[] } {
  const seen = new Set<string>();
  for (const row of rows) seen.add(cells.textAt(row));
  seen.delete('');
  const levels = arrange([...seen]);
  const codes = new Map(levels.map((level, code) => [level, code]));
  const values = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) values[at] = codes.get(cells.textAt(rows[at])) ?? Number.NaN;
  return { values, levels };
}

/** `placebo` beside `Placebo` is nearly always a slip, which would silently split a group. */
export function checkLetterCase(table: Table, cells: Cells, rows: Rows, levels: readonly string[]): void {
  const first = new Map<string, string>();
  for (const level of levels) {
    const twin = first.get(level.toLowerCase());
    if (twin !== undefined) {
      const row = Math.max(...[level, twin].map((text) => rows.find((at) => cells.textAt(at) === text) ?? 0));
      table.fail(
        row,
        cells,
        `the column ${cells.name} has both '${twin}' and '${level}'; spell them alike or, if they differ, list both under 'order'`,
      );
    }
    first.set(level.toLowerCase(), level);
  }
}
