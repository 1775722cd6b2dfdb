import { firstWhere } from './binary-search.ts';

/**
 * Cholesky factors of sparse matrices, in the order given. A matrix is its lower triangle's values on a pattern:
 * column j holds `row[start[j]]` up to `row[start[j + 1]]`, ascending, so its diagonal comes first.
 */
export interface SparsePattern {
  readonly order: number;
  readonly start: Int32Array;
  readonly row: Int32Array;
}

/**
 * The pattern of the factor of a sum of dense blocks. Each block's rows are `size` ascending values of `cliques`.
 * Gives nothing if factoring would take more than `mostWork` operations.
 */
export function analysePattern(
  order: number,
  cliques: Int32Array,
  size: number,
  mostWork: number,
): SparsePattern | undefined {
  const firstClique = new Int32Array(order).fill(-1);
  const nextClique = new Int32Array(cliques.length / size);
  for (let clique = 0; clique < nextClique.length; clique++) {
    nextClique[clique] = firstClique[cliques[clique * size]];
    firstClique[cliques[clique * size]] = clique;
  }
  // Eliminating a column joins its rows into a clique, which passes to the first of them: its parent.
  const firstChild = new Int32Array(order).fill(-1);
  const nextChild = new Int32Array(order);
  const lastSeenIn = new Int32Array(order).fill(-1);
  const start = new Int32Array(order + 1);
  let row = new Int32Array(2 * order);
  let count = 0;
  let work = 0;
  const include = (column: number, rows: Int32Array, from: number, to: number): void => {
    for (let at = from; at < to; at++) {
      if (lastSeenIn[rows[at]] !== column) {
        lastSeenIn[rows[at]] = column;
        row[count++] = rows[at];
      }
    }
  };
  for (let j = 0; j < order; j++) {
    if (count + order > row.length) {
      row = doubled(row);
    }
    lastSeenIn[j] = row[count++] = j;
    for (let c = firstClique[j]; c >= 0; c = nextClique[c]) {
      include(j, cliques, c * size, (c + 1) * size);
    }
    for (let c = firstChild[j]; c >= 0; c = nextChild[c]) {
      include(j, row, start[c] + 1, start[c + 1]);
    }
    start[j + 1] = count;
    const length = count - start[j];
    work += (length * length) / 2;
    if (work > mostWork) {
      return undefined;
    }
    if (length > 2) {
      row.subarray(start[j], count).sort();
    }
    if (length !== 1) {
      nextChild[j] = firstChild[row[start[j] + 1]];
      firstChild[row[start[j] + 1]] = j;
    }
  }
  return { order, start, row: row.subarray(0, count) };
}

function doubled(values: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * values.length);
  larger.set(values);
  return larger;
}

/** Where the element of row i and column j <= i is kept. It must be in the pattern. */
export function positionOf({ start, row }: SparsePattern, i: number, j: number): number {
  // In a column without gaps, the row is as far down as it can be.
  const last = Math.min(start[j + 1] - 1, start[j] + i - j);
  return row[last] === i ? last : firstWhere(start[j], last, (at) => row[at] >= i);
}

/** Overwrites a positive definite matrix with its factor L. Another matrix leaves NaN. */
export function sparseCholesky(pattern: SparsePattern, values: Float64Array): void {
  const { order, start, row } = pattern;
  for (let j = 0; j < order; j++) {
    const end = start[j + 1];
    const root = Math.sqrt(values[start[j]]);
    values[start[j]] = root;
    for (let a = start[j] + 1; a < end; a++) {
      values[a] /= root;
    }
    for (let a = start[j] + 1; a < end; a++) {
      const k = row[a];
      const weight = values[a];
      const shift = start[k] - a;
      if (start[k + 1] - shift === end) {
        for (let b = a; b < end; b++) {
          values[b + shift] -= weight * values[b];
        }
      } else {
        for (let b = a; b < end; b++) {
          values[positionOf(pattern, row[b], k)] -= weight * values[b];
        }
      }
    }
  }
}

/** Overwrites B, which has `width` columns and is kept row by row, with the X of L X = B. */
export function sparseSolveLower(
  { order, start, row }: SparsePattern,
  factor: Float64Array,
  b: Float64Array,
  width: number,
): void {
  for (let j = 0; j < order; j++) {
    const reciprocal = 1 / factor[start[j]];
    for (let c = 0; c < width; c++) {
      const solved = b[j * width + c] * reciprocal;
      b[j * width + c] = solved;
      for (let a = start[j] + 1; a < start[j + 1]; a++) {
        b[row[a] * width + c] -= factor[a] * solved;
      }
    }
  }
}

/** Overwrites B with the X of L' X = B. */
export function sparseSolveUpper(
  { order, start, row }: SparsePattern,
  factor: Float64Array,
  b: Float64Array,
  width: number,
): void {
  for (let j = order - 1; j >= 0; j--) {
    const reciprocal = 1 / factor[start[j]];
    for (let c = 0; c < width; c++) {
      let sum = b[j * width + c];
      for (let a = start[j] + 1; a < start[j + 1]; a++) {
        sum -= factor[a] * b[row[a] * width + c];
      }
      b[j * width + c] = sum * reciprocal;
    }
  }
}

/** The logarithm of the matrix's determinant, or of the product of its pivots to the given powers. */
export function sparseLogDeterminant(
  { order, start }: SparsePattern,
  factor: Float64Array,
  powers?: Float64Array,
): number {
  let sum = 0;
  for (let j = 0; j < order; j++) {
    sum += (powers ? powers[j] : 1) * Math.log(factor[start[j]]);
  }
  return 2 * sum;
}

/** Writes those elements of the inverse that are in the pattern, by Takahashi's recurrence (Erisman and Tinney, 1975). */
export function selectedInverse(pattern: SparsePattern, factor: Float64Array, inverse: Float64Array): void {
  const { order, start, row } = pattern;
  for (let j = order - 1; j >= 0; j--) {
    const first = start[j];
    const end = start[j + 1];
    for (let a = first + 1; a < end; a++) {
      inverse[a] = 0;
    }
    for (let a = first + 1; a < end; a++) {
      const k = row[a];
      const shift = start[k] - a;
      const aligned = start[k + 1] - shift === end;
      let sum = inverse[start[k]] * factor[a];
      for (let b = a + 1; b < end; b++) {
        const known = inverse[aligned ? b + shift : positionOf(pattern, row[b], k)];
        sum += known * factor[b];
        inverse[b] += known * factor[a];
      }
      inverse[a] += sum;
    }
    const reciprocal = 1 / factor[first];
    let diagonal = reciprocal;
    for (let a = first + 1; a < end; a++) {
      inverse[a] *= -reciprocal;
      diagonal -= inverse[a] * factor[a];
    }
    inverse[first] = diagonal * reciprocal;
  }
}
