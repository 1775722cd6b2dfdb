import { tCdf, tQuantile } from '../../numerics/distributions.ts';
import type { Alternative } from '../plan.ts';

export interface TestResult {
  readonly statistic: number;
  readonly p: number;
  /** Where `p` is adjusted for other groups, the group's own. */
  readonly unadjusted?: number;
  /** Positive if the evidence points above the margin, negative if below. */
  readonly direction: number;
}

/** What the data say of one quantity, ready to be held against any margin. */
export interface Test {
  readonly estimate: number;
  readonly df: number;
  /** What accumulates from look to look: events, subjects, or 1/SE². */
  readonly information: number;
  /** Whether `p` only serves to decide, and is no p-value. */
  readonly nominal?: boolean;
  against(margin: number, alternative: Alternative): TestResult;
  /** Where `p` is adjusted for other groups, the group's own p at which the adjusted one reaches this level. */
  ownLevel?(level: number, alternative: Alternative): number;
  /** The confidence limit with this share below it. At 0 and 1 these are the ends of the quantity's range. */
  limit?(share: number): number;
}

export interface Untestable {
  /** With no numbers of its own, so that replicates can be counted by it. */
  readonly reason: string;
  readonly estimate: number;
}

export function untestable(reason: string, estimate: number = Number.NaN): Untestable {
  return { reason, estimate };
}

/** The result for a statistic that is t, or with infinite `df` normal. */
export function tResult(statistic: number, df: number, alternative: Alternative): TestResult {
  const p =
    alternative === 'two-sided'
      ? 2 * tCdf(-Math.abs(statistic), df)
      : tCdf(alternative === 'less' ? statistic : -statistic, df);
  return { statistic, p, direction: statistic };
}

export interface Wald {
  readonly estimate: number;
  readonly standardError: number;
  readonly df: number;
  readonly information: number;
}

export function waldTest({ estimate, standardError, df, information }: Wald): Test {
  return {
    estimate,
    df,
    information,
    against: (margin, alternative) => tResult((estimate - margin) / standardError, df, alternative),
    limit: (share) => estimate + tQuantile(share, df) * standardError,
  };
}

/** A test made on logs, as one of the ratio. */
export function exponentiated(test: Test | Untestable): Test | Untestable {
  const estimate = Math.exp(test.estimate);
  if ('reason' in test) {
    return untestable(test.reason, estimate);
  }
  return {
    ...test,
    estimate,
    against: (margin, alternative) => test.against(Math.log(margin), alternative),
    limit: (share) => Math.exp(test.limit?.(share) ?? Number.NaN),
  };
}

/** No test: the estimate is taken at its word, but is not beyond a margin that is within its `rounding` error. */
export function directTest(estimate: number, rounding: number): Test | Untestable {
  if (Number.isNaN(estimate)) {
    return untestable('the endpoint does not exist in a group');
  }
  return {
    estimate,
    df: Number.NaN,
    information: Number.NaN,
    nominal: true,
    against: (margin, alternative) => ({
      statistic: Number.NaN,
      p: (alternative === 'less' ? margin - estimate : estimate - margin) > rounding ? 0 : 1,
      direction: estimate - margin,
    }),
  };
}
