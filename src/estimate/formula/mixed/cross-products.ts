import { compressRows } from '../../../numerics/compress-rows.ts';
import { classesOf, type Partition } from '../../../numerics/partition.ts';
import { addProducts, type SparseRows, scatterProducts } from '../design/sparse-rows.ts';
import { Unfittable } from '../unfittable.ts';
import { effectCount, type GroupingFactor, type RandomEffects, spreadOverRows } from './effects.ts';

/** All that a linear mixed model needs of the rows, apart from [X y]'[X y]. */
export interface CrossProducts {
  readonly width: number;
  readonly factors: readonly GroupingFactor[];
  readonly effectsOfCell: Int32Array;
  /** Z'Z within each cell. */
  readonly withinCells: Float64Array;
  /** Z'[X y], with a row for each effect. */
  readonly withData: Float64Array;
  /** After pooling, how many subjects each effect stands for. */
  readonly multiplicity?: Float64Array;
}

const MOST_PRODUCTS = 5e7;

export function formCrossProducts(effects: RandomEffects, x: SparseRows, y: Float64Array): CrossProducts {
  const { width, factors, columns, cells, effectsOfCell } = effects;
  const m = x.columns + 1;
  if (effectCount(factors) * m > MOST_PRODUCTS) {
    throw new Unfittable('the random effects times the coefficients are past the limit of 50 million');
  }
  const withinCells = new Float64Array(cells.count * width * width);
  const withData = new Float64Array(effectCount(factors) * m);
  for (const [a, values] of columns.entries()) {
    const slot = { column: spreadOverRows(cells, effectsOfCell, width, a), values };
    for (const data of [...x.slots, { column: m - 1, values: y }]) {
      addProducts(slot, data, m, withData);
    }
    for (let b = 0; b <= a; b++) {
      scatterProducts(values, columns[b], cells.codes, width * width, a * width + b, withinCells);
      for (let cell = 0; cell < withinCells.length; cell += width * width) {
        withinCells[cell + b * width + a] = withinCells[cell + a * width + b];
      }
    }
  }
  return { width, factors, effectsOfCell, withinCells, withData };
}

/**
 * With one grouping factor, subjects with the same Z'Z count only through their number and the cross-product of their
 * Z'[X y]. So the hundreds who attended the same visits can be replaced by a few who have that cross-product.
 */
export function poolSubjects(products: CrossProducts): CrossProducts {
  const { width, factors, withinCells, withData } = products;
  const subjects = factors[0].levels;
  const alike = factors.length === 1 ? findAlike(withinCells, width * width, subjects / 4) : undefined;
  if (!alike) {
    return products;
  }
  const { start, members } = classesOf(alike);
  const length = withData.length / subjects;
  const pools = Array.from({ length: alike.count }, (_, pool) => {
    const size = start[pool + 1] - start[pool];
    const rows = new Float64Array(size * length);
    for (let at = 0; at < size; at++) {
      for (let j = 0, from = members[start[pool] + at] * length; j < length; j++) {
        rows[j * size + at] = withData[from + j];
      }
    }
    return { size, example: members[start[pool]], rows: compressRows(rows, length) };
  });
  const levels = pools.reduce((sum, { rows }) => sum + rows.length / length, 0);
  const pooled = {
    width,
    factors: [{ ...factors[0], levels }],
    effectsOfCell: new Int32Array(levels * width).map((_, effect) => effect),
    withinCells: new Float64Array(levels * width * width),
    withData: new Float64Array(levels * length),
    multiplicity: new Float64Array(levels * width),
  };
  let level = 0;
  for (const { size, example, rows } of pools) {
    const end = level + rows.length / length;
    pooled.withData.set(rows, level * length);
    pooled.multiplicity.fill(size / (end - level), level * width, end * width);
    const within = withinCells.subarray(example * width * width, (example + 1) * width * width);
    for (; level < end; level++) {
      pooled.withinCells.set(within, level * width * width);
    }
  }
  return pooled;
}

/** Classes of equal runs of `length` values, unless there are more than `most` of them. */
function findAlike(values: Float64Array, length: number, most: number): Partition | undefined {
  const codes = new Int32Array(values.length / length);
  const firstWithHash = new Map<number, number>();
  let count = 0;
  for (let run = 0; run < codes.length; run++) {
    let hash = 0;
    for (let j = 0; j < length; j++) {
      hash = hash * Math.SQRT1_2 + values[run * length + j];
    }
    const earlier = firstWithHash.get(hash);
    let equal = earlier !== undefined;
    for (let j = 0; equal && j < length; j++) {
      equal = values[run * length + j] === values[(earlier as number) * length + j];
    }
    codes[run] = equal ? codes[earlier as number] : count++;
    if (earlier === undefined) {
      firstWithHash.set(hash, run);
    }
    if (count > most) {
      return undefined;
    }
  }
  return { codes, count };
}
