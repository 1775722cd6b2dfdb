import type { Term } from '../estimate/fit.ts';
import { tCdf, tQuantile } from '../numerics/distributions.ts';
import { fromFree, type Scale, scaleRange, scaleSlope, toFree } from '../numerics/scale.ts';
import { quantile } from '../numerics/summaries.ts';

const OWN_SCALE: Scale = { kind: 'identity' };

/** The value that has this share of the term's confidence, or of its posterior, below it. NaN if there is none. */
export function termLimit(term: Term, share: number): number {
  const { estimate, standardError, df, posterior, scale = OWN_SCALE } = term;
  if (posterior) {
    return share > 0 && share < 1 ? quantile(posterior.draws, share) : scaleRange(scale)[share];
  }
  const freeError = standardError / scaleSlope(scale, estimate);
  return fromFree(scale, toFree(scale, estimate) + tQuantile(share, df) * freeError);
}

/**
 * The two-sided Wald interval on the term's scale, cut at its bounds, or the central interval of its draws. `level` is
 * such as 0.95.
 */
export function termInterval(term: Term, level: number): { lower: number; upper: number } {
  if (term.resampled) {
    const known = term.resampled.filter((draw) => !Number.isNaN(draw));
    return { lower: quantile(known, (1 - level) / 2), upper: quantile(known, (1 + level) / 2) };
  }
  const [low, high] = term.bounds ?? [-Infinity, Infinity];
  return {
    lower: Math.max(low, termLimit(term, (1 - level) / 2)),
    upper: Math.min(high, termLimit(term, (1 + level) / 2)),
  };
}

/** The two-sided p-value against 0. NaN for a term that is not tested. */
export function termP({ estimate, standardError, df, posterior }: Term): number {
  return posterior ? Number.NaN : 2 * tCdf(-Math.abs(estimate / standardError), df);
}
