import { GraphBuilder } from '../../model/ir/builder.ts';
import { dependsOn } from '../../model/ir/dependence.ts';
import type { Model, Observation } from '../../model/ir/model.ts';
import type { SimulationPlan } from '../plan.ts';

/**
 * The model, with each transition rate of a chain replaced by its integral from time 0, if any of them can change.
 * The kernel integrates them as hazards, which no washout or reset touches, and which start at 0.
 */
export function withIntegratedRates({ model, occasions, groups }: SimulationPlan): Model {
  const varies = dependsOn(model.graph, ({ kind }) => kind !== 'input' || occasions !== undefined);
  const isVarying = (observation: Observation): boolean =>
    observation.type === 'categorical' &&
    observation.markov?.continuousTime === true &&
    observation.markov.matrix.flat().some(varies);
  if (!model.observations.some(isVarying) || groups.some(({ visits }) => visits[0]?.time < 0)) return model;
  const builder = new GraphBuilder(model.graph);
  const observations = [...model.observations];
  for (const [index, chain] of model.observations.entries()) {
    if (chain.type !== 'categorical' || !chain.markov || !isVarying(chain)) continue;
    const { categories, place } = chain;
    const matrix = chain.markov.matrix.map((row, from) =>
      row.map((hazard, to) => {
        if (from === to || hazard === builder.zero) return builder.zero;
        const name = `transitionRate(${categories[from]}, ${categories[to]})`;
        observations.push({ type: 'event', name, place, hazard, maxEvents: Infinity, intervalCensored: false });
        return builder.leaf('cumulativeHazard', observations.length - 1);
      }),
    );
    observations[index] = { ...chain, markov: { continuousTime: true, matrix } };
  }
  return { ...model, graph: builder.graph, observations };
}
