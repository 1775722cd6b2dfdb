/** Exact tests of a count, whose possible values are given by the logarithms of their relative chances. */
import { normalQuantile } from '../../numerics/distributions.ts';
import { findRoot } from '../../numerics/root.ts';
import type { Alternative } from './hypothesis.ts';
import type { TestResult } from './test.ts';

/** As in R, a count is no likelier than the one seen if its chance is within this factor of that one's. */
const AS_LIKELY = 1 + 1e-7;

/** Further than this from 0, log odds are infinite for any trial. */
const LOG_ODDS_REACH = 50;

/** For 0 to `n` successes in `n` trials, each with these odds. */
export function binomialLogWeights(n: number, odds = 1): number[] {
  const logWeights = [0];
  for (let count = 0; count < n; count++) {
    logWeights.push(logWeights[count] + Math.log((odds * (n - count)) / (count + 1)));
  }
  return logWeights;
}

/** Two-sided, it sums the chances of the counts that are no likelier than the one `seen`. */
export function exactResult(
  logWeights: readonly number[],
  seen: number,
  alternative: Alternative,
  direction: number,
): TestResult {
  const highest = logWeights.reduce((a, b) => Math.max(a, b));
  const ceiling = Math.exp(logWeights[seen] - highest) * AS_LIKELY;
  let all = 0;
  let extreme = 0;
  for (let count = 0; count < logWeights.length; count++) {
    const weight = Math.exp(logWeights[count] - highest);
    const inTail = alternative === 'less' ? count <= seen : count >= seen;
    if (alternative === 'two-sided' ? weight <= ceiling : inTail) {
      extreme += weight;
    }
    all += weight;
  }
  return { statistic: Number.NaN, p: extreme / all, direction };
}

/** The factor on the odds, or the odds ratio, at which the count `seen` is just significant. */
export function oddsLimit(logWeights: readonly number[], seen: number, share: number): number {
  const isLower = share < 0.5;
  const level = isLower ? share : 1 - share;
  if (level === 0 || seen === (isLower ? 0 : logWeights.length - 1)) {
    return isLower ? 0 : Infinity;
  }
  const excess = (logOdds: number): number => {
    const tilted = logWeights.map((weight, count) => weight + count * logOdds);
    return normalQuantile(exactResult(tilted, seen, isLower ? 'greater' : 'less', 0).p) - normalQuantile(level);
  };
  return Math.exp(findRoot(excess, -LOG_ODDS_REACH, LOG_ODDS_REACH));
}
