import type { DataCut } from './data-cut.ts';
import type { DecisionPlan } from './decision-plan.ts';
import type { Decision } from './replicate-result.ts';
import { roundingIn, valueIn } from './statistics/statistic.ts';
import { STATISTICS } from './statistics/table.ts';

/** The index of the choice that a trial leads to, given the rows of its comparisons and its last data. */
export function choiceOf(
  { candidates, otherwise, best }: DecisionPlan,
  rows: readonly Decision[],
  cut: DataCut,
): number {
  const left = candidates.filter(({ row }) => row === undefined || rows[row].decision === 'success');
  if (!best) {
    return left[0]?.choice ?? otherwise;
  }
  const endpoint = cut.plan.endpoints[best.endpoint];
  const samples = cut.samplesOf(endpoint.outcome);
  const statistic = STATISTICS[endpoint.statistic];
  let leader: { choice: number; score: number; rounding: number } | undefined;
  for (const { choice } of left) {
    const sample = samples[choice];
    const value = valueIn(sample, statistic, endpoint);
    const isBeyond = Number.isNaN(value) && sample.values.length > 0;
    const score = best.sign * (isBeyond ? (statistic.extrapolated?.(sample) ?? value) : value);
    const rounding = isBeyond ? 0 : roundingIn(sample, value);
    // Means of the same utilities in another order differ by rounding, and are a tie.
    if (leader ? score - leader.score > rounding + leader.rounding : !Number.isNaN(score)) {
      leader = { choice, score, rounding };
    }
  }
  return leader?.choice ?? otherwise;
}
