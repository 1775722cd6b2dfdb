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
  let leader = { choice: otherwise, score: -Infinity, rounding: 0 };
  for (const { choice } of left) {
    const value = valueIn(samples[choice], STATISTICS[endpoint.statistic], endpoint);
    const rounding = roundingIn(samples[choice], value);
    // Means of the same utilities in another order differ by rounding, and are a tie.
    if (best.sign * value - leader.score > rounding + leader.rounding) {
      leader = { choice, score: best.sign * value, rounding };
    }
  }
  return leader.choice;
}
