import { mean, standardDeviation } from '../../numerics/summaries.ts';
import type { Fit, Term } from '../fit.ts';
import type { Resampling } from './plan.ts';

/** A term's draws from its posterior, the bootstrap or SIR. The nth draws of a fit's terms belong together. */
export function drawsOf(term: Term): Float64Array | undefined {
  return term.posterior?.draws ?? term.resampled;
}

function covarianceOf(terms: readonly Term[]): Fit['covariance'] {
  const varying = terms.flatMap(({ name, resampled }) => {
    const centre = mean(resampled ?? []);
    return resampled && Number.isFinite(centre) ? { name, deviations: resampled.map((draw) => draw - centre) } : [];
  });
  const cells = varying.flatMap(({ deviations: own }) =>
    varying.map(({ deviations }) => own.reduce((sum, draw, at) => sum + draw * deviations[at], 0) / (own.length - 1)),
  );
  return varying.length > 0 ? { names: varying.map(({ name }) => name), matrix: Float64Array.from(cells) } : undefined;
}

/**
 * The fit with the errors and covariance of the draws in place of its own. Each row has a value for every term, of which
 * the last `derivedCount` are derived. With no rows, the fit has no errors at all.
 */
export function withDraws(fit: Fit, rows: readonly Float64Array[], derivedCount: number, resampling: Resampling): Fit {
  const terms = fit.terms.map((term, at): Term => {
    const resampled = Float64Array.from(rows, (row) => row[at]);
    // A draw may lack a term, such as the correlation of an effect whose variance it estimates as 0.
    const known = resampled.filter((draw) => !Number.isNaN(draw));
    const varies = known.some((draw) => draw !== known[0]);
    // Where the data do not place a term, its draws show only where the refits or the proposals began.
    return varies && term.mark !== 'separated' && term.mark !== 'unidentified'
      ? { ...term, resampled, standardError: standardDeviation(known) }
      : { ...term, standardError: Number.NaN };
  });
  return { ...fit, terms, covariance: covarianceOf(terms.slice(0, terms.length - derivedCount)), resampling };
}
