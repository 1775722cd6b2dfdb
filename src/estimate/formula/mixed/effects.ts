import { dot } from '../../../numerics/dense.ts';
import { buildDesign, type Design } from '../design/design.ts';
import { type Frame, partitionOf } from '../design/frame.ts';
import { cross, type Partition } from '../design/levels.ts';
import { addMultiple, denseColumns, scaleRows } from '../design/sparse-rows.ts';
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
  /** Each row's effects, and what multiplies them. A term's values are orthogonal, of root mean square 1. */
  readonly slots: readonly { readonly column: Int32Array; readonly values: Float64Array }[];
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
  const slots: RandomEffects['slots'][number][] = [];
  const blocks: Block[] = [];
  const strata: Stratum[] = [];
  for (const { label, codes, count: levels } of groupings) {
    if (levels < 2) throw new Unfittable(`a random term needs more than one level of ${label}`);
    const columns: Float64Array[] = [];
    for (const [at, design] of designs.entries()) {
      if (random[at].grouping.label !== label) continue;
      const { values, units } = standardise(design, label);
      const names = varianceNames(design.names, label);
      blocks[at] = { offset: slots.length + columns.length, size: values.length, levels, units, names };
      columns.push(...values);
    }
    const stratum = { first: effectCount(strata), levels, size: columns.length, offset: slots.length };
    strata.push(stratum);
    slots.push(...columns.map((values, k) => ({ column: effectsOf(codes, stratum, k), values })));
  }
  const cells = groupings.slice(1).reduce(cross, groupings[0] as Partition);
  return { width, blocks, strata, slots, cells, effectsOfCell: listEffects(cells, slots) };
}

/** By Gram and Schmidt. The search then does not depend on the origin or the unit of a slope's covariate. */
function standardise({ matrix }: Design, grouping: string): { values: Float64Array[]; units: Float64Array } {
  const { rows, columns: size } = matrix;
  const values = denseColumns(matrix);
  const units = new Float64Array(size * size);
  const deficient = (): Unfittable => new Unfittable(`a random term of ${grouping} is rank-deficient`);
  if (size === 0) throw deficient();
  for (const [i, column] of values.entries()) {
    for (let j = 0; j < i; j++) {
      units[i * size + j] = dot(column, values[j]) / rows;
      addMultiple(values[j], -units[i * size + j], column);
    }
    const own = Math.sqrt(dot(column, column) / rows);
    if (!(own > 1e-7 * Math.hypot(...units.subarray(i * size, i * size + i)))) throw deficient();
    units[i * size + i] = own;
    if (own !== 1) scaleRows(column, 1 / own);
  }
  return { values, units };
}

function effectsOf(codes: Int32Array, { first, size }: Stratum, k: number): Int32Array {
  const effects = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) effects[row] = first + codes[row] * size + k;
  return effects;
}

function listEffects({ codes, count }: Partition, slots: RandomEffects['slots']): Int32Array {
  const width = slots.length;
  const effects = new Int32Array(count * width);
  for (const [a, { column }] of slots.entries()) {
    for (let row = 0; row < codes.length; row++) effects[codes[row] * width + a] = column[row];
  }
  return effects;
}

export function effectCount(strata: readonly Stratum[]): number {
  return strata.reduce((sum, { levels, size }) => sum + levels * size, 0);
}
