import { ascendingOrder } from '../../numerics/order.ts';
import { type Rounded, roundingAt } from '../../numerics/rounding.ts';
import { quantile } from '../../numerics/summaries.ts';
import { isLocation } from '../statistics/statistic.ts';
import { byPairs, bySamples, type GroupTest } from './group-test.ts';
import { type Test, tResult, UNKNOWN, type Untestable, untestable } from './test.ts';

/** Whichever middle the endpoint is, the rank tests estimate medians. */
const OF_MEDIANS: Pick<GroupTest, 'suits' | 'measure'> = {
  suits: isLocation,
  measure: ({ location }) => (location === 'median' ? 'difference' : 'difference of medians'),
};

export const wilcoxon: GroupTest = {
  ...OF_MEDIANS,
  label: "Wilcoxon's rank-sum test",
  poolsUnderNull: true,
  compare: bySamples(rankSumTest),
};

export const signedRank: GroupTest = {
  ...OF_MEDIANS,
  label: 'the signed-rank test',
  paired: true,
  compare: byPairs(signedRankTest),
};

/** Wilcoxon's rank-sum test. */
export function rankSumTest(group: Rounded, reference: Rounded): Test | Untestable {
  const [m, n] = [group.values.length, reference.values.length];
  const values = new Float64Array(m + n);
  values.set(group.values);
  values.set(reference.values, m);
  const rounding = new Float64Array(m + n);
  rounding.set(group.rounding ?? []);
  rounding.set(reference.rounding ?? [], m);
  const { sum, ties } = rankSum(values, rounding, (index) => index < m);
  const variance = ((m * n) / 12) * (m + n + 1 - ties / ((m + n) * (m + n - 1)));
  const estimate = quantile(group.values, 0.5) - quantile(reference.values, 0.5);
  return correctedTest(sum - (m * (m + n + 1)) / 2, variance, estimate, m + n);
}

/** Wilcoxon's signed-rank test. Differences of zero are left out. */
export function signedRankTest(differences: Rounded): Test | Untestable {
  const { values } = differences;
  const sizes = new Float64Array(values.length);
  for (let pair = 0; pair < sizes.length; pair++) {
    const size = Math.abs(values[pair]);
    sizes[pair] = size > roundingAt(differences, pair) ? size : Number.NaN;
  }
  const { sum, ties, count: n } = rankSum(sizes, differences.rounding, (pair) => values[pair] > 0);
  const variance = (n * (n + 1) * (2 * n + 1)) / 24 - ties / 48;
  return correctedTest(sum - (n * (n + 1)) / 4, variance, quantile(values, 0.5), values.length);
}

/**
 * Among the `count` values that are not NaN: the sum of the mid-ranks of the chosen ones, and Σ(t³ − t) over the sets
 * of t values that are equal but for rounding.
 */
function rankSum(
  values: Float64Array,
  rounding: Rounded['rounding'],
  isChosen: (index: number) => boolean,
): { sum: number; ties: number; count: number } {
  const numbers = { values, rounding };
  const order = ascendingOrder(values);
  const areTied = (low: number, high: number): boolean =>
    values[high] <= values[low] + Math.max(roundingAt(numbers, low), roundingAt(numbers, high));
  let sum = 0;
  let ties = 0;
  for (let start = 0, end = 1; start < order.length; start = end++) {
    let chosen = +isChosen(order[start]);
    for (; end < order.length && areTied(order[end - 1], order[end]); end++) {
      chosen += +isChosen(order[end]);
    }
    const size = end - start;
    sum += (chosen * (start + end + 1)) / 2;
    ties += size * (size * size - 1);
  }
  return { sum, ties, count: order.length };
}

/** The normal approximation, with the continuity correction. */
function correctedTest(excess: number, variance: number, estimate: number, information: number): Test | Untestable {
  if (!(variance > 0)) {
    return untestable('the values do not vary', estimate);
  }
  return {
    ...UNKNOWN,
    estimate,
    information,
    against: (_margin, alternative) => {
      const toward = alternative === 'two-sided' ? Math.sign(excess) : alternative === 'greater' ? 1 : -1;
      return tResult((excess - toward / 2) / Math.sqrt(variance), Infinity, alternative);
    },
  };
}
