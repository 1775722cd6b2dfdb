import type { GraphBuilder } from '../ir/builder.ts';
import { dependsOn } from '../ir/dependence.ts';
import type { NodeId } from '../ir/graph.ts';

/** How far into a mass function to look for products. Real ones are far shallower. */
const DEEPEST_REWRITE = 12;

/** The SD of a residual error with a constant and a proportional part: as their sum, or from the sum of their variances. */
export function combinedSd(
  g: GraphBuilder,
  adding: 'sds' | 'variances',
  constant: NodeId,
  proportional: NodeId,
): NodeId {
  return adding === 'sds'
    ? g.add(constant, proportional)
    : g.apply('sqrt', g.add(g.square(constant), g.square(proportional)));
}

/** The log of exp(−λ)·λ^k/k!, factor by factor, so that a large count does not overflow on the way. */
export function logOfProduct(g: GraphBuilder, product: NodeId): NodeId {
  const split = (id: NodeId, depth: number): { log: NodeId; rest: NodeId } => {
    const node = g.graph[id];
    if (node.op === 'exp') {
      return { log: node.operands[0], rest: g.one };
    }
    if (node.op === 'power') {
      return { log: g.multiply(node.operands[1], g.apply('log', node.operands[0])), rest: g.one };
    }
    if ((node.op !== 'multiply' && node.op !== 'divide') || depth === DEEPEST_REWRITE) {
      return { log: g.zero, rest: id };
    }
    const [a, b] = node.operands.map((operand) => split(operand, depth + 1));
    return {
      log: g.apply(node.op === 'multiply' ? 'add' : 'subtract', a.log, b.log),
      rest: g.apply(node.op, a.rest, b.rest),
    };
  };
  const { log, rest } = split(product, 0);
  return g.add(log, g.apply('log', rest));
}

/** Makes k·log(λ) zero at k = 0 even where λ is 0, as it is for a rate times t at the start. */
export function guardZeroCounts(g: GraphBuilder, logMass: NodeId): NodeId {
  const readsCount = dependsOn(g.graph, ['observed']);
  const guard = (id: NodeId, depth: number): NodeId => {
    const node = g.graph[id];
    if (node.op === 'multiply' && node.operands.some((operand) => g.operandsOf(operand, 'log'))) {
      const weight = node.operands.find((operand) => readsCount(operand) && !g.operandsOf(operand, 'log'));
      return weight === undefined ? id : g.select(g.apply('equal', weight, g.zero), g.zero, id);
    }
    if ((node.op !== 'add' && node.op !== 'subtract') || depth === DEEPEST_REWRITE) {
      return id;
    }
    return g.apply(node.op, ...node.operands.map((operand) => guard(operand, depth + 1)));
  };
  return guard(logMass, 0);
}
