import { INTERSECTIONS, type IntersectionTest, type OneSided } from '../../outcomes/comparisons/intersections.ts';
import { type Stage, zOfP } from './stages.ts';

/** The stages up to a look, and the bound that their combined z had to pass there. */
export interface Hurdle {
  readonly stages: readonly Stage[];
  readonly bound: number;
}

/** No intersection's p-value is below that of its strongest group alone. */
const unadjusted: IntersectionTest = ([strongest]) => strongest.p;

/** The closed test, on one side, of a family of groups. A set of its members is a bit mask. */
export class ClosedTest {
  constructor(
    private readonly intersection: keyof typeof INTERSECTIONS,
    private readonly count: number,
    private readonly side: number,
    private readonly hurdles: readonly Hurdle[],
  ) {}

  /** Whether every intersection that has this member in it has been rejected, at one look or another. */
  rejects(member: number): boolean {
    const everyone = (1 << this.count) - 1;
    return this.crosses(1 << member, 1 << member) && this.rejectsBetween(1 << member, everyone);
  }

  /**
   * Whether all sets that contain `least` and lie within `most` are rejected. None of them fares worse than the
   * evidence of the least with the adjustment for the most, so few of the 2ⁿ sets are ever tested.
   */
  private rejectsBetween(least: number, most: number): boolean {
    if (this.crosses(least, most)) {
      return true;
    }
    const optional = most & ~least;
    if (optional === 0 || !this.crosses(most, most)) {
      return false;
    }
    const next = optional & -optional;
    return this.rejectsBetween(least | next, most) && this.rejectsBetween(least, most & ~next);
  }

  /** Dunnett's p-value takes a quadrature, and is needed only where the limits on either side of it disagree. */
  private crosses(evidence: number, counted: number): boolean {
    const by = (test: IntersectionTest): boolean =>
      this.hurdles.some(({ stages, bound }) => this.combinedZ(test, stages, evidence, counted) > bound);
    if (this.intersection !== 'dunnett') {
      return by(INTERSECTIONS[this.intersection]);
    }
    return by(unadjusted) && (by(INTERSECTIONS.bonferroni) || by(INTERSECTIONS.dunnett));
  }

  private combinedZ(test: IntersectionTest, stages: readonly Stage[], evidence: number, counted: number): number {
    return inverseNormal(stages, (stage) => {
      const strongestFirst = this.testsIn(stage, evidence).sort((a, b) => a.p - b.p);
      return strongestFirst.length > 0 ? test(strongestFirst, this.testsIn(stage, counted)) : 1;
    });
  }

  private testsIn({ tests }: Stage, set: number): OneSided[] {
    const found: OneSided[] = [];
    for (let member = 0; member < tests.length; member++) {
      const test = tests[member];
      if (set & (1 << member) && test && !('reason' in test)) {
        found.push(test[this.side]);
      }
    }
    return found;
  }
}

/** Lehmacher and Wassmer's combination of the stages' p-values, which is standard normal if each is uniform. */
export function inverseNormal(stages: readonly Stage[], pOf: (stage: Stage) => number): number {
  let sum = 0;
  for (const stage of stages) {
    sum += stage.weight * zOfP(pOf(stage));
  }
  return sum / Math.sqrt(stages[stages.length - 1].end.fraction);
}
