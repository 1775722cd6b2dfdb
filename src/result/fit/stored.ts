import type { Diagnostics } from '../../estimate/diagnostics.ts';
import type { Fit } from '../../estimate/fit.ts';
import type { RunResults } from '../../scenario/scenario.ts';
import type { FitResult, ResultRow } from '../result.ts';

/** A prediction near 0 is compared as a share of this much of the median, since a table's digits mean little there. */
const FLOOR = 0.01;

type StoredFields = Partial<ResultRow<FitResult, 'fits'>>;

function predictionFields({ predictions: stored }: RunResults, { predictions = [] }: Diagnostics): StoredFields {
  const pairs = predictions
    .map(({ row, PRED }) => ({ row, ours: Number(PRED), theirs: Number(stored?.values[row - 1]) }))
    .filter(({ ours, theirs }) => Number.isFinite(ours) && Number.isFinite(theirs));
  if (!stored || pairs.length === 0) {
    return {};
  }
  const floor = FLOOR * Float64Array.from(pairs, ({ theirs }) => Math.abs(theirs)).sort()[pairs.length >> 1];
  const gapOf = ({ ours, theirs }: (typeof pairs)[number]): number =>
    Math.abs(ours - theirs) / (Math.abs(theirs) + floor || 1);
  const worst = pairs.reduce((a, b) => (gapOf(b) > gapOf(a) ? b : a));
  return {
    storedTable: stored.table,
    predictionsCompared: pairs.length,
    predictionGap: gapOf(worst),
    predictionGapRow: worst.row,
  };
}

/** What a NONMEM run's own results add to the row of the fit that repeats it. */
export function storedFields(
  results: RunResults | undefined,
  { objectiveAtBestModes }: Fit,
  diagnostics: Diagnostics,
): StoredFields {
  if (!results) {
    return {};
  }
  const { objective, method, isRounded } = results;
  return {
    ...(Number.isFinite(objective) && { storedObjective: objective }),
    ...(method && { storedMethod: method }),
    ...(objectiveAtBestModes !== undefined && { objectiveAtBestModes }),
    storedRounded: isRounded,
    ...predictionFields(results, diagnostics),
  };
}
