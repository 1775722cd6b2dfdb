import { groupBy } from '../numerics/group-by.ts';
import type { PointResult, Result } from '../result/result.ts';
import { sweptFile, type TableFile, type TidyRow } from '../result/table-files.ts';
import { type RateEntry, rateEntries } from './run/rates.ts';
import { meanEnrolled, totalOf, trialSize } from './run/sizes.ts';
import { type Sweep, sweepOf } from './run/sweep.ts';

function designRow(point: PointResult, sweep: Sweep, entry?: RateEntry): TidyRow {
  const { groups, durations, replicates } = point;
  const sizeOf = (name?: string | null): number | null => groups.find(({ group }) => group === name)?.size ?? null;
  const row = entry?.row;
  // Every success of re-randomised subjects is a false positive.
  const [power, falseRate] = row?.spurious ? [undefined, row] : [row, entry?.falsePositives];
  const trial = trialSize(point, sweep);
  const ending = durations.find(({ name }) => name === null);
  return {
    comparison: row?.name ?? null,
    group: row?.group ?? null,
    reference: row?.reference ?? null,
    // An escalation's groups are each as large as one dose can get.
    subjects: point.escalation?.length ? null : totalOf(trial),
    groupSize: sizeOf(row?.group),
    referenceSize: sizeOf(row?.reference),
    replicates,
    power: power?.rate ?? null,
    powerLower: power?.lower ?? null,
    powerUpper: power?.upper ?? null,
    undecided: row?.undecided ?? null,
    falsePositiveRate: falseRate?.rate ?? null,
    falsePositiveLower: falseRate?.lower ?? null,
    falsePositiveUpper: falseRate?.upper ?? null,
    falsePositiveInAnyGroup: entry?.familywise?.rate ?? null,
    expectedSubjects: meanEnrolled(point, trial.layout),
    expectedDuration: ending?.mean ?? null,
  };
}

/** A run's operating characteristics in one table. A design point without comparisons still has a row, for its sizes. */
export function designFile(result: Result): TableFile[] {
  if (result.command !== 'run' || result.points.length === 0) {
    return [];
  }
  const sweep = sweepOf(result);
  const entries = groupBy(rateEntries(sweep), ({ point }) => point);
  const rowsOf = (point: PointResult): TidyRow[] =>
    entries.get(point)?.map((entry) => designRow(point, sweep, entry)) ?? [designRow(point, sweep)];
  return [sweptFile('design', result.points, Object.keys(designRow(result.points[0], sweep)), rowsOf)];
}
