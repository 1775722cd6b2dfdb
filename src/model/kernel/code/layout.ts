import { GraphBuilder } from '../../ir/builder.ts';
import { dependsOn, leavesOf } from '../../ir/dependence.ts';
import { createDifferentiator } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';

/**
 * All the numbers of one subject are in one array, its frame. These come first in every frame; the rest are laid out
 * for the model. Generated code takes its arguments from the frame, so that no number is boxed to pass it.
 */
export enum At {
  /** The start and the length of the present segment: a stretch of time in which nothing jumps. */
  time,
  span,
  /** The solver's time since the start of the segment, so that a tiny step late in a trial is not lost to rounding. */
  elapsed,
  /** The step that the error estimate allows, and the limit on any step. */
  step,
  longestStep,
  /** The steps that the solver may still take before its progress is reviewed. */
  budget,
  /** The attempts at an explicit step since the solver last restarted. */
  stepsSinceJump,
  /** Not 0 once the steps must stop for a review. */
  done,
  relativeTolerance,
  /** 0 unless the user states one. */
  absoluteTolerance,
  /** The spans for which the frame holds a closed form's Φ and Ψ, or NaN. */
  transitionSpan,
  integralSpan,
  /** The length of the subject's whole timeline. */
  horizon,
  /** When the states leave their initial values. `running` is 1 from then on. */
  startTime,
  running,
  /** How many hazards are being followed. */
  followedHazards,
  /** The events and changes of conditions so far, which have a limit. */
  interruptions,
  /** The data's value at the record that is being written. */
  observed,
  /** The last dose given. */
  doseTime,
  doseAmount,
  doseDuration,
  /** While a steady state is sought, the time at which its period starts. It is otherwise 0. */
  periodStart,
  /** Where a `Query` puts its number on the way out. Nothing else reads it. */
  returned,
  end,
}

/** A value, its gradient, then its lower-triangular Hessian, as far as the request asks for them. */
export type Jet = readonly number[];

/** `width` numbers of the frame from `at` on, and the leaf that reads the first of them. */
export interface Slot {
  readonly at: number;
  readonly width: number;
  readonly node: NodeId;
}

/** Stores the value of a formula at a place in the frame. */
export interface Assignment {
  readonly at: number;
  readonly node: NodeId;
}

/** The directions in which something can have a derivative other than 0. */
export type Support = ReadonlySet<number>;

/**
 * Lays out a frame, and lifts formulas to jets. Solvers, doses and outputs are all written for values alone and lifted
 * here, which is how they get exact derivatives.
 */
export class FrameLayout {
  readonly g = new GraphBuilder();
  /** The numbers in a jet, and in the frame so far. */
  readonly width: number;
  size: number = At.end;
  /** For each part of a jet after its value, the one or two directions it is a derivative in. */
  readonly parts: (readonly number[])[] = [];
  /** A second derivative is left at 0 unless one of its directions is among this many first ones. */
  private readonly curved: number;
  /** For each direction, the function that differentiates a formula in it. */
  private readonly derivatives: ((id: NodeId) => NodeId)[];
  /** By a place in the frame: the formulas of all the parts of its jet, and of its first derivatives alone. */
  private readonly jets = new Map<number, readonly NodeId[]>();
  private readonly tangents = new Map<number, readonly NodeId[]>();

  constructor(directions: number, order: number, curved: number = directions) {
    this.curved = curved;
    const count = order > 0 ? directions : 0;
    for (let i = 0; i < count; i++) {
      this.parts.push([i]);
    }
    for (let i = 0; i < count && order > 1; i++) {
      for (let j = 0; j <= i; j++) {
        this.parts.push([i, j]);
      }
    }
    this.width = 1 + this.parts.length;
    this.derivatives = Array.from({ length: count }, (_, direction) =>
      createDifferentiator(this.g, (leaf) => this.tangents.get(leaf.index)?.[direction]),
    );
  }

  read(at: number): NodeId {
    return this.g.leaf('argument', at);
  }

  /** Tells whether a formula reads any of these places. */
  reads(places: readonly number[]): (id: NodeId) => boolean {
    const wanted = new Set(places);
    return dependsOn(this.g.graph, ({ index }) => wanted.has(index));
  }

  /** Reserves one number, with no derivatives. */
  plain(): Slot {
    return this.reserve(1);
  }

  /** Reserves a whole jet. Its parts outside the support stay 0, and cost nothing. */
  jet(support: Support = new Set()): Slot {
    const slot = this.reserve(this.width);
    this.vary(slot, support);
    return slot;
  }

  /** Reserves named slots side by side. `whole` spans them all, so that they can be saved and restored in one copy. */
  group<Named>(place: () => Named): Named & { readonly whole: Slot } {
    const at = this.size;
    return { ...place(), whole: { at, width: this.size - at, node: this.read(at) } };
  }

  /** Sets the support of a jet, before any formula that reads it is lifted. */
  vary(slot: Slot, support: Support): void {
    const kept = this.parts.map(
      (directions) => this.isWanted(directions) && directions.every((direction) => support.has(direction)),
    );
    this.setJet(slot, [slot.node, ...kept.map((keep, part) => (keep ? this.read(slot.at + 1 + part) : this.g.zero))]);
  }

  /** Gives a plain slot a gradient, and a Hessian of 0. */
  seed(slot: Slot, gradient: readonly NodeId[]): void {
    this.tangents.set(slot.at, gradient.slice(0, this.derivatives.length));
  }

  /** Returns a leaf that stands for a formula, once the assignments added to `program` have run. */
  define(node: NodeId, program: Assignment[]): NodeId {
    if (!('operands' in this.g.graph[node])) {
      return node;
    }
    const slot = this.reserve(this.width);
    const stored = (part: NodeId, position: number): NodeId =>
      this.g.constantOf(part) === undefined ? this.read(slot.at + position) : part;
    this.setJet(slot, this.lift(node).map(stored));
    program.push(...this.assign(slot, node));
    return slot.node;
  }

  /** The formulas of all the parts of a formula's jet. */
  lift(node: NodeId): NodeId[] {
    return [node, ...this.parts.map((directions) => this.derive(node, directions))];
  }

  gradient(node: NodeId): NodeId[] {
    return this.derivatives.map((derivative) => derivative(node));
  }

  /** Stores a formula's value in a slot, with those of its derivatives that are in the slot's support. */
  assign(slot: Slot, node: NodeId): Assignment[] {
    const jet = this.jets.get(slot.at);
    const derivatives = this.parts.flatMap((directions, part) =>
      jet && this.g.constantOf(jet[1 + part]) === undefined
        ? [{ at: slot.at + 1 + part, node: this.derive(node, directions) }]
        : [],
    );
    return [{ at: slot.at, node }, ...derivatives];
  }

  supportOf(nodes: readonly NodeId[]): Support {
    const support = new Set<number>();
    if (this.width === 1) {
      return support;
    }
    for (const leaf of leavesOf(this.g.graph, nodes)) {
      for (const [direction, tangent] of this.tangents.get(leaf.index)?.entries() ?? []) {
        if (tangent !== this.g.zero) {
          support.add(direction);
        }
      }
    }
    return support;
  }

  private isWanted(directions: readonly number[]): boolean {
    return directions.length === 1 || directions[1] < this.curved;
  }

  private derive(node: NodeId, directions: readonly number[]): NodeId {
    if (!this.isWanted(directions)) {
      return this.g.zero;
    }
    return directions.reduce((id, direction) => this.derivatives[direction](id), node);
  }

  private reserve(length: number): Slot {
    const at = this.size;
    this.size += length;
    return { at, width: length, node: this.read(at) };
  }

  private setJet({ at }: Slot, jet: readonly NodeId[]): void {
    const count = this.derivatives.length;
    this.jets.set(at, jet);
    this.tangents.set(at, jet.slice(1, 1 + count));
    if (this.parts.length === count) {
      return;
    }
    const second = (i: number, j: number): NodeId => (j > i ? second(j, i) : jet[1 + count + (i * (i + 1)) / 2 + j]);
    for (let i = 0; i < count; i++) {
      this.tangents.set(
        at + 1 + i,
        this.derivatives.map((_, j) => second(i, j)),
      );
    }
  }
}
