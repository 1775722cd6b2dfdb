import { remembered } from '../numerics/cache.ts';
import { normalCdf } from '../numerics/distributions.ts';
import { hochbergLevel } from '../outcomes/comparisons/adjust.ts';
import { adjusted, type TestPlan } from '../outcomes/comparisons/decide.ts';
import { edgesBy, type Graph, holmEdges, sequenceGraph } from '../outcomes/comparisons/graph.ts';
import type { HypothesisResult } from '../outcomes/comparisons/hypothesis-test.ts';
import type { Adjustment, Sequential } from '../outcomes/plan.ts';
import { sidesOf, zOf } from './boundary.ts';
import { ComparisonMonitor, familySize } from './comparison-monitor.ts';
import { GraphMonitor } from './graph-monitor.ts';
import type { LookAnalysis } from './look-analysis.ts';
import { SpendingMember } from './spending-member.ts';

const graphsOfComparisons = new WeakMap<TestPlan, Graph>();

/** Dunnett's and Hochberg's rules give no group a share of alpha: their adjusted p-values meet the whole's bounds. */
function graphOf(adjust: Adjustment | undefined, count: number): Graph {
  if (adjust === 'sequence') {
    return sequenceGraph(count);
  }
  return {
    weights: new Array(count).fill(adjust === 'holm' || adjust === 'bonferroni' ? 1 / count : 1),
    edges: adjust === 'holm' ? holmEdges(count) : edgesBy(count, () => 0),
  };
}

/** Follows a comparison whose members each meet bounds of their own, at the levels that its `adjust` gives them. */
export class SpendingMonitor extends ComparisonMonitor<SpendingMember> {
  private readonly adjust: Adjustment | undefined;
  /** A comparison in `testing` has none: the trial's graph decides its members. */
  private readonly graph?: GraphMonitor;

  constructor(
    comparison: TestPlan,
    private readonly sequential: Sequential,
  ) {
    const count = familySize(comparison);
    super(
      comparison,
      Array.from({ length: count }, () => new SpendingMember(comparison, sequential)),
    );
    this.adjust = comparison.kind === 'groups' ? comparison.adjust : undefined;
    if (!comparison.inGraph) {
      const graph = remembered(graphsOfComparisons, comparison, () => graphOf(this.adjust, count));
      this.graph = new GraphMonitor(
        { graph, alpha: comparison.hypothesis.alpha, harmPasses: true },
        this.members.map((member) => [member]),
      );
    }
  }

  look(analysis: LookAnalysis, look: number): void {
    for (const { bounds, stopped } of this.members) {
      if (!stopped) {
        bounds.push(Number.NaN);
      }
    }
    const fraction = this.sequential.fractions[look];
    if (!this.comparison.sequential) {
      // A node without `spending` is not analysed before the last look.
      if (fraction < 1) {
        return;
      }
      analysis.take(analysis.plan.steps);
    }
    this.test(this.resultsAt(analysis, look), fraction);
  }

  /** When the trial ends early, `spending: none` is tested there with all of its alpha, but a graph's node fails. */
  end(analysis: LookAnalysis): void {
    const { comparison, members } = this;
    if (!comparison.sequential) {
      for (const [index, member] of members.entries()) {
        member.result ??= analysis.resultsOf(comparison)[index];
      }
    } else if (this.sequential.spending === 'none' && this.graph && !this.finished) {
      for (const member of members) {
        if (member.result && !member.stopped) {
          member.observe(member.result, 1);
        }
      }
      this.graph.decide();
    }
  }

  lastBound(member: number, alpha: number): number {
    return this.members[member].boundary.last(alpha);
  }

  /** A result for each member, whose p meets the bounds and whose test's information gives their correlations. */
  protected resultsAt(analysis: LookAnalysis, _look: number): readonly HypothesisResult[] {
    return analysis.resultsOf(this.comparison);
  }

  private test(given: readonly HypothesisResult[], fraction: number): void {
    const { adjust, comparison } = this;
    const results = adjust === 'hochberg' ? adjusted(comparison, given) : given;
    for (const [index, member] of this.members.entries()) {
      if (member.stopped) {
        continue;
      }
      member.observe(results[index], fraction);
      if (adjust === 'hochberg' || adjust === 'dunnett') {
        member.ownBound = (bound) => this.ownBound(index, bound, given);
      }
    }
    this.graph?.decide();
  }

  /** Under Dunnett's and Hochberg's rules the adjusted z meets the bound, so the group's own z must go further. */
  private ownBound(member: number, bound: number, unadjusted: readonly HypothesisResult[]): number {
    const { hypothesis } = this.comparison;
    const { test } = unadjusted[member];
    const sides = sidesOf(hypothesis);
    const level = sides * normalCdf(-bound);
    if (this.adjust === 'hochberg') {
      const others = unadjusted.filter((_, index) => index !== member).map(({ p }) => p);
      return zOf(hochbergLevel(level, others), sides);
    }
    return 'reason' in test || !test.ownLevel ? bound : zOf(test.ownLevel(level, hypothesis.alternative), sides);
  }
}
