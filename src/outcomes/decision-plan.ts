/** One of a scenario's `decisions`. A row is an index among the rows of all the comparisons. */
export interface DecisionPlan {
  readonly name: string;
  /** All that can be decided, each with its rule in words. */
  readonly choices: readonly { readonly label: string; readonly when: string }[];
  /** What may be decided, in order. Each needs its row to succeed, if it has one. */
  readonly candidates: readonly { readonly choice: number; readonly row?: number }[];
  /** The choice where no candidate is left. */
  readonly otherwise: number;
  /** With `choose`, a choice is the group of that index, and the best candidate is taken in place of the first. */
  readonly best?: { readonly endpoint: number; readonly sign: -1 | 1 };
}
