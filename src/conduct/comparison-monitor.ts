import { remembered } from '../numerics/cache.ts';
import { normalCdf, normalQuantile } from '../numerics/distributions.ts';
import { sequentialBound } from '../numerics/sequential-bounds.ts';
import { hochbergLevel } from '../outcomes/comparisons/adjust.ts';
import { adjusted, asRows, groupOf, type TestPlan } from '../outcomes/comparisons/decide.ts';
import { decisionOf, type HypothesisResult } from '../outcomes/comparisons/hypothesis-test.ts';
import type { Adjustment, Sequential } from '../outcomes/plan.ts';
import type { Decision } from '../outcomes/replicate-result.ts';
import { SPENDING_FUNCTIONS } from '../outcomes/spending/table.ts';

type Stop = NonNullable<Decision['sequence']>['stopped'];

/** One member of a comparison's family, a group or a term, from look to look. */
interface Member {
  /** The looks at which it could be tested. One at which it could not spends nothing. */
  readonly tested: { readonly fraction: number; readonly information: number }[];
  /** The bound on its own z at each look that it got to. */
  readonly bounds: number[];
  latest: MemberAtLook;
  crossed: boolean;
  stopped?: Stop;
}

interface MemberAtLook {
  readonly result: HypothesisResult;
  /** The look's bound at each level that has been tried, as passing alpha on asks for the same ones again. */
  readonly boundByLevel: Map<number, number>;
}

/** Follows one comparison with `spending` through the looks of one trial. */
export class ComparisonMonitor {
  private readonly members: Member[] = [];
  private looksTaken = 0;
  private readonly sides: 1 | 2;
  private readonly adjust: Adjustment | undefined;

  constructor(
    readonly comparison: TestPlan,
    private readonly sequential: Sequential,
    private readonly at: readonly number[],
  ) {
    const { alternative, equivalence } = comparison.hypothesis;
    this.sides = alternative === 'two-sided' && !equivalence ? 2 : 1;
    this.adjust = comparison.kind === 'groups' ? comparison.adjust : undefined;
  }

  /** Whether later looks could change none of its rows. */
  get finished(): boolean {
    if (this.looksTaken === 0) {
      return false;
    }
    const { comparison, members } = this;
    const rule = comparison.kind === 'groups' ? comparison.overGroups : undefined;
    if (rule && members.some(({ stopped }) => stopped === (rule === 'any' ? 'efficacy' : 'futility'))) {
      return true;
    }
    return members.every(({ stopped }) => stopped);
  }

  /** Whether a member of the family is still to be tested. */
  isOpen(index: number): boolean {
    return !this.finished && !this.members[index]?.stopped;
  }

  /** Takes the next look, given a test result for each member of the comparison's family. */
  look(given: readonly HypothesisResult[]): void {
    // Hochberg's rule, like Dunnett's, gives no group a share of alpha, so its adjusted p-values meet the whole's bounds.
    const results = this.adjust === 'hochberg' ? adjusted(this.comparison, given) : given;
    const look = this.looksTaken++;
    const fraction = this.at[look] / this.at[this.at.length - 1];
    const open: Member[] = [];
    for (const [index, result] of results.entries()) {
      const latest = { result, boundByLevel: new Map<number, number>() };
      this.members[index] ??= { tested: [], bounds: [], latest, crossed: false };
      const member = this.members[index];
      if (member.stopped) {
        continue;
      }
      open.push(member);
      member.latest = latest;
      if (!('reason' in result.test)) {
        member.tested.push({ fraction, information: result.test.information });
      }
    }
    const crossed = this.crossingsAmong(open);
    for (const member of open) {
      // The bound that decides a group is the one it has while the others cross without its help.
      const others = crossed.includes(member) ? this.crossingsAmong(open.filter((other) => other !== member)) : crossed;
      const bound = this.ownBound(member, this.boundOf(member, others), given);
      member.bounds.push(Number.isFinite(bound) ? bound : Number.NaN);
    }
    for (const member of open) {
      member.crossed = crossed.includes(member);
    }
    for (const member of open) {
      member.stopped = this.stopOf(member, look);
    }
  }

  decisions(groups: readonly string[]): Decision[] {
    const { comparison, members } = this;
    const family = members.map(({ latest, crossed, bounds, stopped = 'end' }, index) => {
      const row = { name: comparison.name, group: groupOf(comparison, index, groups), intervals: false };
      const decision = decisionOf(row, latest.result, comparison.hypothesis, crossed);
      return Object.assign(decision, { sequence: { bounds, stopped } });
    });
    return asRows(comparison, family).map((row) =>
      row.sequence ? row : { ...row, sequence: this.jointSequence(row) },
    );
  }

  /** For a row made of several groups, the lowest of their bounds at each look. An empty group has none. */
  private jointSequence({ group, decision }: Decision): Decision['sequence'] {
    const joined = group === null ? this.members : [];
    const bounds = Array.from({ length: this.looksTaken }, (_, look) => {
      const known = joined.map((member) => member.bounds[look]).filter(Number.isFinite);
      return known.length > 0 ? Math.min(...known) : Number.NaN;
    });
    const futile = this.finished && this.looksTaken < this.at.length && joined.length > 0;
    return { bounds, stopped: decision === 'success' ? 'efficacy' : futile ? 'futility' : 'end' };
  }

  /** The groups that crossed before, and those of these that cross now. Each passes its level on to the others. */
  private crossingsAmong(open: readonly Member[]): Member[] {
    const crossed = this.members.filter((member) => member.crossed);
    for (;;) {
      const crossing = open.filter(
        (member) => !crossed.includes(member) && this.zOf(member.latest.result.p) > this.boundOf(member, crossed),
      );
      if (crossing.length === 0) {
        return crossed;
      }
      crossed.push(...crossing);
    }
  }

  private zOf(p: number): number {
    return -normalQuantile(p / this.sides);
  }

  /** The bound at this look, given the other groups that have crossed. NaN if the group is not tested. */
  private boundOf(member: Member, crossed: readonly Member[]): number {
    const level = this.levelOf(member, crossed) / this.sides;
    if (level === 0 || 'reason' in member.latest.result.test) {
      return Number.NaN;
    }
    return remembered(member.latest.boundByLevel, level, () => {
      const { spent } = SPENDING_FUNCTIONS[this.sequential.spending];
      const looks = member.tested.map(({ fraction, information }) => ({ spent: spent(level, fraction), information }));
      return sequentialBound(looks, this.sides);
    });
  }

  /** Under Dunnett's and Hochberg's rules the adjusted z meets the bound, so the group's own z must go further. */
  private ownBound(member: Member, bound: number, unadjusted: readonly HypothesisResult[]): number {
    const { test } = member.latest.result;
    if ('reason' in test || !Number.isFinite(bound)) {
      return bound;
    }
    const level = this.sides * normalCdf(-bound);
    if (test.ownLevel) {
      return this.zOf(test.ownLevel(level, this.comparison.hypothesis.alternative));
    }
    if (this.adjust !== 'hochberg') {
      return bound;
    }
    const others = unadjusted.filter((_, index) => this.members[index] !== member).map(({ p }) => p);
    return this.zOf(hochbergLevel(level, others));
  }

  /** The share of alpha that a group has, given those that have crossed (Maurer and Bretz). */
  private levelOf(member: Member, crossed: readonly Member[]): number {
    const { comparison, members } = this;
    const { alpha } = comparison.hypothesis;
    switch (this.adjust) {
      case 'bonferroni':
        return alpha / members.length;
      case 'holm':
        return alpha / (members.length - crossed.length);
      case 'sequence':
        return this.gatesOf(member).every((gate) => crossed.includes(gate)) ? alpha : 0;
      default:
        return alpha;
    }
  }

  /** The groups that must cross before this one is tested. */
  private gatesOf(member: Member): Member[] {
    return this.adjust === 'sequence' ? this.members.slice(0, this.members.indexOf(member)) : [];
  }

  private stopOf(member: Member, look: number): Stop | undefined {
    const { p, unadjusted = p, side } = member.latest.result;
    const { benefit } = this.comparison.hypothesis;
    if (member.crossed && (benefit === 0 || side === benefit)) {
      return 'efficacy';
    }
    if (look === this.at.length - 1) {
      return 'end';
    }
    const z = this.zOf(unadjusted) * (this.sides === 2 ? side * benefit : 1);
    const barred = this.gatesOf(member).some(({ stopped, crossed }) => stopped && !crossed);
    const isFutile = z < (this.sequential.futility[look] ?? -Infinity);
    // A member that has crossed, and did not succeed, has crossed on the side of harm.
    return member.crossed || barred || isFutile ? 'futility' : undefined;
  }
}
