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
