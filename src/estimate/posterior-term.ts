import { convergenceOf } from '../numerics/mcmc/convergence.ts';
import { mean, standardDeviation } from '../numerics/summaries.ts';
import type { Term } from './fit.ts';

/** A term that is known by its posterior draws, chain after chain. */
export function posteriorTerm(name: string, draws: Float64Array, chains: number): Term {
  return {
    name,
    estimate: mean(draws),
    standardError: standardDeviation(draws),
    df: Number.NaN,
    posterior: { draws, chains, ...convergenceOf(draws, chains) },
  };
}
