/** The files that NONMEM writes as `TABLE NO.`, a line of names and rows of numbers: `.ext`, `.cov`, `.cor` and tables. */

import { InputError } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { ROUNDING } from '../estimates/covariance.ts';
import { chooseStep, fortranNumber, type PrintedStep, type ProblemChoice } from './printed.ts';

const ESTIMATES_ROW = '-1000000000';
const ERRORS_ROW = '-1000000001';
const ERROR_OF_FIXED = 1e10;

interface PrintedRow {
  readonly text: string;
  readonly offset: number;
}

interface PrintedTable {
  readonly number: string;
  readonly method: string;
  readonly problem: number;
  readonly offset: number;
  readonly rows: PrintedRow[];
}

/** `FORMAT` may make commas, semicolons or tabs the separator, though OMEGA(2,1) holds a comma too. */
const cellsOf = ({ text }: PrintedRow): string[] => text.match(/[^\s,;"(]+(?:\([^()]{0,80}\))?/g) ?? [];

/** `NOTITLE` leaves out the line `TABLE NO.`, so rows before any such line are a table too. */
function tablesIn({ text: whole }: Source): PrintedTable[] {
  const tables: PrintedTable[] = [];
  for (const { 0: text, index: offset } of whole.matchAll(/\S[^\r\n]*/g)) {
    const title = /^TABLE NO\.\s*(\d*):?([^:]*)/.exec(text);
    if (title || tables.length === 0) {
      const problem = Number(/ Problem=(\d+)/.exec(text)?.[1] ?? 1);
      tables.push({ number: title?.[1] ?? '', method: title?.[2].trim() ?? '', problem, offset, rows: [] });
    }
    if (!title) {
      tables[tables.length - 1].rows.push({ text, offset });
    }
  }
  return tables;
}

const isParameter = (name: string): boolean => /^(THETA|OMEGA|SIGMA)/.test(name);

/** `ORDER=TOSU` prints the upper triangles. */
const lowerName = (name: string): string =>
  name.replace(/\((\d+),(\d+)\)$/, (own, row, column) => (Number(row) < Number(column) ? `(${column},${row})` : own));

/** The parameters' numbers in each row that `isWanted`, by the row's first cell. */
function parameterRows(
  source: Source,
  { rows: [header, ...rows] }: PrintedTable,
  isWanted: (key: string) => boolean,
): Map<string, { values: Map<string, number>; last: number }> {
  const names = header ? cellsOf(header).map(lowerName) : [];
  const found = new Map<string, { values: Map<string, number>; last: number }>();
  for (const row of rows) {
    const cells = cellsOf(row);
    if (!isWanted(cells[0] ?? '')) {
      continue;
    }
    const numberAt = (column: number): number => {
      const value = fortranNumber(cells[column] ?? '');
      if (Number.isNaN(value) && !(cells[column] === 'NaN' && cells[0] !== ESTIMATES_ROW)) {
        const reason = `expected a number in column ${column + 1}, but found '${cells[column] ?? ''}'`;
        throw new InputError(reason, source.placeAt(row.offset));
      }
      return value;
    };
    const values = new Map(names.flatMap((name, column) => (isParameter(name) ? [[name, numberAt(column)]] : [])));
    found.set(lowerName(cells[0]), { values, last: fortranNumber(cells[names.length - 1] ?? '') });
  }
  return found;
}

/** The estimates in an `.ext`, with the correlations in the `.cov` or `.cor` that `beside` gives. */
export function readExt(
  source: Source,
  beside: (ending: 'cov' | 'cor') => Source | undefined,
  choice: ProblemChoice,
): PrintedStep {
  const table = chooseStep(tablesIn(source), choice);
  if (!table) {
    throw new InputError('this file is empty: the run estimated nothing', source.placeAt(0));
  }
  if (!table.rows[0] || !cellsOf(table.rows[0]).some(isParameter)) {
    throw new InputError("expected NONMEM's 'TABLE NO.' and a line of names", source.placeAt(table.offset));
  }
  const rows = parameterRows(source, table, (key) => key === ESTIMATES_ROW || key === ERRORS_ROW);
  const estimates = rows.get(ESTIMATES_ROW);
  if (!estimates) {
    throw new InputError(
      `the last table of this file has no row ${ESTIMATES_ROW}: the run did not reach final estimates`,
      source.placeAt(table.offset),
    );
  }
  const matrixIn = (ending: 'cov' | 'cor'): ((a: string, b: string) => number | undefined) => {
    const file = beside(ending);
    // Where this step had no covariance step of its own, the file holds only other steps' matrices.
    const own = file && tablesIn(file).findLast(({ number }) => number === table.number);
    const matrix = file && own && parameterRows(file, own, isParameter);
    return (a, b) => matrix?.get(a)?.values.get(b);
  };
  const [covariances, correlations] = [matrixIn('cov'), matrixIn('cor')];
  const errors = new Map<string, number>();
  for (const name of estimates.values.keys()) {
    const variance = covariances(name, name);
    const error = variance === undefined ? (rows.get(ERRORS_ROW)?.values.get(name) ?? 0) : Math.sqrt(variance);
    if (error > 0 && error < ERROR_OF_FIXED) {
      errors.set(name, error);
    }
  }
  const correlation = (a: string, b: string): number => {
    const covariance = covariances(a, b);
    if (covariance === undefined) {
      return correlations(a, b) ?? Number.NaN;
    }
    return covariance / Number(errors.get(a)) / Number(errors.get(b));
  };
  const { values, last: objective } = estimates;
  return { values, digits: 6, errors, correlation, rounding: ROUNDING, objective, method: table.method };
}

/** One column of a `$TABLE` file, on all its rows, or nothing if it has no such column. Its heading may come again. */
export function tableColumn(source: Source, name: string): number[] | undefined {
  const rows = tablesIn(source).flatMap((table) => table.rows);
  const column = rows.length > 0 ? cellsOf(rows[0]).indexOf(name) : -1;
  if (column < 0) {
    return undefined;
  }
  return rows.filter(({ text }) => text !== rows[0].text).map((row) => fortranNumber(cellsOf(row)[column] ?? ''));
}
