import type { TestPlan } from '../outcomes/comparisons/decide.ts';
import { type HypothesisResult, isBenefit } from '../outcomes/comparisons/hypothesis-test.ts';
import type { Sequential } from '../outcomes/plan.ts';
import type { Spread } from '../outcomes/replicate-result.ts';
import { isRatio } from '../outcomes/tests/group-test.ts';
import { Boundary, sidesOf, zOf } from './boundary.ts';
import type { Member } from './comparison-monitor.ts';

/** A member that is held against the bounds of whatever level a graph gives it. */
export class SpendingMember implements Member {
  readonly bounds: number[] = [];
  readonly spreads: (Spread | undefined)[] = [];
  result?: HypothesisResult;
  crossed = false;
  stopped?: Member['stopped'];
  readonly boundary: Boundary;
  /** Whether it has a test that its graph has not decided yet. */
  isDue = false;
  /** Where the z that meets the bound is adjusted for other groups: turns the bound into one on its own z. */
  ownBound?: (bound: number) => number;
  /** In a closed test: whether it crosses a bound, which its own z does not settle. */
  crossesBound?: (bound: number) => boolean;
  private readonly sides: 1 | 2;
  private z = Number.NaN;
  private fraction = 0;

  constructor(
    private readonly comparison: TestPlan,
    private readonly sequential: Sequential,
  ) {
    this.sides = sidesOf(comparison.hypothesis);
    this.boundary = new Boundary(sequential, this.sides);
  }

  /** Takes its test at the latest of its looks, with this spending time. */
  observe(result: HypothesisResult, fraction: number): void {
    this.result = result;
    this.z = zOf(result.p, this.sides);
    this.fraction = fraction;
    this.isDue = true;
    if ('reason' in result.test) {
      return;
    }
    const { information, standardError, df, onLogs = false } = result.test;
    this.boundary.add(fraction, information);
    if (onLogs === (this.comparison.kind === 'groups' && isRatio(this.comparison.measure))) {
      this.spreads[this.bounds.length - 1] = { standardError, df };
    }
  }

  get isBeneficial(): boolean {
    return this.result !== undefined && isBenefit(this.result, this.comparison.hypothesis);
  }

  crossesAt(alpha: number): boolean {
    const bound = this.boundAt(alpha);
    return this.crossesBound && !Number.isNaN(bound) ? this.crossesBound(bound) : this.z > bound;
  }

  /** Decides its latest test at this level. One that is past its last look is decided again at a higher level. */
  decide(alpha: number): void {
    const look = this.bounds.length - 1;
    const bound = this.boundAt(alpha);
    this.bounds[look] = Number.isFinite(bound) ? (this.ownBound?.(bound) ?? bound) : Number.NaN;
    this.crossed = this.crossesAt(alpha);
    this.isDue = false;
    if (this.crossed && this.isBeneficial) {
      this.stopped = 'efficacy';
    } else if (this.fraction === 1) {
      this.stopped = 'end';
    } else if (this.crossed || this.isFutile(look)) {
      // A member that has crossed, and did not succeed, has crossed on the side of harm.
      this.stopped = 'futility';
    }
  }

  private boundAt(alpha: number): number {
    return alpha === 0 || Number.isNaN(this.z) ? Number.NaN : this.boundary.at(alpha);
  }

  private isFutile(look: number): boolean {
    const bound = this.sequential.futility[look];
    if (bound === undefined || !this.result) {
      return false;
    }
    const { p, unadjusted = p, side } = this.result;
    return zOf(unadjusted, this.sides) * (this.sides === 2 ? side * this.comparison.hypothesis.benefit : 1) < bound;
  }
}
