import { GraphBuilder } from '../../../model/ir/builder.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model, Observation } from '../../../model/ir/model.ts';
import { toFreeNode } from '../../../model/ir/scale.ts';
import { withSolvedChains } from '../../../model/solved-chains.ts';
import type { MethodPlan } from '../plan.ts';

/** What the kernel works out at each kind of record. A *channel* is the list of nodes for one kind. */
export interface ObservationModel {
  /** The model, with the channels' nodes added to its graph. */
  readonly model: Model;
  /** Each channel's nodes. */
  readonly nodes: readonly (readonly NodeId[])[];
  /** The first of each observation's channels, which are in the order that `channelsOf` gives. */
  readonly first: readonly number[];
}

export function createObservationModel({ model: stated, occasionCovariates }: MethodPlan): ObservationModel {
  const byOccasion = occasionCovariates.length > 0 || stated.effects.some(({ level }) => level === 'occasion');
  const model = withSolvedChains(stated, byOccasion);
  const builder = new GraphBuilder(model.graph);
  const nodes: NodeId[][] = [];
  const first = model.observations.map((observation, index) => {
    const position = nodes.length;
    nodes.push(...channelsOf(builder, observation, index));
    return position;
  });
  return { model: { ...model, graph: builder.graph }, nodes, first };
}

function channelsOf(builder: GraphBuilder, observation: Observation, index: number): NodeId[][] {
  const logOf = (node: NodeId): NodeId[] => [builder.apply('log', node)];
  switch (observation.type) {
    case 'continuous': {
      const { scale, prediction, sd, typicalSd = sd, density, shared } = observation;
      const normal = [toFreeNode(builder, scale, prediction), typicalSd];
      // Then one for a stated density, and last one for a record that shares its errors.
      return [normal, density && [density.logDensity], shared && [...normal, ...shared.loadings]].filter(
        (nodes) => nodes !== undefined,
      );
    }
    case 'count':
      return [[observation.logMass]];
    case 'categorical': {
      // One for each category; then one for each step of a chain, or one for all the rates.
      const { probabilities, markov } = observation;
      const entries = markov?.matrix.flat() ?? [];
      return [...probabilities.map(logOf), ...(markov?.continuousTime ? [entries] : entries.map(logOf))];
    }
    case 'event':
      // The logarithm of survival, then of the hazard.
      return [[builder.negate(builder.leaf('cumulativeHazard', index))], logOf(observation.hazard)];
  }
}
