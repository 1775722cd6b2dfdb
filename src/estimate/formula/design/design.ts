import { multiplyRows } from '../../../numerics/dense.ts';
import { allocate } from '../../../numerics/slab.ts';
import type { ModelTerm, Variable } from '../plan.ts';
import { columnNames } from '../syntax/terms.ts';
import { Unfittable } from '../unfittable.ts';
import { type ColumnSet, type Factor, toFactor, valuesOf } from './frame.ts';
import type { SparseRows, SparseSlot } from './sparse-rows.ts';

/** R's model matrix. */
export interface Design {
  readonly matrix: SparseRows;
  readonly names: readonly string[];
  /** The variables that are factors, by label. */
  readonly factors: ReadonlyMap<string, Factor>;
  /** Term t has the columns from `firstColumn[t]` up to `firstColumn[t + 1]`. */
  readonly firstColumn: readonly number[];
}

export const MOST_COLUMNS = 2000;

export function buildDesign(table: ColumnSet, terms: readonly ModelTerm[]): Design {
  const factors = new Map<string, Factor>();
  const numbers = new Map<string, Float64Array>();
  for (const { variable } of terms.flat()) {
    if (factors.has(variable.label) || numbers.has(variable.label)) {
      continue;
    }
    const column = valuesOf(table, variable);
    if (column.levels || variable.kind === 'factor') {
      factors.set(variable.label, toFactor(column));
    } else {
      numbers.set(variable.label, column.values);
    }
  }
  const levelsOf = ({ label }: Variable): readonly string[] | undefined => factors.get(label)?.levels;
  const firstColumn = [0];
  for (const [at, term] of terms.entries()) {
    firstColumn.push(firstColumn[at] + columnCount(term, levelsOf));
  }
  if (firstColumn[terms.length] > MOST_COLUMNS) {
    throw new Unfittable('the design is past the limit of 2,000 columns');
  }
  const dataOf = ({ label }: Variable): Factor | Float64Array =>
    factors.get(label) ?? (numbers.get(label) as Float64Array);
  const slots = terms.flatMap((term, at) =>
    firstColumn[at + 1] > firstColumn[at] ? [termSlot(term, firstColumn[at], table.length, dataOf)] : [],
  );
  const matrix = { rows: table.length, columns: firstColumn[terms.length], slots };
  return { matrix, names: terms.flatMap((term) => columnNames(term, levelsOf)), factors, firstColumn };
}

export function columnCount(term: ModelTerm, levelsOf: (variable: Variable) => readonly string[] | undefined): number {
  return term.reduce((count, { variable, full }) => {
    const levels = levelsOf(variable);
    return levels ? count * (levels.length - (full ? 0 : 1)) : count;
  }, 1);
}

/** A term whose columns begin at `firstColumn`. */
export function termSlot(
  term: ModelTerm,
  firstColumn: number,
  rows: number,
  dataOf: (variable: Variable) => Factor | Float64Array,
): SparseSlot {
  const values = allocate(Float64Array, rows).fill(1);
  for (const { variable } of term) {
    const data = dataOf(variable);
    if (data instanceof Float64Array) {
      multiplyRows(values, data, values);
    }
  }
  let column: Int32Array | undefined;
  let stride = 1;
  for (const { variable, full } of term) {
    const data = dataOf(variable);
    if (data instanceof Float64Array) {
      continue;
    }
    const dropped = full ? 0 : 1;
    if (dropped) {
      clearReference(data.codes, values);
    }
    if (data.count - dropped !== 1) {
      column ??= allocate(Int32Array, rows).fill(firstColumn);
      shiftColumns(data.codes, dropped, stride, column);
      stride *= data.count - dropped;
    }
  }
  return { column: column ?? firstColumn, values };
}

function clearReference(codes: Int32Array, values: Float64Array): void {
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] === 0) {
      values[row] = 0;
    }
  }
}

function shiftColumns(codes: Int32Array, dropped: number, stride: number, column: Int32Array): void {
  for (let row = 0; row < codes.length; row++) {
    column[row] += stride * Math.max(0, codes[row] - dropped);
  }
}
