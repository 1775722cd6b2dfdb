import type { Graph, LeafKind, Node, NodeId } from './graph.ts';

export type Leaf = Extract<Node, { op: 'leaf' }>;

export function isLeaf(kind: LeafKind, index: number): (node: Node) => boolean {
  return (node) => node.op === 'leaf' && node.kind === kind && node.index === index;
}

/**
 * The nodes that must be worked out to get the roots, operands first. A node that `isKnown` is left out, and so is
 * whatever only it needs.
 */
export function neededNodes(graph: Graph, roots: Iterable<NodeId>, isKnown?: (id: NodeId) => boolean): NodeId[] {
  const needed = new Set<NodeId>();
  const waiting = [...roots];
  for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
    if (needed.has(id) || isKnown?.(id)) {
      continue;
    }
    needed.add(id);
    const node = graph[id];
    if ('operands' in node) {
      waiting.push(...node.operands);
    }
  }
  return [...needed].sort((a, b) => a - b);
}

/** The leaves that any of the roots read. */
export function leavesOf(graph: Graph, roots: Iterable<NodeId>): Leaf[] {
  return neededNodes(graph, roots)
    .map((id) => graph[id])
    .filter((node) => node.op === 'leaf');
}

/** Whether the roots read no leaves but those of the kinds listed. */
export function readsOnly(graph: Graph, roots: Iterable<NodeId>, kinds: readonly LeafKind[]): boolean {
  return leavesOf(graph, roots).every(({ kind }) => kinds.includes(kind));
}

/**
 * Tells whether a node reads a leaf of the kinds listed, or one that passes the test. Any number of questions cost one
 * pass over the graph, which may grow between them.
 */
export function dependsOn(
  graph: Graph,
  which: readonly LeafKind[] | ((leaf: Leaf) => boolean),
): (id: NodeId) => boolean {
  const matches = typeof which === 'function' ? which : (leaf: Leaf): boolean => which.includes(leaf.kind);
  const answers: boolean[] = [];
  return (id) => {
    while (answers.length <= id) {
      const node = graph[answers.length];
      if (node.op === 'constant') {
        answers.push(false);
      } else {
        answers.push(node.op === 'leaf' ? matches(node) : node.operands.some((operand) => answers[operand]));
      }
    }
    return answers[id];
  };
}
