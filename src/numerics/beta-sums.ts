import logGamma from '@stdlib/math-base-special-gammaln';

/** The two shapes of a beta distribution. */
export interface BetaShapes {
  readonly a: number;
  readonly b: number;
}

/** Beyond this sum of the four shapes, a first term could be too small for a double. */
const MOST_SHAPES = 1000;
/** A count whose chance has a lower logarithm than this is left out. */
const UNLIKELY = -40;

/** At most how many terms `summedDifferenceAbove` takes, or Infinity if these shapes have no finite sum. */
export function termsOfSum(x: BetaShapes, y: BetaShapes, margin: number): number {
  const isFiniteSum = Number.isInteger(x.a) && (margin === 0 || Number.isInteger(y.b));
  return isFiniteSum && x.a + x.b + y.a + y.b <= MOST_SHAPES ? x.a * (margin === 0 ? 1 : y.b) : Infinity;
}

/**
 * P(X − Y > margin), for a margin from 0 up to 1. By the binomial theorem, the part of X above the margin is a mixture of
 * beta(a − k, b) stretched over 1 − margin, and the part of Y below 1 − margin is one of beta(a, b − j). Between two of
 * those the margin is 0, and the chance is a sum of beta-negative-binomial terms.
 */
export function summedDifferenceAbove(x: BetaShapes, y: BetaShapes, margin: number): number {
  const atMost = binomialHead(x.a + x.b - 1, margin, x.a);
  for (let k = 1; k < x.a; k++) {
    atMost[k] += atMost[k - 1];
  }
  const weights = binomialHead(y.a + y.b - 1, margin, margin === 0 ? 1 : y.b);
  let first = Math.exp(logGamma(x.b + y.b) - logGamma(y.b) + logGamma(y.a + y.b) - logGamma(y.a + y.b + x.b));
  let sum = 0;
  for (let j = 0; j < weights.length; j++) {
    const b = y.b - j;
    let term = first;
    for (let i = 0; weights[j] > 0 && i < x.a; i++) {
      sum += weights[j] * term * atMost[x.a - 1 - i];
      term *= ((y.a + i) * (x.b + i)) / ((y.a + x.b + b + i) * (i + 1));
    }
    first *= ((y.a + x.b + b - 1) * (b - 1)) / ((x.b + b - 1) * (y.a + b - 1));
  }
  return sum;
}

/** The binomial chances of the first so many counts. `trials` need not be whole. */
function binomialHead(trials: number, chance: number, counts: number): number[] {
  const logOdds = Math.log(chance / (1 - chance));
  const chances: number[] = [];
  for (let count = 0, log = trials * Math.log1p(-chance); count < counts; count++) {
    chances.push(log > UNLIKELY ? Math.exp(log) : 0);
    log += logOdds + Math.log((trials - count) / (count + 1));
  }
  return chances;
}
