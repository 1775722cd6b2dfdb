import { addMultiple, dot } from '../../../numerics/dense.ts';
import { mean, sumOfSquares } from '../../../numerics/summaries.ts';
import {
  combineColumns,
  combineRows,
  crossProduct,
  type SparseRows,
  type SparseSlot,
  scaleRows,
} from './sparse-rows.ts';

/**
 * Columns that span what a design's do, each of root mean square 1 and well clear of the others. Fits on them may use
 * cross-products without losing digits, and do not depend on the covariates' units.
 */
export interface DesignBasis {
  readonly matrix: SparseRows;
  /** The matrix's cross-product, X'X. */
  readonly gram: Float64Array;
  /** Each basis column, as a combination of the design's columns. */
  readonly combinations: readonly Float64Array[];
  /** Each aliased column of the design, with the combination of it and earlier ones that is zero. */
  readonly aliases: ReadonlyMap<number, Float64Array>;
  /** The lengths of the design's columns. */
  readonly norms: Float64Array;
  /** What the design's own units add to log |X'WX|. */
  readonly logScale: number;
}

/** If earlier columns explain all but this share of its sum of squares, a column is replaced by its residual. */
const NEARLY_DEPENDENT = 1e-4;
/** A column is aliased if its residual is under these shares of its spread about its mean, or of its length. */
const ALIASED = { ofSpread: 1e-7, ofLength: 1e-12 } as const;

/**
 * Whether a column is aliased, when its residual on earlier ones has the length `own`. R's `lm` sets that against the
 * whole column, so that a covariate's origin can decide. Here the whole counts only as a measure of its rounding error.
 */
export function isAliased(own: number, column: Float64Array): boolean {
  const spread = Math.sqrt(sumOfSquares(column, mean(column)));
  return !(own > ALIASED.ofSpread * spread && own > ALIASED.ofLength * Math.sqrt(dot(column, column)));
}

/** A basis being built, with the rows of the Cholesky factor of its cross-product. */
interface PartialBasis {
  readonly design: SparseRows;
  readonly combinations: Float64Array[];
  readonly factor: Float64Array[];
}

/** Takes the columns in order, as R does, so that of two alike the later is aliased. Uses up the design's arrays. */
export function findBasis(design: SparseRows): DesignBasis {
  const { columns: p, rows } = design;
  const gram = crossProduct(design);
  const norms = new Float64Array(p).map((_, j) => Math.sqrt(gram[j * p + j]));
  const progress: PartialBasis = { design, combinations: [], factor: [] };
  const { combinations, factor } = progress;
  const aliases = new Map<number, Float64Array>();
  const kept = new Map<number, number>();
  const replaced = new Map<number, Float64Array>();
  let logScale = 0;
  for (let j = 0; j < p; j++) {
    const rank = combinations.length;
    const combination = new Float64Array(p);
    combination[j] = 1;
    const shared = coordinates(progress, gram.subarray(j * p, (j + 1) * p));
    let own = Math.sqrt(norms[j] ** 2 - dot(shared, shared));
    let length = norms[j];
    if (own ** 2 > NEARLY_DEPENDENT * length ** 2) {
      kept.set(j, rank);
    } else {
      const column = combineColumns(design, combination);
      const remainder = length > 0 ? orthogonalise(progress, combination, shared) : new Float64Array(0);
      own = length = Math.sqrt(dot(remainder, remainder));
      if (isAliased(length, column)) {
        aliases.set(j, combination);
        continue;
      }
      replaced.set(
        rank,
        remainder.map((value) => (value * Math.sqrt(rows)) / length),
      );
      shared.fill(0);
    }
    const scale = Math.sqrt(rows) / length;
    combinations.push(combination.map((weight) => weight * scale));
    shared[rank] = own;
    factor.push(shared.map((value) => value * scale));
    logScale -= 2 * Math.log(scale);
  }
  const matrix = rewrite(progress, kept, replaced);
  return {
    matrix,
    gram: replaced.size > 0 ? crossProduct(matrix) : gramOf(factor),
    combinations,
    aliases,
    norms,
    logScale,
  };
}

/** A vector's coordinates in the orthonormalised basis, and a zero, from its products with the design's columns. */
function coordinates({ combinations, factor }: PartialBasis, products: Float64Array): Float64Array {
  const result = new Float64Array(combinations.length + 1);
  for (let k = 0; k < combinations.length; k++) {
    result[k] = (dot(combinations[k], products) - dot(factor[k], result, k)) / factor[k][k];
  }
  return result;
}

/** Takes from a combination what the basis spans, and gives the column that is left. A second pass mends rounding. */
function orthogonalise(progress: PartialBasis, combination: Float64Array, shared: Float64Array): Float64Array {
  const { design, combinations, factor } = progress;
  const takeAway = (amounts: Float64Array): Float64Array => {
    for (let k = combinations.length - 1; k >= 0; k--) {
      const amount = amounts[k] / factor[k][k];
      for (let i = 0; i < k; i++) {
        amounts[i] -= amount * factor[k][i];
      }
      addMultiple(combinations[k], -amount, combination);
    }
    return combineColumns(design, combination);
  };
  return takeAway(coordinates(progress, combineRows(design, takeAway(shared))));
}

/** `kept` gives the place in the basis of each column that is only scaled; the `replaced` ones are dense. */
function rewrite(
  { design, combinations }: PartialBasis,
  kept: ReadonlyMap<number, number>,
  replaced: ReadonlyMap<number, Float64Array>,
): SparseRows {
  const place = new Int32Array(design.columns);
  const scale = new Float64Array(design.columns);
  for (const [j, k] of kept) {
    [place[j], scale[j]] = [k, combinations[k][j]];
  }
  const slots = [
    ...(kept.size > 0 ? design.slots.map((slot) => moveSlot(slot, place, scale)) : []),
    ...Array.from(replaced, ([column, values]) => ({ column, values })),
  ];
  return { rows: design.rows, columns: combinations.length, slots };
}

function moveSlot({ column, values }: SparseSlot, place: Int32Array, scale: Float64Array): SparseSlot {
  if (typeof column === 'number') {
    scaleRows(values, scale[column]);
    return { column: place[column], values };
  }
  for (let row = 0; row < values.length; row++) {
    values[row] *= scale[column[row]];
    column[row] = place[column[row]];
  }
  return { column, values };
}

function gramOf(factor: readonly Float64Array[]): Float64Array {
  const n = factor.length;
  const gram = new Float64Array(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      gram[i * n + j] = gram[j * n + i] = dot(factor[j], factor[i]);
    }
  }
  return gram;
}

/** Whether a weighted sum of the design's coefficients is the same whichever columns are taken as aliased. */
export function isEstimable({ aliases, norms }: DesignBasis, weights: Float64Array): boolean {
  const size = Math.hypot(...weights.map((weight, j) => weight / (norms[j] || 1)));
  return [...aliases].every(([j, nullVector]) => Math.abs(dot(weights, nullVector)) <= 1e-6 * size * (norms[j] || 1));
}
