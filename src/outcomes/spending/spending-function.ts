import type { Variant } from '../../keys/variants.ts';

/** How a comparison spends its alpha over the looks. One with `keys` is written as a map that gives its parameter. */
export interface SpendingFunction extends Variant {
  /** How much of a one-sided level is spent by a fraction of the trial. It must rise to the whole level at 1. */
  spent(level: number, fraction: number, parameter: number): number;
}
