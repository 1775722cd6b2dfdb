import type { NodeId, Operator } from '../../ir/graph.ts';
import { createRewriter, type NodeTest } from '../code/formulas.ts';
import type { Assignment, FrameLayout } from '../code/layout.ts';

/** Moves what holds through a segment out of formulas, into coefficients that are worked out only when it changes. */
export interface Hoister {
  readonly coefficients: readonly Assignment[];
  /** Rewrites a formula to read the coefficients, with its rounding unchanged. */
  exact(node: NodeId): NodeId;
  /**
   * Does the same, but multiplies by a coefficient's reciprocal in place of dividing, which is a stage's slowest step.
   */
  fast(node: NodeId): NodeId;
}

export function createHoister(layout: FrameLayout, changes: NodeTest): Hoister {
  const { g } = layout;
  const coefficients: Assignment[] = [];
  const hoisted = new Map<NodeId, NodeId>();
  const hoist = (node: NodeId): NodeId => {
    if (changes(node)) {
      return node;
    }
    if (!hoisted.has(node)) {
      hoisted.set(node, layout.define(node, coefficients));
    }
    return hoisted.get(node) as NodeId;
  };
  const keep = (op: Operator, operands: NodeId[]): NodeId => g.apply(op, ...operands.map(hoist));
  const exact = createRewriter(g, changes, keep);
  const fast = createRewriter(g, changes, (op, operands) =>
    op === 'divide' && !changes(operands[1])
      ? keep('multiply', [operands[0], g.divide(g.one, operands[1])])
      : keep(op, operands),
  );
  return { coefficients, exact: (node) => hoist(exact(node)), fast: (node) => hoist(fast(node)) };
}
