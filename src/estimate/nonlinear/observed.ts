import { GraphBuilder } from '../../model/ir/builder.ts';
import { dependsOn, isLeaf, leavesOf } from '../../model/ir/dependence.ts';
import type { Graph, LeafKind, Node, NodeId } from '../../model/ir/graph.ts';
import type { Model } from '../../model/ir/model.ts';
import { createSubstituter } from '../../model/ir/substitute.ts';
import { observedNodes } from './likelihood/observed-nodes.ts';
import type { PlannedParameter } from './plan.ts';

/** What the observations depend on, down to the population parameters. */
export interface Observed {
  readonly graph: Graph;
  readonly roots: readonly NodeId[];
}

/** A number to put in place of a leaf, or undefined to keep it. */
export type Holding = (leaf: Node) => number | undefined;

export function reads({ graph, roots }: Observed, kind: LeafKind, index: number): boolean {
  return roots.some(dependsOn(graph, isLeaf(kind, index)));
}

export function observe(model: Model, parameters: readonly PlannedParameter[], holding: Holding): Observed {
  const builder = new GraphBuilder();
  const inputOf = createSubstituter(
    builder,
    (leaf) => {
      const fixed = leaf.kind === 'parameter' && parameters[leaf.index].fixed;
      const value = fixed ? parameters[leaf.index].initial : holding(leaf);
      return value === undefined ? undefined : builder.constant(value);
    },
    model.graph,
  );
  // A typical value that only goes to its logit and back is itself.
  const inputs = model.inputs.map(({ node }) => {
    const [only, ...others] = leavesOf(builder.graph, [inputOf(node)]);
    const parameter = only?.kind === 'parameter' && others.length === 0 ? model.parameters[only.index] : undefined;
    const isItself = parameter?.role === 'typical' && parameter.scale.kind !== 'identity';
    return isItself ? builder.leaf('parameter', only.index) : inputOf(node);
  });
  const inline = createSubstituter(
    builder,
    ({ kind, index }) => (kind === 'input' ? inputs[index] : undefined),
    model.graph,
  );
  return { graph: builder.graph, roots: observedNodes(model).map(inline) };
}
