import { adjusted, type TestPlan } from '../outcomes/comparisons/decide.ts';
import { sidesOf, zOf } from './boundary.ts';
import { ComparisonMonitor, familySize } from './comparison-monitor.ts';
import type { LookAnalysis } from './look-analysis.ts';

/** Follows a comparison without `spending`, which is tested when the trial ends, unless a rule has stopped it. */
export class OnceMonitor extends ComparisonMonitor {
  constructor(comparison: TestPlan) {
    super(
      comparison,
      Array.from({ length: familySize(comparison) }, () => ({ bounds: [], crossed: false })),
    );
  }

  look(): void {
    for (const { bounds, stopped } of this.members) {
      if (!stopped) {
        bounds.push(Number.NaN);
      }
    }
  }

  end(analysis: LookAnalysis): void {
    const { comparison, members } = this;
    const own = analysis.resultsOf(comparison);
    // The adjustment counts a closed group as one that is never rejected, and a group that has won as rejected.
    const counted = own.map((result, index) => {
      const { stopped } = members[index];
      return stopped ? { ...result, p: stopped === 'efficacy' ? 0 : 1 } : result;
    });
    for (const [index, result] of adjusted(comparison, counted).entries()) {
      const member = members[index];
      member.result = member.stopped ? own[index] : result;
      member.crossed = !member.stopped && result.p < comparison.hypothesis.alpha;
    }
  }

  lastBound(_member: number, alpha: number): number {
    return zOf(alpha, sidesOf(this.comparison.hypothesis));
  }
}
