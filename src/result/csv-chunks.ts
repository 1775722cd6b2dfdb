import { allocate } from '../numerics/slab.ts';
import { DECIMAL_BYTES, writeDecimal } from './decimal-digits.ts';

/** Text that is already escaped, or a number, which leaves the cell empty unless it is finite. */
export type WrittenCell = string | number;

const ENCODER = new TextEncoder();
const CHUNK_BYTES = 1 << 18;
const FIRST_BYTES = 1 << 10;
/** The most bytes of UTF-8 that one unit of a string takes. */
const WIDEST = 3;
const [COMMA, LINE_FEED, FIRST_NOT_ASCII] = [0x2c, 0x0a, 0x80];

/** Gives where the text ends. */
function writeText(bytes: Uint8Array, start: number, text: string): number {
  // Half the cells of records are one character.
  if (text.length === 1 && text.charCodeAt(0) < FIRST_NOT_ASCII) {
    bytes[start] = text.charCodeAt(0);
    return start + 1;
  }
  let allBits = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    bytes[start + at] = code;
    allBits |= code;
  }
  return start + (allBits < FIRST_NOT_ASCII ? text.length : ENCODER.encodeInto(text, bytes.subarray(start)).written);
}

function writeNumber(bytes: Uint8Array, start: number, value: number): number {
  // V8 keeps the texts of recent numbers, and whole ones mostly recur.
  const end = Number.isInteger(value) ? 0 : writeDecimal(bytes, start, value);
  return end || (Number.isFinite(value) ? writeText(bytes, start, `${value}`) : start);
}

/** Gathers lines of CSV as UTF-8. Copying cells into bytes is several times as fast as joining them into strings. */
export class CsvChunks {
  private bytes = allocate(Uint8Array, FIRST_BYTES);
  private length = 0;

  /** `onChunk` gets whole lines, in bytes that are written over once it returns. */
  constructor(private readonly onChunk: (bytes: Uint8Array) => void) {}

  addLine(cells: readonly WrittenCell[]): void {
    let { bytes, length } = this;
    for (let index = 0; index < cells.length; index++) {
      const cell = cells[index];
      const needed = length + (typeof cell === 'string' ? WIDEST * cell.length : DECIMAL_BYTES) + 1;
      if (needed > bytes.length) {
        this.bytes = new Uint8Array(2 * needed);
        this.bytes.set(bytes);
        bytes = this.bytes;
      }
      length = typeof cell === 'string' ? writeText(bytes, length, cell) : writeNumber(bytes, length, cell);
      bytes[length++] = COMMA;
    }
    bytes[length - 1] = LINE_FEED;
    this.length = length;
    if (length >= CHUNK_BYTES) {
      this.flush();
    }
  }

  /** Hands on the lines that are left. */
  flush(): void {
    if (this.length > 0) {
      this.onChunk(this.bytes.subarray(0, this.length));
      this.length = 0;
    }
  }
}
