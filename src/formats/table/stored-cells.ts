import { isRecordsFile, LEVEL_SUFFIX } from '../../trial/records-file.ts';
import type { CellStore } from './cell-store.ts';
import { type Cells, changed, isMissing, numberIn } from './cells.ts';
import { doubtfulMarkIn, type FileMarks, findMarks, type Marks, unsettledMarks } from './decimal-marks.ts';

const MOST_SPELLINGS = 20_000;

function lazy<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}

/** Our own CSV files put an apostrophe before text that a spreadsheet would run. */
const unescaped = (cell: string): string => (cell[0] === "'" ? cell.replace(/^'(?=[=+@-])/, '') : cell);

function numbersOf(textAt: Cells['textAt'], rowCount: number, { separating }: Marks): Float64Array {
  const numbers = new Float64Array(rowCount);
  for (let row = 0, last = '', value = Number.NaN; row < rowCount; row++) {
    const cell = textAt(row);
    if (cell !== last) {
      const isGrouped = separating.size > 0 && separating.has(doubtfulMarkIn(cell));
      value = numberIn(isGrouped ? cell.replace(/[.,]/, '') : cell);
    }
    last = cell;
    numbers[row] = value;
  }
  return numbers;
}

function spellingsOf(textAt: Cells['textAt'], rowCount: number): string[] {
  const seen = new Set(['']);
  for (let row = 0; row < rowCount && seen.size <= MOST_SPELLINGS; row++) {
    seen.add(textAt(row));
  }
  return [...seen].slice(1);
}

/** The named columns of a store. Each is parsed when it is first read, since a scenario may read few of them. */
export function storedColumns(
  store: CellStore,
  names: readonly string[],
  rowCount: number,
  delimiter: string | undefined,
): Cells[] {
  const isRecords = isRecordsFile(names);
  const ranksOf = (name: string): number => (isRecords ? names.indexOf(name + LEVEL_SUFFIX) : -1);
  const allMarks: (() => Marks)[] = [];
  const file: FileMarks = {
    delimiter,
    columns: lazy(() => allMarks.map((marks) => marks()).filter(({ mostlyNumbers }) => mostlyNumbers)),
  };
  return names.flatMap((name, column) => {
    if (name === '' || (isRecords && name.endsWith(LEVEL_SUFFIX))) {
      return [];
    }
    const ranks = ranksOf(name);
    const rankAt = (row: number): number => numberIn(store.cell(row, ranks));
    const textAt = (row: number): string => {
      const cell = store.cell(row, column);
      return isMissing(cell) && !(ranks >= 0 && rankAt(row) > 0) ? '' : unescaped(cell);
    };
    const marks = lazy(() => findMarks(textAt, rowCount));
    const numbers = lazy(() => numbersOf(textAt, rowCount, marks()));
    const spellings = lazy(() => spellingsOf(textAt, rowCount));
    allMarks.push(marks);
    return {
      name,
      position: column + 1,
      get numbers(): Float64Array {
        return numbers();
      },
      get spellings(): string[] {
        return spellings();
      },
      textAt,
      unsettledMarks: () => unsettledMarks(marks(), file),
      ...(ranks >= 0 && { rankAt }),
    };
  });
}

/** Columns that share a name become one that cannot be read, so that they do no harm unless a scenario reads them. */
export function withTwinsGuarded(columns: readonly Cells[], refuse: (twin: Cells) => never): Cells[] {
  const byName = new Map<string, Cells>();
  for (const cells of columns) {
    const fail = (): never => refuse(cells);
    const unreadable = {
      hasTwin: true,
      textAt: fail,
      get numbers(): never {
        return fail();
      },
      get spellings(): never {
        return fail();
      },
    };
    byName.set(cells.name, byName.has(cells.name) ? changed(cells, unreadable) : cells);
  }
  return [...byName.values()];
}
