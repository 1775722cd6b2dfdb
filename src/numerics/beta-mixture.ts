import betainc from '@stdlib/math-base-special-betainc';
import logGamma from '@stdlib/math-base-special-gammaln';
import { type BetaShapes, summedDifferenceAbove, termsOfSum } from './beta-sums.ts';
import { LOG_TWO_PI } from './distributions.ts';
import { type Curve, chancesOfHighest } from './panels.ts';
import { normalisedWeights, reweighted } from './weights.ts';

/**
 * Mixtures of beta distributions. Integrals are taken over the logit, and with logarithms, since there every beta has
 * one smooth peak, and a shape such as 0.001 puts half of its mass below the smallest number that a double can hold.
 */
export type BetaMixture = readonly BetaPart[];

export interface BetaPart extends BetaShapes {
  readonly weight: number;
}

/** A longer sum takes more time than the integral. */
const MOST_TERMS = 40_000;

/** A density is taken to end where its logarithm has fallen this far. */
const FALL = 30;

/** log(1 / (1 + e⁻ᵗ)). */
const logLogistic = (t: number): number => Math.min(t, 0) - Math.log1p(Math.exp(-Math.abs(t)));

/** What Stirling's formula lacks of log Γ(x). */
function stirlingRemainder(x: number): number {
  return x > 100 ? (1 - 1 / (30 * x * x)) / (12 * x) : logGamma(x) - (x - 0.5) * Math.log(x) + x - LOG_TWO_PI / 2;
}

/** log(xᵃ yᵇ / B(a, b)), from the logarithms of x and y = 1 − x. Going by the peak spares huge shapes a cancellation. */
function logKernelOf(a: number, b: number): (logX: number, logY: number) => number {
  const [peakX, peakY] = [-Math.log1p(b / a), -Math.log1p(a / b)];
  const remainders = stirlingRemainder(a + b) - stirlingRemainder(a) - stirlingRemainder(b);
  const peak = (Math.log((a * b) / (a + b)) - LOG_TWO_PI) / 2 + remainders;
  if (Math.min(a, b) > 1000) {
    // The two terms' first orders cancel, since x + y = 1, and leaving them out leaves out their rounding too.
    const curved = (offset: number): number => offset - Math.expm1(offset);
    return (logX, logY) => peak + a * curved(logX - peakX) + b * curved(logY - peakY);
  }
  return (logX, logY) => peak + a * (logX - peakX) + b * (logY - peakY);
}

/** The density of the logit, from the logarithms of x and 1 − x. */
function kernelOf(mixture: BetaMixture): (logX: number, logY: number) => number {
  const logKernels = mixture.map(({ a, b }) => logKernelOf(a, b));
  return (logX, logY) => {
    let sum = 0;
    for (let part = 0; part < mixture.length; part++) {
      sum += mixture[part].weight * Math.exp(logKernels[part](logX, logY));
    }
    return sum;
  };
}

/** The logits of each part's peak, and of points ever further out until its density has ended. */
function knotsOf(mixture: BetaMixture): number[] {
  const knots: number[] = [];
  for (const { a, b } of mixture) {
    const peak = Math.log(a / b);
    const height = (t: number): number => a * logLogistic(t) + b * logLogistic(-t);
    knots.push(peak);
    for (const side of [-1, 1]) {
      let reach = 2 * Math.sqrt(1 / a + 1 / b);
      do {
        reach *= 2;
        knots.push(peak + side * reach);
      } while (height(peak) - height(peak + side * reach) < FALL);
    }
  }
  return knots;
}

/** The distribution of 1 − X. */
export function mirroredBeta(mixture: BetaMixture): BetaMixture {
  return mixture.map(({ weight, a, b }) => ({ weight, a: b, b: a }));
}

/** The posterior after `count` responders among `n`. Each part's weight grows with how well it foretold them. */
export function updatedBeta(prior: BetaMixture, count: number, n: number): BetaMixture {
  const parts = prior.map(({ weight, a, b }) => ({ weight, a: a + count, b: b + (n - count) }));
  // B(a′, b′) / B(a, b) is the ratio of the two kernels at any x, but for a factor that all parts share.
  const atHalf = ({ a, b }: BetaPart): number => logKernelOf(a, b)(-Math.LN2, -Math.LN2);
  return reweighted(parts, (part) => atHalf(prior[part]) - atHalf(parts[part]));
}

/** P(X > x). */
export function betaAbove(mixture: BetaMixture, x: number): number {
  const within = Math.min(1, Math.max(0, x));
  return mixture.reduce((sum, { weight, a, b }) => sum + weight * betainc(within, a, b, true, true), 0);
}

/** Each variable's chance of being the highest. */
export function highestBeta(mixtures: readonly BetaMixture[]): number[] {
  const densities = mixtures.map(kernelOf).map((kernel): Curve => {
    return (t) => {
      const logLarger = logLogistic(Math.abs(t));
      return t > 0 ? kernel(logLarger, logLarger - t) : kernel(logLarger + t, logLarger);
    };
  });
  return chancesOfHighest(densities, mixtures.flatMap(knotsOf));
}

/** P(X − Y > margin). */
export function betaDifferenceAbove(own: BetaMixture, other: BetaMixture, margin: number): number {
  if (margin < 0) {
    return 1 - betaDifferenceAbove(other, own, -margin);
  }
  if (margin >= 1) {
    return 0;
  }
  const overPairs = (of: (x: BetaPart, y: BetaPart) => number): number =>
    own.reduce((sum, x) => other.reduce((inner, y) => inner + of(x, y), sum), 0);
  return overPairs((x, y) => termsOfSum(x, y, margin)) <= MOST_TERMS
    ? overPairs((x, y) => x.weight * y.weight * summedDifferenceAbove(x, y, margin))
    : integratedDifferenceAbove(own, other, margin);
}

/** The same by quadrature, for any shapes and a margin from 0 up to 1. */
export function integratedDifferenceAbove(own: BetaMixture, other: BetaMixture, margin: number): number {
  if (margin === 0) {
    return highestBeta([own, other])[0];
  }
  // Y and X − margin overlap from 0 to 1 − margin, and u is the logit of the share of that span. It is for Y what −u is
  // for 1 − X.
  const [lower, upper] = [overSpan(other, margin), overSpan(mirroredBeta(own), margin)];
  const end = FALL + 10 - Math.log(margin);
  const knots = [-end, end, ...lower.knots, ...upper.knots.map((u) => -u)];
  return chancesOfHighest([(u) => upper.density(-u), lower.density], knots)[0];
}

/** The part of a distribution that is below 1 − margin, as that of u, where x = (1 − margin) / (1 + e⁻ᵘ). */
function overSpan(mixture: BetaMixture, margin: number): { density: Curve; knots: number[] } {
  const kernel = kernelOf(mixture);
  const span = 1 - margin;
  const logSpan = Math.log1p(-margin);
  const density = (u: number): number => {
    const logX = logSpan + logLogistic(u);
    const rest = 1 / (1 + Math.exp(u));
    const y = margin + span * rest;
    return (kernel(logX, y < 0.5 ? Math.log(y) : Math.log1p(-Math.exp(logX))) * rest) / y;
  };
  const knots = knotsOf(mixture).map((t) => logLogistic(t) - Math.log(Math.exp(logLogistic(-t)) - margin));
  return { density, knots: knots.filter(Number.isFinite) };
}

/** The chance of each number of responders, from 0 to `n`, among that many more subjects: the beta-binomial. */
export function betaBinomial(mixture: BetaMixture, n: number): Float64Array {
  const chances = new Float64Array(n + 1);
  const logs = new Float64Array(n + 1);
  for (const { weight, a, b } of mixture) {
    for (let count = 0; count < n; count++) {
      logs[count + 1] = logs[count] + Math.log(((n - count) * (a + count)) / ((count + 1) * (b + (n - count - 1))));
    }
    normalisedWeights(logs).forEach((chance, count) => {
      chances[count] += weight * chance;
    });
  }
  return chances;
}
