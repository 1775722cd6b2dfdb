import { isAffine } from '../../ir/degree.ts';
import type { NodeId, Operator } from '../../ir/graph.ts';
import { createRewriter, lesser, lineOf, type NodeTest, times } from '../code/formulas.ts';
import { type Assignment, At, type FrameLayout, type Slot } from '../code/layout.ts';

/** A relative step in time that passes whatever `sameTime` counts as now. */
const JUST_AFTER = 2e-12;

/** The operators whose changes on a state can be found as roots. */
const WATCHED: ReadonlySet<Operator> = new Set(['less', 'lessOrEqual', 'min', 'max', 'abs']);
const STEPS_AND_KINKS: ReadonlySet<Operator> = new Set([...WATCHED, 'equal', 'floor', 'ceil', 'remainder']);

/**
 * A condition that stays in the equations, since it reads a state or is not on a line in t. Error control finds where
 * it changes well enough for values. Derivatives also need how that moment moves, so for them it is found as a root.
 */
export interface Threshold {
  readonly condition: NodeId;
  /** The difference of its two sides. */
  readonly margin: NodeId;
  /** Holds 1 from a crossing until the derivatives have had their jump. The condition meanwhile keeps its old value. */
  readonly flipped: Slot;
}

/**
 * Takes the conditions on time out of equations. Each becomes a switch: a number that holds through a segment, with a
 * formula for when it next changes. The solver stops there, so it cannot step over a change, and it never works out
 * one stage of a step on the wrong side. Inner conditions go first, which makes `rem(t, 24) < 8` a line in t as well.
 */
export class Switches {
  /** The assignments that set the switches. They must run in order, since a switch may read earlier ones. */
  readonly settings: Assignment[] = [];
  /** Whether a condition on time is left in the equations because it is not on a line in t, as in `sin(t) > 0`. */
  unresolved = false;
  readonly thresholds: Threshold[] = [];
  /** Rewrites a formula with switches and thresholds in place of its conditions. */
  readonly freeze: (id: NodeId) => NodeId;
  private readonly changes: NodeId[] = [];
  private readonly made = new Map<NodeId, NodeId>();
  private readonly readsTime: NodeTest;

  constructor(
    private readonly layout: FrameLayout,
    private readonly readsStates: NodeTest,
  ) {
    this.readsTime = layout.reads([At.time]);
    this.freeze = createRewriter(
      layout.g,
      (id) => this.readsTime(id) || readsStates(id),
      (op, operands) => this.rewrite(op, operands),
    );
  }

  /** When the first switch next changes. */
  nextChange(): NodeId {
    const { g } = this.layout;
    return this.changes.reduce((first, change) => lesser(g, change, first), g.constant(Infinity));
  }

  private rewrite(op: Operator, operands: NodeId[]): NodeId {
    const { g } = this.layout;
    const [a, b] = operands;
    if (!STEPS_AND_KINKS.has(op)) {
      return g.apply(op, ...operands);
    }
    const onStates = operands.some(this.readsStates);
    if (!onStates && !operands.some(this.readsTime)) {
      return g.apply(op, ...operands);
    }
    const onLine = !onStates && isAffine(g.graph, op === 'remainder' ? [g.divide(a, b)] : operands, this.readsTime);
    this.unresolved ||= !onStates && !onLine;
    if (!onLine && (this.layout.width === 1 || !WATCHED.has(op))) {
      return g.apply(op, ...operands);
    }
    const compare = (how: Operator, x: NodeId, y: NodeId): NodeId =>
      onLine ? this.comparison(how, x, y) : this.threshold(how, x, y);
    const below = (x: NodeId, y: NodeId): NodeId => compare('less', x, y);
    const ceiling = (x: NodeId): NodeId => g.negate(this.floor(g.negate(x)));
    if (op === 'floor') {
      return this.floor(a);
    }
    if (op === 'ceil') {
      return ceiling(a);
    }
    if (op === 'abs') {
      return g.select(below(a, g.zero), g.negate(a), a);
    }
    if (op === 'min') {
      return g.select(below(a, b), a, b);
    }
    if (op === 'max') {
      return g.select(below(a, b), b, a);
    }
    if (op !== 'remainder') {
      return compare(op, a, b);
    }
    const quotient = g.divide(a, b);
    return g.subtract(a, g.multiply(b, g.select(below(quotient, g.zero), ceiling(quotient), this.floor(quotient))));
  }

  private threshold(op: Operator, a: NodeId, b: NodeId): NodeId {
    const { g } = this.layout;
    const condition = g.apply(op, a, b);
    const known = this.thresholds.find((threshold) => threshold.condition === condition);
    const flipped = known?.flipped ?? this.layout.plain();
    if (!known) {
      this.thresholds.push({ condition, margin: g.subtract(b, a), flipped });
    }
    return g.apply('not', g.apply('equal', condition, flipped.node));
  }

  /** The comparison as it stands just after now. */
  private comparison(op: Operator, a: NodeId, b: NodeId): NodeId {
    const { g } = this.layout;
    const now = this.layout.read(At.time);
    const { intercept, slope } = lineOf(g, g.subtract(b, a), now);
    const crossing = g.divide(g.negate(intercept), slope);
    // A comparison with NaN, such as the time since a dose that has yet to come, never holds.
    const level = g.apply('or', g.apply('equal', slope, g.zero), g.apply('not', g.apply('equal', crossing, crossing)));
    const ahead = g.apply('less', g.add(now, times(g, JUST_AFTER, g.apply('abs', now))), crossing);
    const sloping = op === 'equal' ? g.zero : g.apply('equal', ahead, g.apply('less', slope, g.zero));
    const value = g.select(level, g.apply(op, a, b), sloping);
    return this.add(value, op === 'equal' ? g.zero : ahead, crossing);
  }

  private floor(x: NodeId): NodeId {
    const { g } = this.layout;
    const now = this.layout.read(At.time);
    const { intercept, slope } = lineOf(g, x, now);
    const size = g.add(g.apply('abs', intercept), g.apply('abs', g.multiply(slope, now)));
    const nudge = g.add(times(g, JUST_AFTER, size), g.constant(Number.MIN_VALUE));
    const [rising, falling] = [g.apply('less', g.zero, slope), g.apply('less', slope, g.zero)];
    const value = g.apply('floor', g.add(x, g.multiply(g.subtract(rising, falling), nudge)));
    const crossing = g.divide(g.subtract(g.add(value, rising), intercept), slope);
    return this.add(value, g.apply('less', now, crossing), crossing);
  }

  private add(value: NodeId, willChange: NodeId, when: NodeId): NodeId {
    const { g } = this.layout;
    const made = this.made.get(value);
    if (made !== undefined) {
      return made;
    }
    const slot = this.layout.plain();
    this.settings.push({ at: slot.at, node: value });
    this.changes.push(g.select(willChange, when, g.constant(Infinity)));
    this.made.set(value, slot.node);
    return slot.node;
  }
}
