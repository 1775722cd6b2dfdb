import type { AnalysisOutline, Fit } from '../../estimate/fit.ts';
import type { ReplicateResult } from '../../outcomes/replicate-result.ts';
import { termInterval, termP } from '../../outcomes/term-inference.ts';
import type { Evaluated } from '../../scenario/scenario.ts';
import type { TallyLayout } from '../layout.ts';
import { type FitResult, finite, type ResultRow } from '../result.ts';

export function fitRow(
  { name: analysis, successLevel, imputation }: Pick<AnalysisOutline, 'name' | 'successLevel' | 'imputation'>,
  fit: Fit,
  draws: string | null,
  evaluated?: Evaluated,
): ResultRow<FitResult, 'fits'> {
  const { status, subjects, observations, rowsLeftOut, minus2LogLikelihood, parameterCount, bicCount } = fit;
  const stored = evaluated?.stored;
  return {
    analysis,
    converged: status !== 'failed' && !evaluated,
    boundary: status === 'boundary',
    reason: fit.reason ?? null,
    subjects,
    observations,
    rowsLeftOut,
    minus2LogLikelihood: finite(minus2LogLikelihood),
    aic: finite(minus2LogLikelihood + 2 * parameterCount),
    bic: finite(minus2LogLikelihood + Math.log(bicCount) * parameterCount),
    predictiveP: finite(fit.predictiveP),
    divergences: finite(fit.divergences),
    draws,
    successLevel: successLevel ?? null,
    ...(imputation && { imputation: imputation.description }),
    ...(fit.imputation && { imputed: fit.imputation.imputed, subjectsLeftOut: fit.imputation.subjectsLeftOut }),
    ...(fit.objective && { objective: finite(fit.objective()) }),
    ...(evaluated && { evaluated: status !== 'failed' }),
    ...(stored && {
      storedMinus2LogLikelihood: stored.minus2LogLikelihood,
      storedStandardError: finite(stored.standardError),
      storedMethod: stored.method,
    }),
  };
}

export function estimateRows(analysis: string, fit: Fit): FitResult['estimates'] {
  return fit.terms.map((term) => {
    const { lower, upper } = termInterval(term, 0.95);
    return {
      analysis,
      term: term.name,
      ...(term.label && { label: term.label }),
      estimate: finite(term.estimate),
      standardError: finite(term.standardError),
      lower: finite(lower),
      upper: finite(upper),
      df: finite(term.df),
      p: finite(termP(term)),
      scale: term.scale?.kind ?? 'identity',
      mark: term.mark ?? null,
      rhat: finite(term.posterior?.rhat),
      ess: finite(term.posterior?.bulkEss),
      tailEss: finite(term.posterior?.tailEss),
    };
  });
}

export function covarianceRows(analysis: string, { covariance }: Fit): FitResult['covariances'] {
  if (!covariance) {
    return [];
  }
  const { names, matrix } = covariance;
  const rows = names.map((_, row) => Array.from(matrix.subarray(row * names.length, (row + 1) * names.length), finite));
  return [{ analysis, names: [...names], matrix: rows }];
}

export function comparisonRows(layout: TallyLayout, { comparisons }: ReplicateResult): FitResult['comparisons'] {
  return comparisons.map((decided, row) => ({
    name: decided.name,
    group: decided.group,
    estimate: finite(decided.estimate),
    lower: finite(decided.lower),
    upper: finite(decided.upper),
    statistic: finite(decided.statistic),
    df: finite(decided.df),
    p: finite(decided.p),
    success: decided.decision === 'success',
    undecided: decided.decision === 'undecided' ? (decided.reason ?? 'it cannot be computed') : null,
    ...(decided.tippingPoint !== undefined && { tippingPoint: finite(decided.tippingPoint) }),
    ...layout.comparisons[row].definition,
  }));
}
