import { type Cell, csvLine } from './csv.ts';
import type { FitResult, PointResult, Result, RunResult } from './result.ts';
import { CHECK_TABLE_NAMES } from './schema/checks.ts';
import { FIT_TABLE_NAMES } from './schema/fit.ts';
import { POINT_TABLE_NAMES } from './schema/run.ts';

/** A CSV file whose text is made piece by piece as it is read, since a large sweep's would not fit in memory. */
export interface TableFile {
  readonly name: string;
  readonly pieces: Iterable<string>;
}

export type TidyRow = Readonly<Record<string, Cell | readonly Cell[]>>;

/** `searchCurve` goes to `search-curve.csv`. */
function fileName(table: string): string {
  return `${table.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}.csv`;
}

/** The fields that any row has, since one such as `tippingPoint` is only on the rows that ask for it. */
function fieldsOf(tables: readonly (readonly TidyRow[])[]): string[] {
  const fields = new Set<string>();
  for (const rows of tables) {
    for (const row of rows) {
      for (const field of Object.keys(row)) {
        fields.add(field);
      }
    }
  }
  return [...fields];
}

/** A row's cells. The items of a list share one cell. */
function cellsOf(row: TidyRow, fields: readonly string[]): Cell[] {
  return fields.map((field) => (Array.isArray(row[field]) ? row[field].join('; ') : (row[field] as Cell)));
}

function* sweptLines(
  points: readonly PointResult[],
  fields: string[],
  rowsOf: (point: PointResult) => readonly TidyRow[],
): Generator<string> {
  // A variable may share its name with a field, as `n` often does.
  const variables = Object.keys(points[0].variables);
  yield csvLine(['point', ...variables.map((name) => `variables.${name}`), ...fields]);
  for (const point of points) {
    const key = csvLine([point.point, ...cellsOf(point.variables, variables)]).slice(0, -1);
    for (const row of rowsOf(point)) {
      yield `${key},${csvLine(cellsOf(row, fields))}`;
    }
  }
}

/** A table of a run, whose rows each begin with their design point. */
export function sweptFile(table: string, ...contents: Parameters<typeof sweptLines>): TableFile {
  return { name: fileName(table), pieces: sweptLines(...contents) };
}

function runFiles({ points }: RunResult): TableFile[] {
  const tables: [string, (point: PointResult) => readonly TidyRow[]][] = [
    ['points', ({ replicates, redraws }) => [{ replicates, redraws }]],
    ...POINT_TABLE_NAMES.map((table): (typeof tables)[number] => [table, (point) => point[table] ?? []]),
  ];
  return tables.flatMap(([table, rowsOf]) => {
    const fields = fieldsOf(points.map(rowsOf));
    return fields.length > 0 ? sweptFile(table, points, fields, rowsOf) : [];
  });
}

function fitFiles(result: FitResult): TableFile[] {
  const covariances = result.covariances.flatMap(({ analysis, names, matrix }) =>
    names.flatMap((term, row) =>
      names.map((other, column) => ({ analysis, term, other, covariance: matrix[row][column] })),
    ),
  );
  const tables: [string, readonly TidyRow[]][] = [
    ...FIT_TABLE_NAMES.map((table): (typeof tables)[number] => [table, result[table]]),
    ['covariances', covariances],
    ...CHECK_TABLE_NAMES.map((table): (typeof tables)[number] => [table, result[table] ?? []]),
    ['decisions', result.decisions ?? []],
    ['graph', result.graph ?? []],
    ['intervals', result.intervals ?? []],
    ['resampling', result.resampling ?? []],
    ['bootstrapFailures', result.bootstrapFailures ?? []],
  ];
  return tables.flatMap(([table, rows]) => {
    const fields = fieldsOf([rows]);
    const pieces = [fields, ...rows.map((row) => cellsOf(row, fields))].map(csvLine);
    return rows.length > 0 ? { name: fileName(table), pieces } : [];
  });
}

/** A file for each of the result's tables that has rows. */
export function tableFiles(result: Result): TableFile[] {
  return result.command === 'run' ? runFiles(result) : fitFiles(result);
}
