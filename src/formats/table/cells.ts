import { labelValue } from '../../model/expression/lower.ts';

/** One column of a file, both as numbers and as it was spelt: `01` and `1` are one number, and two ids. */
export interface Cells {
  readonly name: string;
  /** The column's place in a row, counted from 1. */
  readonly position: number;
  /** NaN where the cell is missing or text. A file's column is parsed when this is first read. */
  readonly numbers: Float64Array;
  /** The distinct spellings in order of appearance; of a column that has very many, the first 20,000. */
  readonly spellings: readonly string[];
  /** For a defined column, all those that it is worked out from. */
  readonly inputs?: readonly Cells[];
  /** Another column has the same name, and reading this one throws. */
  readonly hasTwin?: boolean;
  /** The text of a cell, which is empty where the value is missing. */
  textAt(row: number): string;
  /** The marks, of the point and the comma, that could be either decimal or between thousands in this column. */
  unsettledMarks?(): string[];
  /** For categories that `--records` wrote, the place of a row's level among the levels; NaN on other rows. */
  rankAt?(row: number): number;
}

/** The cells with some members replaced. Unlike a spread, this does not parse a column that nothing may read. */
export function changed(cells: Cells, changes: Partial<Cells>): Cells {
  const members = { ...Object.getOwnPropertyDescriptors(cells), ...Object.getOwnPropertyDescriptors(changes) };
  return Object.defineProperties({} as Cells, members);
}

/** `#N/A`, as Excel spells it in English and in other languages. */
const NOT_AVAILABLE = /^#(N\/[ABD]|N\/D!|NV|I\/T|SAKNAS!|PUUTTUU!|HIÁNYZIK|YOK|NENÍ_K_DISPOZICI|Н\/Д|Δ\/Υ)$/i;
/** In every language the other errors are capitals between `#` and `!` or `?`. LibreOffice adds `Err:502`. */
const SPREADSHEET_ERROR = /^(#[¡¿]?\p{Lu}[\p{Lu}\d/_. ]*[!?]|#{3,}|#GETTING_DATA|Err:\d{3})$/u;

export const isMissing = (cell: string): boolean =>
  cell === '' || cell === '.' || cell === 'NA' || (cell[0] === '#' && NOT_AVAILABLE.test(cell));

export const isErrorCell = (cell: string): boolean => SPREADSHEET_ERROR.test(cell) && !isMissing(cell);

/** A number's sign, its whole part, and the decimal mark, decimals and exponent that may follow. */
const NUMBER = /^([-+−–]?)(\d[\d.,'’\s]*?)??(?:([.,])(\d*))?(?:[ed]([-+−]?\d+))?$/i;
/** Digits in threes, or in twos as in India, with one separator throughout. */
const GROUPED = /^[1-9]\d{0,2}([.,'’\s])(?:(?:\d{3}\1)*|(?<=,)(?:\d\d,)+)\d{3}$/;
const LONGEST_NUMBER = 100;

/** A number, and what its spelling says of the point and the comma. */
export interface SpeltNumber {
  /** The number's value, with a lone point or comma taken as the decimal mark. */
  readonly value: number;
  readonly decimalMark?: string;
  readonly separator?: string;
}

/** Takes a number apart that may have a decimal comma, thousands separators, a typeset minus or Fortran's exponent. */
export function parseNumber(cell: string): SpeltNumber | undefined {
  const parts = cell.length <= LONGEST_NUMBER && NUMBER.exec(cell);
  if (!parts) {
    return undefined;
  }
  const [, sign, before = '', mark, after = '', exponent = '0'] = parts;
  // A mark that comes twice, as in 1,250,000, is no decimal mark.
  const isSeparator = mark !== undefined && before.includes(mark);
  const [whole, decimals] = isSeparator ? [before + mark + after, ''] : [before, after];
  const separator = GROUPED.exec(whole)?.[1];
  if ((!separator && /\D/.test(whole)) || (mark === ',' && after === '')) {
    return undefined;
  }
  const size = labelValue(`${whole.replace(/\D/g, '')}.${decimals}e${exponent.replace('−', '-')}`);
  if (!Number.isFinite(size)) {
    return undefined;
  }
  return { value: sign === '' || sign === '+' ? size : -size, decimalMark: isSeparator ? undefined : mark, separator };
}

/** NaN for text. A lone point or comma is taken as the decimal mark: only a column can show that it is not. */
export function numberIn(cell: string): number {
  const plain = labelValue(cell);
  return Number.isFinite(plain) ? plain : (parseNumber(cell)?.value ?? Number.NaN);
}

export const isNumber = (cell: string): boolean => !Number.isNaN(numberIn(cell));

const AMOUNT = '[kmµμunpdc]?(?:g|l|mol|m)|mcg|m?[ui]?u|meq|lbs?|oz|mmhg|bpm|in|ft|°[cf]?|m[2²]';
const DURATION = 's|ms|sec|mins?|h|hrs?|hours?|d|days?|wks?|weeks?|mo|months?|y|yrs?|years?';
const UNIT = `(?:${AMOUNT}|${DURATION})(?:/(?:${AMOUNT}|${DURATION}))*`;
const CURRENCY = String.raw`\p{Sc}|usd|eur|gbp|chf`;
const BEFORE_NUMBER = new RegExp(String.raw`^(?:[-−]?(?:${CURRENCY})\s?|\((?=.*\)$)|'|=")`, 'iu');
const AFTER_NUMBER = new RegExp(String.raw`\s?(?:[%‰)"*-]|${CURRENCY}|${UNIT}|[x×]\s?10\S+)$`, 'iu');

/** Whether a cell is a number with something stuck to it, as in `5%`, `70 kg`, `$12` or an accountant's `(3.5)`. */
export const isDressedNumber = (cell: string): boolean =>
  cell.length <= LONGEST_NUMBER &&
  !isNumber(cell) &&
  isNumber(cell.replace(BEFORE_NUMBER, '').replace(AFTER_NUMBER, ''));

/** Whether a cell reads as the name of an arm, such as `10 mg` or `2mg/kg`. */
export const isStrength = (cell: string): boolean =>
  isDressedNumber(cell) && /\d\s?(?:[mµμun]g|mcg|i?u)(?:\/(?:kg|m[2²]|d|day))*$/iu.test(cell);

const IN_PLACE_OF_NUMBER = /^([-+−]?(inf|infinity|∞)|nan|null|n\/a|n\.?d\.?|missing|unknown|[-–?]|bl[oq]+|bql)$/i;

/** Whether a cell is what programs and people write where they have no number to give, or only a bound. */
export const standsForNumber = (cell: string): boolean => {
  const bound = /^[<>≤≥]=?\s?(.+)/.exec(cell)?.[1] ?? '';
  return IN_PLACE_OF_NUMBER.test(cell) || isErrorCell(cell) || isNumber(bound) || isDressedNumber(bound);
};
