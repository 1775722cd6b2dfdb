import type { Fit, Term } from '../fit.ts';

/** What an estimator finds, before it is made into a fit. Vectors and marks go by the rows of the parameter table. */
export interface Estimates {
  readonly status: Fit['status'];
  readonly reason?: string;
  readonly values: Float64Array;
  /** Minus the logarithm of the weighted marginal likelihood, plus what the model's own prior adds. */
  readonly nll: number;
  /** The rows that were estimated. The others are reported as fixed. */
  readonly estimated: readonly number[];
  readonly marks: ReadonlyMap<number, NonNullable<Term['mark']>>;
  /** Of the estimated rows that have no mark, on their own scales. */
  readonly covariance?: { readonly rows: readonly number[]; readonly matrix: Float64Array };
}

export function failure(reason: string, values: Float64Array, nll: number, estimated: readonly number[]): Estimates {
  return { status: 'failed', reason, values, nll, estimated, marks: new Map() };
}

/** In NLL: a search that failed so far above a maximum shows that it is not the best one. */
const FAR_HIGHER = 5;

/**
 * The fit with the higher likelihood, or the first within `margin` of NLL. A converged fit beats one that failed, unless
 * the failed one's likelihood is far higher.
 */
export function better(first: Estimates, second: Estimates, margin = 1e-4): Estimates {
  if ((first.status === 'failed') !== (second.status === 'failed')) {
    const [failed, converged] = first.status === 'failed' ? [first, second] : [second, first];
    return failed.nll < converged.nll - FAR_HIGHER ? failed : converged;
  }
  return second.nll < first.nll - margin || Number.isNaN(first.nll) ? second : first;
}
