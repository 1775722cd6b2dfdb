export type Cell = string | number | boolean | null | undefined;

export interface CsvFile {
  readonly name: string;
  readonly text: string;
}

const FORMULA = /^[=+\-@\t\r]/;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/**
 * One cell of RFC 4180, empty for a value that does not exist. Text that a spreadsheet would run as a formula gets a
 * leading apostrophe, as OWASP advises; a name such as `-1` is harmless, and is left alone.
 */
export function csvCell(value: Cell): string {
  if (typeof value === 'number') {
    return Number.isFinite(value) ? `${value}` : '';
  }
  if (typeof value !== 'string') {
    return `${value ?? ''}`;
  }
  const inert = FORMULA.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  return /[",\r\n]|^\s|\s$/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function csvLine(cells: readonly Cell[]): string {
  return `${cells.map(csvCell).join(',')}\n`;
}

export function csvFile(name: string, header: readonly string[], rows: readonly (readonly Cell[])[]): CsvFile {
  return { name, text: csvLine(header) + rows.map(csvLine).join('') };
}
