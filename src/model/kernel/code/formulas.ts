import type { GraphBuilder } from '../../ir/builder.ts';
import { neededNodes } from '../../ir/dependence.ts';
import { differentiate } from '../../ir/differentiate.ts';
import type { NodeId, Operator } from '../../ir/graph.ts';
import { createSubstituter } from '../../ir/substitute.ts';

export type NodeTest = (id: NodeId) => boolean;

/** The roots, with the second node of each pair in place of the leaf that is its first. */
export function replaced(
  g: GraphBuilder,
  roots: readonly NodeId[],
  pairs: Iterable<readonly [NodeId, NodeId]>,
): NodeId[] {
  const replacements = new Map(pairs);
  const substitute = createSubstituter(g, (leaf) => replacements.get(g.leaf(leaf.kind, leaf.index)));
  return roots.map((root) => substitute(root));
}

/** Rebuilds the nodes that pass the test, operands first, by a rule that is given their rebuilt operands. */
export function createRewriter(
  g: GraphBuilder,
  affected: NodeTest,
  rule: (op: Operator, operands: NodeId[]) => NodeId,
): (id: NodeId) => NodeId {
  const rewritten = new Map<NodeId, NodeId>();
  const current = (id: NodeId): NodeId => rewritten.get(id) ?? id;
  return (root) => {
    for (const id of neededNodes(g.graph, [root], (known) => rewritten.has(known) || !affected(known))) {
      const node = g.graph[id];
      if ('operands' in node) {
        rewritten.set(id, rule(node.op, node.operands.map(current)));
      }
    }
    return current(root);
  };
}

/** The a and b of a node that is a + b·x. */
export function lineOf(g: GraphBuilder, node: NodeId, x: NodeId): { intercept: NodeId; slope: NodeId } {
  return { intercept: replaced(g, [node], [[x, g.zero]])[0], slope: differentiate(g, [node], x)[0] };
}

/** The smaller of two numbers, or the second if either is NaN. It is one instruction, which `min` is not. */
export function lesser(g: GraphBuilder, a: NodeId, b: NodeId): NodeId {
  return g.select(g.apply('less', a, b), a, b);
}

/** The larger of two numbers, or the second if either is NaN. */
export function greater(g: GraphBuilder, a: NodeId, b: NodeId): NodeId {
  return g.select(g.apply('less', b, a), a, b);
}

export function anyOf(g: GraphBuilder, conditions: readonly NodeId[]): NodeId {
  return conditions.reduce((either, one) => g.apply('or', either, one), g.zero);
}

/** ∂f/∂x, row by row. */
export function jacobianOf(g: GraphBuilder, f: readonly NodeId[], x: readonly NodeId[]): NodeId[][] {
  const columns = x.map((variable) => differentiate(g, f, variable));
  return f.map((_, i) => columns.map((column) => column[i]));
}

export function times(g: GraphBuilder, factor: number, node: NodeId): NodeId {
  return g.multiply(g.constant(factor), node);
}

export function isFiniteNode(g: GraphBuilder, node: NodeId): NodeId {
  return g.apply('less', g.apply('abs', node), g.constant(Infinity));
}

/** (eᶻ − 1)/z, the mean of exp over [0, z]. Near 0 the quotient and its derivatives cancel, so the series is used. */
export function meanExponential(g: GraphBuilder, z: NodeId): NodeId {
  let series = g.one;
  for (let k = 8; k > 1; k--) {
    series = g.add(g.one, g.multiply(times(g, 1 / k, z), series));
  }
  const small = g.apply('less', g.apply('abs', z), g.constant(0.03));
  return g.select(small, series, g.divide(g.subtract(g.apply('exp', z), g.one), z));
}
