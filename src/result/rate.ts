import { wilsonInterval } from '../numerics/summaries.ts';
import type { PointResult, ResultRow } from './result.ts';
import type { RATE } from './schema/run.ts';

export interface Counts {
  readonly replicates: number;
  readonly successes: number;
  readonly undecided: number;
}

export type Rate = Pick<ResultRow<PointResult, 'comparisons'>, keyof typeof RATE>;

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
