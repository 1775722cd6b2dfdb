import { remembered } from '../numerics/cache.ts';
import { resultsOf, type TestPlan } from '../outcomes/comparisons/decide.ts';
import type { HypothesisResult } from '../outcomes/comparisons/hypothesis-test.ts';
import { DataCut } from '../outcomes/data-cut.ts';
import type { Cutoff } from '../outcomes/values/times.ts';

/** The data cut of one look, with its tests, each of which is made once however often it is read. */
export class LookAnalysis extends DataCut {
  private readonly tests = new Map<TestPlan, readonly HypothesisResult[]>();

  /** Whether a look at that cutoff would have the same data. */
  isAt(cutoff: Cutoff | undefined): boolean {
    return cutoff?.time === this.cutoff?.time && cutoff?.entry === this.cutoff?.entry;
  }

  /** A comparison that is not tested at every look needs all of the plan's steps taken first. */
  resultsOf(comparison: TestPlan): readonly HypothesisResult[] {
    this.take(this.plan.looks?.steps ?? []);
    return remembered(this.tests, comparison, () => resultsOf(comparison, this));
  }
}
