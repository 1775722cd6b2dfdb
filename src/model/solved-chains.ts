import { GraphBuilder } from './ir/builder.ts';
import { dependsOn } from './ir/dependence.ts';
import type { NodeId } from './ir/graph.ts';
import type { Categorical, Model, Named, Observation } from './ir/model.ts';

type Matrix = readonly (readonly NodeId[])[];

/**
 * The model, with each chain in continuous time whose rates can change turned into a chain in steps. The probabilities
 * P of a step solve Kolmogorov's forward equations P′ = P·Q from one record to the next. The kernel integrates P − I as
 * it does cumulative hazards, which no washout, reset or steady state touches.
 */
export function withSolvedChains(model: Model, inputsChange: boolean): Model {
  const varies = dependsOn(model.graph, ({ kind }) => kind !== 'input' || inputsChange);
  const g = new GraphBuilder(model.graph);
  const observations = [...model.observations];
  for (const [index, chain] of model.observations.entries()) {
    if (chain.type !== 'categorical' || !chain.markov?.continuousTime) {
      continue;
    }
    if (chain.markov.matrix.flat().some(varies)) {
      const matrix = addForwardEquations(g, observations, index, chain.markov.matrix);
      observations[index] = { ...chain, markov: { continuousTime: false, solved: true, matrix } };
    }
  }
  return observations.length === model.observations.length ? model : { ...model, graph: g.graph, observations };
}

/** Adds an integral to the observations for each probability that can change, and returns P. */
function addForwardEquations(g: GraphBuilder, observations: Observation[], chain: number, rates: Matrix): Matrix {
  const { name: chainName, place, categories } = observations[chain] as Named & Categorical;
  const states = [...rates.keys()];
  const add = (name: string, hazard: NodeId): void => {
    observations.push({ type: 'event', name, place, hazard, maxEvents: Infinity, intervalCensored: false, chain });
  };
  const matrix = states.map((from) => {
    const reached = new Set([from]);
    for (const via of reached) {
      for (const to of states) {
        if (rates[via][to] !== g.zero) {
          reached.add(to);
        }
      }
    }
    const moving = reached.size > 1 ? [...reached] : [];
    const row = states.map((to) => {
      const change = moving.includes(to)
        ? g.leaf('cumulativeHazard', observations.length + moving.indexOf(to))
        : g.zero;
      return g.add(to === from ? g.one : g.zero, change);
    });
    for (const to of moving) {
      add(chainName, g.sum(states.map((via) => g.multiply(row[via], rates[via][to]))));
    }
    // The solver's error can take a probability that has all but vanished just below 0.
    const sizes = row.map((probability) => g.apply('abs', probability));
    return sizes.map((size) => g.divide(size, g.sum(sizes)));
  });
  // Each rate is also a hazard of its own, which the kernel reports if it is negative.
  for (const from of states) {
    for (const to of states.filter((other) => other !== from && rates[from][other] !== g.zero)) {
      add(`transitionRate(${categories[from]}, ${categories[to]})`, rates[from][to]);
    }
  }
  return matrix;
}
