/** One sequence of steps over the population parameters, from one start. */
export interface SearchPath {
  /** Where to begin: the start that was asked for, or the point that an interrupted fit had reached from it. */
  readonly from: Float64Array;
  /**
   * Reports an accepted step. `values` has every row of the parameter table, and is copied. `nll` is the negative
   * log-likelihood there, or NaN if the method does not compute it at each step.
   */
  step(values: Float64Array, nll: number): void;
}

/** Where a search path has come to. */
export interface Position {
  readonly values: Float64Array;
  readonly nll: number;
  readonly active: readonly number[];
}

/** Follows the fit of a real trial, so that it can show its progress, and go on after an interruption. */
export interface Monitor {
  /** Begins a search path over the `active` rows of the parameter table. */
  beginPath(start: Float64Array, active: readonly number[]): SearchPath;
  /** Does a stage of the fit, unless an interrupted fit had finished it. What `work` gives must be plain data. */
  stage<Value>(name: string, work: () => Value): Value;
  /** Counts an iteration that gives no estimates to go on from, such as a sampler's. */
  iterate(): void;
  /** Names the work between iterations, which goes through the subjects: it has `done` so many of the `total`. */
  announce(task: string, done: number, total: number): void;
}

/** For the fits of replicates, which nobody follows. */
export const UNMONITORED: Monitor = {
  beginPath: (start) => ({ from: start, step: () => {} }),
  stage: (_, work) => work(),
  iterate: () => {},
  announce: () => {},
};
