/** After scaling, the series for the exponential is exact to rounding with this many terms. */
const TERMS = 10;
const SCALED_NORM = 0.125;

/** Numbers with their derivatives, as the kernel writes them: value, gradient, and at order 2 the Hessian's triangle. */
export interface JetShape {
  readonly directions: number;
  readonly width: number;
}

/**
 * The probabilities exp(Q t) of a chain in continuous time, with their derivatives, by scaling and squaring. `rates`
 * holds Q row by row. The series is that of Q + λI, which has no negative entry, so that nothing cancels.
 */
export function transitionProbabilities(
  rates: Float64Array,
  states: number,
  time: number,
  shape: JetShape,
): Float64Array {
  const { width } = shape;
  const diagonal = (state: number): number => state * (states + 1) * width;
  let fastest = 0;
  for (let state = 0; state < states; state++) {
    fastest = Math.max(fastest, -rates[diagonal(state)]);
  }
  const squarings = Math.max(0, Math.ceil(Math.log2((fastest * time) / SCALED_NORM)));
  if (!Number.isFinite(squarings)) {
    return rates.map(() => Number.NaN);
  }
  const step = time / 2 ** squarings;
  const shifted = rates.map((rate) => rate * step);
  for (let state = 0; state < states; state++) {
    shifted[diagonal(state)] += fastest * step;
  }
  let sum = new Float64Array(rates.length);
  let spare = new Float64Array(rates.length);
  for (let term = TERMS; term > 0; term--) {
    multiplyJets(shifted, sum, states, shape, 1 / term, spare);
    for (let state = 0; state < states; state++) {
      spare[diagonal(state)] += 1;
    }
    [sum, spare] = [spare, sum];
  }
  const decay = Math.exp(-fastest * step);
  for (let at = 0; at < sum.length; at++) {
    sum[at] *= decay;
  }
  for (let squaring = 0; squaring < squarings; squaring++) {
    multiplyJets(sum, sum, states, shape, 1, spare);
    [sum, spare] = [spare, sum];
  }
  return sum;
}

/** out = factor · A B, by the product rule. */
function multiplyJets(
  a: Float64Array,
  b: Float64Array,
  n: number,
  { directions, width }: JetShape,
  factor: number,
  out: Float64Array,
): void {
  out.fill(0);
  for (let cell = 0; cell < n * n; cell++) {
    const to = cell * width;
    for (let k = 0; k < n; k++) {
      const x = (cell - (cell % n) + k) * width;
      const y = (k * n + (cell % n)) * width;
      out[to] += factor * a[x] * b[y];
      for (let d = 1; d < width; d++) {
        out[to + d] += factor * (a[x + d] * b[y] + a[x] * b[y + d]);
      }
      for (let i = 1, d = 1 + directions; d < width; i++) {
        for (let j = 1; j <= i; j++) {
          out[to + d++] += factor * (a[x + i] * b[y + j] + a[x + j] * b[y + i]);
        }
      }
    }
  }
}
