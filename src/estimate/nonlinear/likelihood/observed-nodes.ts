import { leavesOf } from '../../../model/ir/dependence.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model } from '../../../model/ir/model.ts';
import { routeNodes } from '../../../model/ir/rebuild.ts';

/** Everything that the observations' distributions may depend on. */
export function observedNodes(model: Model): NodeId[] {
  const own = model.observations.flatMap((observation) => {
    if (observation.type === 'continuous') {
      const { prediction, sd, typicalSd = sd, density } = observation;
      return [prediction, typicalSd, ...(density ? [density.logDensity] : [])];
    }
    if (observation.type === 'categorical') {
      return [...observation.probabilities, ...(observation.markov?.matrix.flat() ?? [])];
    }
    return observation.type === 'count' ? observation.logMass : observation.hazard;
  });
  return [...own, ...dynamicNodes(model, own)];
}

/** Everything that the states' course depends on, and the updates of the kept variables that it or the `readers` need. */
export function dynamicNodes(
  { graph, states, delays, routes, kept, startTime }: Model,
  readers: readonly NodeId[],
): NodeId[] {
  const ofStates = states.flatMap(({ initial, derivative }) => [initial, derivative]);
  const nodes = [...ofStates, ...delays.map(({ lag }) => lag), ...routes.flatMap(routeNodes), startTime].filter(
    (node) => node !== undefined,
  );
  const updatesRead = (roots: readonly NodeId[]): NodeId[] =>
    leavesOf(graph, roots).flatMap(({ kind, index }) => (kind === 'kept' ? kept[index].update : []));
  const updates = new Set(updatesRead([...nodes, ...readers]));
  for (const update of updates) {
    for (const other of updatesRead([update])) {
      updates.add(other);
    }
  }
  return [...nodes, ...updates];
}
