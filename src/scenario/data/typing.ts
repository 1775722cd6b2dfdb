import { suggest } from '../../errors/suggest.ts';
import type { Column } from '../../trial/trial.ts';
import type { WrittenData } from '../schema/data.ts';
import type { Site } from '../site.ts';
import { type Cells, numberIn } from './cells.ts';
import {
  allRows,
  byCodePoint,
  checkLetterCase,
  checkNumbers,
  firstTextRow,
  levelColumn,
  looksNumeric,
  numberColumn,
  type Rows,
} from './columns.ts';
import { requireColumn } from './roles.ts';
import type { Selection } from './select.ts';
import type { Table } from './table.ts';
import { isUsed, type Usage } from './usage.ts';

export type Orders = ReadonlyMap<Cells, readonly string[]>;

export function readOrders({ table, roles }: Selection, written: WrittenData['order'], site: Site): Orders {
  return new Map(
    site.entries(written).map(([name, levels, at]) => {
      const cells = (name === 'group' && roles.group) || requireColumn(table, name, (reason) => at.failAtKey(reason));
      const present = levelColumn(cells, allRows(table)).levels;
      for (const [index, level] of levels.entries()) {
        if (!present.includes(level))
          at.at(index).fail(`the column ${cells.name} has no '${level}'${suggest(level, present)}`);
        if (levels.indexOf(level) < index) at.at(index).fail(`'${level}' is listed twice`);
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
  /** `labels` may mix numbers with text, and `ids` go by their spelling too. What is `unused` is not checked at all. */
  readonly expect: 'unused' | 'either' | 'labels' | 'ids' | 'numbers';
  readonly order?: readonly string[];
}

export function expectation(names: readonly string[], usage: Usage, observed = false): Typing['expect'] {
  const declared = usage.models.flatMap(({ covariates, observations }) => [...covariates, ...observations]);
  if (declared.some((item) => names.includes(item.name) && 'categories' in item && item.categories)) return 'labels';
  if (observed) return 'numbers';
  return isUsed(names, usage) ? 'either' : 'unused';
}

/** Whether two spellings, such as 01 and 001, are one number. */
const numbersCoincide = ({ spellings }: Cells): boolean => new Set(spellings.map(numberIn)).size < spellings.length;

/** A column as numbers, or else as levels in code-point order. */
export function typedColumn(table: Table, cells: Cells, rows: Rows, { expect, order }: Typing): Column {
  if (!order) {
    const hasText = firstTextRow(cells, rows) !== undefined;
    const mustBeNumbers = expect === 'numbers' || (expect === 'either' && (!hasText || looksNumeric(cells, rows)));
    if (mustBeNumbers) checkNumbers(table, cells, rows);
    if (!hasText && !(expect === 'ids' && numbersCoincide(cells))) return numberColumn(cells, rows);
  }
  const column = levelColumn(cells, rows, (levels) => listedFirst(order)(levels.sort(byCodePoint)));
  if (!order && expect === 'either') checkLetterCase(table, cells, rows, column.levels);
  return column;
}

const MOST_DISTINCT = 1000;

export function distinctValues({ values, levels }: Column): number[] | undefined {
  if (levels) return undefined;
  const distinct = new Set<number>();
  for (const value of values) if (!Number.isNaN(value) && distinct.add(value).size > MOST_DISTINCT) return undefined;
  return [...distinct].sort((a, b) => a - b);
}
