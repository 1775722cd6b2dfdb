import type { EvaluationPlan } from '../../outcomes/plan.ts';
import { isPerInterval } from '../../outcomes/values/intervals.ts';
import { subjectColumn } from '../../trial/columns.ts';
import { addRanked, type Distribution, noDistribution, type Ranks, spreadOf } from '../distribution.ts';
import type { PointResult } from '../result.ts';
import type { Replicate } from './replicate.ts';

/** The outcomes that have a value in each dosing interval, with the most intervals that anyone has. */
export type IntervalLayouts = readonly { readonly name: string; readonly count: number }[];

interface Layout {
  readonly intervals?: IntervalLayouts;
  readonly groups: readonly { readonly name: string }[];
}

/** For each of those outcomes, the values by group and then interval. */
export type IntervalTally = Distribution[][];

export function intervalLayouts({ outcomes }: EvaluationPlan): IntervalLayouts {
  return outcomes.flatMap((outcome) =>
    isPerInterval(outcome) ? { name: outcome.name, count: outcome.interval.count } : [],
  );
}

export function noIntervals({ intervals = [], groups }: Layout): IntervalTally {
  return intervals.map(({ count }) => Array.from({ length: groups.length * count }, () => noDistribution()));
}

export function addIntervals(
  tally: IntervalTally,
  { intervals = [] }: Layout,
  { replicateResult: { trial, outcomes } }: Replicate,
  ranks: Ranks,
): void {
  for (const [index, { name, count }] of intervals.entries()) {
    const groups = subjectColumn(trial, 'group').values;
    const values = outcomes.get(name)?.values ?? [];
    for (let cell = 0; cell < values.length; cell++) {
      const subject = cell % groups.length;
      addRanked(tally[index][groups[subject] * count + Math.floor(cell / groups.length)], values[cell], ranks, subject);
    }
  }
}

export function intervalTable(
  { intervals = [], groups }: Layout,
  tally: IntervalTally,
): NonNullable<PointResult['intervals']> {
  return intervals.flatMap(({ name, count }, index) =>
    tally[index]
      .map((values, cell) => ({
        name,
        group: groups[Math.floor(cell / count)].name,
        interval: (cell % count) + 1,
        ...spreadOf(values),
      }))
      .filter(({ n }) => n > 0),
  );
}
