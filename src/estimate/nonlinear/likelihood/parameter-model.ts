import { GraphBuilder } from '../../../model/ir/builder.ts';
import { dependsOn, isLeaf, type Leaf, leavesOf, neededNodes } from '../../../model/ir/dependence.ts';
import { differentiate } from '../../../model/ir/differentiate.ts';
import { emitNodes, instantiate } from '../../../model/ir/emit.ts';
import type { Graph, NodeId } from '../../../model/ir/graph.ts';
import { choleskyNodes } from '../../../model/ir/matrix.ts';
import type { Model } from '../../../model/ir/model.ts';
import { createSubstituter } from '../../../model/ir/substitute.ts';
import type { MethodPlan } from '../plan.ts';
import type { TimeCourse } from './cluster.ts';
import { observedNodes } from './observed-nodes.ts';

/**
 * The model's inputs as functions of its *variables*: the standardised effects of the id, those of the occasion, and
 * the parameters that are not fixed, in that order. Variables are `argument` leaves. The random effects are L u, for
 * standard normal u and L L' their covariance, so that an SD of zero is an ordinary point.
 */
export interface ParameterModel {
  readonly graph: Graph;
  /** The model's random effects that reach an input: those of the id, then those of the occasion. */
  readonly effects: readonly number[];
  readonly idEffectCount: number;
  /** The model's parameters that are not fixed. */
  readonly free: readonly number[];
  readonly variableCount: number;
  readonly inputs: readonly NodeId[];
  /** Each of `effects` as η, which is not standardised, and its SD. */
  readonly effectNodes: readonly NodeId[];
  readonly sdNodes: readonly NodeId[];
  /** The first derivatives that are not zero, of the inputs that some observation depends on. Those by effects are first. */
  readonly jacobian: readonly { readonly input: number; readonly variable: number; readonly node: NodeId }[];
  /** The second derivatives that are not zero, by an effect and any variable. */
  readonly secondDerivatives: readonly { input: number; effect: number; variable: number; node: NodeId }[];
  /** For each combination of latent categories, the covariates with those categories in their places. */
  readonly classes: readonly Float64Array[];
  /** Each class's probability. */
  readonly classNodes: readonly NodeId[];
  /** For each class, that probability's derivative by each free parameter. */
  readonly classGradientNodes: readonly NodeId[];
  readonly isLatent: readonly boolean[];
}

/** Writes two lists of nodes to `out`, from `firstAt` and `secondAt`, for one occasion of a time course at a cluster's point. */
export type ParameterFunction = (
  point: Float64Array,
  timeCourse: Pick<TimeCourse, 'variableOf' | 'covariates'>,
  occasion: number,
  latent: Float64Array,
  out: Float64Array,
  firstAt: number,
  secondAt: number,
) => void;

export function createParameterModel({ model, parameters, binding }: MethodPlan): ParameterModel {
  const builder = new GraphBuilder();
  const effects = activeEffects(model, parameters);
  const free = model.parameters.flatMap((_, index) => (parameters[index].fixed ? [] : [index]));
  const variables = Array.from({ length: effects.length + free.length }, (_, at) => builder.leaf('argument', at));
  const effectNodes: NodeId[] = [];
  const rebuild = createSubstituter(
    builder,
    ({ kind, index }) => {
      if (kind === 'effect') {
        return effectNodes[effects.indexOf(index)] ?? builder.zero;
      }
      if (kind !== 'parameter') {
        return undefined;
      }
      const { fixed, initial } = parameters[index];
      return fixed ? builder.constant(initial) : variables[effects.length + free.indexOf(index)];
    },
    model.graph,
  );
  const sdNodes = effects.map((effect) => rebuild(model.effects[effect].sd));
  for (const [row, root] of correlationRoot(builder, model, effects, rebuild).entries()) {
    const standardised = builder.sum(root.map((entry, column) => builder.multiply(entry, variables[column])));
    effectNodes.push(builder.multiply(sdNodes[row], standardised));
  }
  const inputs = model.inputs.map(({ node }) => rebuild(node));
  const isLatent = model.covariates.map(({ probabilities }, at) => !!probabilities && !binding.covariates[at]);
  const classes = latentClasses(builder, model, isLatent, rebuild);
  const byParameter = (node: NodeId): NodeId[] =>
    variables.slice(effects.length).flatMap((variable) => differentiate(builder, [node], variable));
  return {
    graph: builder.graph,
    effects,
    idEffectCount: effects.filter((effect) => model.effects[effect].level === 'id').length,
    free,
    variableCount: variables.length,
    inputs,
    effectNodes,
    sdNodes,
    ...derivatives(builder, model, inputs, variables, effects.length),
    classes: classes.map(({ values }) => values),
    classNodes: classes.map(({ probability }) => probability),
    classGradientNodes: classes.flatMap(({ probability }) => byParameter(probability)),
    isLatent,
  };
}

/** An effect whose SD is fixed at zero is no effect. */
function activeEffects(model: Model, parameters: MethodPlan['parameters']): number[] {
  const builder = new GraphBuilder();
  const withFixed = createSubstituter(
    builder,
    ({ kind, index }) =>
      kind === 'parameter' && parameters[index].fixed ? builder.constant(parameters[index].initial) : undefined,
    model.graph,
  );
  const isActive = (effect: number): boolean => {
    const reads = dependsOn(model.graph, ({ kind, index }) => kind === 'effect' && index === effect);
    return withFixed(model.effects[effect].sd) !== builder.zero && model.inputs.some(({ node }) => reads(node));
  };
  const ofLevel = (level: string): number[] =>
    model.effects.flatMap((effect, index) => (effect.level === level && isActive(index) ? [index] : []));
  return [...ofLevel('id'), ...ofLevel('occasion')];
}

/** The Cholesky factor of the effects' correlation matrix, as formulas, row by row up to the diagonal. */
function correlationRoot(
  builder: GraphBuilder,
  model: Model,
  effects: readonly number[],
  rebuild: (id: NodeId) => NodeId,
): NodeId[][] {
  const matrix = effects.map((effect, i) =>
    effects.slice(0, i + 1).map((other, j) => {
      const stated = model.correlations.find(({ effects: pair }) => pair.includes(effect) && pair.includes(other));
      return i === j ? builder.one : stated ? rebuild(stated.value) : builder.zero;
    }),
  );
  return choleskyNodes(builder, matrix);
}

function derivatives(
  builder: GraphBuilder,
  model: Model,
  inputs: readonly NodeId[],
  variables: readonly NodeId[],
  effectCount: number,
): Pick<ParameterModel, 'jacobian' | 'secondDerivatives'> {
  const observed = observedNodes(model);
  const read = leavesOf(model.graph, observed);
  const needed = inputs.map((node, input) => (read.some(isLeaf('input', input)) ? node : builder.zero));
  const jacobian = variables
    .flatMap((leaf, variable) => differentiate(builder, needed, leaf).map((node, input) => ({ input, variable, node })))
    .filter(({ node }) => node !== builder.zero);
  const byEffect = jacobian.filter(({ variable }) => variable < effectCount);
  const roots = byEffect.map(({ node }) => node);
  const secondDerivatives = variables
    .flatMap((leaf, variable) =>
      differentiate(builder, roots, leaf).map((node, at) => {
        return { input: byEffect[at].input, effect: byEffect[at].variable, variable, node };
      }),
    )
    .filter(({ node }) => node !== builder.zero);
  if (!neededNodes(model.graph, observed).some((id) => model.graph[id].op === 'select')) {
    return { jacobian, secondDerivatives };
  }
  // An input may have no value for a subject whose branch does not read it, and must then add nothing to a gradient.
  const guard = <Entry extends { input: number; node: NodeId }>(entry: Entry): Entry => {
    const hasValue = builder.apply(
      'less',
      builder.apply('abs', inputs[entry.input]),
      builder.constant(Number.MAX_VALUE),
    );
    return { ...entry, node: builder.select(hasValue, entry.node, builder.zero) };
  };
  return { jacobian: jacobian.map(guard), secondDerivatives: secondDerivatives.map(guard) };
}

function latentClasses(
  builder: GraphBuilder,
  model: Model,
  isLatent: readonly boolean[],
  rebuild: (id: NodeId) => NodeId,
): { values: Float64Array; probability: NodeId }[] {
  let classes = [{ values: new Float64Array(model.covariates.length), probability: builder.one }];
  for (const [covariate, { probabilities }] of model.covariates.entries()) {
    if (!probabilities || !isLatent[covariate]) {
      continue;
    }
    classes = classes.flatMap(({ values, probability }) =>
      probabilities.map((node, category) => ({
        values: values.with(covariate, category),
        probability: builder.multiply(probability, rebuild(node)),
      })),
    );
  }
  return classes;
}

export function compileParameterFunction(
  parameterModel: ParameterModel,
  first: readonly NodeId[],
  second: readonly NodeId[] = [],
): ParameterFunction {
  const leaf = ({ kind, index }: Leaf): string => {
    if (kind === 'argument') {
      return `point[variableOf[occasion * ${parameterModel.variableCount} + ${index}]]`;
    }
    return parameterModel.isLatent[index]
      ? `latent[${index}]`
      : `covariates[occasion * ${parameterModel.isLatent.length} + ${index}]`;
  };
  const { statements, values } = emitNodes(parameterModel.graph, [...first, ...second], { leaf });
  const stores = values.map((value, at) =>
    at < first.length ? `out[firstAt + ${at}] = ${value};` : `out[secondAt + ${at - first.length}] = ${value};`,
  );
  return instantiate(`return (point, { variableOf, covariates }, occasion, latent, out, firstAt, secondAt) => {
${statements}
${stores.join('\n')}
};`);
}
