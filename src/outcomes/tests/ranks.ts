import { ascendingOrder } from '../../numerics/order.ts';
import { quantile } from '../../numerics/summaries.ts';
import { type Test, tResult, type Untestable, untestable } from './test.ts';

/** Wilcoxon's rank-sum test. */
export function rankSumTest(values: Float64Array, reference: Float64Array): Test | Untestable {
  const [m, n] = [values.length, reference.length];
  const { sum, ties } = rankSum(values, reference);
  const variance = ((m * n) / 12) * (m + n + 1 - ties / ((m + n) * (m + n - 1)));
  const estimate = quantile(values, 0.5) - quantile(reference, 0.5);
  return correctedTest(sum - (m * (m + n + 1)) / 2, variance, estimate, m + n);
}

/** Wilcoxon's signed-rank test. Differences of zero are left out. */
export function signedRankTest(differences: Float64Array): Test | Untestable {
  const gains = differences.filter((difference) => difference > 0);
  const losses = differences.filter((difference) => difference < 0).map(Math.abs);
  const n = gains.length + losses.length;
  const { sum, ties } = rankSum(gains, losses);
  const variance = (n * (n + 1) * (2 * n + 1)) / 24 - ties / 48;
  return correctedTest(sum - (n * (n + 1)) / 4, variance, quantile(differences, 0.5), differences.length);
}

/** The sum of the mid-ranks of the first values among all, and Σ(t³ − t) over the sets of t equal values. */
function rankSum(first: Float64Array, second: Float64Array): { sum: number; ties: number } {
  const count = first.length;
  const values = new Float64Array(count + second.length);
  values.set(first);
  values.set(second, count);
  const order = ascendingOrder(values);
  let sum = 0;
  let ties = 0;
  for (let start = 0, end = 0; start < order.length; start = end) {
    let own = 0;
    for (; end < order.length && values[order[end]] === values[order[start]]; end++) if (order[end] < count) own++;
    const size = end - start;
    sum += (own * (start + end + 1)) / 2;
    ties += size * (size * size - 1);
  }
  return { sum, ties };
}

/** The normal approximation, with the continuity correction. */
function correctedTest(excess: number, variance: number, estimate: number, information: number): Test | Untestable {
  if (!(variance > 0)) return untestable('the values do not vary', estimate);
  return {
    estimate,
    df: Number.NaN,
    information,
    against: (_margin, alternative) => {
      const toward = alternative === 'two-sided' ? Math.sign(excess) : alternative === 'greater' ? 1 : -1;
      return tResult((excess - toward / 2) / Math.sqrt(variance), Infinity, alternative);
    },
  };
}
