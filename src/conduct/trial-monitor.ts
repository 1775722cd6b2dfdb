import type { TestPlan } from '../outcomes/comparisons/decide.ts';
import { bareDecision } from '../outcomes/comparisons/hypothesis-test.ts';
import { rowsOfAll } from '../outcomes/comparisons/joint.ts';
import type { ComparisonPlan, LooksPlan } from '../outcomes/plan.ts';
import type { Decision } from '../outcomes/replicate-result.ts';
import { ComparisonMonitor } from './comparison-monitor.ts';
import type { LookAnalysis } from './look-analysis.ts';

/** One hypothesis: a group of a comparison's family, or a whole comparison that has no family. */
interface Claim {
  /** The group of the row that it decides, or null for a row of the whole trial. */
  readonly row: string | null;
  /** The groups whose subjects its test reads. */
  readonly reads: readonly number[];
  /** Whether a later look could still change that row. */
  readonly open: boolean;
}

/** Follows all the comparisons of one trial through its looks, and tells which groups have stopped and when it ends. */
export class TrialMonitor {
  /** By the index of the comparison. One without `spending` has none. */
  private readonly monitors: readonly (ComparisonMonitor | undefined)[];

  constructor(
    private readonly comparisons: readonly ComparisonPlan[],
    private readonly looks: LooksPlan,
    private readonly groups: readonly string[],
    futility: 'obeyed' | 'ignored',
  ) {
    this.monitors = comparisons.map((comparison) => {
      const { sequential } = comparison;
      if (!sequential || comparison.kind === 'joint') {
        return undefined;
      }
      const rules = futility === 'obeyed' ? sequential : { ...sequential, futility: [] };
      return new ComparisonMonitor(comparison, rules, looks.at);
    });
  }

  /** Tests each comparison that has `spending` and has not stopped. */
  look(analysis: LookAnalysis): void {
    for (const monitor of this.monitors) {
      if (monitor && !monitor.finished) {
        monitor.look(analysis.resultsOf(monitor.comparison));
      }
    }
  }

  /**
   * The groups that have rows among the comparisons of `stopWith`, or are their reference, and all of them stopped. Once
   * every such row has stopped, so has the whole trial.
   */
  stoppedGroups(): number[] | 'all' {
    const claims = this.looks.stopWith.flatMap((index) => this.claimsOf(index));
    if (claims.every(({ open }) => open)) {
      return [];
    }
    if (!claims.some(({ open }) => open)) {
      return 'all';
    }
    const stopped = claims.flatMap(({ open, reads }) => (open ? [] : reads));
    return stopped.filter((group) => !claims.some(({ open, reads }) => open && reads.includes(group)));
  }

  /** The rows of a comparison with `spending`, as they stand. */
  decisionsOf(index: number): Decision[] | undefined {
    return this.monitors[index]?.decisions(this.groups);
  }

  private claimsOf(index: number): Claim[] {
    const comparison = this.comparisons[index];
    const isOpen = (member: number): boolean => this.monitors[index]?.isOpen(member) ?? true;
    switch (comparison.kind) {
      case 'groups': {
        const { family, reference, overGroups } = comparison;
        return family.map((group, member) => ({
          row: overGroups ? null : this.groups[group],
          reads: reference === undefined ? [group] : [group, reference],
          open: isOpen(member),
        }));
      }
      case 'joint':
        return this.jointClaims(index, comparison.members);
      default: {
        const reads = comparison.kind === 'contrasts' ? comparison.groups : [...this.groups.keys()];
        return [{ row: null, reads, open: isOpen(0) }];
      }
    }
  }

  /** A joint comparison's row stops as soon as its members that are still open could not turn it. */
  private jointClaims(index: number, members: readonly number[]): Claim[] {
    const rows = rowsOfAll(this.comparisons, (test, member) => this.rowsSoFar(test, member))[index];
    const parts = members.flatMap((member) => this.claimsOf(member));
    return rows.flatMap((row) =>
      (row.groups ?? [row]).flatMap(({ group, decision }) => {
        const isUndecided = row.decision === 'undecided' && decision === 'undecided';
        const own = parts.filter((part) => part.row === group || part.row === null);
        return own.map(({ reads, open }) => ({ row: row.group, reads, open: open && isUndecided }));
      }),
    );
  }

  /** A row that has crossed no bound yet is undecided. */
  private rowsSoFar({ name, rows }: TestPlan, index: number): Decision[] {
    const decisions = this.decisionsOf(index);
    return rows.map((group, row) => {
      const hasStopped = decisions && decisions[row].sequence?.stopped !== 'end';
      return hasStopped ? decisions[row] : bareDecision({ name, group }, 'undecided');
    });
  }
}
