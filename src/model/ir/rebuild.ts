import { GraphBuilder } from './builder.ts';
import type { Leaf } from './dependence.ts';
import type { NodeId } from './graph.ts';
import type { Model, Observation, Route, Variable } from './model.ts';
import { createSubstituter } from './substitute.ts';

type Copy = (id: NodeId) => NodeId;

/** The model on a new graph that holds only what it uses, with other formulas in place of some leaves. */
export function rebuildModel(model: Model, replace?: (leaf: Leaf, builder: GraphBuilder) => NodeId | undefined): Model {
  const builder = new GraphBuilder();
  const copy = createSubstituter(builder, (leaf) => replace?.(leaf, builder), model.graph);
  return { ...mapFormulas(model, copy, copy), graph: builder.graph };
}

/** The model with each formula passed through the function for its stage. Formulas of the data alone count as first. */
export function mapFormulas(model: Model, first: Copy, second: Copy): Model {
  const copyVariables = (variables: readonly Variable[], copy: Copy): Variable[] =>
    variables.map((variable) => ({ ...variable, node: copy(variable.node) }));
  return {
    ...model,
    covariates: model.covariates.map((one) =>
      one.probabilities ? { ...one, probabilities: one.probabilities.map(first) } : one,
    ),
    effects: model.effects.map((effect) => ({ ...effect, sd: first(effect.sd) })),
    correlations: model.correlations.map((correlation) => ({ ...correlation, value: first(correlation.value) })),
    penalty: model.penalty === undefined ? undefined : first(model.penalty),
    inputs: copyVariables(model.inputs, first),
    subjectVariables: copyVariables(model.subjectVariables, first),
    variables: copyVariables(model.variables, second),
    states: model.states.map((state) => ({
      ...state,
      initial: second(state.initial),
      derivative: second(state.derivative),
    })),
    delays: model.delays.map((delay) => ({ ...delay, lag: second(delay.lag) })),
    routes: model.routes.map((route) => copyRoute(route, second)),
    kept: model.kept.map((variable) => ({ ...variable, update: second(variable.update) })),
    startTime: model.startTime === undefined ? undefined : second(model.startTime),
    stops: model.stops?.map((stop) => ({ ...stop, when: second(stop.when) })),
    observations: model.observations.map((observation) => copyObservation(observation, second, first)),
  };
}

/** Every formula of a route. */
export function routeNodes(route: Route): NodeId[] {
  const nodes: NodeId[] = [];
  copyRoute(route, (id) => nodes[nodes.push(id) - 1]);
  return nodes;
}

export function copyRoute(route: Route, copy: Copy): Route {
  if (route.action !== 'dose') {
    return route;
  }
  const { fraction, lag, duration, modelRate, modelDuration, transit } = route;
  return {
    ...route,
    fraction: copy(fraction),
    lag: copy(lag),
    ...(duration !== undefined && { duration: copy(duration) }),
    ...(modelRate !== undefined && { modelRate: copy(modelRate) }),
    ...(modelDuration !== undefined && { modelDuration: copy(modelDuration) }),
    ...(transit && { transit: { rate: copy(transit.rate), meanTime: copy(transit.meanTime) } }),
  };
}

function copyObservation(observation: Observation, copy: Copy, copyData: Copy): Observation {
  switch (observation.type) {
    case 'continuous': {
      const { prediction, sd, typicalSd, density, shared } = observation;
      return {
        ...observation,
        prediction: copy(prediction),
        sd: copy(sd),
        ...(typicalSd !== undefined && { typicalSd: copy(typicalSd) }),
        ...(density && { density: { applies: copyData(density.applies), logDensity: copy(density.logDensity) } }),
        ...(shared && { shared: { key: copyData(shared.key), loadings: shared.loadings.map(copy) } }),
      };
    }
    case 'count':
      return { ...observation, logMass: copy(observation.logMass) };
    case 'event':
      return { ...observation, hazard: copy(observation.hazard) };
    case 'categorical': {
      const { probabilities, markov } = observation;
      return {
        ...observation,
        probabilities: probabilities.map(copy),
        ...(markov && { markov: { ...markov, matrix: markov.matrix.map((row) => row.map(copy)) } }),
      };
    }
  }
}
