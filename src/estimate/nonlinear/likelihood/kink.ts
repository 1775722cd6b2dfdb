import { choleskySolve, dot } from '../../../numerics/dense.ts';
import { type JointDensity, type SCORING, withRoom } from './joint.ts';
import type { Unit } from './unit.ts';

/** The two sides of a kink are looked at from this far apart, in SDs of the effects. */
const GAP = 1e-6;
const MOST_PROBES = 40;

interface Probe {
  readonly length: number;
  readonly cost: number;
  readonly slope: number;
  readonly effects: Float64Array;
  readonly gradient: Float64Array;
}

/**
 * A crease in a unit's cost, as where a lag time equals a sample's time. A mode often lies on one, and Newton's method
 * would zigzag across it for ever. There the cost is the larger of two smooth ones, and at the mode a mixture of their
 * gradients is zero.
 */
export class Kink {
  /** The far side's share in the last mixture. */
  farShare = 0;
  private readonly joint: JointDensity;
  private readonly order: 2 | typeof SCORING;
  /** The far side's gradient less the near side's, by the whole point: the kink's normal. */
  private normal: Float64Array = new Float64Array(0);
  /** H⁻¹ times its part by the effects. */
  private scaledNormal: Float64Array = new Float64Array(0);
  private sides: readonly [Probe, Probe] | undefined;

  constructor(joint: JointDensity, order: 2 | typeof SCORING) {
    this.order = order;
    this.joint = joint;
  }

  /**
   * Seeks the lowest cost from `from` along `step`, up to `length`, by intersecting tangents. It leaves the point there
   * and the joint density evaluated at it. `onKink` says that the two sides have been kept, for `mixSides`.
   */
  searchLine(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    { from, step, length }: { readonly from: Float64Array; readonly step: Float64Array; readonly length: number },
    start: number,
  ): { cost: number; onKink: boolean } | undefined {
    const { joint } = this;
    const q = unit.effectCount;
    const read = (at: number, cost: number): Probe => {
      const gradient = joint.gradient.slice(0, q + unit.parameters.length);
      return { length: at, cost, slope: dot(gradient, step, q), effects: point.slice(0, q), gradient };
    };
    const probe = (at: number): Probe => {
      for (let k = 0; k < q; k++) {
        point[k] = from[k] + at * step[k];
      }
      return read(at, joint.cost(unit, latentClass, point, this.order));
    };
    const gap = GAP / Math.sqrt(dot(step, step, q));
    let low = read(0, start);
    const descent = low.slope;
    let high = probe(length);
    if (high.cost < start + 1e-4 * length * descent && !(high.slope > -descent)) {
      return { cost: high.cost, onKink: false };
    }
    for (let probes = 0, side = -1; high.length - low.length > 1.01 * gap; probes++) {
      if (probes === MOST_PROBES) {
        return undefined;
      }
      const width = high.length - low.length;
      const meeting = (high.cost - low.cost - high.slope * width) / (low.slope - high.slope);
      const isSound = high.slope > 0 && meeting > -gap && meeting < width + gap && probes % 8 !== 7;
      // Aiming a little past the kink closes the bracket from the side that has not moved.
      const along = isSound ? Math.min(Math.max(meeting + (side * gap) / 2, gap / 2), width - gap / 2) : width / 2;
      const next = probe(low.length + along);
      if (next.cost < start && Math.abs(next.slope) < -0.1 * descent) {
        return { cost: next.cost, onKink: false };
      }
      side = next.slope < 0 && next.cost < low.cost + GAP ? 1 : -1;
      if (side > 0) {
        low = next;
      } else {
        high = next;
      }
    }
    const onKink = high.slope > 0 && high.cost < start + 1e-3;
    // The side with the gentler slope is likely to have the larger share in the mixture.
    this.sides = onKink && high.slope < -low.slope ? [high, low] : [low, high];
    return onKink || low.length > 0 ? { cost: probe(this.sides[0].length).cost, onKink } : undefined;
  }

  /**
   * Replaces the joint density's gradient with the shortest mixture of the two sides', so that a Newton step by `factor`
   * keeps to the kink. False if that is one side's own, so that the step leaves it.
   */
  mixSides({ effectCount: q }: Unit, factor: Float64Array): boolean {
    const [near, far] = this.sides as readonly [Probe, Probe];
    this.normal = far.gradient.map((slope, k) => slope - near.gradient[k]);
    this.scaledNormal = withRoom(this.scaledNormal, q);
    const { normal, scaledNormal } = this;
    scaledNormal.set(normal.subarray(0, q));
    choleskySolve(factor, q, scaledNormal);
    const share = -dot(near.gradient, scaledNormal, q) / dot(normal, scaledNormal, q);
    const held = share > 0 ? Math.min(share, 1) : 0;
    for (let k = 0; k < normal.length; k++) {
      this.joint.gradient[k] = near.gradient[k] + held * normal[k];
    }
    this.farShare = held;
    return held === share;
  }

  /** Moves the point over to the far side, which becomes the near one, and evaluates the joint density there. */
  cross(unit: Unit, latentClass: number, point: Float64Array): number {
    const [near, far] = this.sides as readonly [Probe, Probe];
    this.sides = [far, near];
    point.set(far.effects);
    return this.joint.cost(unit, latentClass, point, this.order);
  }

  /** Turns the mode's derivative by one of the unit's parameters, from `at` in `rows`, so that it stays on the kink. */
  follow({ effectCount: q }: Unit, parameter: number, rows: Float64Array, at: number): void {
    const { normal, scaledNormal } = this;
    const off = (normal[q + parameter] + dot(normal, rows.subarray(at), q)) / dot(normal, scaledNormal, q);
    for (let k = 0; k < q; k++) {
      rows[at + k] -= off * scaledNormal[k];
    }
  }
}
