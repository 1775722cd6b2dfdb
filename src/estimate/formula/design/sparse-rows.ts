import { addMultiple, dot, multiplyRows } from '../../../numerics/dense.ts';
import { gather } from '../../../trial/select.ts';

/** One entry of every row: its value, in the same column throughout or in each row's own. */
export interface SparseSlot {
  readonly column: number | Int32Array;
  readonly values: Float64Array;
}

/**
 * A matrix that is a sum of slots, no two of which have a value in one place. A term of a formula is one slot, so a
 * design costs what its terms do, however many levels they have, and every loop runs down the rows.
 */
export interface SparseRows {
  readonly rows: number;
  readonly columns: number;
  readonly slots: readonly SparseSlot[];
}

/** Adds each row's product of two slots to `out`, at the left one's column times `stride` plus the right one's. */
export function addProducts(left: SparseSlot, right: SparseSlot, stride: number, out: Float64Array): void {
  const { column: line, values: a } = left;
  const { column, values: b } = right;
  if (typeof line === 'number') {
    if (typeof column === 'number') {
      out[line * stride + column] += dot(a, b);
    } else {
      scatterProducts(a, b, column, 1, line * stride, out);
    }
  } else if (typeof column === 'number') {
    scatterProducts(a, b, line, stride, column, out);
  } else {
    for (let row = 0; row < a.length; row++) {
      out[line[row] * stride + column[row]] += a[row] * b[row];
    }
  }
}

/** out[index · stride + offset] += a · b, row by row. */
export function scatterProducts(
  a: Float64Array,
  b: Float64Array,
  index: Int32Array,
  stride: number,
  offset: number,
  out: Float64Array,
): void {
  // A subject's rows are neighbours, and summing them first halves the time.
  let current = index[0];
  let sum = 0;
  for (let row = 0; row < a.length; row++) {
    if (index[row] !== current) {
      out[current * stride + offset] += sum;
      current = index[row];
      sum = 0;
    }
    sum += a[row] * b[row];
  }
  out[current * stride + offset] += sum;
}

/** Adds to each row of `out` the slot's value times the coefficient of its column. */
export function addWeighted({ column, values }: SparseSlot, coefficients: Float64Array, out: Float64Array): void {
  if (typeof column === 'number') {
    addMultiple(values, coefficients[column], out);
  } else {
    for (let row = 0; row < out.length; row++) {
      out[row] += values[row] * coefficients[column[row]];
    }
  }
}

/** A copy of the given rows, in that order. */
export function gatherRows({ columns, slots }: SparseRows, at: ArrayLike<number>): SparseRows {
  const gathered = slots.map(({ column, values }) => ({
    column: typeof column === 'number' ? column : gather(column, at),
    values: gather(values, at),
  }));
  return { rows: at.length, columns, slots: gathered };
}

export function scaleRows(values: Float64Array, factor: number): void {
  for (let row = 0; row < values.length; row++) {
    values[row] *= factor;
  }
}

/** out = X b + offset. */
export function combineColumns(
  { rows, slots }: SparseRows,
  coefficients: Float64Array,
  offset?: Float64Array,
  out: Float64Array = new Float64Array(rows),
): Float64Array {
  if (!offset) {
    out.fill(0);
  } else if (offset !== out) {
    out.set(offset);
  }
  for (const slot of slots) {
    addWeighted(slot, coefficients, out);
  }
  return out;
}

/** out = X' v. */
export function combineRows(
  { columns, slots }: SparseRows,
  values: Float64Array,
  out: Float64Array = new Float64Array(columns),
): Float64Array {
  out.fill(0);
  const vector = { column: 0, values };
  for (const slot of slots) {
    addProducts(slot, vector, 1, out);
  }
  return out;
}

/** out = X' W X, for a diagonal W. */
export function crossProduct(
  { rows, columns, slots }: SparseRows,
  weights?: Float64Array,
  out: Float64Array = new Float64Array(columns * columns),
): Float64Array {
  out.fill(0);
  const weighted = weights && new Float64Array(rows);
  for (const [a, slot] of slots.entries()) {
    const left = weights ? { column: slot.column, values: multiplyRows(slot.values, weights, weighted) } : slot;
    for (let b = 0; b <= a; b++) {
      addProducts(left, slots[b], columns, out);
    }
  }
  for (let i = 0; i < columns; i++) {
    for (let j = 0; j < i; j++) {
      out[i * columns + j] += out[j * columns + i];
      out[j * columns + i] = out[i * columns + j];
    }
  }
  return out;
}

/** Column by column. A column that is one slot is that slot's own array. */
export function denseColumns({ rows, columns, slots }: SparseRows): Float64Array[] {
  const dense = new Array<Float64Array | undefined>(columns).fill(undefined);
  for (const { column, values } of slots) {
    if (typeof column === 'number') {
      const earlier = dense[column];
      if (earlier) {
        addMultiple(values, 1, earlier);
      } else {
        dense[column] = values;
      }
      continue;
    }
    for (let row = 0; row < rows; row++) {
      dense[column[row]] ??= new Float64Array(rows);
      (dense[column[row]] as Float64Array)[row] += values[row];
    }
  }
  return dense.map((values) => values ?? new Float64Array(rows));
}
