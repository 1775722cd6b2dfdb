import { remembered } from '../numerics/cache.ts';
import { normalQuantile } from '../numerics/distributions.ts';
import { sequentialBound } from '../numerics/sequential-bounds.ts';
import type { Sequential } from '../outcomes/plan.ts';
import { SPENDING_FUNCTIONS } from '../outcomes/spending/table.ts';
import type { Hypothesis } from '../outcomes/tests/hypothesis.ts';

interface TestedLook {
  readonly fraction: number;
  readonly information: number;
}

export function sidesOf({ alternative, equivalence }: Hypothesis): 1 | 2 {
  return alternative === 'two-sided' && !equivalence ? 2 : 1;
}

/** The z that meets a bound, which is never negative for a two-sided test. */
export function zOf(p: number, sides: 1 | 2): number {
  return -normalQuantile(p / sides);
}

/** The efficacy bounds of one hypothesis, at any level, over the looks at which it has been tested so far. */
export class Boundary {
  /** A look at which the hypothesis could not be tested is left out, and so spends nothing. */
  private readonly tested: TestedLook[] = [];
  /** Passing alpha on asks for the same levels again. */
  private readonly boundByLevel = new Map<number, number>();

  constructor(
    private readonly sequential: Sequential,
    private readonly sides: 1 | 2,
  ) {}

  /** Enters a look at this spending time. Only the ratios of the looks' information matter. */
  add(fraction: number, information: number): void {
    this.tested.push({ fraction, information });
    this.boundByLevel.clear();
  }

  /** The bound on z at the latest look, for a test whose level is `alpha`. Infinity if the look spends nothing. */
  at(alpha: number): number {
    return remembered(this.boundByLevel, alpha, () => this.boundOver(this.tested, alpha));
  }

  /** The bound that the last look will have, if information grows with the spending time from now on. */
  last(alpha: number): number {
    const { fraction: now, information } = this.tested.at(-1) ?? { fraction: 0, information: 0 };
    const coming = this.sequential.fractions
      .filter((fraction) => fraction > now)
      .map((fraction) => ({ fraction, information: now > 0 ? (information * fraction) / now : fraction }));
    return this.boundOver([...this.tested, ...coming], alpha);
  }

  private boundOver(tested: readonly TestedLook[], alpha: number): number {
    const { spending, parameter = 0 } = this.sequential;
    const { spent } = SPENDING_FUNCTIONS[spending];
    const looks = tested
      .map(({ fraction, information }) => ({ spent: spent(alpha / this.sides, fraction, parameter), information }))
      .filter((look) => look.spent > 0);
    return looks.length > 0 ? sequentialBound(looks, this.sides) : Infinity;
  }
}
