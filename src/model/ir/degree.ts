import type { Graph, Node } from './graph.ts';

/** Each node's degree as a polynomial in some of the leaves, or Infinity if it is none. */
export function degrees(graph: Graph, ofLeaf: (node: Node) => number): number[] {
  const degree: number[] = [];
  const ofNode = (node: Node): number => {
    if (!('operands' in node)) {
      return ofLeaf(node);
    }
    const [a, b = 0, c = 0] = node.operands.map((operand) => degree[operand]);
    if (node.op === 'add' || node.op === 'subtract' || node.op === 'negate') {
      return Math.max(a, b);
    }
    if (node.op === 'multiply') {
      return a + b;
    }
    if (node.op === 'divide' && b === 0) {
      return a;
    }
    if (node.op === 'select' && a === 0) {
      return Math.max(b, c);
    }
    return a + b + c === 0 ? 0 : Infinity;
  };
  for (const node of graph) {
    degree.push(ofNode(node));
  }
  return degree;
}
