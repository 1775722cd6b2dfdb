import { remembered } from '../../numerics/cache.ts';
import { normalCdf } from '../../numerics/distributions.ts';
import type { TestPlan } from '../../outcomes/comparisons/decide.ts';
import { type HypothesisResult, testHypothesis } from '../../outcomes/comparisons/hypothesis-test.ts';
import type { OneSided } from '../../outcomes/comparisons/intersections.ts';
import type { Combination, Sequential } from '../../outcomes/plan.ts';
import { type Untestable, untestable } from '../../outcomes/tests/test.ts';
import { sidesOf } from '../boundary.ts';
import type { LookAnalysis } from '../look-analysis.ts';
import { SpendingMonitor } from '../spending-monitor.ts';
import { ClosedTest, type Hurdle, inverseNormal } from './closed-test.ts';
import { type Side, type Stage, Stages, sidesTested } from './stages.ts';

/** Follows a comparison whose bounds are met by the inverse-normal combination of its stages. */
export class CombinationMonitor extends SpendingMonitor {
  private readonly sides: readonly Side[];
  private readonly stages: Stages;
  /** The stages as they were at each look so far. */
  private readonly stagesAtLooks: (readonly Stage[])[] = [];

  constructor(
    comparison: TestPlan,
    private readonly planned: Sequential,
    private readonly combination: Combination,
  ) {
    super(comparison, planned);
    this.sides = sidesTested(comparison.hypothesis);
    this.stages = new Stages(comparison, combination, this.sides);
  }

  /** Each open member's own combined z, with the estimate of all its data. */
  protected override resultsAt(analysis: LookAnalysis, look: number): readonly HypothesisResult[] {
    const { comparison, members, stages } = this;
    const fraction = this.planned.fractions[look];
    const open = [...members.keys()].filter((member) => !members[member].stopped);
    const latest = stages.add(analysis, fraction, open);
    const soFar = stages.tested.includes(latest) ? [...stages.tested] : [latest];
    this.stagesAtLooks[look] = soFar;
    return analysis.resultsOf(comparison).map((pooled, member) => {
      if (members[member].stopped || 'reason' in pooled.test) {
        return pooled;
      }
      const lacking = soFar.map(({ tests }) => tests[member]).find((test): test is Untestable => !Array.isArray(test));
      if (lacking) {
        const test = untestable(`in one of the stages, ${lacking.reason}`, pooled.test.estimate);
        return testHypothesis(test, comparison.hypothesis);
      }
      const { side, z } = this.decidingSide(soFar, member);
      this.closeTest(member, side, look);
      const sign = this.sides[side].alternative === 'less' ? -1 : 1;
      return {
        // The planned fractions give the correlations of the combined z's.
        test: { ...pooled.test, information: fraction },
        statistic: sign * z,
        p: Math.min(1, sidesOf(comparison.hypothesis) * normalCdf(-z)),
        side: comparison.hypothesis.equivalence ? 0 : sign,
      };
    });
  }

  /** A two-sided test goes by its stronger side, and equivalence by its weaker. */
  private decidingSide(stages: readonly Stage[], member: number): { side: number; z: number } {
    const all = this.sides.map((_, side) =>
      inverseNormal(stages, ({ tests }) => (tests[member] as readonly OneSided[])[side].p),
    );
    const z = this.comparison.hypothesis.equivalence ? Math.min(...all) : Math.max(...all);
    return { side: all.indexOf(z), z };
  }

  /** Has the member cross a bound only when all of the intersections with it have. */
  private closeTest(index: number, side: number, look: number): void {
    const { members, stagesAtLooks } = this;
    const { intersection } = this.combination;
    if (!intersection) {
      return;
    }
    const member = members[index];
    const known = new Map<number, boolean>();
    member.crossesBound = (latest) =>
      remembered(known, latest, () => {
        const hurdles = [...member.bounds.slice(0, look), latest]
          .map((bound, at): Hurdle => ({ stages: stagesAtLooks[at], bound }))
          .filter(({ bound }) => bound < Infinity);
        return new ClosedTest(intersection, members.length, side, hurdles).rejects(index);
      });
  }
}
