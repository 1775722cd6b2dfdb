import type { Fit } from '../../estimate/fit.ts';
import { findRoot } from '../../numerics/root.ts';
import type { TermComparison } from '../plan.ts';
import { termTest } from '../tests/fits.ts';
import type { Alternative, Hypothesis } from '../tests/hypothesis.ts';
import type { Test, Untestable } from '../tests/test.ts';

/** The search steps out from the first of these multiples of the response's SD to the last. */
const STEPS = { first: 0.125, last: 1000, growth: 1.5 } as const;

/** A one-sided test, whose p mostly moves one way with the shift. A two-sided p could pass `alpha` twice in one step. */
interface Side {
  readonly margin: number;
  readonly alternative: Alternative;
  readonly level: number;
}

function sidesOf({ alternative, margin, alpha, equivalence }: Hypothesis): Side[] {
  if (equivalence) {
    return [
      { margin: equivalence[0], alternative: 'greater', level: alpha },
      { margin: equivalence[1], alternative: 'less', level: alpha },
    ];
  }
  return alternative === 'two-sided'
    ? (['less', 'greater'] as const).map((side) => ({ margin, alternative: side, level: alpha / 2 }))
    : [{ margin, alternative, level: alpha }];
}

/** The further shift of the imputed values, nearest 0, at which the term's p is `alpha`. NaN if there is none. */
export function tippingPoint({ term, hypothesis }: TermComparison, fit: Fit): number {
  const { imputation } = fit;
  const first = termTest(fit, term);
  if (!imputation || 'reason' in first) {
    return Number.NaN;
  }
  const sides = sidesOf(hypothesis);
  const excesses = (test: Test | Untestable): number[] =>
    sides.map(({ margin, alternative, level }) =>
      'reason' in test ? Number.NaN : test.against(margin, alternative).p - level,
    );
  const excessesAt = (shift: number): number[] => excesses(termTest(imputation.shiftedBy(shift), term));
  const { spread } = imputation;
  const rootsBetween = (from: number, to: number, before: number[], after: number[]): number[] =>
    [...sides.keys()]
      .filter((side) => before[side] * after[side] <= 0)
      .flatMap((side) => {
        const root = findRoot(
          (shift) => excessesAt(shift)[side],
          Math.min(from, to),
          Math.max(from, to),
          1e-7 * spread,
        );
        // Equivalence has the larger of its two p-values.
        return hypothesis.equivalence && excessesAt(root)[1 - side] > 0 ? [] : [root];
      });
  let inner = [excesses(first), excesses(first)];
  for (let from = 0, to = STEPS.first * spread; from < STEPS.last * spread; from = to, to *= STEPS.growth) {
    const outer = [excessesAt(-to), excessesAt(to)];
    const roots = [...rootsBetween(-from, -to, inner[0], outer[0]), ...rootsBetween(from, to, inner[1], outer[1])];
    if (roots.length > 0) {
      return roots.reduce((nearest, root) => (Math.abs(root) < Math.abs(nearest) ? root : nearest));
    }
    inner = outer;
  }
  return Number.NaN;
}
