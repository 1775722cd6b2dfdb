import { cholesky, solveLower } from '../../../numerics/dense.ts';
import { buildDesign } from '../design/design.ts';
import { type Frame, partitionOf } from '../design/frame.ts';
import { cross, type Partition } from '../design/levels.ts';
import { addRow, crossProduct } from '../design/sparse-rows.ts';
import { Unfittable, varianceNames } from '../estimates.ts';
import type { RandomTerm } from '../plan.ts';

/** One random term's place among the `width` effects that act on a row. */
export interface Block {
  readonly offset: number;
  readonly size: number;
  readonly levels: number;
  /** Of its variance terms. */
  readonly names: readonly string[];
  /** The term's columns as written are its standardised ones times the transpose of this lower triangle. */
  readonly units: Float64Array;
}

/** A grouping factor: level l has the effects from `first + l * size`, which act on a row from `offset`. */
export interface Stratum {
  readonly first: number;
  readonly levels: number;
  readonly size: number;
  readonly offset: number;
}

/** The matrix Z of a mixed model. A cell is a set of rows that share all their effects. */
export interface RandomEffects {
  readonly width: number;
  /** In the order of the formula. */
  readonly blocks: readonly Block[];
  /** The one with most levels first, so that nesting fills nothing in and crossing only among the smaller ones. */
  readonly strata: readonly Stratum[];
  /** The values that multiply each row's effects. Each term's columns are orthogonal, of root mean square 1. */
  readonly values: Float64Array;
  readonly cells: Partition;
  /** Each cell's effects, ascending. */
  readonly effectsOfCell: Int32Array;
}

export const MOST_EFFECTS = 30;

export function layOutEffects(frame: Frame, random: readonly RandomTerm[]): RandomEffects {
  const designs = random.map(({ terms }) => buildDesign(frame, terms));
  const groupings = [...new Map(random.map(({ grouping }) => [grouping.label, grouping])).values()]
    .map(({ label, variables }) => ({ label, ...partitionOf(frame, variables) }))
    .sort((a, b) => b.count - a.count);
  const width = designs.reduce((sum, { names }) => sum + names.length, 0);
  if (width > MOST_EFFECTS) throw new Unfittable('the random terms are past the limit of 30 effects in a row');
  const values = new Float64Array(frame.length * width);
  const blocks: Block[] = [];
  const strata: Stratum[] = [];
  let [first, offset] = [0, 0];
  for (const { label, count: levels } of groupings) {
    if (levels < 2) throw new Unfittable(`a random term needs more than one level of ${label}`);
    const from = offset;
    for (const [at, { matrix, names }] of designs.entries()) {
      if (random[at].grouping.label !== label) continue;
      const size = names.length;
      const units = crossProduct(matrix).map((sum) => sum / frame.length);
      if (size === 0 || !cholesky(units, size, 1e-12))
        throw new Unfittable(`a random term of ${label} is rank-deficient`);
      for (let row = 0; row < frame.length; row++) {
        addRow(matrix, row, 1, values, row * width + offset);
        solveLower(units, size, values, row * width + offset);
      }
      blocks[at] = { offset, size, levels, units, names: varianceNames(names, label) };
      offset += size;
    }
    strata.push({ first, levels, size: offset - from, offset: from });
    first += levels * (offset - from);
  }
  const cells = groupings.slice(1).reduce(cross, groupings[0] as Partition);
  return { width, blocks, strata, values, cells, effectsOfCell: listEffects(cells, groupings, strata, width) };
}

function listEffects(
  cells: Partition,
  groupings: readonly Partition[],
  strata: readonly Stratum[],
  width: number,
): Int32Array {
  const effects = new Int32Array(cells.count * width);
  for (const [at, { first, size, offset }] of strata.entries()) {
    const { codes } = groupings[at];
    for (let row = 0; row < codes.length; row++) {
      for (let k = 0; k < size; k++) effects[cells.codes[row] * width + offset + k] = first + codes[row] * size + k;
    }
  }
  return effects;
}

export function effectCount(strata: readonly Stratum[]): number {
  return strata.reduce((sum, { levels, size }) => sum + levels * size, 0);
}
