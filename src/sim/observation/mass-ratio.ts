import type { GraphBuilder } from '../../model/ir/builder.ts';
import { isAffine } from '../../model/ir/degree.ts';
import { dependsOn } from '../../model/ir/dependence.ts';
import { differentiate } from '../../model/ir/differentiate.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import { createSwapper } from '../../model/ir/substitute.ts';

/** P(k + 1) / P(k), as a formula of k that holds from the count `first` on. */
export interface MassRatio {
  readonly first: 0 | 1;
  readonly ratio: NodeId;
}

/** The factors above and below the line, kept apart so that a ratio costs one division. */
type Fraction = readonly [above: readonly NodeId[], below: readonly NodeId[]];

const ONE: Fraction = [[], []];
const times = (a: Fraction, b: Fraction): Fraction => [
  [...a[0], ...b[0]],
  [...a[1], ...b[1]],
];
const inverse = ([above, below]: Fraction): Fraction => [below, above];

/** The product w·log x, if this is `guardZeroCounts`'s choice between it and 0. */
function unguarded(g: GraphBuilder, id: NodeId): NodeId | undefined {
  const [condition, whenTrue, product] = g.operandsOf(id, 'select') ?? [];
  const compared = whenTrue === g.zero ? (g.operandsOf(condition, 'equal') ?? []) : [];
  const weight = compared.includes(g.zero) ? compared.find((operand) => operand !== g.zero) : undefined;
  return weight !== undefined && g.operandsOf(product, 'multiply')?.includes(weight) ? product : undefined;
}

/** The mass function for counts above 0, which a zero-inflated or a hurdle model gives apart. */
function aboveZero(g: GraphBuilder, logMass: NodeId, k: NodeId): NodeId {
  const truths = new Map([
    [g.apply('equal', k, g.zero), g.zero],
    [g.apply('equal', g.zero, k), g.zero],
    [g.apply('lessOrEqual', k, g.zero), g.zero],
    [g.apply('less', k, g.one), g.zero],
    [g.apply('less', g.zero, k), g.one],
    [g.apply('lessOrEqual', g.one, k), g.one],
  ]);
  return createSwapper(g, (id) => truths.get(id))(logMass);
}

function ratioOf(g: GraphBuilder, logMass: NodeId, k: NodeId): NodeId | undefined {
  const readsCount = dependsOn(g.graph, ['observed']);
  const slopeOf = (id: NodeId): NodeId | undefined =>
    isAffine(g.graph, [id], readsCount) ? differentiate(g, [id], k)[0] : undefined;
  const product = (factors: readonly NodeId[]): NodeId => factors.reduce((a, b) => g.multiply(a, b), g.one);
  const quotient = ([above, below]: Fraction): NodeId => g.divide(product(above), product(below));

  const step = (id: NodeId): Fraction | undefined => {
    const node = g.graph[unguarded(g, id) ?? id];
    if (!readsCount(id)) {
      return ONE;
    }
    if (node.op === 'add' || node.op === 'subtract') {
      const [a, b] = node.operands.map(step);
      return a && b && times(a, node.op === 'add' ? b : inverse(b));
    }
    if (node.op === 'logGamma') {
      const [argument] = node.operands;
      const slope = g.constantOf(slopeOf(argument) ?? g.zero);
      return slope === 1 ? [[argument], []] : slope === -1 ? [[], [g.subtract(argument, g.one)]] : undefined;
    }
    if (node.op === 'select' && !readsCount(node.operands[0])) {
      const [a, b] = node.operands.slice(1).map(step);
      return a && b && [[g.select(node.operands[0], quotient(a), quotient(b))], []];
    }
    const slope = slopeOf(unguarded(g, id) ?? id);
    if (slope === undefined) {
      const inner = node.op === 'negate' ? step(node.operands[0]) : undefined;
      return inner && inverse(inner);
    }
    const [negated] = g.operandsOf(slope, 'negate') ?? [];
    const [base] = g.operandsOf(negated ?? slope, 'log') ?? [];
    return base === undefined ? [[g.apply('exp', slope)], []] : negated === undefined ? [[base], []] : [[], [base]];
  };
  const fraction = step(logMass);
  return fraction && quotient(fraction);
}

/**
 * The usual mass functions are products of powers and gamma functions of the count, so that each probability follows from
 * the one before by a few multiplications. This finds that ratio in the formula, however it was written, if it has one.
 */
export function massRatio(g: GraphBuilder, logMass: NodeId): MassRatio | undefined {
  const k = g.leaf('observed');
  const fromZero = ratioOf(g, logMass, k);
  if (fromZero !== undefined) {
    return { first: 0, ratio: fromZero };
  }
  const fromOne = ratioOf(g, aboveZero(g, logMass, k), k);
  return fromOne === undefined ? undefined : { first: 1, ratio: fromOne };
}
