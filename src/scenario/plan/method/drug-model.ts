import type { DerivedTerm } from '../../../estimate/derived.ts';
import { observedNodes } from '../../../estimate/nonlinear/likelihood/structure.ts';
import type { PlannedParameter } from '../../../estimate/nonlinear/plan.ts';
import type { ExpressionOf } from '../../../model/expression/expression.ts';
import { parseExpression } from '../../../model/expression/parse.ts';
import { GraphBuilder } from '../../../model/ir/builder.ts';
import { degrees } from '../../../model/ir/degree.ts';
import { dependsOn, leavesOf, neededNodes } from '../../../model/ir/dependence.ts';
import type { Graph, LeafKind, Node, NodeId } from '../../../model/ir/graph.ts';
import type { Model } from '../../../model/ir/model.ts';
import { createSubstituter } from '../../../model/ir/substitute.ts';
import type { Site } from '../../site.ts';
import { MIX } from './averaging.ts';

/** The difference between the arms in one parameter of the drug model, which is its `size`. */
export interface DrugEffect extends DerivedTerm {
  readonly size: ExpressionOf<'name'>;
}

/** What the observations depend on, down to the population parameters. */
interface Observed {
  readonly graph: Graph;
  readonly roots: readonly NodeId[];
}

/** A number to put in place of a leaf, or undefined to keep it. */
type Holding = (leaf: Node) => number | undefined;

function isLeaf(kind: LeafKind, index: number): (node: Node) => boolean {
  return (node) => node.op === 'leaf' && node.kind === kind && node.index === index;
}

function reads({ graph, roots }: Observed, kind: LeafKind, index: number): boolean {
  return roots.some(dependsOn(graph, isLeaf(kind, index)));
}

function observe(model: Model, parameters: readonly PlannedParameter[], holding: Holding): Observed {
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

export function requireEffect(
  model: Model,
  treatment: number,
  parameters: readonly PlannedParameter[],
  site: Site,
): void {
  const observed = observe(model, parameters, () => undefined);
  if (reads(observed, 'covariate', treatment)) return;
  const withFixed = parameters.some(({ fixed }) => fixed) ? ', given its fixed parameters' : '';
  site.fail(
    `'${model.covariates[treatment].name}' changes nothing in the model's observations${withFixed}, so there is no drug effect to average over`,
  );
}

/** Whether all that is computed from a parameter, until the treatment comes into it, is linear in that parameter. */
function isLinearUpToTreatment({ graph, roots }: Observed, parameter: number, treatment: number): boolean {
  const degree = degrees(graph, (leaf) => (isLeaf('parameter', parameter)(leaf) ? 1 : 0));
  const readsTreatment = dependsOn(graph, isLeaf('covariate', treatment));
  return neededNodes(graph, roots).every((id) => degree[id] <= 1 || readsTreatment(id));
}

/**
 * The parameters that say how large the drug's effect is, and not what shape it has: the fewest linear ones that, at 0,
 * leave the typical subject alike in both arms. So an Emax is one, and its ED50 or its rate of onset is not.
 */
function sizesOf(model: Model, treatment: number, parameters: readonly PlannedParameter[]): number[] {
  const typical = (holding: Holding): Observed =>
    observe(model, parameters, (leaf) => (leaf.op === 'leaf' && leaf.kind === 'effect' ? 0 : holding(leaf)));
  const control = model.covariates[treatment].categories?.findIndex((category) => Number(category) === 0) ?? 0;
  const untreated = typical((leaf) => (isLeaf('covariate', treatment)(leaf) ? control : undefined));
  const either = typical(() => undefined);
  const linear = [...parameters.keys()].filter(
    (row) =>
      reads(either, 'parameter', row) &&
      !reads(untreated, 'parameter', row) &&
      isLinearUpToTreatment(either, row, treatment),
  );
  const cancelEffect = (rows: readonly number[]): boolean => {
    const zeroed = typical((leaf) => (rows.some((row) => isLeaf('parameter', row)(leaf)) ? 0 : undefined));
    return !reads(zeroed, 'covariate', treatment);
  };
  if (!cancelEffect(linear)) return [];
  return linear.reduce((kept, row) => {
    const fewer = kept.filter((other) => other !== row);
    return cancelEffect(fewer) ? fewer : kept;
  }, linear);
}

/** The submodels can trade labels, which changes a size and thetaMix, but not this product of them. */
export function drugEffects(
  model: Model,
  treatment: number,
  parameters: readonly PlannedParameter[],
  { place }: Site,
): DrugEffect[] {
  const sizes = sizesOf(model, treatment, parameters).map((row) => parameters[row].name);
  return sizes.map((name) => ({
    name: sizes.length === 1 ? 'drugEffect' : `drugEffect_${name}`,
    expression: parseExpression({ text: `(2*${MIX} - 1)*${name}`, placeAt: () => place }),
    size: { kind: 'name', name, place },
  }));
}
