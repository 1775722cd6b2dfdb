import { labelValue } from '../../model/expression/lower.ts';

const MISSING = new Set(['', '.', 'NA']);
const DECIMAL_COMMA = /^[+-]?\d*,\d+(e[+-]?\d+)?$/i;
/** Past this many spellings a column is surely of measurements, and those that `String` gives back are not kept. */
const MOST_SPELLINGS = 20_000;

export const isMissing = (cell: string): boolean => MISSING.has(cell);

export const hasDecimalComma = (cell: string): boolean => DECIMAL_COMMA.test(cell);

/** NaN for text. */
export function numberIn(cell: string): number {
  const value = labelValue(cell);
  if (!Number.isNaN(value)) return Number.isFinite(value) ? value : Number.NaN;
  const plain = cell.replace('−', '-');
  return labelValue(hasDecimalComma(plain) ? plain.replace(',', '.') : plain);
}

export const isNumber = (cell: string): boolean => !Number.isNaN(numberIn(cell));

/** One column of a file, both as numbers and as it was spelt: `01` and `1` are one number, and two ids. */
export interface Cells {
  readonly name: string;
  /** Its place in the row, from 1. */
  readonly position: number;
  /** NaN where the cell is missing or text. */
  readonly numbers: Float64Array;
  /** The distinct spellings that were kept, which include every one that is not a number. */
  readonly spellings: readonly string[];
  /** For a defined column, all those that it is worked out from. */
  readonly inputs?: readonly Cells[];
  /** Empty where the cell is missing. */
  textAt(row: number): string;
}

const NOT_KEPT = -1;

export class CellsBuilder {
  private numbers = new Float64Array(1024);
  private codes = new Int32Array(1024);
  private length = 0;
  private readonly spellings = [''];
  private readonly values = [Number.NaN];
  private readonly codeOf = new Map([...MISSING].map((cell) => [cell, 0]));

  add(cell: string): void {
    if (this.length === this.codes.length) this.grow();
    let code = this.codeOf.get(cell);
    const value = code === undefined ? numberIn(cell) : this.values[code];
    code ??=
      this.spellings.length > MOST_SPELLINGS && String(value) === cell && cell !== 'NaN'
        ? NOT_KEPT
        : this.keep(cell, value);
    this.codes[this.length] = code;
    this.numbers[this.length++] = value;
  }

  private keep(cell: string, value: number): number {
    const code = this.values.push(value) - 1;
    // Our own CSV files put an apostrophe before text that a spreadsheet would run.
    this.spellings.push(cell.replace(/^'(?=[=+@-])/, ''));
    if (code < 1e7) this.codeOf.set(cell, code);
    return code;
  }

  private grow(): void {
    const { numbers, codes, length } = this;
    this.numbers = new Float64Array(2 * length);
    this.numbers.set(numbers);
    this.codes = new Int32Array(2 * length);
    this.codes.set(codes);
  }

  finish(name: string, position: number): Cells {
    const { codes, spellings } = this;
    const numbers = this.numbers.subarray(0, this.length);
    const textAt = (row: number): string => (codes[row] === NOT_KEPT ? String(numbers[row]) : spellings[codes[row]]);
    return { name, position, numbers, spellings: spellings.slice(1), textAt };
  }
}
