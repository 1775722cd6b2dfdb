import { Unfittable } from '../estimates.ts';
import type { ModelTerm, Variable } from '../plan.ts';
import { columnNames } from '../syntax/terms.ts';
import { type Factor, type Table, toFactor, valuesOf } from './frame.ts';
import { emptyRows, type SparseRows } from './sparse-rows.ts';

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

export function buildDesign(table: Table, terms: readonly ModelTerm[]): Design {
  const factors = new Map<string, Factor>();
  const numbers = new Map<string, Float64Array>();
  for (const { variable } of terms.flat()) {
    if (factors.has(variable.label) || numbers.has(variable.label)) continue;
    const column = valuesOf(table, variable);
    if (column.levels || variable.kind === 'factor') factors.set(variable.label, toFactor(column));
    else numbers.set(variable.label, column.values);
  }
  const levelsOf = ({ label }: Variable): readonly string[] | undefined => factors.get(label)?.levels;
  const firstColumn = [0];
  for (const [at, term] of terms.entries()) firstColumn.push(firstColumn[at] + columnCount(term, levelsOf));
  if (firstColumn[terms.length] > MOST_COLUMNS) throw new Unfittable('the design is past the limit of 2,000 columns');
  const filled = [...terms.keys()].filter((at) => firstColumn[at + 1] > firstColumn[at]);
  const matrix = emptyRows(table.length, firstColumn[terms.length], filled.length);
  for (const [slot, at] of filled.entries()) {
    fillSlot(
      matrix,
      slot,
      firstColumn[at],
      terms[at],
      ({ label }) => factors.get(label) ?? (numbers.get(label) as Float64Array),
    );
  }
  return { matrix, names: terms.flatMap((term) => columnNames(term, levelsOf)), factors, firstColumn };
}

export function columnCount(term: ModelTerm, levelsOf: (variable: Variable) => readonly string[] | undefined): number {
  return term.reduce((count, { variable, full }) => {
    const levels = levelsOf(variable);
    return levels ? count * (levels.length - (full ? 0 : 1)) : count;
  }, 1);
}

/** Writes a term, whose columns begin at `firstColumn`, as one entry of every row. */
export function fillSlot(
  { width, column, value }: SparseRows,
  slot: number,
  firstColumn: number,
  term: ModelTerm,
  dataOf: (variable: Variable) => Factor | Float64Array,
): void {
  for (let at = slot; at < value.length; at += width) {
    column[at] = firstColumn;
    value[at] = 1;
  }
  let stride = 1;
  for (const { variable, full } of term) {
    const data = dataOf(variable);
    if (data instanceof Float64Array) {
      for (let row = 0; row < data.length; row++) value[row * width + slot] *= data[row];
      continue;
    }
    const { codes, count } = data;
    const dropped = full ? 0 : 1;
    for (let row = 0; row < codes.length; row++) {
      if (codes[row] < dropped) value[row * width + slot] = 0;
      else column[row * width + slot] += stride * (codes[row] - dropped);
    }
    stride *= count - dropped;
  }
}
