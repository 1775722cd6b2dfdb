import { wilsonInterval } from '../numerics/summaries.ts';
import type { PointResult, ResultRow } from './result.ts';
import type { RATE } from './schema/run.ts';

export interface Counts {
  readonly replicates: number;
  readonly successes: number;
  readonly undecided: number;
  /** Where each replicate gives a power and no decision: their mean, with its 95% Monte Carlo interval. */
  readonly expected?: Pick<Rate, 'rate' | 'lower' | 'upper'>;
}

export type Rate = Pick<ResultRow<PointResult, 'comparisons'>, keyof typeof RATE>;

/** The counts behind a row of `comparisons`. */
export function countsOf(row: ResultRow<PointResult, 'comparisons'>): Omit<Counts, 'replicates'> {
  const { successes, undecided, expectedPower, lower, upper } = row;
  return {
    successes,
    undecided,
    ...(expectedPower !== undefined && { expected: { rate: expectedPower, lower, upper } }),
  };
}

/** An undecided replicate is no success, and stays in the denominator. */
export function rateOf({ successes, undecided, replicates, expected }: Counts): Rate {
  if (expected) {
    return { successes, undecided, ...expected, rateWithUndecided: expected.rate + undecided / replicates };
  }
  return {
    successes,
    undecided,
    rate: successes / replicates,
    ...wilsonInterval(successes, replicates),
    rateWithUndecided: (successes + undecided) / replicates,
  };
}
