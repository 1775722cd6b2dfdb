import { normalCdf, normalQuantile } from '../numerics/distributions.ts';
import { sequentialBound } from '../numerics/sequential-bounds.ts';
import { hochbergLevel } from '../outcomes/comparisons/adjust.ts';
import { adjusted, asRows, groupOf, type TestPlan } from '../outcomes/comparisons/decide.ts';
import { decisionOf, type HypothesisResult } from '../outcomes/comparisons/hypothesis-test.ts';
import type { Adjustment, Sequential } from '../outcomes/plan.ts';
import type { Decision } from '../outcomes/replicate-result.ts';

type Stop = NonNullable<Decision['sequence']>['stopped'];

/** Lan and DeMets's functions: how much of a one-sided level is spent by a fraction of the trial. */
const SPENDING: Record<Sequential['spending'], (level: number, fraction: number) => number> = {
  'obrien-fleming': (level, fraction) => 2 * normalCdf(normalQuantile(level / 2) / Math.sqrt(fraction)),
  pocock: (level, fraction) => level * Math.log1p((Math.E - 1) * fraction),
};

/** One group, or a term, from look to look. */
interface Course {
  /** The looks at which it could be tested. One at which it could not spends nothing. */
  readonly tested: { readonly fraction: number; readonly information: number }[];
  readonly bounds: number[];
  reading: HypothesisResult;
  /** The bound last worked out at this look, since several steps ask for the same. */
  lastBound?: { readonly level: number; readonly bound: number };
  crossed: boolean;
  stopped?: Stop;
}

/** Follows one comparison with `spending` through the looks of one trial. */
export class ComparisonMonitor {
  private courses: Course[] = [];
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
    const { comparison, courses } = this;
    const rule = comparison.kind === 'groups' ? comparison.overGroups : undefined;
    if (rule && courses.some(({ stopped }) => stopped === (rule === 'any' ? 'efficacy' : 'futility'))) {
      return true;
    }
    return courses.every(({ stopped }) => stopped);
  }

  /** Takes the next look, given a reading for each member of the comparison's family. */
  look(given: readonly HypothesisResult[]): void {
    // Hochberg's rule, like Dunnett's, gives no group a share of alpha, so its adjusted p-values meet the whole's bounds.
    const readings = this.adjust === 'hochberg' ? adjusted(this.comparison, given) : given;
    const look = this.looksTaken++;
    if (look === 0) {
      this.courses = readings.map((reading) => ({ tested: [], bounds: [], reading, crossed: false }));
    }
    const open = this.courses.filter(({ stopped }) => !stopped);
    for (const course of open) {
      course.reading = readings[this.courses.indexOf(course)];
      course.lastBound = undefined;
      const { test } = course.reading;
      const fraction = this.at[look] / this.at[this.at.length - 1];
      if (!('reason' in test)) {
        course.tested.push({ fraction, information: test.information });
      }
    }
    const crossed = this.crossingsAmong(open);
    for (const course of open) {
      // The bound that decides a group is the one it has while the others cross without its help.
      const others = crossed.includes(course) ? this.crossingsAmong(open.filter((other) => other !== course)) : crossed;
      const bound = this.ownBound(course, this.boundOf(course, others), given);
      course.bounds.push(Number.isFinite(bound) ? bound : Number.NaN);
    }
    for (const course of open) {
      course.crossed = crossed.includes(course);
    }
    for (const course of open) {
      course.stopped = this.stopOf(course, look);
    }
  }

  verdicts(groups: readonly string[]): Decision[] {
    const { comparison, courses } = this;
    const family = courses.map(({ reading, crossed, bounds, stopped = 'end' }, member) => {
      const row = { name: comparison.name, group: groupOf(comparison, member, groups), intervals: false };
      return { ...decisionOf(row, reading, comparison.hypothesis, crossed), sequence: { bounds, stopped } };
    });
    return asRows(comparison, family).map((row) =>
      row.sequence ? row : { ...row, sequence: this.jointSequence(row) },
    );
  }

  /** For a row made of several groups, the lowest of their bounds at each look. An empty group has none. */
  private jointSequence({ group, decision }: Decision): Decision['sequence'] {
    const members = group === null ? this.courses : [];
    const bounds = Array.from({ length: this.looksTaken }, (_, look) => {
      const known = members.map((course) => course.bounds[look]).filter(Number.isFinite);
      return known.length > 0 ? Math.min(...known) : Number.NaN;
    });
    const futile = this.finished && this.looksTaken < this.at.length && members.length > 0;
    return { bounds, stopped: decision === 'success' ? 'efficacy' : futile ? 'futility' : 'end' };
  }

  /** The groups that crossed before, and those of these that cross now. Each passes its level on to the others. */
  private crossingsAmong(open: readonly Course[]): Course[] {
    const crossed = this.courses.filter((course) => course.crossed);
    for (;;) {
      const crossing = open.filter(
        (course) => !crossed.includes(course) && this.zOf(course.reading.p) > this.boundOf(course, crossed),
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
  private boundOf(course: Course, crossed: readonly Course[]): number {
    const level = this.levelOf(course, crossed) / this.sides;
    if (level === 0 || 'reason' in course.reading.test) {
      return Number.NaN;
    }
    if (course.lastBound?.level !== level) {
      const spend = SPENDING[this.sequential.spending];
      const looks = course.tested.map(({ fraction, information }) => ({ spent: spend(level, fraction), information }));
      course.lastBound = { level, bound: sequentialBound(looks, this.sides) };
    }
    return course.lastBound.bound;
  }

  /** Under Dunnett's and Hochberg's rules the adjusted z meets the bound, so the group's own z must go further. */
  private ownBound(course: Course, bound: number, unadjusted: readonly HypothesisResult[]): number {
    const { test } = course.reading;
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
    const others = unadjusted.filter((_, member) => this.courses[member] !== course).map(({ p }) => p);
    return this.zOf(hochbergLevel(level, others));
  }

  /** The share of alpha that a group has, given those that have crossed (Maurer and Bretz). */
  private levelOf(course: Course, crossed: readonly Course[]): number {
    const { comparison, courses } = this;
    const { alpha } = comparison.hypothesis;
    switch (this.adjust) {
      case 'bonferroni':
        return alpha / courses.length;
      case 'holm':
        return alpha / (courses.length - crossed.length);
      case 'sequence':
        return this.gatesOf(course).every((gate) => crossed.includes(gate)) ? alpha : 0;
      default:
        return alpha;
    }
  }

  /** The groups that must cross before this one is tested. */
  private gatesOf(course: Course): Course[] {
    return this.adjust === 'sequence' ? this.courses.slice(0, this.courses.indexOf(course)) : [];
  }

  private stopOf(course: Course, look: number): Stop | undefined {
    const { p, unadjusted = p, side } = course.reading;
    const { benefit } = this.comparison.hypothesis;
    if (course.crossed && (benefit === 0 || side === benefit)) {
      return 'efficacy';
    }
    if (look === this.at.length - 1) {
      return 'end';
    }
    const z = this.zOf(unadjusted) * (this.sides === 2 ? side * benefit : 1);
    const barred = this.gatesOf(course).some(({ stopped, crossed }) => stopped && !crossed);
    return course.crossed || barred || z < (this.sequential.futility[look] ?? -Infinity) ? 'futility' : undefined;
  }
}
