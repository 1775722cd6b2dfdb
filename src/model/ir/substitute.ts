import type { GraphBuilder } from './builder.ts';
import { type Leaf, neededNodes } from './dependence.ts';
import type { Graph, NodeId } from './graph.ts';

/**
 * Rebuilds nodes of `from` in a builder, with other formulas in place of some leaves. `from` is by default the
 * builder's own graph. What several nodes share is rebuilt once.
 */
export function createSubstituter(
  builder: GraphBuilder,
  replace: (leaf: Leaf) => NodeId | undefined,
  from: Graph = builder.graph,
): (id: NodeId) => NodeId {
  const rebuilt: NodeId[] = [];
  const rebuild = (id: NodeId): NodeId => {
    const node = from[id];
    if (node.op === 'constant') {
      return builder.constant(node.value);
    }
    if (node.op === 'leaf') {
      return replace(node) ?? builder.leaf(node.kind, node.index);
    }
    return builder.apply(node.op, ...node.operands.map((operand) => rebuilt[operand]));
  };
  return (root) => {
    for (const id of neededNodes(from, [root], (known) => known in rebuilt)) {
      rebuilt[id] = rebuild(id);
    }
    return rebuilt[root];
  };
}

/** Rebuilds formulas with other nodes in place of those that `swap` answers for. It does not look inside those. */
export function createSwapper(g: GraphBuilder, swap: (id: NodeId) => NodeId | undefined): (root: NodeId) => NodeId {
  const rebuilt = new Map<NodeId, NodeId>();
  const isKnown = (id: NodeId): boolean => {
    const known = rebuilt.get(id) ?? swap(id);
    if (known !== undefined) {
      rebuilt.set(id, known);
    }
    return known !== undefined;
  };
  return (root) => {
    for (const id of neededNodes(g.graph, [root], isKnown)) {
      const node = g.graph[id];
      rebuilt.set(
        id,
        'operands' in node ? g.apply(node.op, ...node.operands.map((operand) => rebuilt.get(operand) as NodeId)) : id,
      );
    }
    return rebuilt.get(root) as NodeId;
  };
}
