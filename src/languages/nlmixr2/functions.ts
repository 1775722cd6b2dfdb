import { InputError } from '../../errors/input-error.ts';
import type { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import { logit } from '../../model/ir/scale.ts';
import { COUNT_DISTRIBUTIONS, logFactorial, normalLogDensity, studentLogDensity } from './distributions.ts';
import { type Call, DIVISOR } from './syntax.ts';

export const CONSTANTS: ReadonlyMap<string, number> = new Map(
  Object.entries({
    pi: Math.PI,
    Inf: Infinity,
    NA: Number.NaN,
    NaN: Number.NaN,
    TRUE: 1,
    FALSE: 0,
    M_E: Math.E,
    M_LOG2E: Math.LOG2E,
    M_LOG10E: Math.LOG10E,
    M_LN2: Math.LN2,
    M_LN10: Math.LN10,
    M_PI: Math.PI,
    M_2PI: 2 * Math.PI,
    M_PI_2: Math.PI / 2,
    M_PI_4: Math.PI / 4,
    M_1_PI: 1 / Math.PI,
    M_2_PI: 2 / Math.PI,
    M_SQRT2: Math.SQRT2,
    M_SQRT1_2: Math.SQRT1_2,
    M_SQRT_PI: Math.sqrt(Math.PI),
    M_1_SQRT_2PI: 1 / Math.sqrt(2 * Math.PI),
    M_LN_SQRT_2PI: Math.log(2 * Math.PI) / 2,
  }),
);

type Lower = (g: GraphBuilder, ...operands: NodeId[]) => NodeId;
type Definition = readonly [fewest: number, most: number, lower: Lower];

const sign: Lower = (g, x) => g.subtract(g.apply('less', g.zero, x), g.apply('less', x, g.zero));
const isMissing: Lower = (g, x) => g.apply('not', g.apply('equal', x, x));
const standardised: Lower = (g, x, mean = g.zero, sd = g.one) => g.divide(g.subtract(x, mean), sd);
const shareOf: Lower = (g, x, low = g.zero, high = g.one) => g.divide(g.subtract(x, low), g.subtract(high, low));
const between: Lower = (g, share, low = g.zero, high = g.one) => g.add(low, g.multiply(g.subtract(high, low), share));
const erf: Lower = (g, x) =>
  g.subtract(g.multiply(g.constant(2), g.apply('normalCdf', g.multiply(g.constant(Math.SQRT2), x))), g.one);
const wholePart = (g: GraphBuilder, x: NodeId, added: number): NodeId =>
  g.multiply(sign(g, x), g.apply('floor', g.add(g.apply('abs', x), g.constant(added))));

/** The functions that rxode2 and R have beside those of every model, or with more arguments. A key lists its spellings. */
const DEFINITIONS: Readonly<Record<string, Definition>> = {
  ifelse: [3, 3, (g, condition, yes, no) => g.select(condition, yes, no)],
  'max fmax2 pmax': [1, Infinity, (g, ...all) => all.reduce((a, b) => g.apply('max', a, b))],
  'min fmin2 pmin': [1, Infinity, (g, ...all) => all.reduce((a, b) => g.apply('min', a, b))],
  sum: [1, Infinity, (g, ...all) => g.sum(all)],
  prod: [1, Infinity, (g, ...all) => all.reduce((a, b) => g.multiply(a, b))],
  'pow R_pow R_pow_di Rx_pow Rx_pow_di': [2, 2, (g, x, y) => g.apply('power', x, y)],
  fabs: [1, 1, (g, x) => g.apply('abs', x)],
  sign: [1, 1, sign],
  ceiling: [1, 1, (g, x) => g.apply('ceil', x)],
  'trunc ftrunc': [1, 1, (g, x) => wholePart(g, x, 0)],
  round: [1, 1, (g, x) => wholePart(g, x, 0.5)],
  expm1: [1, 1, (g, x) => g.subtract(g.apply('exp', x), g.one)],
  'log1pexp softplus': [1, 1, (g, x) => g.apply('log1p', g.apply('exp', x))],
  ReLU: [1, 1, (g, x) => g.apply('max', x, g.zero)],
  qlogis: [1, 1, logit],
  logit: [1, 3, (g, ...all) => logit(g, shareOf(g, ...all))],
  'expit invLogit logitInv': [1, 3, (g, x, ...ends) => between(g, g.apply('invlogit', x), ...ends)],
  plogis: [1, 1, (g, x) => g.apply('invlogit', x)],
  probit: [1, 3, (g, ...all) => g.apply('probit', shareOf(g, ...all))],
  probitInv: [1, 3, (g, x, ...ends) => between(g, g.apply('normalCdf', x), ...ends)],
  'phi pnorm': [1, 3, (g, ...all) => g.apply('normalCdf', standardised(g, ...all))],
  erf: [1, 1, erf],
  erfc: [1, 1, (g, x) => g.multiply(g.constant(2), g.apply('normalCdf', g.multiply(g.constant(-Math.SQRT2), x)))],
  gammafn: [1, 1, (g, x) => g.apply('exp', g.apply('logGamma', x))],
  'lgammafn loggamma': [1, 1, (g, x) => g.apply('logGamma', x)],
  'lfactorial lgamma1p': [1, 1, logFactorial],
  'is.na is.nan': [1, 1, isMissing],
  'is.finite': [1, 1, (g, x) => g.apply('less', g.apply('abs', x), g.constant(Infinity))],
  llikNorm: [3, 3, normalLogDensity],
  llikT: [4, 4, (g, x, df, mean, sd) => studentLogDensity(g, x, mean, sd, df)],
  llikPois: [2, 2, COUNT_DISTRIBUTIONS.pois.logMass],
  llikBinom: [3, 3, COUNT_DISTRIBUTIONS.binom.logMass],
  llikNbinom: [3, 3, COUNT_DISTRIBUTIONS.nbinom.logMass],
  llikNbinomMu: [3, 3, COUNT_DISTRIBUTIONS.nbinomMu.logMass],
  [DIVISOR]: [1, 1, (_, x) => x],
};

const FUNCTIONS = new Map(
  Object.entries(DEFINITIONS).flatMap(([names, definition]) =>
    names.split(' ').map((name) => [name, definition] as const),
  ),
);

export function checkArguments({ name, operands: { length }, place }: Call, fewest: number, most = fewest): void {
  if (length < fewest || length > most) {
    const wanted = fewest === most ? `${most}` : most === Infinity ? `at least ${fewest}` : `${fewest} to ${most}`;
    throw new InputError(`${name}() takes ${wanted} argument${wanted.endsWith('1') ? '' : 's'}, not ${length}`, place);
  }
}

/** Undefined for a function that is not among these. */
export function lowerFunction(
  call: Call,
  g: GraphBuilder,
  lower: (operand: Call['operands'][number]) => NodeId,
): NodeId | undefined {
  if (call.name === 'gamma') {
    const reason = 'gamma() is ambiguous, since rxode2 5.0 computes its logarithm: write gammafn() or lgamma()';
    throw new InputError(reason, call.place);
  }
  if (/^r[xi]?(?:norm|unif|binom|nbinom|pois|exp|gamma|beta|chisq|cauchy|geom|weibull|t|f)$/.test(call.name)) {
    const reason = `${call.name}() draws a random number, which only an effect in ini() or an endpoint's error can do`;
    throw new InputError(reason, call.place);
  }
  const definition = FUNCTIONS.get(call.name);
  if (!definition) {
    return undefined;
  }
  checkArguments(call, definition[0], definition[1]);
  return definition[2](g, ...call.operands.map(lower));
}
