/**
 * Finds a model's individual parameters among its named formulas. Code such as a NONMEM stream's names many steps on the
 * way to each, and many quantities that follow from them, and does not say which are which.
 */
import { GraphBuilder } from '../../model/ir/builder.ts';
import { dependsOn, type Leaf, leavesOf, neededNodes } from '../../model/ir/dependence.ts';
import type { Graph, NodeId } from '../../model/ir/graph.ts';
import type { Model } from '../../model/ir/model.ts';
import { createSubstituter } from '../../model/ir/substitute.ts';
import { groupBy } from '../../numerics/group-by.ts';

interface Formula {
  readonly name: string;
  readonly node: NodeId;
}

/** A formula with what it holds itself, outside the other named formulas that it reads. */
interface Dissected extends Formula {
  readonly parts: readonly NodeId[];
  readonly own: readonly Graph[number][];
}

/** The named formulas that can be worked out for a subject without solving the model, in a graph of their own. */
function subjectFormulas(model: Model): { graph: Graph; formulas: Formula[] } {
  const g = new GraphBuilder(model.graph);
  const inputOf = ({ kind, index }: Leaf): NodeId | undefined =>
    kind === 'input' ? model.inputs[index].node : undefined;
  // A variable that is kept from row to row has the value that a subject's first row leaves.
  const onFirstRow = createSubstituter(g, (leaf) => (leaf.kind === 'kept' ? g.zero : inputOf(leaf)));
  const inline = createSubstituter(g, (leaf) =>
    leaf.kind === 'kept' ? onFirstRow(model.kept[leaf.index].update) : inputOf(leaf),
  );
  const named = [...model.inputs.filter(({ unnamed }) => !unnamed), ...model.subjectVariables, ...model.variables].map(
    ({ name, node }) => ({ name, node: inline(node) }),
  );
  const needsSolving = dependsOn(g.graph, ({ kind, index }) =>
    kind === 'regressor'
      ? ['time', 'observed'].includes(model.regressors[index].item?.field ?? '')
      : !['parameter', 'covariate', 'effect'].includes(kind),
  );
  const [readsParameter, readsRegressor] = [dependsOn(g.graph, ['parameter']), dependsOn(g.graph, ['regressor'])];
  // A prediction that follows a regressor, such as an effect of the concentration, is a time course.
  const predictions = model.observations.flatMap((one) => (one.type === 'continuous' ? inline(one.prediction) : []));
  const isCourse = (node: NodeId): boolean =>
    needsSolving(node) || (predictions.includes(node) && readsRegressor(node));
  const candidates = named.filter(({ node }) => 'operands' in g.graph[node] && readsParameter(node) && !isCourse(node));
  // Of `TVKA` and `KA` for one formula, the shorter name is the parameter's.
  const formulas = [...groupBy(candidates, ({ node }) => node).values()].map((twins) =>
    twins.reduce((best, one) => (one.name.length < best.name.length ? one : best)),
  );
  return { graph: g.graph, formulas };
}

/**
 * The individual parameters that read a covariate. A formula that only combines others, as `K = CL/V` does, is none. Of
 * the rest, one is a parameter if it adds a random effect, or is no step on the way to another. One that has its effect on
 * the log or the logit scale gives way to the formula that takes it back.
 */
export function individualParameters(
  model: Model,
  isCovariate: (leaf: Leaf) => boolean,
): { graph: Graph; parameters: Formula[] } {
  const { graph, formulas } = subjectFormulas(model);
  const isNamed = new Set(formulas.map(({ node }) => node));
  const dissected = formulas.map((formula): Dissected => {
    const own = neededNodes(graph, [formula.node], (id) => id !== formula.node && isNamed.has(id)).map(
      (id) => graph[id],
    );
    const operands = own.flatMap((node) => ('operands' in node ? node.operands : []));
    return { ...formula, own, parts: [...new Set(operands.filter((id) => isNamed.has(id)))] };
  });
  const holds = ({ own }: Dissected, test: (leaf: Leaf) => boolean): boolean =>
    own.some((node) => node.op === 'leaf' && test(node));
  const adding = dissected.filter((one) =>
    holds(one, (leaf) => leaf.kind === 'parameter' || leaf.kind === 'effect' || isCovariate(leaf)),
  );
  const steps = new Set(
    neededNodes(
      graph,
      adding.flatMap(({ parts }) => parts),
    ),
  );
  const takenBack = (formula: Dissected): Dissected =>
    dissected.find(
      (other) =>
        !adding.includes(other) &&
        `${other.parts}` === `${formula.node}` &&
        other.own.some(({ op }) => op === 'exp' || op === 'invlogit'),
    ) ?? formula;
  const parameters = adding
    .filter((one) => holds(one, ({ kind }) => kind === 'effect') || !steps.has(one.node))
    .filter(({ node }) => leavesOf(graph, [node]).some(isCovariate))
    .map(takenBack);
  return { graph, parameters };
}
