import { type Cell, type CsvFile, csvFile } from './csv.ts';
import type { FitResult, Result, RunResult } from './result.ts';
import { FIT_TABLE_NAMES } from './schema/fit.ts';
import { POINT_TABLE_NAMES } from './schema/run.ts';

type TidyRow = Readonly<Record<string, Cell | readonly Cell[]>>;

/** `searchCurve` goes to `search-curve.csv`, and a table without rows to no file. A list shares one cell. */
export function tidyFiles(table: string, rows: readonly TidyRow[]): CsvFile[] {
  if (rows.length === 0) return [];
  const name = `${table.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}.csv`;
  const header = Object.keys(rows[0]);
  const cell = (value: TidyRow[string]): Cell => (Array.isArray(value) ? value.join('; ') : (value as Cell));
  return [
    csvFile(
      name,
      header,
      rows.map((row) => header.map((field) => cell(row[field]))),
    ),
  ];
}

function* runFiles({ points }: RunResult): Generator<CsvFile> {
  // A variable may share its name with a field, as `n` often does.
  const keys = points.map(({ point, variables }) => ({
    point,
    ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [`variables.${name}`, value])),
  }));
  yield* tidyFiles(
    'points',
    points.map(({ replicates, redraws }, index) => ({ ...keys[index], replicates, redraws })),
  );
  for (const table of POINT_TABLE_NAMES) {
    yield* tidyFiles(
      table,
      points.flatMap((point, index) => point[table].map((row) => ({ ...keys[index], ...row }))),
    );
  }
}

function* fitFiles(result: FitResult): Generator<CsvFile> {
  for (const table of FIT_TABLE_NAMES) yield* tidyFiles(table, result[table]);
  const covariances = result.covariances.flatMap(({ analysis, names, matrix }) =>
    names.flatMap((term, row) =>
      names.map((other, column) => ({ analysis, term, other, covariance: matrix[row][column] })),
    ),
  );
  yield* tidyFiles('covariances', covariances);
}

/** Each of the result's tables as a CSV file, one at a time. */
export function tableFiles(result: Result): Iterable<CsvFile> {
  return result.command === 'run' ? runFiles(result) : fitFiles(result);
}
