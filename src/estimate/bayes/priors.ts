import logGamma from '@stdlib/math-base-special-gammaln';
import { LOG_TWO_PI } from '../../numerics/distributions.ts';
import { normalisedWeights } from '../../numerics/weights.ts';

export type Family = 'normal' | 'halfNormal' | 'lognormal' | 'uniform' | 'beta' | 'gamma' | 'inverseGamma';

export interface Prior {
  readonly family: Family;
  /** The family's own parameters, in the order of its `keys`. */
  readonly settings: readonly number[];
  /** Whether the distribution is that of the parameter's square. */
  readonly onSquare: boolean;
}

/** A parameter's prior, which usually has one part. */
export type Mixture = readonly (Prior & { readonly weight: number })[];

/** A distribution of one parameter. */
export interface Density {
  readonly low: number;
  readonly high: number;
  /** A typical value, such as the mean or the median, from which a search may start. */
  readonly centre: number;
  logDensity(x: number): number;
  /** The derivative of the log density. */
  score(x: number): number;
}

interface FamilyDefinition {
  readonly keys: readonly string[];
  create(...settings: number[]): Density;
}

const POSITIVE = { low: 0, high: Infinity };

function normal(mean: number, sd: number): Density {
  const constant = -Math.log(sd) - LOG_TWO_PI / 2;
  return {
    low: -Infinity,
    high: Infinity,
    centre: mean,
    logDensity: (x) => constant - ((x - mean) / sd) ** 2 / 2,
    score: (x) => (mean - x) / sd ** 2,
  };
}

function halfNormal(sd: number): Density {
  const whole = normal(0, sd);
  return { ...whole, ...POSITIVE, centre: 0.67 * sd, logDensity: (x) => whole.logDensity(x) + Math.LN2 };
}

function lognormal(median: number, sd: number): Density {
  const { logDensity, score } = normal(Math.log(median), sd);
  return {
    ...POSITIVE,
    centre: median,
    logDensity: (x) => logDensity(Math.log(x)) - Math.log(x),
    score: (x) => (score(Math.log(x)) - 1) / x,
  };
}

function uniform(low: number, high: number): Density {
  return { low, high, centre: (low + high) / 2, logDensity: () => -Math.log(high - low), score: () => 0 };
}

function beta(a: number, b: number): Density {
  const constant = logGamma(a + b) - logGamma(a) - logGamma(b);
  return {
    low: 0,
    high: 1,
    centre: a / (a + b),
    logDensity: (x) => constant + (a - 1) * Math.log(x) + (b - 1) * Math.log1p(-x),
    score: (x) => (a - 1) / x - (b - 1) / (1 - x),
  };
}

function gamma(shape: number, rate: number): Density {
  const constant = shape * Math.log(rate) - logGamma(shape);
  return {
    ...POSITIVE,
    centre: shape / rate,
    logDensity: (x) => constant + (shape - 1) * Math.log(x) - rate * x,
    score: (x) => (shape - 1) / x - rate,
  };
}

function inverseGamma(shape: number, scale: number): Density {
  const constant = shape * Math.log(scale) - logGamma(shape);
  return {
    ...POSITIVE,
    centre: scale / shape,
    logDensity: (x) => constant - (shape + 1) * Math.log(x) - scale / x,
    score: (x) => (scale / x - shape - 1) / x,
  };
}

export const FAMILIES: Readonly<Record<Family, FamilyDefinition>> = {
  normal: { keys: ['mean', 'sd'], create: normal },
  halfNormal: { keys: ['sd'], create: halfNormal },
  lognormal: { keys: ['median', 'sd'], create: lognormal },
  uniform: { keys: ['min', 'max'], create: uniform },
  beta: { keys: ['a', 'b'], create: beta },
  gamma: { keys: ['shape', 'rate'], create: gamma },
  inverseGamma: { keys: ['shape', 'scale'], create: inverseGamma },
};

const root = (square: number): number => Math.sqrt(Math.max(square, 0));

/** The prior as a density of the parameter itself. */
export function densityOf({ family, settings, onSquare }: Prior): Density {
  const density = FAMILIES[family].create(...settings);
  if (!onSquare) {
    return density;
  }
  return {
    low: root(density.low),
    high: root(density.high),
    centre: root(density.centre),
    logDensity: (x) => density.logDensity(x * x) + Math.log(2 * x),
    score: (x) => 2 * x * density.score(x * x) + 1 / x,
  };
}

/** A mixture's range is that of all its parts, and its centre that of the heaviest. */
export function mixtureDensity(mixture: Mixture): Density {
  const parts = mixture.map(densityOf);
  if (parts.length === 1) {
    return parts[0];
  }
  const weights = mixture.map(({ weight }) => weight);
  const logTerms = (x: number): number[] =>
    parts.map(({ low, high, logDensity }, at) =>
      x > low && x < high ? Math.log(weights[at]) + logDensity(x) : -Infinity,
    );
  return {
    low: Math.min(...parts.map(({ low }) => low)),
    high: Math.max(...parts.map(({ high }) => high)),
    centre: parts[weights.indexOf(Math.max(...weights))].centre,
    logDensity(x) {
      const terms = logTerms(x);
      const most = Math.max(...terms);
      return most === -Infinity ? most : most + Math.log(terms.reduce((sum, term) => sum + Math.exp(term - most), 0));
    },
    score: (x) =>
      normalisedWeights(logTerms(x)).reduce(
        (sum, share, at) => (share > 0 ? sum + share * parts[at].score(x) : sum),
        0,
      ),
  };
}
