import type { Cells } from '../../formats/table/cells.ts';

/** A column of numbers that were worked out, and so have no spellings of their own. */
export function computedCells(name: string, numbers: Float64Array): Cells {
  const textAt = (row: number): string => (Number.isNaN(numbers[row]) ? '' : String(numbers[row]));
  return { name, position: 1, numbers, spellings: [], textAt };
}
