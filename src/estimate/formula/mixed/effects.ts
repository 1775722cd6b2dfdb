import { addMultiple, dot } from '../../../numerics/dense.ts';
import { cross, type Partition } from '../../../numerics/partition.ts';
import { isAliased } from '../design/basis.ts';
import { buildDesign, type Design } from '../design/design.ts';
import { type ModelFrame, partitionOf } from '../design/frame.ts';
import { denseColumns, scaleRows } from '../design/sparse-rows.ts';
import { varianceNames } from '../estimates.ts';
import type { RandomTerm } from '../plan.ts';
import { Unfittable } from '../unfittable.ts';

/** One random term's place among the `width` effects that act on a row. */
export interface TermEffects {
  readonly offset: number;
  readonly size: number;
  readonly levels: number;
  /** The names of its standard deviations and correlations. */
  readonly names: readonly string[];
  /** The term's columns as written are its standardised ones times the transpose of this lower triangle. */
  readonly units: Float64Array;
}

/** A grouping factor: level l has the effects from `first + l * size`, which act on a row from `offset`. */
export interface GroupingFactor {
  readonly first: number;
  readonly levels: number;
  readonly size: number;
  readonly offset: number;
}

/** The matrix Z of a mixed model. A cell is a set of rows that share all their effects. */
export interface RandomEffects {
  readonly width: number;
  /** The random terms, in the order of the formula. */
  readonly blocks: readonly TermEffects[];
  /** The factor with most levels is first, so that the Cholesky factor fills in only among smaller, crossed ones. */
  readonly factors: readonly GroupingFactor[];
  /** What multiplies each of a row's effects. A term's columns are orthogonal, of root mean square 1. */
  readonly columns: readonly Float64Array[];
  readonly cells: Partition;
  /** Each cell's effects, ascending. */
  readonly effectsOfCell: Int32Array;
}

export const MOST_EFFECTS = 30;

export function layOutEffects(frame: ModelFrame, random: readonly RandomTerm[]): RandomEffects {
  const designs = random.map(({ terms }) => buildDesign(frame, terms));
  const groupings = [...new Map(random.map(({ grouping }) => [grouping.label, grouping])).values()]
    .map(({ label, variables }) => ({ label, ...partitionOf(frame, variables) }))
    .sort((a, b) => b.count - a.count);
  const width = designs.reduce((sum, { names }) => sum + names.length, 0);
  if (width > MOST_EFFECTS) {
    throw new Unfittable('the random terms are past the limit of 30 effects in a row');
  }
  const columns: Float64Array[] = [];
  const blocks: TermEffects[] = [];
  const factors: GroupingFactor[] = [];
  for (const { label, count: levels } of groupings) {
    if (levels < 2) {
      throw new Unfittable(`a random term needs more than one level of ${label}`);
    }
    const offset = columns.length;
    for (const [at, design] of designs.entries()) {
      if (random[at].grouping.label !== label) {
        continue;
      }
      const { values, units } = standardise(design, label);
      const names = varianceNames(design.names, label);
      blocks[at] = { offset: columns.length, size: values.length, levels, units, names };
      columns.push(...values);
    }
    factors.push({ first: effectCount(factors), levels, size: columns.length - offset, offset });
  }
  const cells = groupings.slice(1).reduce(cross, groupings[0] as Partition);
  return { width, blocks, factors, columns, cells, effectsOfCell: listEffects(cells, groupings, factors, width) };
}

/**
 * Makes a term's columns orthonormal (Gram and Schmidt), so that the search depends on no covariate's origin or unit.
 */
function standardise({ matrix }: Design, grouping: string): { values: Float64Array[]; units: Float64Array } {
  const { rows, columns: size } = matrix;
  const values = denseColumns(matrix);
  const units = new Float64Array(size * size);
  const deficient = (): Unfittable => new Unfittable(`a random term of ${grouping} is rank-deficient`);
  if (size === 0) {
    throw deficient();
  }
  for (const [i, column] of values.entries()) {
    const whole = column.slice();
    for (let j = 0; j < i; j++) {
      units[i * size + j] = dot(column, values[j]) / rows;
      addMultiple(values[j], -units[i * size + j], column);
    }
    const own = Math.sqrt(dot(column, column) / rows);
    if (isAliased(own * Math.sqrt(rows), whole)) {
      throw deficient();
    }
    units[i * size + i] = own;
    if (own !== 1) {
      scaleRows(column, 1 / own);
    }
  }
  return { values, units };
}

function listEffects(
  cells: Partition,
  groupings: readonly Partition[],
  factors: readonly GroupingFactor[],
  width: number,
): Int32Array {
  const effects = new Int32Array(cells.count * width);
  for (const [at, { first, size, offset }] of factors.entries()) {
    const { codes } = groupings[at];
    for (let row = 0, last = -1; row < codes.length; row++) {
      if (cells.codes[row] === last) {
        continue;
      }
      last = cells.codes[row];
      for (let k = 0; k < size; k++) {
        effects[last * width + offset + k] = first + codes[row] * size + k;
      }
    }
  }
  return effects;
}

/** For each row, the element `at` of the `width` that a table has for each cell. */
export function spreadOverRows({ codes }: Partition, table: Int32Array, width: number, at: number): Int32Array {
  const values = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    values[row] = table[codes[row] * width + at];
  }
  return values;
}

export function effectCount(factors: readonly GroupingFactor[]): number {
  return factors.reduce((sum, { levels, size }) => sum + levels * size, 0);
}
