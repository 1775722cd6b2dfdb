/** Finds the two stages of a model whose formulas read parameters, covariates and random effects anywhere. */
import { InputError } from '../errors/input-error.ts';
import { GraphBuilder } from './ir/builder.ts';
import { dependsOn, type Leaf, leavesOf, neededNodes } from './ir/dependence.ts';
import type { LeafKind, NodeId } from './ir/graph.ts';
import type { Covariate, Model, Variable } from './ir/model.ts';
import { mapFormulas, rebuildModel } from './ir/rebuild.ts';
import { createSubstituter, createSwapper } from './ir/substitute.ts';
import { createRegrouper } from './regroup.ts';

const FIRST_STAGE: readonly LeafKind[] = ['parameter', 'covariate', 'effect'];

const unchanged = (id: NodeId): NodeId => id;

/** The model, with each largest formula of the first stage that the second one reads made an input. */
export function splitStages(given: Model): Model {
  const model = withoutIdleLeaves(mergeStages(given));
  const asWritten = handOverInputs(model);
  if (model.regressors.length === 0) {
    return asWritten;
  }
  const g = new GraphBuilder(model.graph);
  const regrouped = handOverInputs({
    ...mapFormulas(model, unchanged, createRegrouper(g, readsSecondStage(g))),
    graph: g.graph,
  });
  return countSolvedInputs(regrouped) < countSolvedInputs(asWritten) ? regrouped : asWritten;
}

function readsSecondStage(g: GraphBuilder): (id: NodeId) => boolean {
  return dependsOn(g.graph, ({ kind }) => !FIRST_STAGE.includes(kind));
}

/** The inputs that the equations and the observations read. Those that only named variables read cost a fit nothing. */
function countSolvedInputs(model: Model): number {
  const roots: NodeId[] = [];
  mapFormulas({ ...model, variables: [] }, unchanged, (id) => roots[roots.push(id) - 1]);
  return leavesOf(model.graph, roots).filter(({ kind }) => kind === 'input').length;
}

function handOverInputs(model: Model): Model {
  const g = new GraphBuilder(model.graph);
  const varies = readsSecondStage(g);
  const leafOf =
    (kind: LeafKind) =>
    (named: Omit<Variable, 'node'>, index: number): Variable => ({
      name: named.name,
      place: named.place,
      categories: named.categories,
      node: g.leaf(kind, index),
    });
  const candidates = [
    ...model.variables,
    ...model.parameters.map(leafOf('parameter')),
    ...model.covariates.map(leafOf('covariate')),
  ];
  const inputs: Variable[] = [];
  const handOver = createSwapper(g, (node) => {
    if (varies(node) || g.constantOf(node) !== undefined) {
      return undefined;
    }
    const input = candidates.find((variable) => variable.node === node) ?? {
      name: `input ${inputs.length + 1}`,
      place: candidates[0].place,
      node,
      unnamed: true,
    };
    return g.leaf('input', inputs.push(input) - 1);
  });
  const split = mapFormulas(
    { ...model, variables: model.variables.filter(({ node }) => varies(node)) },
    unchanged,
    handOver,
  );
  const constants = model.variables.filter(({ node }) => !varies(node));
  const handed = constants.filter((one) => inputs.includes(one)).map((one) => ({ ...one, node: handOver(one.node) }));
  const subjectVariables = constants.filter((one) => !inputs.includes(one));
  return rebuildModel({
    ...split,
    graph: g.graph,
    inputs,
    subjectVariables,
    variables: [...handed, ...split.variables],
  });
}

/**
 * Makes each data item a regressor, a covariate or a constant, by what a scenario or a data file supplies. Where no
 * table supplies them, a row's time is the time itself, so that no result depends on the times of the outputs, and a
 * kept variable tells the first row from the later ones.
 */
export function bindItems(
  model: Model,
  supplied: { covariates: readonly string[]; regressors: readonly string[] },
): Model {
  const kindOf = ({ name, item }: Covariate): 'covariate' | 'regressor' | 'constant' | 'time' | 'later' => {
    if (item && supplied.regressors.includes(name)) {
      return 'regressor';
    }
    if (!item || supplied.covariates.includes(name) || item.field === 'subject') {
      return 'covariate';
    }
    if (item.field) {
      return item.field === 'time' || item.field === 'later' ? item.field : 'regressor';
    }
    return item.fallback === undefined ? 'covariate' : 'constant';
  };
  const covariates = model.covariates.filter((one) => kindOf(one) === 'covariate');
  if (covariates.length === model.covariates.length && model.kept.length === 0) {
    return model;
  }
  const regressors = [...model.regressors, ...model.covariates.filter((one) => kindOf(one) === 'regressor')];
  const merged = mergeStages(model);
  const builder = new GraphBuilder(merged.graph);
  const later = model.covariates.filter((one) => kindOf(one) === 'later');
  const kept = [...merged.kept, ...later.map(({ name, place }) => ({ name, place, update: builder.one }))];
  const bound = rebuildModel({ ...merged, graph: builder.graph, kept }, ({ kind, index }, g) => {
    if (kind !== 'covariate') {
      return undefined;
    }
    const covariate = model.covariates[index];
    const becomes = kindOf(covariate);
    if (becomes === 'constant') {
      return g.constant(covariate.item?.fallback as number);
    }
    if (becomes === 'time' || becomes === 'later') {
      return becomes === 'time' ? g.leaf('time') : g.leaf('kept', model.kept.length + later.indexOf(covariate));
    }
    return g.leaf(becomes, (becomes === 'covariate' ? covariates : regressors).indexOf(covariate));
  });
  const left = bound.covariates.filter((_, at) => covariates.includes(model.covariates[at]));
  for (const { name, place, probabilities = [] } of left) {
    const changing = leavesOf(bound.graph, probabilities).find(({ kind }) => !FIRST_STAGE.includes(kind));
    if (changing) {
      const item = changing.kind === 'regressor' ? regressors[changing.index].name : 'time';
      throw new InputError(`the probabilities of ${name} read ${item}, which must not change within a subject`, place);
    }
  }
  return splitStages(settleKept(withoutEmptyStates({ ...bound, regressors, covariates: left })));
}

/** A compartment that nothing enters, such as one that the data never turn on, holds 0 and need not be solved for. */
function withoutEmptyStates(model: Model): Model {
  const isZero = (id: NodeId): boolean => {
    const node = model.graph[id];
    return node.op === 'constant' && node.value === 0;
  };
  const isEmpty = model.states.map(
    ({ initial, derivative }, state) =>
      isZero(initial) &&
      isZero(derivative) &&
      !model.routes.some((route) => route.action === 'dose' && route.state === state),
  );
  return rebuildModel(model, ({ kind, index }, g) => (kind === 'state' && isEmpty[index] ? g.zero : undefined));
}

/** The model with no inputs: every formula reads the first stage directly, and every name is among the `variables`. */
function mergeStages(model: Model): Model {
  const g = new GraphBuilder(model.graph);
  const inline = createSubstituter(g, ({ kind, index }) => (kind === 'input' ? model.inputs[index].node : undefined));
  const merged = mapFormulas(model, unchanged, inline);
  return {
    ...merged,
    graph: g.graph,
    inputs: [],
    subjectVariables: [],
    variables: [...merged.variables, ...model.subjectVariables],
  };
}

/**
 * A kept variable may have the same value after every row as after the first: if its conditions and values are constant
 * for a subject, or if it is set to such a value on the first row and then left alone. That value need not read the
 * previous row's.
 */
function settleKept(given: Model): Model {
  const g = new GraphBuilder(given.graph);
  const varies = readsSecondStage(g);
  const isLater = ({ kind, index }: Leaf): boolean =>
    kind === 'kept'
      ? given.kept[index].update === g.one
      : kind === 'regressor' && given.regressors[index].item?.field === 'later';
  const onFirstRow = createSubstituter(g, (leaf) => (leaf.kind === 'kept' || isLater(leaf) ? g.zero : undefined));
  const isSettled = (update: NodeId, own: NodeId): boolean => {
    const onlyPassesItOn = neededNodes(g.graph, [update], (id) => !varies(id)).every((id) => {
      const condition = g.operandsOf(id, 'select')?.[0];
      return id === own || (condition !== undefined && !varies(condition));
    });
    const first = onFirstRow(update);
    const onSecondRow = createSubstituter(g, (leaf) =>
      leaf === g.graph[own] ? first : isLater(leaf) ? g.one : undefined,
    );
    return !varies(first) && (onlyPassesItOn || onSecondRow(update) === first);
  };
  // Once some are settled, the conditions of others may be constant too.
  for (let model = given; ; ) {
    const settled = new Map(
      model.kept
        .filter(({ update }, index) => varies(update) && isSettled(update, g.leaf('kept', index)))
        .map(({ update }) => [update, onFirstRow(update)]),
    );
    if (settled.size === 0) {
      return { ...model, graph: g.graph };
    }
    const settle = createSwapper(g, (id) => settled.get(id));
    model = mapFormulas(model, settle, settle);
  }
}

/** Drops the kept variables and the draws that no formula reads, but for the updates of other such variables. */
function withoutIdleLeaves(model: Model): Model {
  const roots: NodeId[] = [];
  const note = (id: NodeId): NodeId => roots[roots.push(id) - 1];
  mapFormulas({ ...model, kept: [] }, note, note);
  const read = new Set(leavesOf(model.graph, roots));
  for (const { kind, index } of read) {
    for (const leaf of kind === 'kept' ? leavesOf(model.graph, [model.kept[index].update]) : []) {
      read.add(leaf);
    }
  }
  const used = (kind: LeafKind): number[] =>
    [...read].flatMap((leaf) => (leaf.kind === kind ? leaf.index : [])).sort((a, b) => a - b);
  const [kept, draws] = [used('kept'), used('draw')];
  return rebuildModel(
    { ...model, kept: kept.map((index) => model.kept[index]), draws: draws.map((index) => model.draws[index]) },
    ({ kind, index }, g) =>
      kind === 'kept' || kind === 'draw' ? g.leaf(kind, (kind === 'kept' ? kept : draws).indexOf(index)) : undefined,
  );
}
