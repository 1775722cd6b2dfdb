import type { Diagnostics } from '../../estimate/diagnostics.ts';
import { normalQuantile } from '../../numerics/distributions.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { mean, standardDeviation } from '../../numerics/summaries.ts';
import { histogram } from '../histogram.ts';
import { type FitResult, finite } from '../result.ts';
import type { CHECK_TABLES } from '../schema/checks.ts';
import { evenlySpaced, forPlotting, plotted } from '../thin.ts';

export type Diagnosed = readonly { readonly analysis: string; readonly diagnostics: Diagnostics }[];

const RANGE = ['observed', 'lower', 'median', 'upper'] as const;
/** A quantile plot has all of this many residuals in each tail, and a few times as many between them. */
const TAIL_POINTS = 25;
const MOST_BARS = 24;

/** Each output's CWRES and NPDE, in ascending order. */
function sortedResiduals(analyses: Diagnosed) {
  return analyses.flatMap(({ analysis, diagnostics: { residuals = [] } }) =>
    [...groupBy(residuals, ({ output }) => output)].flatMap(([output, rows]) =>
      (['CWRES', 'NPDE'] as const).flatMap((residual) => {
        const sorted = Float64Array.from(rows, (row) => row[residual] ?? Number.NaN)
          .filter(Number.isFinite)
          .sort();
        return sorted.length > 1 ? { key: { analysis, output, residual }, sorted } : [];
      }),
    ),
  );
}

export function checkTables(analyses: Diagnosed): Pick<FitResult, 'predictiveCheck' | keyof typeof CHECK_TABLES> {
  return {
    checks: analyses.flatMap(({ analysis, diagnostics: { checks = [] } }) =>
      checks.map(({ by = null, floor, ceiling, ...row }) => ({
        analysis,
        ...row,
        by,
        lowerLimit: finite(floor),
        upperLimit: finite(ceiling),
      })),
    ),
    predictiveCheck: analyses.flatMap(({ analysis, diagnostics: { predictiveCheck = [] } }) =>
      predictiveCheck.map((row) => ({ analysis, ...row, ...plotted(row, RANGE) })),
    ),
    shareCheck: analyses.flatMap(({ analysis, diagnostics: { shareCheck = [] } }) =>
      shareCheck.map((row) => ({
        analysis,
        ...row,
        from: finite(row.from),
        to: finite(row.to),
        ...plotted(row, RANGE),
      })),
    ),
    residualSummaries: sortedResiduals(analyses).map(({ key, sorted }) => ({
      ...key,
      n: sorted.length,
      mean: finite(mean(sorted)),
      sd: finite(standardDeviation(sorted)),
      outside: sorted.filter((value) => Math.abs(value) > normalQuantile(0.975)).length / sorted.length,
    })),
    covariateEffects: analyses.flatMap(({ analysis, diagnostics: { covariateEffects = [] } }) =>
      covariateEffects.map((row) => ({ analysis, ...row, ...plotted(row, ['typical', 'estimate', 'lower', 'upper']) })),
    ),
  };
}

/** The distributions are of all the residuals, of which the result keeps only some. */
export function residualDistributions(analyses: Diagnosed): FitResult['plots']['distributions'] {
  return sortedResiduals(analyses).map(({ key, sorted }) => {
    const { length } = sorted;
    const all = [...sorted.keys()];
    const ranks = [
      ...new Set([...all.slice(0, TAIL_POINTS), ...evenlySpaced(all, 4 * TAIL_POINTS), ...all.slice(-TAIL_POINTS)]),
    ].sort((a, b) => a - b);
    const { start, width, counts } = histogram(sorted, Math.min(MOST_BARS, Math.ceil(Math.sqrt(length))));
    return {
      ...key,
      normal: ranks.map((rank) => forPlotting(normalQuantile((rank + 0.5) / length))),
      quantiles: ranks.map((rank) => forPlotting(sorted[rank])),
      start: start + 0,
      width,
      densities: counts.map((count) => forPlotting(count / (length * width))),
    };
  });
}
