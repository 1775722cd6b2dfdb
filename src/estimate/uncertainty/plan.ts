import type { Place } from '../../errors/input-error.ts';

/** How a real trial's fit gets its errors and intervals, in place of Wald's. */
export interface UncertaintyPlan {
  readonly method: 'bootstrap' | 'sir';
  readonly draws: number;
  /** For the bootstrap: the column within whose values subjects are drawn. */
  readonly strata?: string;
  readonly place: Place;
}

/** How the draws were come by. */
export interface Resampling {
  readonly method: UncertaintyPlan['method'];
  /** The bootstrap's fits, or the points at which SIR evaluated the likelihood. */
  readonly attempts: number;
  /** How many independent draws they are worth: for the bootstrap, the fits that did not fail. */
  readonly effectiveSize: number;
  /** For the bootstrap: how many subjects, or sets of subjects who share an effect, each fit draws. */
  readonly units?: number;
  /** The bootstrap's failed fits, counted by their reason. */
  readonly failures: ReadonlyMap<string, number>;
  /** What the reader must know before trusting the intervals. */
  readonly caution?: string;
}
