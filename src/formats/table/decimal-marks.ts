import { parseNumber } from './cells.ts';

/** `1.500` and `1,500` are each either one and a half or fifteen hundred. */
const DOUBTFUL = /^[-+−–]?[1-9]\d{0,2}([.,])\d{3}$/;
const WHOLE = /^-?\d+$/;
const WITH_POINT = /^-?\d*\.\d+$/;

/** The mark of a cell that could be read in both ways; empty for any other cell. */
export const doubtfulMarkIn = (cell: string): string => DOUBTFUL.exec(cell)?.[1] ?? '';

/** What a column's numbers show of the point and the comma. */
export interface Marks {
  /** The marks that some cell has as its decimal mark beyond doubt, as `0.993` has the point. */
  readonly decimal: ReadonlySet<string>;
  /** The marks that separate thousands beyond doubt, as the point does in `1.375,0`. */
  readonly separating: ReadonlySet<string>;
  /** The marks that, in some cell, could be either a decimal mark or a thousands separator. */
  readonly doubtful: ReadonlySet<string>;
  /** A column of notes, in which `1,2` may be a list, says nothing about the other columns. */
  readonly mostlyNumbers: boolean;
}

export function findMarks(textAt: (row: number) => string, rowCount: number): Marks {
  const [decimal, separating] = [new Set<string>(), new Set<string>()];
  const doubtful = new Set<string>();
  let numbersLessTexts = 0;
  for (let row = 0; row < rowCount; row++) {
    const cell = textAt(row);
    if (cell === '') {
      continue;
    }
    numbersLessTexts++;
    if (WHOLE.test(cell)) {
      continue;
    }
    const mark = doubtfulMarkIn(cell);
    if (mark) {
      doubtful.add(mark);
    } else if (WITH_POINT.test(cell)) {
      decimal.add('.');
    } else {
      const number = parseNumber(cell);
      if (!number) {
        numbersLessTexts -= 2;
      }
      if (number?.decimalMark) {
        decimal.add(number.decimalMark);
      }
      if (number?.separator) {
        separating.add(number.separator);
      }
    }
  }
  return { decimal, separating, doubtful, mostlyNumbers: numbersLessTexts > 0 };
}

/** What is known of the marks of a whole file. */
export interface FileMarks {
  /** The character between cells. A workbook has none. */
  readonly delimiter?: string;
  /** The marks of each column that holds numbers. Finding them reads every cell. */
  columns(): readonly Marks[];
}

function isSettled(mark: string, own: Marks, { delimiter, columns }: FileMarks): boolean {
  // A workbook's true numbers have decimal points, whatever its text has.
  if (own.separating.has(mark)) {
    return !own.decimal.has(mark) && (mark === ',' || delimiter !== undefined);
  }
  if (own.decimal.has(mark)) {
    return true;
  }
  const all = [own, ...columns()];
  if (all.some(({ separating }) => separating.has(mark))) {
    return false;
  }
  if (all.some(({ decimal }) => decimal.has(mark))) {
    return true;
  }
  const mayHaveDecimalCommas = all.some(
    ({ decimal, doubtful }) => decimal.has(',') || (delimiter !== ',' && doubtful.has(',')),
  );
  return mark === '.' && delimiter !== ';' && !mayHaveDecimalCommas;
}

/** The marks of a column whose meaning neither the column nor the rest of the file settles. */
export const unsettledMarks = (own: Marks, file: FileMarks): string[] =>
  [...own.doubtful].filter((mark) => !isSettled(mark, own, file));
