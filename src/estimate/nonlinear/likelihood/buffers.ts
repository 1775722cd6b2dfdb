/** Arrays that are reused for clusters of any size. They are short, so a plain loop beats a call of `fill` or `set`. */

export const EMPTY: Float64Array = new Float64Array(0);

/** Gives the array itself if it is long enough, else a longer one with its contents. */
export function withRoom(array: Float64Array, length: number): Float64Array {
  if (array.length >= length) {
    return array;
  }
  const longer = new Float64Array(Math.max(length, 2 * array.length));
  longer.set(array);
  return longer;
}

export function clear(array: Float64Array, length: number, at = 0): void {
  for (let k = 0; k < length; k++) {
    array[at + k] = 0;
  }
}

/** Copies `length` entries to the same places in another array. */
export function copy(from: Float64Array, to: Float64Array, length: number, at = 0): void {
  for (let k = at; k < at + length; k++) {
    to[k] = from[k];
  }
}

/** Writes a matrix of `columns` columns, with 1 on its diagonal and 0 elsewhere. */
export function writeIdentity(matrix: Float64Array, columns: number, rows: number = columns): void {
  clear(matrix, rows * columns);
  for (let k = 0; k < columns; k++) {
    matrix[k * columns + k] = 1;
  }
}
