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
  const copyVariable = (variable: Variable): Variable => ({ ...variable, node: copy(variable.node) });
  return {
    ...model,
    graph: builder.graph,
    covariates: model.covariates.map((one) =>
      one.probabilities ? { ...one, probabilities: one.probabilities.map(copy) } : one,
    ),
    effects: model.effects.map((effect) => ({ ...effect, sd: copy(effect.sd) })),
    correlations: model.correlations.map((correlation) => ({ ...correlation, value: copy(correlation.value) })),
    inputs: model.inputs.map(copyVariable),
    subjectVariables: model.subjectVariables.map(copyVariable),
    variables: model.variables.map(copyVariable),
    states: model.states.map((state) => ({
      ...state,
      initial: copy(state.initial),
      derivative: copy(state.derivative),
    })),
    delays: model.delays.map((delay) => ({ ...delay, lag: copy(delay.lag) })),
    routes: model.routes.map((route) => copyRoute(route, copy)),
    startTime: model.startTime === undefined ? undefined : copy(model.startTime),
    observations: model.observations.map((observation) => copyObservation(observation, copy)),
  };
}

function copyRoute(route: Route, copy: Copy): Route {
  if (route.action !== 'dose') {
    return route;
  }
  const { fraction, lag, duration, transit } = route;
  return {
    ...route,
    fraction: copy(fraction),
    lag: copy(lag),
    ...(duration !== undefined && { duration: copy(duration) }),
    ...(transit && { transit: { rate: copy(transit.rate), meanTime: copy(transit.meanTime) } }),
  };
}

function copyObservation(observation: Observation, copy: Copy): Observation {
  switch (observation.type) {
    case 'continuous':
      return { ...observation, prediction: copy(observation.prediction), sd: copy(observation.sd) };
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
