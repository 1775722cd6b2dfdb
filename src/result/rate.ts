import { wilsonInterval } from '../numerics/summaries.ts';

export interface Counts {
  readonly replicates: number;
  readonly successes: number;
  readonly undecided: number;
}

export interface Rate {
  readonly successes: number;
  readonly undecided: number;
  readonly rate: number;
  readonly lower: number;
  readonly upper: number;
  readonly rateWithUndecided: number;
}

/** An undecided replicate is no success, and stays in the denominator. */
export function rateOf({ successes, undecided, replicates }: Counts): Rate {
  return {
    successes,
    undecided,
    rate: successes / replicates,
    ...wilsonInterval(successes, replicates),
    rateWithUndecided: (successes + undecided) / replicates,
  };
}
