import { maximumTTail } from '../../numerics/maximum-t.ts';
import { dunnettTail } from '../tests/student.ts';

/** One group's one-sided test in one stage. */
export interface OneSided {
  readonly p: number;
  /** Positive towards the alternative. It is a t with `df` degrees of freedom, or if they are infinite a z. */
  readonly statistic: number;
  readonly df: number;
  /** The subjects of the group, and of the reference. */
  readonly size: number;
  readonly referenceSize: number;
}

/**
 * The p-value of the hypothesis that none of the `counted` groups has an effect, on the evidence of some of them, which
 * come from the strongest to the weakest. It can only rise with more counted groups, and only fall with more evidence.
 */
export type IntersectionTest = (evidence: readonly OneSided[], counted: readonly OneSided[]) => number;

/** The values of `adjust` that a closed test takes. */
export const INTERSECTIONS = {
  bonferroni: ([strongest], counted) => Math.min(1, counted.length * strongest.p),
  simes: (evidence, counted) =>
    evidence.reduce((least, { p }, rank) => Math.min(least, (counted.length * p) / (rank + 1)), 1),
  dunnett([{ p, statistic, df, referenceSize }], counted) {
    if (counted.length === 1) {
      return p;
    }
    const sizes = counted.map(({ size }) => size).sort((a, b) => a - b);
    const tail = dunnettTail(sizes, referenceSize, 1);
    return df === Infinity ? Math.min(1, p * tail(statistic)) : maximumTTail(statistic, df, tail);
  },
} satisfies Record<string, IntersectionTest>;
