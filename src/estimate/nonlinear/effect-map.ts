import { leavesOf } from '../../model/ir/dependence.ts';
import { choleskyInverse } from '../../numerics/dense.ts';
import { type Scale, scaleSlope, toFree } from '../../numerics/scale.ts';
import type { Cluster } from './likelihood/cluster.ts';
import type { JointDensity } from './likelihood/joint.ts';

/** Where a cluster's effects lie at some values of its parameters, and how they go along as those change. */
export interface Following {
  readonly mode: Float64Array;
  /** A row for each of the cluster's parameters, and a column for each effect. */
  readonly sensitivity: Float64Array;
  /** For each effect: 1 keeps its size as its SD changes, and 0 keeps it in SDs. */
  readonly centring: Float64Array;
}

/** The share of each effect's variance that the data explain, from the Cholesky factor of their precision. */
export function explainedShares(factor: Float64Array, q: number): Float64Array {
  const covariance = new Float64Array(q * q);
  choleskyInverse(factor, q, covariance);
  return new Float64Array(q).map((_, effect) => Math.max(0, 1 - covariance[effect * (q + 1)]));
}

/** The place in the cluster's point of the one parameter that an effect's SD is a power of, and that power. */
function spreadOf(
  { parameterModel, plan }: JointDensity,
  cluster: Cluster,
  effect: number,
): { at: number; power: number } | undefined {
  const { idEffectCount: own, effects, sdNodes, free, graph } = parameterModel;
  const [leaf, another] = leavesOf(graph, [
    sdNodes[effect < own ? effect : own + ((effect - own) % (effects.length - own))],
  ]);
  const role = leaf && !another ? plan.model.parameters[free[leaf.index - effects.length]].role : undefined;
  if (role !== 'sd' && role !== 'variance') {
    return undefined;
  }
  return { at: cluster.timeCourses[0].variableOf[leaf.index], power: role === 'sd' ? 1 : 0.5 };
}

/**
 * A change of variables from a cluster's standardised effects u to offsets d that depend little on the parameters:
 * u = r^(−c) (û + S Δθ + d), where r is the effect's SD over its first value, c its centring, and parameters are on
 * the given `scales` in Δθ (Papaspiliopoulos, Roberts and Sköld, 2007). It leaves every integral over u as it is.
 */
export class EffectMap {
  private readonly mode: Float64Array;
  private readonly centrings: { effect: number; at: number; reference: number; exponent: number }[] = [];
  private readonly shears: { at: number; scale: Scale; reference: number; derivatives: Float64Array }[] = [];

  /** `origin` is the cluster's point at the values that `following` is for. */
  constructor(
    { joint, scales }: { joint: JointDensity; scales: readonly Scale[] },
    cluster: Cluster,
    origin: Float64Array,
    { mode, sensitivity, centring }: Following,
  ) {
    const q = cluster.effectCount;
    this.mode = mode;
    const spreads = Array.from(mode, (_, effect) => spreadOf(joint, cluster, effect));
    for (const [effect, spread] of spreads.entries()) {
      if (!spread || !(centring[effect] * origin[spread.at] > 0)) {
        continue;
      }
      this.centrings.push({
        effect,
        at: spread.at,
        reference: origin[spread.at],
        exponent: spread.power * centring[effect],
      });
    }
    for (const [k, row] of cluster.parameters.entries()) {
      const at = q + k;
      if (spreads.some((spread) => spread?.at === at)) {
        continue;
      }
      const scale = scales[row];
      const derivatives = sensitivity.slice(k * q, (k + 1) * q).map((entry) => entry * scaleSlope(scale, origin[at]));
      if (derivatives.some(Boolean)) {
        this.shears.push({ at, scale, reference: toFree(scale, origin[at]), derivatives });
      }
    }
  }

  /**
   * Turns the offsets in a cluster's point into its effects, and gives minus the logarithm of the Jacobian. `stretch`
   * gets r^(−c) for each effect that is centred.
   */
  place(point: Float64Array, stretch: Float64Array): number {
    const { mode } = this;
    for (let a = 0; a < mode.length; a++) {
      point[a] += mode[a];
    }
    for (const { at, scale, reference, derivatives } of this.shears) {
      const change = toFree(scale, point[at]) - reference;
      for (let a = 0; a < mode.length; a++) {
        point[a] += derivatives[a] * change;
      }
    }
    let nll = 0;
    for (const { effect, at, reference, exponent } of this.centrings) {
      const shrink = exponent * Math.log(point[at] / reference);
      stretch[effect] = Math.exp(-shrink);
      point[effect] *= stretch[effect];
      nll += shrink;
    }
    return nll;
  }

  /** Turns an NLL's gradient at a placed point, with its `stretch`, into that by offsets and parameters, Jacobian included. */
  pull(point: Float64Array, stretch: Float64Array, gradient: Float64Array): void {
    for (const { effect, at, exponent } of this.centrings) {
      gradient[at] += (exponent * (1 - gradient[effect] * point[effect])) / point[at];
      gradient[effect] *= stretch[effect];
    }
    for (const { at, scale, derivatives } of this.shears) {
      let along = 0;
      for (let a = 0; a < derivatives.length; a++) {
        along += derivatives[a] * gradient[a];
      }
      gradient[at] += along / scaleSlope(scale, point[at]);
    }
  }
}
