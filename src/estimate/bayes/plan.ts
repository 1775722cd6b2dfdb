import type { Mixture } from './priors.ts';

/** A normal prior on several parameters at once, each on its own free scale. */
export interface JointPrior {
  /** Indices into the model's parameters. */
  readonly sources: readonly number[];
  readonly mean: Float64Array;
  readonly covariance: Float64Array;
}

export interface BayesPlan {
  /** A prior for each of the model's parameters, but for those that are fixed or in `joint`. */
  readonly priors: readonly (Mixture | undefined)[];
  readonly joint?: JointPrior;
  readonly chains: number;
  readonly draws: number;
  readonly warmup: number;
}
