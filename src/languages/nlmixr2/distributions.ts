/** Log densities and transformations as formulas, with R's parameters. */
import { guardZeroCounts } from '../../model/build/observations.ts';
import type { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import { LOG_TWO_PI } from '../../numerics/distributions.ts';

const half = (g: GraphBuilder, x: NodeId): NodeId => g.multiply(g.constant(0.5), x);
export const logFactorial = (g: GraphBuilder, n: NodeId): NodeId => g.apply('logGamma', g.add(n, g.one));
const logComplement = (g: GraphBuilder, p: NodeId): NodeId => g.apply('log', g.subtract(g.one, p));

export function normalLogDensity(g: GraphBuilder, x: NodeId, mean: NodeId, sd: NodeId): NodeId {
  const z = g.divide(g.subtract(x, mean), sd);
  return g.negate(half(g, g.sum([g.square(z), g.apply('log', g.square(sd)), g.constant(LOG_TWO_PI)])));
}

export function studentLogDensity(g: GraphBuilder, x: NodeId, mean: NodeId, sd: NodeId, df: NodeId): NodeId {
  const spread = g.multiply(df, g.square(sd));
  const power = half(g, g.add(df, g.one));
  const constant = g.subtract(g.apply('logGamma', power), g.apply('logGamma', half(g, df)));
  const tail = g.multiply(power, g.apply('log1p', g.divide(g.square(g.subtract(x, mean)), spread)));
  return g.subtract(constant, g.add(tail, half(g, g.apply('log', g.multiply(g.constant(Math.PI), spread)))));
}

/** Student's t from two uniform draws: its radius in the plane, and an angle. */
export function studentDraw(g: GraphBuilder, df: NodeId, u: NodeId, v: NodeId): NodeId {
  const squared = g.multiply(df, g.subtract(g.apply('power', u, g.divide(g.constant(-2), df)), g.one));
  return g.multiply(g.apply('sqrt', squared), g.apply('cos', g.multiply(g.constant(2 * Math.PI), v)));
}

function binomial(g: GraphBuilder, k: NodeId, size: NodeId, p: NodeId): NodeId {
  const rest = g.subtract(size, k);
  const ways = g.subtract(logFactorial(g, size), g.add(logFactorial(g, k), logFactorial(g, rest)));
  const logMass = g.sum([ways, g.multiply(k, g.apply('log', p)), g.multiply(rest, logComplement(g, p))]);
  return g.select(g.apply('less', size, k), g.constant(-Infinity), guardZeroCounts(g, logMass));
}

function negativeBinomial(g: GraphBuilder, k: NodeId, size: NodeId, p: NodeId): NodeId {
  const ways = g.subtract(g.apply('logGamma', g.add(k, size)), g.add(g.apply('logGamma', size), logFactorial(g, k)));
  return guardZeroCounts(g, g.sum([ways, g.multiply(size, g.apply('log', p)), g.multiply(k, logComplement(g, p))]));
}

interface CountDistribution {
  readonly parameters: number;
  readonly logMass: (g: GraphBuilder, count: NodeId, ...parameters: NodeId[]) => NodeId;
}

export const COUNT_DISTRIBUTIONS = {
  pois: {
    parameters: 1,
    logMass: (g, k, mean) =>
      guardZeroCounts(g, g.subtract(g.multiply(k, g.apply('log', mean)), g.add(mean, logFactorial(g, k)))),
  },
  binom: { parameters: 2, logMass: binomial },
  bern: { parameters: 1, logMass: (g, k, p) => binomial(g, k, g.one, p) },
  geom: { parameters: 1, logMass: (g, k, p) => negativeBinomial(g, k, g.one, p) },
  nbinom: { parameters: 2, logMass: negativeBinomial },
  nbinomMu: {
    parameters: 2,
    logMass: (g, k, size, mean) => negativeBinomial(g, k, size, g.divide(size, g.add(size, mean))),
  },
} as const satisfies Record<string, CountDistribution>;

/** A transformation of both sides, with its inverse and the logarithm of its slope. */
export interface Transformation {
  apply(y: NodeId): NodeId;
  invert(x: NodeId): NodeId;
  logSlope(y: NodeId): NodeId;
}

/** Nearer to 0 than this, λ takes the series of the transformation, which keeps the derivative by λ. */
const SMALL_LAMBDA = 1e-6;

export function boxCox(g: GraphBuilder, lambda: NodeId): Transformation {
  const isSmall = g.apply('less', g.square(lambda), g.constant(SMALL_LAMBDA ** 2));
  return {
    apply(y) {
      const log = g.apply('log', y);
      const series = g.multiply(log, g.add(g.one, half(g, g.multiply(lambda, log))));
      return g.select(isSmall, series, g.divide(g.subtract(g.apply('power', y, lambda), g.one), lambda));
    },
    invert(x) {
      const base = g.apply('max', g.add(g.one, g.multiply(lambda, x)), g.zero);
      return g.select(isSmall, g.apply('exp', x), g.apply('power', base, g.divide(g.one, lambda)));
    },
    logSlope: (y) => g.multiply(g.subtract(lambda, g.one), g.apply('log', y)),
  };
}

/** Box and Cox's transformation of 1 + y, and below 0 its mirror image with 2 − λ. */
export function yeoJohnson(g: GraphBuilder, lambda: NodeId): Transformation {
  const [upper, lower] = [boxCox(g, lambda), boxCox(g, g.subtract(g.constant(2), lambda))];
  const bySign = (x: NodeId, below: NodeId, above: NodeId): NodeId =>
    g.select(g.apply('less', x, g.zero), below, above);
  return {
    apply: (y) => bySign(y, g.negate(lower.apply(g.subtract(g.one, y))), upper.apply(g.add(g.one, y))),
    invert: (x) => bySign(x, g.subtract(g.one, lower.invert(g.negate(x))), g.subtract(upper.invert(x), g.one)),
    logSlope: (y) => bySign(y, lower.logSlope(g.subtract(g.one, y)), upper.logSlope(g.add(g.one, y))),
  };
}
