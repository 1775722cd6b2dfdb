import type { Fit } from '../../estimate/fit.ts';
import type { FitResult } from '../result.ts';

/** The tables of the analyses that have `uncertainty`, if any has. */
export function resamplingTables(
  analyses: readonly { readonly analysis: string; readonly fit: Fit }[],
): Pick<FitResult, 'resampling' | 'bootstrapFailures'> {
  const resampled = analyses.flatMap(({ analysis, fit }) => (fit.resampling ? { analysis, ...fit.resampling } : []));
  if (resampled.length === 0) {
    return {};
  }
  return {
    resampling: resampled.map(({ analysis, method, attempts, effectiveSize, units = null, caution = null }) => ({
      analysis,
      method,
      attempts,
      effectiveSize,
      units,
      caution,
    })),
    bootstrapFailures: resampled.flatMap(({ analysis, failures }) =>
      Array.from(failures, ([reason, count]) => ({ analysis, reason, count })),
    ),
  };
}
