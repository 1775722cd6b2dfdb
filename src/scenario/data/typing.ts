import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { type Cells, isDressedNumber, isErrorCell, isMissing, standsForNumber } from '../../formats/table/cells.ts';
import type { DataTable } from '../../formats/table/table.ts';
import type { Column } from '../../trial/trial.ts';
import type { WrittenData } from '../schema/data.ts';
import {
  allRows,
  byCodePoint,
  checkErrorCells,
  checkLookalikes,
  checkNumbers,
  firstDoubtfulRow,
  firstTextRow,
  levelColumn,
  looksNumeric,
  numberColumn,
  type Rows,
  skeletonOf,
} from './columns.ts';
import { requireColumn } from './roles.ts';
import type { Selection } from './selection.ts';
import { isUsed, type Usage } from './usage.ts';

export type Orders = ReadonlyMap<Cells, readonly string[]>;

export function readOrders({ table, roles }: Selection, written: WrittenData['order'], site: Site): Orders {
  return new Map(
    site.entries(written).map(([name, levels, at]) => {
      const cells = (name === 'group' && roles.group) || requireColumn(table, name, (reason) => at.failAtKey(reason));
      const present = levelColumn(cells, allRows(table)).levels;
      for (const [index, level] of levels.entries()) {
        if (!present.includes(level)) {
          at.at(index).fail(`the column ${cells.name} has no '${level}'${suggest(level, present)}`);
        }
        if (levels.indexOf(level) < index) {
          at.at(index).fail(`'${level}' is listed twice`);
        }
      }
      return [cells, levels];
    }),
  );
}

/** The listed levels that occur, and then the rest as they were. */
export function listedFirst(listed: readonly string[] = []): (levels: string[]) => string[] {
  return (levels) => [
    ...listed.filter((level) => levels.includes(level)),
    ...levels.filter((level) => !listed.includes(level)),
  ];
}

export interface Typing {
  /**
   * `labels` may mix numbers with text, and `ids` go by their spelling too. A `factor` is like `either`, but may hold
   * `10 mg` and `20 mg`. What is `unused` is not checked at all.
   */
  readonly expect: 'unused' | 'either' | 'factor' | 'labels' | 'ids' | 'numbers';
  readonly order?: readonly string[];
}

export function expectation(names: readonly string[], usage: Usage, observed = false): Typing['expect'] {
  const declared = usage.models.flatMap(({ covariates, observations }) => [...covariates, ...observations]);
  if (declared.some((item) => names.includes(item.name) && 'categories' in item && item.categories)) {
    return 'labels';
  }
  if (observed) {
    return 'numbers';
  }
  if (!isUsed(names, usage)) {
    return 'unused';
  }
  return names.some((name) => usage.factors.has(name)) ? 'factor' : 'either';
}

/** Whether two spellings in those rows, such as 01 and 001, are one number. */
function numbersCoincide({ numbers, textAt }: Cells, rows: Rows): boolean {
  if (rows.every((row) => textAt(row) === String(numbers[row]))) {
    return false;
  }
  const firstRowOf = new Map<number, number>();
  return rows.some((row) => {
    if (!firstRowOf.has(numbers[row])) {
      firstRowOf.set(numbers[row], row);
    }
    return textAt(row) !== textAt(firstRowOf.get(numbers[row]) as number);
  });
}

/** Fortran would read `1D8` as a number, but a whole column of such cells holds codes, such as cycle and day. */
function holdsCodes(cells: Cells, rows: Rows): boolean {
  const isCode = (row: number): boolean => /^\d+d\d+$/i.test(cells.textAt(row));
  return rows.every((row) => isCode(row) || cells.textAt(row) === '') && rows.some(isCode);
}

/** The levels in those rows, in the order of the run whose records these are; undefined for any other column. */
function recordedOrder({ rankAt, textAt }: Cells, rows: Rows): string[] | undefined {
  if (!rankAt) {
    return undefined;
  }
  const ranks = new Map<string, number>();
  for (const row of rows) {
    if (textAt(row) === '' || ranks.has(textAt(row))) {
      continue;
    }
    if (!(rankAt(row) > 0)) {
      return undefined;
    }
    ranks.set(textAt(row), rankAt(row));
  }
  return ranks.size > 0 ? [...ranks].sort((a, b) => a[1] - b[1]).map(([level]) => level) : undefined;
}

function holdsNumbers(table: DataTable, cells: Cells, rows: Rows, expect: Typing['expect']): boolean {
  if (expect !== 'numbers' && holdsCodes(cells, rows)) {
    return false;
  }
  const hasText = firstTextRow(cells, rows) !== undefined;
  const mayBeEither = expect === 'either' || (expect === 'factor' && !cells.spellings.every(isDressedNumber));
  if (expect === 'numbers' || (mayBeEither && (!hasText || looksNumeric(cells, rows)))) {
    checkNumbers(table, cells, rows);
    return true;
  }
  return !hasText && firstDoubtfulRow(cells, rows) === undefined && !(expect === 'ids' && numbersCoincide(cells, rows));
}

/** A column as numbers, or else as levels in code-point order. */
export function typedColumn(table: DataTable, cells: Cells, rows: Rows, { expect, order }: Typing): Column {
  const recorded = recordedOrder(cells, rows);
  if (!order && !recorded && holdsNumbers(table, cells, rows, expect)) {
    return numberColumn(cells, rows);
  }
  const column = levelColumn(cells, rows, (levels) => listedFirst(order)(recorded ?? levels.sort(byCodePoint)));
  if (expect !== 'unused' && column.levels.some(isErrorCell)) {
    checkErrorCells(table, cells, rows, order);
  }
  if (!order && (expect === 'either' || expect === 'factor')) {
    checkLookalikes(table, cells, rows, column.levels);
  }
  return column;
}

/** Whether a file that holds these labels gives each back, with none taken for a missing value or a slip. */
export const survivesAsLabels = (labels: readonly string[]): boolean =>
  !labels.some((label) => isMissing(label) || isErrorCell(label)) &&
  new Set(labels.map(skeletonOf)).size === labels.length;

/** Whether a column that holds these levels is read as categories, and in this order. */
export const survivesAsLevels = (levels: readonly string[]): boolean =>
  survivesAsLabels(levels) &&
  levels.every((level, at) => at === 0 || byCodePoint(levels[at - 1], level) < 0) &&
  levels.every((level) => /^\p{L}/u.test(level) && !standsForNumber(level) && !isDressedNumber(level));
