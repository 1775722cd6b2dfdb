import type { GraphBuilder } from './ir/builder.ts';
import { dependsOn, neededNodes } from './ir/dependence.ts';
import type { NodeId, Operator } from './ir/graph.ts';

/** A product or a sum, as the part that is constant for a subject and the rest. Either may be missing. */
interface Parts {
  readonly joiner: 'multiply' | 'add';
  readonly steady: NodeId | undefined;
  readonly rest: NodeId | undefined;
}

const JOINERS: Partial<Record<Operator, Parts['joiner']>> = {
  multiply: 'multiply',
  divide: 'multiply',
  add: 'add',
  subtract: 'add',
};

/**
 * Gathers the factors or terms that are constant for a subject, where a changing covariate parts them: θ·w·exp(η)
 * becomes (θ·exp(η))·w. That is one input in place of two, and a fit's cost grows as the square of their number.
 * Formulas of time or the states are left as they are written.
 */
export function createRegrouper(g: GraphBuilder, varies: (id: NodeId) => boolean): (root: NodeId) => NodeId {
  const moves = dependsOn(g.graph, ['time', 'state', 'delayed']);
  const rebuilt = new Map<NodeId, NodeId>();
  const known = new Map<NodeId, Parts>();
  const current = (id: NodeId): NodeId => rebuilt.get(id) ?? id;
  const partsOf = (id: NodeId, joiner: Parts['joiner']): Parts => {
    const parts = known.get(id);
    if (parts?.joiner === joiner) {
      return parts;
    }
    // A number stays where it is, so that a formula of the data alone keeps its rounding.
    const isSteady = !varies(id) && g.constantOf(id) === undefined;
    return { joiner, steady: isSteady ? id : undefined, rest: isSteady ? undefined : current(id) };
  };
  const regroup = (id: NodeId, op: Operator, operands: readonly NodeId[]): NodeId => {
    const joiner = JOINERS[op];
    if (!joiner || moves(id)) {
      return g.apply(op, ...operands.map(current));
    }
    const [a, b] = operands.map((operand) => partsOf(operand, joiner));
    const neutral = joiner === 'multiply' ? g.one : g.zero;
    const join = (x?: NodeId, y?: NodeId): NodeId | undefined => (y === undefined ? x : g.apply(op, x ?? neutral, y));
    const [steady, rest] = [join(a.steady, b.steady), join(a.rest, b.rest)];
    known.set(id, { joiner, steady, rest });
    const gathers = a.steady !== undefined && b.steady !== undefined;
    return gathers ? g.apply(joiner, steady as NodeId, rest ?? neutral) : g.apply(op, ...operands.map(current));
  };
  return (root) => {
    for (const id of neededNodes(g.graph, [root], (one) => rebuilt.has(one) || !varies(one))) {
      const node = g.graph[id];
      rebuilt.set(id, 'operands' in node ? regroup(id, node.op, node.operands) : id);
    }
    return current(root);
  };
}
