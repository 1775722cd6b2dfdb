/**
 * A matrix with `width` entries in each row, any of which may be zero. A term of a formula has at most one entry
 * in a row that is not, so a design costs what its terms do, however many levels they have.
 */
export interface SparseRows {
  readonly rows: number;
  readonly columns: number;
  readonly width: number;
  readonly column: Int32Array;
  readonly value: Float64Array;
}

export function emptyRows(rows: number, columns: number, width: number): SparseRows {
  return { rows, columns, width, column: new Int32Array(rows * width), value: new Float64Array(rows * width) };
}

/** out = X b + offset. */
export function combineColumns(
  { rows, width, column, value }: SparseRows,
  coefficients: Float64Array,
  offset?: Float64Array,
  out: Float64Array = new Float64Array(rows),
): Float64Array {
  for (let row = 0, at = 0; row < rows; row++) {
    let sum = offset ? offset[row] : 0;
    for (const end = at + width; at < end; at++) sum += value[at] * coefficients[column[at]];
    out[row] = sum;
  }
  return out;
}

/** out = X' v. */
export function combineRows(
  { rows, columns, width, column, value }: SparseRows,
  weights: Float64Array,
  out: Float64Array = new Float64Array(columns),
): Float64Array {
  out.fill(0, 0, columns);
  for (let row = 0, at = 0; row < rows; row++) {
    const weight = weights[row];
    for (const end = at + width; at < end; at++) out[column[at]] += value[at] * weight;
  }
  return out;
}

/** out = X' W X, for a diagonal W. */
export function crossProduct(
  { rows, columns, width, column, value }: SparseRows,
  weights?: Float64Array,
  out: Float64Array = new Float64Array(columns * columns),
): Float64Array {
  out.fill(0);
  for (let row = 0, first = 0; row < rows; row++, first += width) {
    const weight = weights ? weights[row] : 1;
    for (let a = first; a < first + width; a++) {
      const weighted = weight * value[a];
      if (weighted === 0) continue;
      const line = column[a] * columns;
      for (let b = first; b <= a; b++) out[line + column[b]] += weighted * value[b];
    }
  }
  for (let i = 0; i < columns; i++) {
    for (let j = 0; j < i; j++) out[j * columns + i] = out[i * columns + j] += out[j * columns + i];
  }
  return out;
}

/** Adds `weight` times a row to the values of `out` from `offset`. */
export function addRow(
  { width, column, value }: SparseRows,
  row: number,
  weight: number,
  out: Float64Array,
  offset: number,
): void {
  for (let at = row * width, end = at + width; at < end; at++) out[offset + column[at]] += weight * value[at];
}

/** Row by row. */
export function toDense(matrix: SparseRows): Float64Array {
  const dense = new Float64Array(matrix.rows * matrix.columns);
  for (let row = 0; row < matrix.rows; row++) addRow(matrix, row, 1, dense, row * matrix.columns);
  return dense;
}
