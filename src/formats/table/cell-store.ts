const BLOCK_BITS = 12;
const BLOCK_CELLS = 1 << BLOCK_BITS;

/** Nothing below the combining accents is changed by composing. */
const MAY_BE_DECOMPOSED = /[\u0300-\uffff]/;

/**
 * The text of a table's cells, row after row. Each block of cells is one string and the offsets at which they end, so
 * that a cell takes its characters and as a rule two bytes, however wide the table is and however many cells are distinct.
 */
export class CellStore {
  private readonly texts: string[] = [];
  private readonly ends: (Uint16Array | Uint32Array)[] = [];
  private pending: string[] = [];

  constructor(private readonly width: number) {}

  /** A workbook's row may stop short of the last column. */
  addRow(cells: readonly string[]): void {
    for (let column = 0; column < this.width; column++) {
      if (this.pending.push(cells[column] ?? '') === BLOCK_CELLS) {
        this.closeBlock();
      }
    }
  }

  /** Must be called after the last row. */
  closeBlock(): void {
    let cells = this.pending;
    let text = cells.join('');
    if (MAY_BE_DECOMPOSED.test(text)) {
      cells = cells.map((cell) => cell.normalize());
      text = cells.join('');
    }
    const ends = new (text.length < 2 ** 16 ? Uint16Array : Uint32Array)(cells.length + 1);
    for (let at = 0; at < cells.length; at++) {
      ends[at + 1] = ends[at] + cells[at].length;
    }
    this.texts.push(text);
    this.ends.push(ends);
    this.pending = [];
  }

  cell(row: number, column: number): string {
    const index = row * this.width + column;
    const block = index >>> BLOCK_BITS;
    const at = index & (BLOCK_CELLS - 1);
    const ends = this.ends[block];
    return this.texts[block].slice(ends[at], ends[at + 1]);
  }
}
