import { GraphBuilder } from '../../../model/ir/builder.ts';
import { degrees } from '../../../model/ir/degree.ts';
import { dependsOn, isLeaf, leavesOf, neededNodes } from '../../../model/ir/dependence.ts';
import type { Graph, Node, NodeId } from '../../../model/ir/graph.ts';
import type { Model, Observation } from '../../../model/ir/model.ts';
import { createSubstituter } from '../../../model/ir/substitute.ts';
import type { ObservationModel } from './observation-model.ts';
import { dynamicNodes } from './observed-nodes.ts';
import type { ParameterModel } from './parameter-model.ts';

/** What the form of a model's equations lets an estimator take for granted. */
export interface Structure {
  /**
   * Every observation is continuous, with a prediction that is linear in the effects and an SD that is free of them.
   * A Gaussian cluster's marginal likelihood is then exact.
   */
  readonly linear: boolean;
  /** Whether values may come from a solver, and so be smooth only to within its tolerance. */
  readonly integrated: boolean;
  /** Whether an NLL may have breakpoints that move with the effects, as it has with a random lag time. */
  readonly hasBreakpoints: boolean;
  /** Whether an effect itself sets a time or a threshold. Other breakpoints, such as floors on states, are milder. */
  readonly hasSharpBreakpoints: boolean;
  /** A record depends on its own time and regressors, and on nothing that came before. */
  readonly memoryless: boolean;
  /** A reset of the states leaves no trace of what came before. */
  readonly forgetsAtReset: boolean;
  /** The free parameters whose sign makes no difference, such as the two of `combined2`. */
  readonly even: ReadonlySet<number>;
  /** The free parameters that a condition or a rounding reads, so that the likelihood may move with them in steps. */
  readonly thresholds: ReadonlySet<number>;
  /** For each covariate, whether the likelihood depends on it once the fixed parameters are put in. */
  readonly readsCovariate: readonly boolean[];
}

const STEPS: ReadonlySet<string> = new Set(['less', 'lessOrEqual', 'floor', 'ceil']);
const BRANCHES: ReadonlySet<string> = new Set([...STEPS, 'min', 'max', 'abs']);
const PRODUCTS: ReadonlySet<string> = new Set(['multiply', 'divide', 'power', 'sqrt', 'select']);

export function describeStructure({ model, nodes }: ObservationModel, parameterModel: ParameterModel): Structure {
  const builder = new GraphBuilder(parameterModel.graph);
  const inline = createSubstituter(
    builder,
    ({ kind, index }) => (kind === 'input' ? parameterModel.inputs[index] : undefined),
    model.graph,
  );
  const { graph } = builder;
  const dynamics = dynamicNodes(model, nodes.flat()).map(inline);
  const channels = nodes.map((channel) => channel.map(inline));
  const isEffect = (node: Node): boolean =>
    node.op === 'leaf' && node.kind === 'argument' && node.index < parameterModel.effects.length;
  const readsEffect = dependsOn(graph, isEffect);
  const readsState = dependsOn(graph, isState);
  const statesVary = dynamics.some(readsEffect);
  const ofData = keptOfData(
    graph,
    model.kept.map(({ update }) => inline(update)),
    isEffect,
  );
  const varies = (node: Node): boolean => statesVary && isState(node) && !ofData(node);
  const degree = degrees(graph, (node) => (isEffect(node) ? 1 : varies(node) ? Infinity : 0));
  const hasEvents = model.observations.some(({ type }) => type === 'event');
  const hasChain = model.observations.some((observation) => 'markov' in observation && observation.markov);
  const leaves = leavesOf(graph, [...dynamics, ...channels.flat(), ...parameterModel.classNodes]);
  const recalls =
    hasEvents || leaves.some(({ kind }) => kind.startsWith('dose') || kind === 'delayed' || kind === 'kept');
  const sds = model.observations.flatMap((observation) =>
    'sd' in observation ? [inline(observation.typicalSd ?? observation.sd)] : [],
  );
  const others = [
    ...dynamics,
    ...channels.flatMap((channel) => channel.filter((id, at) => at === 0 || !sds.includes(id))),
  ];
  const movesTimes = moments(model).map(inline).some(readsEffect);
  const branches = neededNodes(graph, [...dynamics, ...channels.flat()]).filter((id) => BRANCHES.has(graph[id].op));
  const isGuard = guardTest(builder, (id) => degree[id] === 0);
  const crossed = branches.filter((id) => !isGuard(id));
  const steps = branches.filter((id) => STEPS.has(graph[id].op));
  const inSteps = leavesOf(graph, steps);
  return {
    linear:
      model.observations.every(isNormal) &&
      channels.every(([prediction, sd]) => degree[prediction] <= 1 && degree[sd] === 0),
    integrated: model.states.length > 0 || hasEvents,
    hasBreakpoints: movesTimes || crossed.some((id) => degree[id] > 0),
    hasSharpBreakpoints: movesTimes || crossed.some((id) => readsEffect(id) && !readsState(id)),
    memoryless: model.states.length === 0 && !recalls,
    forgetsAtReset: !recalls && !hasChain,
    even: new Set(
      parameterModel.free.filter((_, at) =>
        isEven(graph, parameterModel.effects.length + at, sds, [...others, ...parameterModel.classNodes]),
      ),
    ),
    thresholds: new Set(
      parameterModel.free.filter((_, at) => inSteps.some(isLeaf('argument', parameterModel.effects.length + at))),
    ),
    readsCovariate: model.covariates.map((_, at) => leaves.some(isLeaf('covariate', at))),
  };
}

/**
 * Tells whether a branch only asks for the sign of a product of amounts, exponentials and what `isFixed` for a subject, as
 * `IF (F.GT.0)` does ahead of a logarithm. No effect changes that sign, so such a guard makes no breakpoint.
 */
function guardTest({ graph, zero }: GraphBuilder, isFixed: (id: NodeId) => boolean): (id: NodeId) => boolean {
  const keepsSign: boolean[] = [];
  for (const [id, node] of graph.entries()) {
    const operands = 'operands' in node ? node.operands : [];
    const parts = node.op === 'select' ? operands.slice(1) : operands;
    const isProduct = PRODUCTS.has(node.op) && parts.every((part) => keepsSign[part]);
    keepsSign[id] = isFixed(id) || isProduct || node.op === 'exp' || (node.op === 'leaf' && node.kind === 'state');
  }
  return (id) => {
    const node = graph[id];
    const isComparison = node.op === 'less' || node.op === 'lessOrEqual';
    return isComparison && node.operands.includes(zero) && node.operands.every((operand) => keepsSign[operand]);
  };
}

/** Tells whether a node is a kept variable that neither an effect nor a state reaches, such as the time of the last dose. */
function keptOfData(
  graph: Graph,
  updates: readonly NodeId[],
  isEffect: (node: Node) => boolean,
): (node: Node) => boolean {
  const found = new Set(updates.keys());
  const isFound = (node: Node): boolean => node.op === 'leaf' && node.kind === 'kept' && found.has(node.index);
  for (let before = Infinity; found.size < before; ) {
    before = found.size;
    const varies = dependsOn(graph, (leaf) => isEffect(leaf) || (isState(leaf) && !isFound(leaf)));
    for (const index of [...found].filter((at) => varies(updates[at]))) {
      found.delete(index);
    }
  }
  return isFound;
}

function isState(node: Node): boolean {
  return node.op === 'leaf' && (node.kind === 'state' || node.kind === 'delayed' || node.kind === 'kept');
}

/** Whether every record of the observation has a prediction and an SD. */
export function isNormal(observation: Observation): boolean {
  return observation.type === 'continuous' && !observation.density;
}

/** What sets the times at which inputs start and stop. */
function moments({ routes, startTime }: Model): NodeId[] {
  const ofRoutes = routes.flatMap((route) =>
    route.action === 'dose' ? [route.lag, route.duration, route.modelRate, route.modelDuration] : [],
  );
  return [...ofRoutes, startTime].filter((node) => node !== undefined);
}

/** Whether turning a variable's sign leaves `others` as they are, and at most turns the signs of `sds`. */
function isEven(graph: Graph, variable: number, sds: readonly NodeId[], others: readonly NodeId[]): boolean {
  // The factor by which each node changes: 1, −1, or NaN for any other change.
  const factor: number[] = [];
  const ofNode = (node: Node): number => {
    if (!('operands' in node)) {
      return isLeaf('argument', variable)(node) ? -1 : 1;
    }
    const [a, b = a, c = 1] = node.operands.map((operand) => factor[operand]);
    if (node.op === 'multiply' || node.op === 'divide' || node.op === 'abs') {
      return a * b;
    }
    if (node.op === 'add' || node.op === 'subtract' || node.op === 'negate') {
      return a === b ? a : Number.NaN;
    }
    return a === 1 && b === 1 && c === 1 ? 1 : Number.NaN;
  };
  for (const id of neededNodes(graph, [...sds, ...others])) {
    factor[id] = ofNode(graph[id]);
  }
  return sds.every((id) => Math.abs(factor[id]) === 1) && others.every((id) => factor[id] === 1);
}
