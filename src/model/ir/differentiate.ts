import { LOG_TWO_PI } from '../../numerics/distributions.ts';
import type { GraphBuilder } from './builder.ts';
import { type Leaf, neededNodes } from './dependence.ts';
import type { NodeId, Operator } from './graph.ts';

/** These functions flatten out, so an infinite operand, as in exp(log(0)), still has a finite value whose derivative is 0. */
const SATURATING: ReadonlySet<Operator> = new Set(['exp', 'invlogit', 'normalCdf', 'logNormalCdf', 'tanh', 'atan']);

/**
 * Forward differentiation along one direction, given each leaf's own derivative (undefined for 0). Steps (conditions,
 * `floor`) have the derivative 0. So have a root and a power at a base of 0, where the slope is infinite: a model is
 * there only while nothing moves it, as with a concentration before the first dose, and ∞·0 would give NaN.
 */
export function createDifferentiator(
  builder: GraphBuilder,
  tangentOf: (leaf: Leaf, id: NodeId) => NodeId | undefined,
): (id: NodeId) => NodeId {
  const tangents = new Map<NodeId, NodeId>();
  const derive = (id: NodeId): NodeId => {
    const node = builder.graph[id];
    if (node.op === 'constant') {
      return builder.zero;
    }
    if (node.op === 'leaf') {
      return tangentOf(node, id) ?? builder.zero;
    }
    const changes = node.operands.map((operand) => tangents.get(operand) as NodeId);
    if (changes.every((change) => change === builder.zero)) {
      return builder.zero;
    }
    return chainRule(builder, node.op, id, node.operands, changes);
  };
  return (root) => {
    for (const id of neededNodes(builder.graph, [root], (known) => tangents.has(known))) {
      tangents.set(id, derive(id));
    }
    return tangents.get(root) as NodeId;
  };
}

/** The derivative of each root with respect to one leaf. */
export function differentiate(builder: GraphBuilder, roots: readonly NodeId[], leaf: NodeId): NodeId[] {
  const derivative = createDifferentiator(builder, (_, id) => (id === leaf ? builder.one : undefined));
  return roots.map((root) => derivative(root));
}

function chainRule(
  g: GraphBuilder,
  op: Operator,
  value: NodeId,
  [a, b]: readonly NodeId[],
  [da, db, dc]: readonly NodeId[],
): NodeId {
  switch (op) {
    case 'add':
    case 'subtract':
      return g.apply(op, da, db);
    case 'multiply':
      return g.add(g.multiply(da, b), g.multiply(a, db));
    case 'divide': {
      // Every direction shares the one division.
      const reciprocal = g.divide(g.one, b);
      const change = g.multiply(g.subtract(da, g.multiply(value, db)), reciprocal);
      if (db === g.zero || g.graph[b].op === 'leaf') {
        return change;
      }
      // The denominator of Emax/(1 + EC50/C) is infinite at C = 0.
      return unlessZero(g, reciprocal, change);
    }
    case 'power':
      return powerRule(g, value, [a, b], [da, db]);
    case 'select':
      return g.select(a, db, dc);
    case 'min':
      return g.select(g.apply('lessOrEqual', a, b), da, db);
    case 'max':
      return g.select(g.apply('lessOrEqual', b, a), da, db);
    case 'remainder':
      return g.subtract(da, g.multiply(g.divide(g.subtract(a, value), b), db));
    case 'atan2':
      return g.divide(g.subtract(g.multiply(b, da), g.multiply(a, db)), g.add(g.square(a), g.square(b)));
    default: {
      const slope = slopeOf(g, op, a, value);
      const change = g.multiply(slope, da);
      return SATURATING.has(op) && g.graph[a].op !== 'leaf' ? unlessZero(g, slope, change) : change;
    }
  }
}

/** 0 where `test` is 0, and otherwise the value, which may be NaN or infinite there. */
function unlessZero(g: GraphBuilder, test: NodeId, value: NodeId): NodeId {
  return g.select(g.apply('equal', test, g.zero), g.zero, value);
}

function powerRule(g: GraphBuilder, value: NodeId, [base, exponent]: NodeId[], [dBase, dExponent]: NodeId[]): NodeId {
  const atZero = g.apply('equal', base, g.zero);
  // Dividing the value by the base saves a second call of pow.
  const slope = g.select(atZero, g.apply('equal', exponent, g.one), g.divide(g.multiply(exponent, value), base));
  if (dExponent === g.zero) {
    return g.multiply(slope, dBase);
  }
  const logBase = g.apply('log', g.select(atZero, g.one, base));
  return g.add(g.multiply(slope, dBase), g.multiply(g.multiply(value, logBase), dExponent));
}

/** f′(x), where `value` is f(x). */
function slopeOf(g: GraphBuilder, op: Operator, x: NodeId, value: NodeId): NodeId {
  const { one } = g;
  const inverseRoot = (of: NodeId): NodeId => g.divide(one, g.apply('sqrt', of));
  const logDensity = (z: NodeId): NodeId =>
    g.subtract(g.multiply(g.constant(-0.5), g.square(z)), g.constant(LOG_TWO_PI / 2));
  const slopes: Partial<Record<Operator, () => NodeId>> = {
    negate: () => g.constant(-1),
    abs: () => g.select(g.apply('less', x, g.zero), g.constant(-1), one),
    sqrt: () => unlessZero(g, value, g.divide(g.constant(0.5), value)),
    exp: () => value,
    log: () => g.divide(one, x),
    log1p: () => g.divide(one, g.add(one, x)),
    log10: () => g.divide(g.constant(Math.LOG10E), x),
    // 1 − value would lose every digit in the upper tail.
    invlogit: () => g.multiply(value, g.apply('invlogit', g.negate(x))),
    probit: () => g.apply('exp', g.negate(logDensity(value))),
    normalCdf: () => g.apply('exp', logDensity(x)),
    logNormalCdf: () => g.apply('exp', g.subtract(logDensity(x), value)),
    sin: () => g.apply('cos', x),
    cos: () => g.negate(g.apply('sin', x)),
    tan: () => g.add(one, g.square(value)),
    asin: () => inverseRoot(g.subtract(one, g.square(x))),
    acos: () => g.negate(inverseRoot(g.subtract(one, g.square(x)))),
    atan: () => g.divide(one, g.add(one, g.square(x))),
    sinh: () => g.apply('cosh', x),
    cosh: () => g.apply('sinh', x),
    tanh: () => g.subtract(one, g.square(value)),
    asinh: () => inverseRoot(g.add(g.square(x), one)),
    acosh: () => inverseRoot(g.subtract(g.square(x), one)),
    atanh: () => g.divide(one, g.subtract(one, g.square(x))),
    logGamma: () => g.apply('digamma', x),
    digamma: () => g.apply('trigamma', x),
    trigamma: () => tetragamma(g, x),
  };
  return slopes[op]?.() ?? g.zero;
}

/** ψ″(x) for x > 0, to 10 digits: the recurrence up to x + 10, then the series of Abramowitz and Stegun 6.4.13. */
function tetragamma(g: GraphBuilder, x: NodeId): NodeId {
  const steps = 10;
  const term = (factor: number, shift: number, power: number): NodeId =>
    g.multiply(g.constant(factor), g.apply('power', g.add(x, g.constant(shift)), g.constant(-power)));
  const series = [term(-1, steps, 2), term(-1, steps, 3)].concat(
    [-1 / 2, 1 / 6, -1 / 6, 3 / 10].map((factor, order) => term(factor, steps, 4 + 2 * order)),
  );
  return g.sum([...series, ...Array.from({ length: steps }, (_, shift) => term(-2, shift, 3))]);
}
