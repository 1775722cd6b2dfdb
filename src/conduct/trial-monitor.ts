import type { TestPlan } from '../outcomes/comparisons/decide.ts';
import { bareDecision, type HypothesisResult } from '../outcomes/comparisons/hypothesis-test.ts';
import { rowsOfAll } from '../outcomes/comparisons/joint.ts';
import type { ComparisonPlan, LooksPlan } from '../outcomes/plan.ts';
import type { Decision } from '../outcomes/replicate-result.ts';
import { ComparisonMonitor } from './comparison-monitor.ts';

/** Follows all the comparisons of one trial through its looks, and tells when the trial ends. */
export class TrialMonitor {
  /** By the index of the comparison. One without `spending` has none. */
  private readonly monitors: readonly (ComparisonMonitor | undefined)[];

  constructor(
    private readonly comparisons: readonly ComparisonPlan[],
    private readonly timing: LooksPlan,
    private readonly groups: readonly string[],
    futility: 'obeyed' | 'ignored',
  ) {
    this.monitors = comparisons.map((comparison) => {
      const { sequential } = comparison;
      if (!sequential || comparison.kind === 'joint') {
        return undefined;
      }
      return new ComparisonMonitor(
        comparison,
        futility === 'obeyed' ? sequential : { ...sequential, futility: [] },
        timing.at,
      );
    });
  }

  /** Tests each comparison that has `spending` and has not stopped. */
  look(readingsOf: (comparison: TestPlan) => readonly HypothesisResult[]): void {
    for (const monitor of this.monitors) {
      if (monitor && !monitor.finished) {
        monitor.look(readingsOf(monitor.comparison));
      }
    }
  }

  /** Whether the trial ends at the look just taken, although it is not the last. */
  get endsEarly(): boolean {
    const { stopWith } = this.timing;
    return stopWith.length > 0 && stopWith.every((index) => this.hasStopped(index));
  }

  /** The rows of a comparison with `spending`, as they stand. */
  verdictsOf(index: number): Decision[] | undefined {
    return this.monitors[index]?.verdicts(this.groups);
  }

  /** A joint comparison stops as soon as its members that are still open could not turn it. */
  private hasStopped(index: number): boolean {
    const comparison = this.comparisons[index];
    if (comparison.kind !== 'joint') {
      return this.monitors[index]?.finished ?? false;
    }
    if (comparison.members.every((member) => this.hasStopped(member))) {
      return true;
    }
    const rows = rowsOfAll(this.comparisons, (test, member) => this.rowsSoFar(test, member))[index];
    return rows.every(({ decision }) => decision !== 'undecided');
  }

  /** A row that has crossed no bound yet is undecided. */
  private rowsSoFar({ name, rows }: TestPlan, index: number): Decision[] {
    const verdicts = this.verdictsOf(index);
    return rows.map((group, row) =>
      verdicts && verdicts[row].sequence?.stopped !== 'end'
        ? verdicts[row]
        : bareDecision({ name, group }, 'undecided'),
    );
  }
}
