import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import { isDrugEffect } from '../criterion.ts';
import { formatNumber } from '../format.ts';
import type { SweepEntry } from './arrange.ts';
import { intervalOf, type Simulated, simulatedMean } from './monte-carlo.ts';
import type { Sweep } from './sweep.ts';

type Estimate = ResultRow<PointResult, 'estimates'>;

export interface EstimateEntry extends SweepEntry {
  readonly row: Estimate;
}

export function isFixed({ sd, meanStandardError }: Estimate): boolean {
  return sd === 0 && meanStandardError === null;
}

/** The SD of a term's errors. The SD of its estimates also holds the truth's spread, if each replicate draws a truth. */
export function errorSd({ sd, bias, rmse, fits }: Estimate): number | null {
  if (sd === null || bias === null || rmse === null) {
    return sd;
  }
  return Math.sqrt((Math.max(0, rmse ** 2 - bias ** 2) * fits) / (fits - 1));
}

/** A term's bias with its Monte Carlo interval, where it has a truth. */
export function biasOf(row: Estimate, level?: number): Simulated | undefined {
  return row.bias === null ? undefined : simulatedMean(row.bias, errorSd(row), row.fits, level);
}

/** The interval of a term's bias, as the tables and the sentences both give it. */
export function biasInterval(row: Estimate | undefined): string {
  const bias = row && biasOf(row);
  return bias ? intervalOf(bias, formatBias) : '';
}

export function formatBias(bias: number | null | undefined): string {
  return formatNumber(bias, 2);
}

/** Whether the truth varies between replicates. The allowance is for rounding, where an estimate hardly moves. */
export function hasDrawnTruth(row: Estimate): boolean {
  return (row.sd ?? 0) > 1.01 * (errorSd(row) ?? 0) + 1e-6 * (row.rmse ?? 0);
}

/** The terms that a comparison tests: its own, those chosen in its analysis, or the first that a larger model adds. */
function testedTerms({ comparisons, estimates }: PointResult): Estimate[] {
  const termsOf = (name: string): Estimate[] => estimates.filter((row) => row.analysis === name && !isFixed(row));
  return comparisons.flatMap(({ test, of, term }) => {
    if (term !== null) {
      return termsOf(of[0]).filter((row) => row.term === term);
    }
    if (test === 'ima') {
      return termsOf(of[0]).filter((row) => row.chosen || isDrugEffect(row));
    }
    if (test !== 'likelihood-ratio') {
      return [];
    }
    const chosen = termsOf(of[0]).filter((row) => row.chosen);
    if (chosen.length > 0) {
      return chosen;
    }
    const nested = new Set(termsOf(of[1]).map((row) => row.term));
    return termsOf(of[0])
      .filter((row) => !nested.has(row.term))
      .slice(0, 1);
  });
}

/** The estimates that are tested, or that the scenario derives or gives a truth. */
export function singledOut(point: PointResult): Estimate[] {
  const tested = new Set(testedTerms(point));
  const chosen = point.source === 'dealt' ? [] : point.estimates.filter((row) => row.chosen);
  // With nothing tested, analyses are being compared, and a term chosen in one counts in all.
  const isChosen = (row: Estimate): boolean =>
    chosen.some((other) => (tested.size > 0 ? other === row : other.term === row.term));
  return point.estimates.filter((row) => !row.expected && (tested.has(row) || isChosen(row)));
}

/** The estimates that the study is about: those singled out, or else those with a truth, the most shared first. */
export function keyEstimates(point: PointResult): Estimate[] {
  const key = singledOut(point);
  if (key.length > 0) {
    return key;
  }
  const known = groupBy(
    point.estimates.filter((row) => row.truth !== null && !isFixed(row) && !row.expected),
    ({ term }) => term,
  );
  return [...known.values()].sort((a, b) => b.length - a.length).flat();
}

/** The key estimates, in sets that estimate the same thing and so can share a chart. */
export function keyEstimateSets({
  points,
  rerandomised,
}: Sweep): { readonly title: string; readonly entries: EstimateEntry[] }[] {
  const entries = points.flatMap((point) => keyEstimates(point).map((row) => ({ point, row })));
  const rows = [...groupBy(entries, ({ row }) => `${row.analysis}\n${row.term}`).values()];
  const onePerAnalysis = groupBy(rows, ([{ row }]) => row.analysis).size === rows.length;
  const sets = groupBy(rows, (own) => {
    if (rerandomised) {
      return '';
    }
    const truths = own.map(({ row }) => row.truth?.toPrecision(6));
    return onePerAnalysis && truths.every(Boolean) ? truths.join() : own[0].row.term;
  });
  return [...sets.values()].map((set) => {
    const terms = [...new Set(set.map(([{ row }]) => row.term))];
    const named = terms.length === 1;
    return {
      title: named ? terms[0] : 'the effect',
      entries: set
        .flat()
        .map((entry) => ({ ...entry, item: named ? entry.row.analysis : `${entry.row.analysis}: ${entry.row.term}` })),
    };
  });
}
