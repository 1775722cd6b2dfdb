/** Values of parameters, and what is known of their uncertainty, on their own scales. */
export interface Estimates {
  /** There may be more names than a model has, such as derived terms. */
  readonly values: ReadonlyMap<string, number>;
  /** Of those that have a standard error. Absent if none has. */
  readonly covariance?: Covariance;
  /** Estimated, but with no standard error: it would mislead to draw the others and hold these still. */
  readonly withoutError: readonly string[];
  /** From a posterior: `count` rows, each with one value per name. */
  readonly draws?: { readonly names: readonly string[]; readonly count: number; readonly values: Float64Array };
}

export interface Covariance {
  readonly names: readonly string[];
  /** Row by row. */
  readonly matrix: Float64Array;
}
