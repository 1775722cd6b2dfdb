/** What is assumed of the visits after a subject's last observed one (Carpenter, Roger and Kenward, 2013). */
export interface Strategy {
  readonly label: string;
  /**
   * The mean of a subject's visit less its mean in their own group. `gaps` holds the reference's mean less their own
   * at each visit, from `first`; `left` is the place there of the first visit after the last observed one.
   */
  shift?(gaps: Float64Array, visit: number, left: number, first: number): number;
}

export const STRATEGIES = {
  MAR: { label: 'missing at random' },
  jumpToReference: { label: 'jump to reference', shift: (gaps, visit, left) => (visit < left ? 0 : gaps[visit]) },
  copyReference: { label: 'copy reference', shift: (gaps, visit) => gaps[visit] },
  copyIncrements: {
    label: 'copy increments in reference',
    shift: (gaps, visit, left, first) => (visit < left ? 0 : gaps[visit] - (left > first ? gaps[left - 1] : 0)),
  },
} satisfies Record<string, Strategy>;

export type StrategyName = keyof typeof STRATEGIES;
