import { dot } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import { mean, standardDeviation } from '../../numerics/summaries.ts';
import type { SearchPath } from '../monitor.ts';
import type { Metric } from './metric.ts';
import { type Draw, type Proposal, startAtPenalty, WeightedDraws } from './proposal.ts';

/** Exploration goes in rounds, each with proposals made afresh, at a constant gain. */
const EXPLORATION = { rounds: 3, iterations: 24, gain: 0.3 };
/** Smoothing goes on at a falling gain until the Monte Carlo error is this share of every standard error. */
const SMOOTHING = { fewest: 40, most: 1000, error: 0.06 };
/** The iterations are at rest if the mean step is under this `drift` in standard errors, or so many of its Monte Carlo `errors`. */
const AT_REST = { drift: 0.5, errors: 3, batches: 10 };
/** The steps that a new chain takes before its draws are used. */
const BURN_IN = 2;

export interface Simulation {
  /** Each cluster's proposal, unless the model has no value there. The proposals that `areLast` decide the estimates. */
  proposalsAt(values: Float64Array, areLast?: boolean): readonly Proposal[] | undefined;
  /** Whether proposals take so long to make that exploration should make them only once. */
  readonly isAdapted: boolean;
  /** How many draws are offered to each chain at each step. */
  readonly candidates: number;
  readonly random: Random;
}

/** A Markov chain for each cluster's effects and class, which picks by weight among its state and some fresh draws. */
class Chains {
  private readonly states: Draw[];

  constructor(
    private readonly proposals: readonly Proposal[],
    values: Float64Array,
    private readonly simulation: Simulation,
  ) {
    this.states = proposals.map((proposal) => proposal.draw(simulation.random));
    for (let step = 0; step < BURN_IN; step++) {
      this.advance(values);
    }
  }

  /** The simulation step. Writes the gradient of the complete data's NLL, averaged over the picks it might have made. */
  advance(values: Float64Array, byRow?: Float64Array): void {
    const { candidates, random } = this.simulation;
    if (byRow) {
      startAtPenalty(this.proposals, values, byRow);
    }
    for (const [index, proposal] of this.proposals.entries()) {
      const draws = [this.states[index]];
      for (let count = 0; count < candidates; count++) {
        draws.push(proposal.draw(random));
      }
      const weighted = new WeightedDraws(proposal, draws, values, byRow ? 1 : 0, (draw, share) => {
        if (share === 1 || random.uniform() < share) {
          this.states[index] = draw;
        }
      });
      if (byRow) {
        weighted.addTo(byRow);
      }
    }
  }
}

export interface Iterated {
  readonly values: Float64Array;
  readonly proposals: readonly Proposal[];
  /** Whether Newton's steps over the second half of the smoothing average to nothing, as they do at a maximum. */
  readonly isAtRest: boolean;
}

/**
 * Stochastic approximation EM whose maximisation is one Newton step (Gu and Kong, 1998), so that a parameter needs no
 * random effect, and the model no sufficient statistics. Undefined if the model has no value on the way.
 */
export function iterate(simulation: Simulation, path: SearchPath, metric: Metric): Iterated | undefined {
  let values = path.from;
  const byRow = values.slice();
  const stepAt = (chains: Chains, gain: number): Float64Array => {
    chains.advance(values, byRow);
    const step = metric.whiten(values, byRow).map((derivative) => -derivative);
    if (step.every(Number.isFinite)) {
      values = metric.move(
        values,
        step.map((entry) => gain * entry),
      );
    }
    path.step(values, Number.NaN);
    return step;
  };
  const rounds = simulation.isAdapted ? 1 : EXPLORATION.rounds;
  for (let round = 0; ; round++) {
    const proposals = simulation.proposalsAt(values, round === rounds);
    if (!proposals) {
      return undefined;
    }
    const chains = new Chains(proposals, values, simulation);
    if (round < rounds) {
      for (let count = 0; count < EXPLORATION.iterations / rounds; count++) {
        stepAt(chains, EXPLORATION.gain);
      }
      continue;
    }
    let squares = 0;
    const steps: Float64Array[] = [];
    for (let count = 1; count <= SMOOTHING.most; count++) {
      const step = stepAt(chains, 1 / (count + 1 / EXPLORATION.gain));
      steps.push(step);
      squares += dot(step, step) / step.length;
      // The variance of the mean step is doubled, to allow for the chains' autocorrelation.
      if (count >= SMOOTHING.fewest && (2 * squares) / count ** 2 < SMOOTHING.error ** 2) {
        break;
      }
    }
    return { values, proposals, isAtRest: isStationary(steps.slice(steps.length >> 1)) };
  }
}

/** The means of batches of steps give the error of their mean, whatever the chains' autocorrelation. */
function isStationary(steps: readonly Float64Array[]): boolean {
  const size = Math.floor(steps.length / AT_REST.batches);
  return steps[0].every((_, axis) => {
    const means = Float64Array.from({ length: AT_REST.batches }, (_, batch) =>
      mean(steps.slice(batch * size, (batch + 1) * size).map((step) => step[axis])),
    );
    const error = standardDeviation(means) / Math.sqrt(means.length);
    return Math.abs(mean(means)) < Math.max(AT_REST.drift, AT_REST.errors * error);
  });
}
