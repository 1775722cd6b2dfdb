import { neededNodes } from './dependence.ts';
import type { Graph, Node, NodeId } from './graph.ts';

/** A node's degree as a polynomial in some of the leaves, from its operands' degrees. Infinity if it is no polynomial. */
function degreeFrom({ op }: Node, [a, b = 0, c = 0]: readonly number[]): number {
  if (op === 'add' || op === 'subtract' || op === 'negate') {
    return Math.max(a, b);
  }
  if (op === 'multiply') {
    return a + b;
  }
  if (op === 'divide' && b === 0) {
    return a;
  }
  if (op === 'select' && a === 0) {
    return Math.max(b, c);
  }
  return a + b + c === 0 ? 0 : Infinity;
}

/** The degree of each of the listed nodes, which come operands first. A node that is not listed counts as constant. */
export function degrees(graph: Graph, ofLeaf: (node: Node) => number, ids: Iterable<NodeId> = graph.keys()): number[] {
  const degree: number[] = [];
  const known = (id: NodeId): number => degree[id] ?? 0;
  for (const id of ids) {
    const node = graph[id];
    degree[id] = 'operands' in node ? degreeFrom(node, node.operands.map(known)) : ofLeaf(node);
  }
  return degree;
}

/** Whether the roots are of the form a + Σ b·x in some leaves x. `varies` tells whether a node reads any of those leaves. */
export function isAffine(graph: Graph, roots: readonly NodeId[], varies: (id: NodeId) => boolean): boolean {
  const varying = neededNodes(graph, roots, (id) => !varies(id));
  return degrees(graph, () => 1, varying).every((degree) => degree <= 1);
}
