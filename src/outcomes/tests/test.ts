import { tCdf, tQuantile } from '../../numerics/distributions.ts';
import type { Alternative } from './hypothesis.ts';

export interface TestResult {
  readonly statistic: number;
  readonly p: number;
  /** Where `p` is adjusted for other groups, the group's own p-value. */
  readonly unadjusted?: number;
  /** Positive if the evidence points above the margin, negative if below. */
  readonly direction: number;
}

/** A score statistic, whose increments from look to look are independent, with its variance. */
export interface Score {
  readonly value: number;
  readonly variance: number;
}

/** What the data say of one quantity, ready to be held against any margin. */
export interface Test {
  readonly estimate: number;
  /** The standard error of the estimate, or with `onLogs` of its logarithm. NaN if the test gives none. */
  readonly standardError: number;
  readonly onLogs?: boolean;
  readonly df: number;
  /** What accumulates from look to look: events, subjects, or 1/SE². */
  readonly information: number;
  readonly score?: Score;
  /** Whether `p` only serves to decide, and is no p-value. */
  readonly lacksP?: boolean;
  against(margin: number, alternative: Alternative): TestResult;
  /** Where `p` is adjusted for other groups, the group's own t test. */
  ownAgainst?(margin: number, alternative: Alternative): TestResult;
  /** Where `p` is adjusted for other groups, the group's own p at which the adjusted one reaches this level. */
  ownLevel?(level: number, alternative: Alternative): number;
  /** The confidence limit with this share below it. At 0 and 1 these are the ends of the quantity's range. */
  limit?(share: number): number;
}

/** The numbers of a `Test`, for one that lacks some of them to start from. */
export const UNKNOWN = { estimate: Number.NaN, standardError: Number.NaN, df: Number.NaN, information: Number.NaN };

/** Data that allow no test, which leaves the comparison undecided. */
export interface Untestable {
  /** It holds no numbers from the data, so that replicates can be counted by their reason. */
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

/** The t test of an estimate with its standard error, or with infinite `df` the z test. */
export function waldTest({ estimate, standardError, df, information }: Wald): Test & Required<Pick<Test, 'limit'>> {
  return {
    estimate,
    standardError,
    df,
    information,
    against: (margin, alternative) => tResult((estimate - margin) / standardError, df, alternative),
    limit: (share) => estimate + tQuantile(share, df) * standardError,
  };
}

/** Turns the test of a difference of logarithms into the test of the ratio. */
export function exponentiated(test: Test | Untestable): Test | Untestable {
  const estimate = Math.exp(test.estimate);
  if ('reason' in test) {
    return untestable(test.reason, estimate);
  }
  // A spread that adds a field is many times slower than this.
  return Object.assign({}, test, {
    estimate,
    onLogs: true,
    against: (margin: number, alternative: Alternative) => test.against(Math.log(margin), alternative),
    limit: (share: number) => Math.exp(test.limit?.(share) ?? Number.NaN),
  });
}
