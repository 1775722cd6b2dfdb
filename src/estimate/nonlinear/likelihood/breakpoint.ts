import { choleskySolve, dot } from '../../../numerics/dense.ts';
import { SUFFICIENT_FALL } from '../../../numerics/newton.ts';
import { withRoom } from './buffers.ts';
import type { Cluster, ClusterSite } from './cluster.ts';
import type { JointDensity, JointEvaluation, SCORING } from './joint.ts';

/** The two sides of a breakpoint are looked at from this far apart, in SDs of the effects. */
const GAP = 1e-6;
const MOST_PROBES = 40;

/** A search from the effects `from`, where the NLL is `nll`, along at most `length` times `step`. */
export interface LineSearch {
  readonly site: ClusterSite;
  readonly from: Float64Array;
  readonly step: Float64Array;
  readonly length: number;
  readonly nll: number;
}

export interface LineEnd {
  readonly nll: number;
  readonly onBreakpoint: boolean;
}

export function moveAlong({ site, from, step }: LineSearch, length: number): void {
  for (let k = 0; k < site.cluster.effectCount; k++) {
    site.point[k] = from[k] + length * step[k];
  }
}

interface LinePoint {
  readonly length: number;
  readonly nll: number;
  readonly slope: number;
  readonly effects: Float64Array;
  readonly gradient: Float64Array;
}

/**
 * A jump in the gradient of a cluster's NLL, as where a lag time equals a sample's time. A mode often lies on one, and
 * Newton's method would zigzag across it for ever. There the NLL is the larger of two smooth ones, and at the mode a
 * mixture of their gradients is zero.
 */
export class Breakpoint {
  /** The far side's share in the last mixture. */
  farShare = 0;
  /** The far side's gradient less the near side's, by the whole point: the breakpoint's normal. */
  private normal: Float64Array = new Float64Array(0);
  /** H⁻¹ times its part by the effects. */
  private scaledNormal: Float64Array = new Float64Array(0);
  private sides: readonly [LinePoint, LinePoint] | undefined;

  constructor(
    private readonly joint: JointDensity,
    private readonly order: 2 | typeof SCORING,
    /** The owner's evaluation, which these methods fill. */
    private readonly density: JointEvaluation,
  ) {}

  /**
   * Seeks the lowest NLL along the line, by intersecting tangents. It leaves the point there
   * and the joint density evaluated at it. `onBreakpoint` says that the two sides have been kept, for `mixSides`.
   */
  searchLine(search: LineSearch): LineEnd | undefined {
    const { site, step, length, nll: start } = search;
    const { cluster, point } = site;
    const q = cluster.effectCount;
    const read = (at: number, nll: number): LinePoint => {
      const gradient = this.density.gradient.slice(0, q + cluster.parameters.length);
      return { length: at, nll, slope: dot(gradient, step, q), effects: point.slice(0, q), gradient };
    };
    const probe = (at: number): LinePoint => {
      moveAlong(search, at);
      return read(at, this.joint.nllAt(site, this.order, this.density));
    };
    const gap = GAP / Math.sqrt(dot(step, step, q));
    let low = read(0, start);
    const descent = low.slope;
    let high = probe(length);
    if (high.nll < start + SUFFICIENT_FALL * length * descent && !(high.slope > -descent)) {
      return { nll: high.nll, onBreakpoint: false };
    }
    for (let probes = 0, side = -1; high.length - low.length > 1.01 * gap; probes++) {
      if (probes === MOST_PROBES) {
        return undefined;
      }
      const width = high.length - low.length;
      const meeting = (high.nll - low.nll - high.slope * width) / (low.slope - high.slope);
      const isSound = high.slope > 0 && meeting > -gap && meeting < width + gap && probes % 8 !== 7;
      // Aiming a little past the breakpoint closes the bracket from the side that has not moved.
      const along = isSound ? Math.min(Math.max(meeting + (side * gap) / 2, gap / 2), width - gap / 2) : width / 2;
      const next = probe(low.length + along);
      if (next.nll < start && Math.abs(next.slope) < -0.1 * descent) {
        return { nll: next.nll, onBreakpoint: false };
      }
      side = next.slope < 0 && next.nll < low.nll + GAP ? 1 : -1;
      if (side > 0) {
        low = next;
      } else {
        high = next;
      }
    }
    const onBreakpoint = high.slope > 0 && high.nll < start + 1e-3;
    // The side with the gentler slope is likely to have the larger share in the mixture.
    this.sides = onBreakpoint && high.slope < -low.slope ? [high, low] : [low, high];
    return onBreakpoint || low.length > 0 ? { nll: probe(this.sides[0].length).nll, onBreakpoint } : undefined;
  }

  /**
   * Replaces the joint density's gradient with the shortest mixture of the two sides', so that a Newton step by `factor`
   * keeps to the breakpoint. False if that is one side's own, so that the step leaves it.
   */
  mixSides({ effectCount: q }: Cluster, factor: Float64Array): boolean {
    const [near, far] = this.sides as readonly [LinePoint, LinePoint];
    this.normal = far.gradient.map((slope, k) => slope - near.gradient[k]);
    this.scaledNormal = withRoom(this.scaledNormal, q);
    const { normal, scaledNormal } = this;
    scaledNormal.set(normal.subarray(0, q));
    choleskySolve(factor, q, scaledNormal);
    const share = -dot(near.gradient, scaledNormal, q) / dot(normal, scaledNormal, q);
    const held = share > 0 ? Math.min(share, 1) : 0;
    for (let k = 0; k < normal.length; k++) {
      this.density.gradient[k] = near.gradient[k] + held * normal[k];
    }
    this.farShare = held;
    return held === share;
  }

  /** Moves the point over to the far side, which becomes the near one, and evaluates the joint density there. */
  cross(site: ClusterSite): number {
    const [near, far] = this.sides as readonly [LinePoint, LinePoint];
    this.sides = [far, near];
    site.point.set(far.effects);
    return this.joint.nllAt(site, this.order, this.density);
  }

  /** Turns the mode's derivative by one of the cluster's parameters, from `at` in `rows`, so that it stays on the breakpoint. */
  follow({ effectCount: q }: Cluster, parameter: number, rows: Float64Array, at: number): void {
    const { normal, scaledNormal } = this;
    const off = (normal[q + parameter] + dot(normal, rows.subarray(at), q)) / dot(normal, scaledNormal, q);
    for (let k = 0; k < q; k++) {
      rows[at + k] -= off * scaledNormal[k];
    }
  }
}
