import { multiply } from './dense.ts';
import { allocate } from './slab.ts';

/** After scaling, the series for the exponential is exact to rounding with this many terms. */
const TERMS = 10;
const SCALED_NORM = 0.125;

/** A jet is a number with its derivatives, in `width` places: value, gradient, and at order 2 the Hessian's triangle. */
export interface JetShape {
  readonly directions: number;
  readonly width: number;
}

export const PLAIN_NUMBERS: JetShape = { directions: 0, width: 1 };

/** The matrices that an exponential is worked out in. A caller in a loop keeps them. */
export function exponentialSpace(length: number): Record<'shifted' | 'product' | 'result', Float64Array> {
  const matrix = (): Float64Array => allocate(Float64Array, length);
  return { shifted: matrix(), product: matrix(), result: matrix() };
}

/**
 * The probabilities exp(Q t) of a Markov chain in continuous time, by scaling and squaring. `rates` holds Q row by row,
 * as numbers or as jets. The series is that of Q + λI (Jensen's uniformisation), which has no negative entry, so that
 * nothing cancels. All are NaN if a rate of leaving is not finite.
 */
export function transitionProbabilities(
  rates: Float64Array,
  states: number,
  time: number,
  shape = PLAIN_NUMBERS,
  { shifted, product, result } = exponentialSpace(rates.length),
): Float64Array {
  const { length } = rates;
  const diagonalStride = (states + 1) * shape.width;
  let fastest = 0;
  for (let at = 0; at < length; at += diagonalStride) {
    fastest = Math.max(fastest, -rates[at]);
  }
  const squarings = Math.max(0, Math.ceil(Math.log2((fastest * time) / SCALED_NORM)));
  if (!Number.isFinite(squarings)) {
    return result.fill(Number.NaN);
  }
  const step = time / 2 ** squarings;
  for (let at = 0; at < length; at++) {
    product[at] = shifted[at] = step * rates[at];
  }
  for (let at = 0; at < length; at += diagonalStride) {
    product[at] = shifted[at] += step * fastest;
  }
  // Horner's rule: result = I + shifted · result / term, starting from I.
  for (let term = TERMS; term > 0; term--) {
    if (term < TERMS) {
      multiplyJets(shifted, result, states, shape, product);
    }
    for (let at = 0, reciprocal = 1 / term; at < length; at++) {
      result[at] = product[at] * reciprocal;
    }
    for (let at = 0; at < length; at += diagonalStride) {
      result[at] += 1;
    }
  }
  normaliseRows(result, states, shape, result);
  for (let squaring = 0; squaring < squarings; squaring++) {
    multiplyJets(result, result, states, shape, product);
    normaliseRows(product, states, shape, result);
  }
  return result;
}

/** Makes each row sum to 1, and its derivatives to 0. Every squaring would otherwise double the error in those sums. */
function normaliseRows(matrix: Float64Array, n: number, { width }: JetShape, out: Float64Array): void {
  for (let start = 0; start < matrix.length; start += n * width) {
    const end = start + n * width;
    let total = 0;
    for (let at = start; at < end; at += width) {
      total += matrix[at];
    }
    for (let at = start; at < end; at++) {
      out[at] = matrix[at] / total;
    }
    for (let d = 1; d < width; d++) {
      let excess = 0;
      for (let at = start; at < end; at += width) {
        excess += out[at + d];
      }
      for (let at = start; at < end; at += width) {
        out[at + d] -= excess * out[at];
      }
    }
  }
}

/** out = A B, by the product rule. */
function multiplyJets(a: Float64Array, b: Float64Array, n: number, shape: JetShape, out: Float64Array): void {
  const { directions, width } = shape;
  if (width === 1) {
    multiply(a, b, n, n, n, out);
    return;
  }
  out.fill(0);
  for (let cell = 0; cell < n * n; cell++) {
    const to = cell * width;
    for (let k = 0; k < n; k++) {
      const x = (cell - (cell % n) + k) * width;
      const y = (k * n + (cell % n)) * width;
      out[to] += a[x] * b[y];
      for (let d = 1; d < width; d++) {
        out[to + d] += a[x + d] * b[y] + a[x] * b[y + d];
      }
      for (let i = 1, d = 1 + directions; d < width; i++) {
        for (let j = 1; j <= i; j++) {
          out[to + d++] += a[x + i] * b[y + j] + a[x + j] * b[y + i];
        }
      }
    }
  }
}
