export type Alternative = 'two-sided' | 'less' | 'greater';

/** What counts as success. */
export interface Hypothesis {
  readonly alternative: Alternative;
  /** For a posterior, 1 less the probability that it must exceed. */
  readonly alpha: number;
  readonly margin: number;
  /** The side of the margin that is good: -1 lower, 1 higher, 0 either. */
  readonly benefit: -1 | 0 | 1;
  /** In place of a margin: two one-sided tests must put the true value between these. */
  readonly equivalence?: readonly [number, number];
  /** In place of a test: the confidence interval must lie between these multiples of the estimate. */
  readonly precision?: readonly [number, number];
}
