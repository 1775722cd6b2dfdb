import type { GraphBuilder } from '../../ir/builder.ts';
import { neededNodes } from '../../ir/dependence.ts';
import type { NodeId, Operator } from '../../ir/graph.ts';
import { isFiniteNode } from '../code/formulas.ts';

/**
 * For each root, the size of the terms that cancel in it, as a formula: |a| + |b| for a − b. The root's rounding error
 * is about that times the machine's precision, however small the root is. Where nothing can cancel it is 0.
 */
export function cancellingSizes(g: GraphBuilder, roots: readonly NodeId[]): NodeId[] {
  const sizes = new Map<NodeId, NodeId>();
  const abs = (id: NodeId): NodeId => g.apply('abs', id);
  const cancelling = (id: NodeId): NodeId => sizes.get(id) ?? g.zero;
  const whole = (id: NodeId): NodeId => (cancelling(id) === g.zero ? abs(id) : cancelling(id));
  const sizeOf = (id: NodeId, op: Operator, [a, b, c]: readonly NodeId[]): NodeId => {
    switch (op) {
      case 'add':
      case 'subtract':
        return g.add(whole(a), whole(b));
      case 'multiply':
        return g.add(g.multiply(cancelling(a), abs(b)), g.multiply(abs(a), cancelling(b)));
      case 'divide':
        return g.divide(cancelling(a), abs(b));
      case 'select':
        return g.select(a, cancelling(b), cancelling(c));
      case 'min':
      case 'max':
        return g.select(g.apply('equal', id, a), cancelling(a), cancelling(b));
      case 'sqrt':
      case 'power': {
        const size = g.multiply(abs(id), g.divide(cancelling(a), abs(a)));
        return g.select(isFiniteNode(g, size), size, g.zero);
      }
      case 'exp':
        return g.multiply(id, cancelling(a));
      case 'log':
      case 'log10':
      case 'probit':
        return g.add(abs(id), g.one);
      case 'sin':
      case 'cos':
        return whole(a);
      case 'negate':
      case 'abs':
      case 'tanh':
      case 'atan':
        return cancelling(a);
      default:
        return g.zero;
    }
  };
  for (const id of neededNodes(g.graph, roots)) {
    const node = g.graph[id];
    if ('operands' in node) {
      sizes.set(id, sizeOf(id, node.op, node.operands));
    }
  }
  return roots.map(cancelling);
}
