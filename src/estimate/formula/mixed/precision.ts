import { analysePattern, positionOf, type SparsePattern } from '../../../numerics/sparse-cholesky.ts';
import { Unfittable } from '../unfittable.ts';

/** Room for A = I + Λ'Z'WZΛ, the precision of the standardised effects given the data. */
export interface Precision {
  readonly pattern: SparsePattern;
  /** For each cell, where the element of each pair of its effects is kept. */
  readonly positions: Int32Array;
  /** A, and then its factor. */
  readonly factor: Float64Array;
  readonly inverse: Float64Array;
}

/** About what two fully crossed factors of 3,000 levels need. */
const MOST_WORK = 5e9;

export function createPrecision(effects: number, effectsOfCell: Int32Array, width: number): Precision {
  const pattern = analysePattern(effects, effectsOfCell, width, MOST_WORK);
  if (!pattern) {
    throw new Unfittable('the smaller of the crossed factors is past the limit of about 3,000 effects');
  }
  const positions = new Int32Array(effectsOfCell.length * width);
  for (let cell = 0; cell < effectsOfCell.length; cell += width) {
    for (let a = 0; a < width; a++) {
      for (let b = 0; b <= a; b++) {
        const position = positionOf(pattern, effectsOfCell[cell + a], effectsOfCell[cell + b]);
        positions[(cell + a) * width + b] = positions[(cell + b) * width + a] = position;
      }
    }
  }
  return {
    pattern,
    positions,
    factor: new Float64Array(pattern.row.length),
    inverse: new Float64Array(pattern.row.length),
  };
}

export function resetToIdentity({ pattern: { order, start }, factor }: Precision): void {
  factor.fill(0);
  for (let j = 0; j < order; j++) {
    factor[start[j]] = 1;
  }
}
