import { normalCdf, normalQuantile } from '../../numerics/distributions.ts';
import type { Hypothesis } from '../tests/hypothesis.ts';
import type { HypothesisResult } from './hypothesis-test.ts';

/** The power of the z test, where the test's estimate is the true value and its standard error the expected one. */
export function expectedPower({ test, p }: HypothesisResult, hypothesis: Hypothesis): number {
  if ('reason' in test) {
    return 0;
  }
  const { alternative, alpha, margin, benefit, equivalence, precision } = hypothesis;
  if (precision) {
    return Number(p < alpha);
  }
  const beyond = (value: number, side: number, level: number): number =>
    normalCdf((side * (test.estimate - value)) / test.standardError + normalQuantile(level));
  if (equivalence) {
    return Math.max(0, beyond(equivalence[0], 1, alpha) + beyond(equivalence[1], -1, alpha) - 1);
  }
  if (alternative !== 'two-sided') {
    return beyond(margin, alternative === 'less' ? -1 : 1, alpha);
  }
  return (benefit === 0 ? [-1, 1] : [benefit]).reduce((sum, side) => sum + beyond(margin, side, alpha / 2), 0);
}
