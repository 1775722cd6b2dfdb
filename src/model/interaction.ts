import { arrivalAt, arrivalLeaf } from './ir/arrivals.ts';
import { GraphBuilder } from './ir/builder.ts';
import { dependsOn, type Leaf, leavesOf } from './ir/dependence.ts';
import type { NodeId } from './ir/graph.ts';
import type { Model, Route } from './ir/model.ts';
import { copyRoute, routeNodes } from './ir/rebuild.ts';
import { createSubstituter } from './ir/substitute.ts';

/**
 * The model, with each residual SD also as it is for the typical subject, which is what a fit without interaction uses.
 * That SD reads copies of the inputs, states and kept variables, in which every random effect is 0. Only what an effect
 * moves is copied, so a model with additive errors stays as it is.
 */
export function withoutInteraction(model: Model): Model {
  const g = new GraphBuilder(model.graph);
  const sds = model.observations.flatMap((observation) => (observation.type === 'continuous' ? observation.sd : []));
  const moved = movedLeaves(model, g, sds);
  if (moved.length === 0) {
    return model;
  }
  const originals = (kind: Leaf['kind']): number[] => moved.flatMap((leaf) => (leaf.kind === kind ? leaf.index : []));
  const counts = { input: model.inputs, state: model.states, delayed: model.delays, kept: model.kept };
  const copyOf = (kind: Leaf['kind'], index: number): number | undefined => {
    const at = originals(kind).indexOf(index);
    return at < 0 ? undefined : counts[kind as keyof typeof counts].length + at;
  };
  const typical = createSubstituter(g, ({ kind, index }) => {
    if (kind === 'doseArrival') {
      const { state, field } = arrivalAt(index);
      return arrivalLeaf(g, copyOf('state', state) ?? state, field);
    }
    return kind === 'effect' ? g.zero : g.leaf(kind, copyOf(kind, index) ?? index);
  });
  const withCopies = <Part>(kind: Leaf['kind'], parts: readonly Part[], copy: (part: Part) => Part): Part[] => [
    ...parts,
    ...originals(kind).map((index) => copy(parts[index])),
  ];
  const routes = model.routes.flatMap((route): Route[] => {
    if (route.action !== 'dose') {
      return [{ ...route, states: [...route.states, ...route.states.flatMap((own) => copyOf('state', own) ?? [])] }];
    }
    const state = copyOf('state', route.state);
    return state === undefined ? [route] : [route, copyRoute({ ...route, state }, typical)];
  });
  return {
    ...model,
    inputs: withCopies('input', model.inputs, (input) => ({ ...input, node: typical(input.node), unnamed: true })),
    states: withCopies('state', model.states, (state) => ({
      ...state,
      initial: typical(state.initial),
      derivative: typical(state.derivative),
    })),
    delays: withCopies('delayed', model.delays, ({ state, lag }) => ({
      state: copyOf('state', state) ?? state,
      lag: typical(lag),
    })),
    kept: withCopies('kept', model.kept, (variable) => ({ ...variable, update: typical(variable.update) })),
    routes,
    observations: model.observations.map((observation) => {
      if (observation.type !== 'continuous') {
        return observation;
      }
      const shared = observation.shared && {
        ...observation.shared,
        loadings: observation.shared.loadings.map(typical),
      };
      return { ...observation, typicalSd: typical(observation.sd), shared };
    }),
    graph: g.graph,
  };
}

/** The leaves that the roots read, however indirectly, and that some random effect moves. */
function movedLeaves(model: Model, g: GraphBuilder, roots: readonly NodeId[]): Leaf[] {
  const { graph } = g;
  const sources = new Map<Leaf, Leaf[]>();
  const reached = new Set(leavesOf(graph, roots));
  for (const leaf of reached) {
    const own = leavesOf(graph, sourcesOf(model, g, leaf));
    sources.set(leaf, own);
    for (const source of own) {
      reached.add(source);
    }
  }
  const readsEffect = dependsOn(graph, ['effect']);
  const moved = new Set(
    [...reached].filter(({ kind, index }) => kind === 'input' && readsEffect(model.inputs[index].node)),
  );
  for (const leaf of moved) {
    for (const reader of reached) {
      if (sources.get(reader)?.includes(leaf)) {
        moved.add(reader);
      }
    }
  }
  return [...moved].sort((a, b) => a.index - b.index);
}

/** The formulas from which a leaf of the second stage gets its value. */
function sourcesOf({ states, routes, delays, kept }: Model, g: GraphBuilder, { kind, index }: Leaf): NodeId[] {
  switch (kind) {
    case 'kept':
      return [kept[index].update];
    case 'doseArrival':
      return [g.leaf('state', arrivalAt(index).state)];
    case 'delayed':
      return [g.leaf('state', delays[index].state), delays[index].lag];
    case 'state': {
      const doses = routes.filter((route) => route.action === 'dose' && route.state === index);
      return [states[index].initial, states[index].derivative, ...doses.flatMap(routeNodes)];
    }
    default:
      return [];
  }
}
