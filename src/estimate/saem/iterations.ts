import { dot } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import type { CompleteDensity } from '../nonlinear/complete-density.ts';
import type { Unit } from '../nonlinear/likelihood/unit.ts';
import type { Metric } from './metric.ts';
import { type Draw, type Proposal, proposalsAt } from './proposal.ts';

/** Exploration goes in rounds, each with proposals made afresh, at a constant gain. */
const EXPLORATION = { rounds: 3, iterations: 8, gain: 0.3 };
/** Smoothing goes on at a falling gain until the Monte Carlo error is this share of every standard error. */
const SMOOTHING = { fewest: 60, most: 1500, error: 0.06 };
/** Metropolis steps before a new chain's first use. */
const BURN_IN = 3;

/** One Markov chain for each unit's effects and class: independence Metropolis (Karimi, Lavielle and Moulines, 2020). */
class Chains {
  private readonly proposals: readonly Proposal[];
  private readonly states: Draw[];
  private readonly random: Random;
  private readonly scores: Float64Array[];

  constructor(proposals: readonly Proposal[], values: Float64Array, random: Random) {
    this.proposals = proposals;
    this.random = random;
    this.states = proposals.map((proposal) => proposal.draw(random));
    this.scores = [0, 1].map(() => new Float64Array(values.length));
    for (let step = 0; step < BURN_IN; step++) this.advance(values, values.slice());
  }

  /** The simulation step. Writes the gradient of the complete data's cost at the new states. */
  advance(values: Float64Array, byRow: Float64Array): void {
    const { states, random } = this;
    const [held, offered] = this.scores;
    byRow.fill(0);
    for (const [index, proposal] of this.proposals.entries()) {
      const draw = proposal.draw(random);
      const current = proposal.logWeight(states[index], values, held);
      const moves = Math.log(random.uniform()) < proposal.logWeight(draw, values, offered) - current;
      if (moves) states[index] = draw;
      else if (current === -Infinity) continue;
      const { weight, parameters } = proposal.unit;
      for (let k = 0; k < parameters.length; k++) byRow[parameters[k]] += weight * (moves ? offered : held)[k];
    }
  }
}

/**
 * Stochastic approximation EM whose maximisation is one Newton step (Gu and Kong, 1998), so that a parameter needs no
 * random effect, and the model no sufficient statistics. Undefined if the model has no value on the way.
 */
export function iterate(
  density: CompleteDensity,
  units: readonly Unit[],
  start: Float64Array,
  metric: Metric,
  random: Random,
): Float64Array | undefined {
  let values = start;
  const byRow = start.slice();
  const stepAt = (chains: Chains, gain: number): Float64Array => {
    chains.advance(values, byRow);
    const step = metric.whiten(byRow).map((slope) => -slope);
    if (step.every(Number.isFinite))
      values = metric.move(
        values,
        step.map((entry) => gain * entry),
      );
    return step;
  };
  for (let round = 0; ; round++) {
    const proposals = proposalsAt(density, units, values);
    if (!proposals) return undefined;
    const chains = new Chains(proposals, values, random);
    if (round < EXPLORATION.rounds) {
      for (let count = 0; count < EXPLORATION.iterations; count++) stepAt(chains, EXPLORATION.gain);
      continue;
    }
    let squares = 0;
    for (let count = 1; count <= SMOOTHING.most; count++) {
      const step = stepAt(chains, 1 / (count + 1 / EXPLORATION.gain));
      squares += dot(step, step) / step.length;
      // Doubled, for the chains' autocorrelation.
      if (count >= SMOOTHING.fewest && (2 * squares) / count ** 2 < SMOOTHING.error ** 2) break;
    }
    return values;
  }
}
