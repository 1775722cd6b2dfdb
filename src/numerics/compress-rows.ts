/** What is left of a column's sum of squares below this share of it is rounding. */
const ROUNDING = 1e-13;

/**
 * As few rows as have the cross-product A'A of the given ones, which are `width` long: a Cholesky factor of A'A with
 * pivoting, which forms only the columns of A'A that it needs. There is always at least one row.
 */
export function compressRows(matrix: Float64Array, width: number): Float64Array {
  const whole = new Float64Array(width);
  for (let first = 0; first < matrix.length; first += width) {
    for (let j = 0; j < width; j++) whole[j] += matrix[first + j] * matrix[first + j];
  }
  const left = whole.slice();
  const most = Math.min(matrix.length / width, width);
  const rows = new Float64Array(most * width);
  let rank = 0;
  for (; rank < most; rank++) {
    const pivot = leastExplained(left, whole);
    if (pivot < 0) break;
    const row = rank * width;
    addMultiples(matrix, matrix.length, width, pivot, 1, rows, row);
    addMultiples(rows, row, width, pivot, -1, rows, row);
    const scale = 1 / Math.sqrt(left[pivot]);
    for (let j = 0; j < width; j++) {
      rows[row + j] *= scale;
      left[j] -= rows[row + j] * rows[row + j];
    }
    left[pivot] = 0;
  }
  return rows.subarray(0, Math.max(rank, 1) * width);
}

function leastExplained(left: Float64Array, whole: Float64Array): number {
  let column = -1;
  for (let j = 0, share = ROUNDING; j < left.length; j++) {
    if (!(left[j] > share * whole[j])) continue;
    share = left[j] / whole[j];
    column = j;
  }
  return column;
}

/** Adds to a row of `out` each row of `source`, up to `end`, times `sign` and that row's value in the pivot column. */
function addMultiples(
  source: Float64Array,
  end: number,
  width: number,
  pivot: number,
  sign: number,
  out: Float64Array,
  row: number,
): void {
  for (let first = 0; first < end; first += width) {
    const weight = sign * source[first + pivot];
    if (weight !== 0) for (let j = 0; j < width; j++) out[row + j] += weight * source[first + j];
  }
}
