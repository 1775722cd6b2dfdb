import { groupBy } from '../numerics/group-by.ts';
import { evenlySpaced } from '../result/thin.ts';
import type { ReportTable } from './document.ts';

export interface Column<Row> {
  readonly title: string;
  readonly numeric: boolean;
  readonly cell: (row: Row) => string;
  /** A sentence under the table, which goes if the column is empty. */
  readonly note?: string;
}

export function textColumn<Row>(title: string, cell: (row: Row) => string | null): Column<Row> {
  return { title, numeric: false, cell: (row) => cell(row) ?? '' };
}

export function numberColumn<Row>(title: string, cell: (row: Row) => string, note?: string): Column<Row> {
  return { title, numeric: true, cell, note };
}

export interface TableOptions<Row> {
  readonly title: string;
  /** The most rows, where that is fewer than a page holds, as in the terminal. */
  readonly most?: number;
  /** One sentence, or those of several that apply. */
  readonly note?: string | readonly (string | false)[];
  /** Rows with one key are kept or left out together, and those kept are spread evenly. */
  readonly keyOf?: (row: Row) => unknown;
}

/** The most rows that a table of a page holds. */
export const MOST_ROWS = 5000;

/** A table without its empty columns, and thinned past `most` rows. No rows give no table. */
export function tableOf<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  options: TableOptions<Row>,
): ReportTable[] {
  if (rows.length === 0) {
    return [];
  }
  const { most = MOST_ROWS, keyOf = () => 0 } = options;
  const blocks = [...groupBy(rows, keyOf).values()];
  const shown = evenlySpaced(blocks, Math.max(1, Math.floor((most * blocks.length) / rows.length)))
    .flat()
    .slice(0, most);
  const filled = columns
    .map((column) => ({ ...column, cells: shown.map(column.cell) }))
    .filter(({ cells }) => cells.some(Boolean));
  return [
    {
      kind: 'table',
      title: options.title,
      columns: filled.map(({ title, numeric, cells }) => ({ title, numeric, cells })),
      note: [options.note, ...new Set(filled.map(({ note }) => note))].flat().filter(Boolean).join(' '),
      wholeLength: rows.length,
    },
  ];
}
