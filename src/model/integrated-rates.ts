import { GraphBuilder } from './ir/builder.ts';
import { dependsOn } from './ir/dependence.ts';
import type { Model, Observation } from './ir/model.ts';

/**
 * The model, with each transition rate of a chain replaced by its integral from time 0, if any of them can change.
 * The kernel integrates them as hazards, which no washout or reset touches, and which start at 0.
 */
export function withIntegratedRates(model: Model, inputsChange: boolean): Model {
  const varies = dependsOn(model.graph, ({ kind }) => kind !== 'input' || inputsChange);
  const isVarying = (observation: Observation): boolean =>
    observation.type === 'categorical' &&
    observation.markov?.continuousTime === true &&
    observation.markov.matrix.flat().some(varies);
  if (!model.observations.some(isVarying)) return model;
  const builder = new GraphBuilder(model.graph);
  const observations = [...model.observations];
  for (const [index, chain] of model.observations.entries()) {
    if (chain.type !== 'categorical' || !chain.markov || !isVarying(chain)) continue;
    const { categories, place } = chain;
    const matrix = chain.markov.matrix.map((row, from) => {
      const integrals = row.map((hazard, to) => {
        if (from === to || hazard === builder.zero) return builder.zero;
        const name = `transitionRate(${categories[from]}, ${categories[to]})`;
        observations.push({ type: 'event', name, place, hazard, maxEvents: Infinity, intervalCensored: false });
        return builder.leaf('cumulativeHazard', observations.length - 1);
      });
      return integrals.with(from, builder.negate(builder.sum(integrals)));
    });
    observations[index] = { ...chain, markov: { continuousTime: true, integrated: true, matrix } };
  }
  return { ...model, graph: builder.graph, observations };
}
