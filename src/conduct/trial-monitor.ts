import type { TestPlan } from '../outcomes/comparisons/decide.ts';
import { bareDecision } from '../outcomes/comparisons/hypothesis-test.ts';
import { rowsOfAll } from '../outcomes/comparisons/joint.ts';
import type { ComparisonPlan, EvaluationPlan, LooksPlan } from '../outcomes/plan.ts';
import type { Decision } from '../outcomes/replicate-result.ts';
import { CombinationMonitor } from './combination/combination-monitor.ts';
import type { ComparisonMonitor, Member } from './comparison-monitor.ts';
import { GraphMonitor } from './graph-monitor.ts';
import type { LookAnalysis } from './look-analysis.ts';
import { OnceMonitor } from './once-monitor.ts';
import { SpendingMonitor } from './spending-monitor.ts';

/** One hypothesis: a group of a comparison's family, or a whole comparison that has no family. */
interface Claim {
  /** The group of the row that it decides, or null for a row of the whole trial. */
  readonly row: string | null;
  /** The groups whose subjects its test reads. */
  readonly reads: readonly number[];
  /** Whether a later look could still change that row. */
  readonly open: boolean;
}

function monitorOf(comparison: TestPlan, { count }: LooksPlan, futility: 'obeyed' | 'ignored'): ComparisonMonitor {
  const { sequential, combination } = comparison;
  if (!sequential && comparison.inGraph) {
    const fractions = Array.from({ length: count }, (_, look) => (look + 1) / count);
    return new SpendingMonitor(comparison, { spending: 'none', fractions, futility: [] });
  }
  if (!sequential) {
    return new OnceMonitor(comparison);
  }
  const rules = futility === 'obeyed' ? sequential : { ...sequential, futility: [] };
  return combination ? new CombinationMonitor(comparison, rules, combination) : new SpendingMonitor(comparison, rules);
}

/** Follows all the comparisons of one trial through its looks, and tells which groups have stopped and when it ends. */
export class TrialMonitor {
  /** By the index of the comparison. A joint one has none. */
  private readonly monitors: readonly (ComparisonMonitor | undefined)[];
  private readonly comparisons: readonly ComparisonPlan[];
  /** The graph of `testing`. It decides again whenever a rule stops a node, since there may be no later look. */
  private readonly graph?: GraphMonitor;
  private looksTaken = 0;

  constructor(
    { comparisons, testing }: EvaluationPlan,
    private readonly looks: LooksPlan,
    private readonly groups: readonly string[],
    futility: 'obeyed' | 'ignored',
  ) {
    this.comparisons = comparisons;
    this.monitors = comparisons.map((one) => (one.kind === 'joint' ? undefined : monitorOf(one, looks, futility)));
    if (testing) {
      const nodes = testing.nodes.map(({ tests }) =>
        tests.map(({ comparison, member }) => (this.monitors[comparison] as SpendingMonitor).members[member]),
      );
      this.graph = new GraphMonitor({ graph: testing.graph, alpha: testing.alpha, harmPasses: false }, nodes);
    }
  }

  /** Takes the next look, for each comparison that has not stopped. */
  look(analysis: LookAnalysis): void {
    const look = this.looksTaken++;
    for (const monitor of this.monitors) {
      if (monitor && !monitor.finished) {
        monitor.look(analysis, look);
      }
    }
    this.graph?.decide();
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

  /** Whether a member of a comparison's family is still to be tested. */
  isOpen(comparison: number, member: number): boolean {
    return this.monitors[comparison]?.isOpen(member) ?? false;
  }

  /** After a look: the group succeeds in no comparison that is still open for it, and that counts as futility. */
  close(group: number): void {
    for (const monitor of this.monitors) {
      const member = monitor?.comparison.kind === 'groups' ? monitor.comparison.family.indexOf(group) : -1;
      if (member >= 0 && monitor?.isOpen(member)) {
        monitor.stop(member, 'futility');
      }
    }
    this.graph?.decide();
  }

  /** After a look, the last one too: stops a member of a comparison's family, whatever its test says. */
  stop(comparison: number, member: number, why: 'efficacy' | 'futility'): void {
    this.monitors[comparison]?.stop(member, why);
    this.graph?.decide();
  }

  /** How a member of a comparison that is no joint one stands. */
  memberOf(comparison: number, member: number): Readonly<Member> {
    return (this.monitors[comparison] as ComparisonMonitor).members[member];
  }

  /** The bound on a member's z at its last look, were it tested alone. A graph's node keeps the level it has, if any. */
  lastBound(comparison: number, member: number): number {
    const monitor = this.monitors[comparison];
    const level = monitor && this.graph?.levelOf(monitor.members[member]);
    return monitor ? monitor.lastBound(member, level || monitor.comparison.hypothesis.alpha) : Number.NaN;
  }

  /** Ends the trial at the look just taken, once all of its analyses are there. */
  end(analysis: LookAnalysis): void {
    for (const monitor of this.monitors) {
      monitor?.end(analysis);
    }
  }

  /** The rows of a comparison that is no joint one, as they stand. */
  decisionsOf(index: number): Decision[] | undefined {
    return this.monitors[index]?.decisions(this.groups);
  }

  private claimsOf(index: number): Claim[] {
    const comparison = this.comparisons[index];
    const isOpen = (member: number): boolean => this.isOpen(index, member);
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

  /** A row that has crossed no bound is undecided until its last look, or in a graph until the trial ends. */
  private rowsSoFar({ name, rows, inGraph }: TestPlan, index: number): Decision[] {
    const decisions = this.decisionsOf(index);
    const isFinal = !inGraph && this.monitors[index]?.finished;
    return rows.map((group, row) => {
      const hasStopped = decisions && (isFinal || decisions[row].sequence?.stopped !== 'end');
      return hasStopped ? decisions[row] : bareDecision({ name, group }, 'undecided');
    });
  }
}
