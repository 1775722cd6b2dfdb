import { dot } from './dense.ts';

/** What is left of a column's sum of squares below this share of it is rounding. */
const ROUNDING = 1e-13;

/**
 * A matrix with the same cross-product as A and as few rows as can be, but at least one. A has `width` columns and is
 * given column by column; the result is row by row. It is a Cholesky factor with pivoting, which forms only the columns
 * of A'A that it needs.
 */
export function compressRows(columns: Float64Array, width: number): Float64Array {
  const height = columns.length / width;
  const whole = new Float64Array(width);
  for (let j = 0; j < width; j++) {
    whole[j] = dot(columns, columns, height, j * height, j * height);
  }
  const left = whole.slice();
  const most = Math.min(height, width);
  const rows = new Float64Array(most * width);
  let rank = 0;
  for (; rank < most; rank++) {
    const pivot = leastExplained(left, whole);
    if (pivot < 0) {
      break;
    }
    const root = Math.sqrt(left[pivot]);
    for (let j = 0; j < width; j++) {
      if (left[j] <= ROUNDING * whole[j]) {
        continue;
      }
      let sum = dot(columns, columns, height, j * height, pivot * height);
      for (let row = 0; row < rank * width; row += width) {
        sum -= rows[row + j] * rows[row + pivot];
      }
      rows[rank * width + j] = sum / root;
      left[j] -= (sum / root) ** 2;
    }
    left[pivot] = 0;
  }
  return rows.subarray(0, Math.max(rank, 1) * width);
}

function leastExplained(left: Float64Array, whole: Float64Array): number {
  let column = -1;
  for (let j = 0, share = ROUNDING; j < left.length; j++) {
    if (left[j] > share * whole[j]) {
      share = left[j] / whole[j];
      column = j;
    }
  }
  return column;
}
