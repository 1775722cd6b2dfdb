import type { Fit, Term } from '../fit.ts';

/** What an estimator finds, before it is made into a fit. Vectors and marks go by the rows of the parameter table. */
export interface Estimates {
  readonly status: Fit['status'];
  readonly reason?: string;
  readonly values: Float64Array;
  /** Minus the logarithm of the weighted marginal likelihood. */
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

/** A converged fit beats one that failed, and then the higher likelihood wins. The first wins within `margin` of NLL. */
export function better(first: Estimates, second: Estimates, margin = 1e-4): Estimates {
  const [firstFailed, secondFailed] = [first.status === 'failed', second.status === 'failed'];
  if (firstFailed !== secondFailed) {
    return firstFailed ? second : first;
  }
  return second.nll < first.nll - margin || Number.isNaN(first.nll) ? second : first;
}
