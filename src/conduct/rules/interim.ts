import type { TestPlan } from '../../outcomes/comparisons/decide.ts';
import type { HypothesisResult } from '../../outcomes/comparisons/hypothesis-test.ts';
import type { EvaluationPlan, LooksPlan } from '../../outcomes/plan.ts';
import type { Cutoff } from '../../outcomes/values/times.ts';
import type { Enrolment } from '../enrolment.ts';
import type { LookAnalysis } from '../look-analysis.ts';
import type { Schedule } from '../schedule.ts';
import type { TrialMonitor } from '../trial-monitor.ts';

/** The rows that a rule reads: the members of a comparison's family. */
export interface Rows {
  /** The comparison. */
  readonly index: number;
  /** For each member, the groups that closing it closes. */
  readonly groupsOf: readonly (readonly number[])[];
  readonly reference?: number;
}

/** What the rules have made of a trial so far. A `RunningTrial` owns it, and carries it out after each look. */
export interface Design {
  /** Whether `keep` or `drop` has closed each group. */
  readonly closed: boolean[];
  /** The total size, with the places of closed groups, and each group's part of it. */
  total: number;
  sizes: readonly number[];
  looks: LooksPlan;
}

/** One look, after its tests: what the rules can read, and what they decide. */
export class Interim {
  readonly plan: EvaluationPlan;
  /** As it was when the look came. */
  readonly enrolment: Enrolment;
  /** Each group's weight in the allocation until the next look, if a rule has set them. */
  weights?: readonly number[];
  /** Whether the rules have left nothing but a reference. */
  isOver = false;

  constructor(
    /** From 0. */
    readonly look: number,
    readonly analysis: LookAnalysis,
    readonly cutoff: Cutoff,
    readonly monitor: TrialMonitor,
    readonly schedule: Schedule,
    readonly design: Design,
  ) {
    this.plan = analysis.plan;
    this.enrolment = schedule.enrolment;
  }

  comparisonOf({ index }: Rows): TestPlan {
    return this.plan.comparisons[index] as TestPlan;
  }

  /** A member's test of all the data so far. */
  resultOf(rows: Rows, member: number): HypothesisResult {
    return this.analysis.resultsOf(this.comparisonOf(rows))[member];
  }

  /** Whether each group will go on enrolling, as things stand. */
  openGroups(): boolean[] {
    const stopped = this.isOver ? 'all' : this.monitor.stoppedGroups();
    return this.enrolment.open.map(
      (open, group) => open && stopped !== 'all' && !stopped.includes(group) && !this.design.closed[group],
    );
  }

  /** The members with a group that was open when the look came, and that no rule has closed since. */
  membersInPlay({ groupsOf }: Rows): number[] {
    const { enrolment, design } = this;
    return [...groupsOf.keys()].filter((member) =>
      groupsOf[member].some((group) => enrolment.open[group] && !design.closed[group]),
    );
  }

  /** Closes these members' groups, but for those that have ended in success. Tells whether it closed any. */
  close({ index, groupsOf, reference }: Rows, members: readonly number[]): boolean {
    if (members.length === 0) {
      return false;
    }
    const { monitor, design, plan } = this;
    const open = this.openGroups();
    const closing = members.flatMap((member) =>
      groupsOf[member].filter((group) => open[group] || monitor.memberOf(index, member).stopped !== 'efficacy'),
    );
    for (const group of closing) {
      design.closed[group] = true;
      monitor.close(group);
    }
    const others = [...design.sizes.keys()].filter((group) => group !== reference && design.sizes[group] > 0);
    const allClosed = others.every((group) => design.closed[group]);
    // A row of the whole trial, such as a model's term, fails with the last group.
    for (const [other, { kind }] of plan.comparisons.entries()) {
      const group = plan.adapt?.termGroups[other];
      if (kind !== 'groups' && monitor.isOpen(other, 0) && (group === undefined ? allClosed : design.closed[group])) {
        monitor.stop(other, 0, 'futility');
      }
    }
    this.isOver ||= closing.length > 0 && others.every((group) => design.closed[group] || !open[group]);
    return closing.length > 0;
  }

  /** How many subjects each group will have had by a look, if no later rule acts. */
  subjectsBy(look: number): number[] {
    const { enrolment, design } = this;
    const planned = enrolment.planned.reduce((sum, size) => sum + size, 0);
    const count = design.looks.clocks.find(({ by }) => by === 'subjects')?.at[look] || planned;
    const isLast = look === design.looks.count - 1;
    return enrolment.places.map((places, group) => {
      const size = isLast ? places + design.sizes[group] - enrolment.sizes[group] : enrolment.planned[group];
      return (size * count) / planned;
    });
  }
}
