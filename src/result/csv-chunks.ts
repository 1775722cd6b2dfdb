const ENCODER = new TextEncoder();
const CHUNK_BYTES = 1 << 18;
const FIRST_BYTES = 1 << 12;
/** The most bytes of UTF-8 that one unit of a string takes. */
const WIDEST = 3;
const [COMMA, LINE_FEED, FIRST_NOT_ASCII] = [0x2c, 0x0a, 0x80];

/** Gathers lines of CSV as UTF-8. Copying cells into bytes is several times as fast as joining them into strings. */
export class CsvChunks {
  private bytes = new Uint8Array(FIRST_BYTES);
  private length = 0;

  /** `onChunk` gets whole lines, in bytes that are written over once it returns. */
  constructor(private readonly onChunk: (bytes: Uint8Array) => void) {}

  /** Adds a line of the cells, which are already escaped. */
  addLine(cells: readonly string[]): void {
    let { bytes, length } = this;
    for (const cell of cells) {
      const needed = length + WIDEST * cell.length + 1;
      if (needed > bytes.length) {
        this.bytes = new Uint8Array(2 * needed);
        this.bytes.set(bytes);
        bytes = this.bytes;
      }
      let allBits = 0;
      for (let at = 0; at < cell.length; at++) {
        const code = cell.charCodeAt(at);
        bytes[length + at] = code;
        allBits |= code;
      }
      length += allBits < FIRST_NOT_ASCII ? cell.length : ENCODER.encodeInto(cell, bytes.subarray(length)).written;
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
