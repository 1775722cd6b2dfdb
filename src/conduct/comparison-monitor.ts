import { asRows, groupOf, type TestPlan } from '../outcomes/comparisons/decide.ts';
import { bareDecision, decisionOf, type HypothesisResult } from '../outcomes/comparisons/hypothesis-test.ts';
import type { Decision, Spread } from '../outcomes/replicate-result.ts';
import type { LookAnalysis } from './look-analysis.ts';

/** One member of a comparison's family, a group or a term, from look to look. */
export interface Member {
  /** The bound on its own z at each look that it got to, or NaN where it had none. */
  readonly bounds: number[];
  readonly spreads?: (Spread | undefined)[];
  /** Its latest test, which its row reports. */
  result?: HypothesisResult;
  /** Whether a test was significant, on whichever side. */
  crossed: boolean;
  /** Only `efficacy` is a success. `end` is its last look, passed without one. */
  stopped?: NonNullable<Decision['sequence']>['stopped'];
}

/** The number of members in a comparison's family. */
export function familySize(comparison: TestPlan): number {
  return comparison.kind === 'groups' ? comparison.family.length : 1;
}

/** Follows one comparison through the looks of one trial. Each kind says how its members are tested. */
export abstract class ComparisonMonitor<Each extends Member = Member> {
  constructor(
    readonly comparison: TestPlan,
    readonly members: readonly Each[],
  ) {}

  /** Takes a look, counted from 0, and adds a bound to each member that is open. It is not called once `finished`. */
  abstract look(analysis: LookAnalysis, look: number): void;

  /** The trial has ended at the look just taken, and all of its analyses are there. */
  abstract end(analysis: LookAnalysis): void;

  /** The bound on a member's z at its last look, as it is foreseen now, were the member tested alone at this level. */
  abstract lastBound(member: number, alpha: number): number;

  /** Whether later looks could change none of its rows. */
  get finished(): boolean {
    const { comparison, members } = this;
    const rule = comparison.kind === 'groups' ? comparison.overGroups : undefined;
    if (rule && members.some(({ stopped }) => stopped === (rule === 'any' ? 'efficacy' : 'futility'))) {
      return true;
    }
    return members.every(({ stopped }) => stopped);
  }

  /** Whether a member of the family is still to be tested. */
  isOpen(member: number): boolean {
    return !this.finished && !this.members[member].stopped;
  }

  /** Stops a member that has no success or futility yet, whatever its test says. */
  stop(member: number, why: 'efficacy' | 'futility'): void {
    const own = this.members[member];
    if (!own.stopped || own.stopped === 'end') {
      own.stopped = why;
    }
  }

  /** The comparison's rows, as they stand. */
  decisions(groups: readonly string[]): Decision[] {
    const { comparison, members } = this;
    const family = members.map(({ result, crossed, bounds, spreads, stopped = 'end' }, index): Decision => {
      const row = { name: comparison.name, group: groupOf(comparison, index, groups), intervals: false };
      const tested = result ? decisionOf(row, result, comparison.hypothesis, crossed) : bareDecision(row, 'undecided');
      if (stopped !== 'end' && !crossed) {
        const isWin = stopped === 'efficacy';
        Object.assign(tested, { decision: isWin ? 'success' : 'failure', side: (isWin && result?.side) || 0 });
      }
      // A row that is tested only when the trial ends has met no bound, but its success belongs to that look.
      const why = tested.decision === 'success' ? 'efficacy' : stopped;
      return Object.assign(tested, { sequence: { bounds, spreads, stopped: why } });
    });
    return asRows(comparison, family).map((row) =>
      row.sequence ? row : { ...row, sequence: this.jointSequence(row) },
    );
  }

  /** For a row made of several groups, the lowest of their bounds at each look. An empty group has none. */
  private jointSequence({ group, decision }: Decision): Decision['sequence'] {
    const joined = group === null ? this.members : [];
    const looksTaken = Math.max(0, ...this.members.map(({ bounds }) => bounds.length));
    const bounds = Array.from({ length: looksTaken }, (_, look) => {
      const known = joined.map((member) => member.bounds[look]).filter(Number.isFinite);
      return known.length > 0 ? Math.min(...known) : Number.NaN;
    });
    const futile = this.finished && joined.length > 0 && joined.every(({ stopped }) => stopped !== 'end');
    return { bounds, stopped: decision === 'success' ? 'efficacy' : futile ? 'futility' : 'end' };
  }
}
