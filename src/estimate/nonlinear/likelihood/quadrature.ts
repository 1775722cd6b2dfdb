import { logDeterminant, solveLower, solveUpper } from '../../../numerics/dense.ts';
import { symmetricEigen } from '../../../numerics/eigen.ts';
import { gaussHermite } from '../../../numerics/gauss-hermite.ts';
import type { JointDensity } from './joint.ts';
import type { Unit } from './unit.ts';

/** For one unit. */
export const MOST_NODES = 1_000_000;

/**
 * Third derivatives are second differences of the exact gradient, over this many posterior SDs. Under a solver the step
 * is the fourth root of its tolerance, if that is more, where its noise and the differences' own error balance.
 */
const SMOOTH_STEP = 0.01;

/** Arrays for units of one size. */
class Scratch {
  readonly moved: Float64Array;
  readonly centre: Float64Array;
  readonly sum: Float64Array;
  readonly z: Float64Array;
  readonly vector: Float64Array;
  readonly matrix: Float64Array;
  readonly axes: Float64Array;
  readonly values: Float64Array;

  constructor(q: number, size: number) {
    this.moved = new Float64Array(size);
    this.centre = new Float64Array(size);
    this.sum = new Float64Array(size);
    this.z = new Float64Array(q);
    this.vector = new Float64Array(q);
    this.matrix = new Float64Array(q * q);
    this.axes = new Float64Array(q * q);
    this.values = new Float64Array(q);
  }
}

/**
 * Adaptive Gauss-Hermite quadrature (Pinheiro and Bates, 1995), of which Laplace's approximation is the case of one
 * node. With H = L L' the Hessian of the cost g at the mode û, the nodes are û + L⁻ᵀ z. Each method gives what is to be
 * added to g(û), and adds its gradient by the unit's point, the move of L included.
 */
export class Quadrature {
  private readonly joint: JointDensity;
  private readonly nodes: Float64Array;
  /** With the normal density divided out. */
  private readonly logWeights: Float64Array;
  private scratch = new Scratch(0, 0);

  constructor(joint: JointDensity, nodeCount: number) {
    const { nodes, weights } = gaussHermite(nodeCount);
    this.joint = joint;
    this.nodes = nodes;
    this.logWeights = weights.map((weight, at) => Math.log(weight) + (nodes[at] * nodes[at]) / 2);
  }

  /** The joint density must have been evaluated last at the point, where its cost was `cost`. */
  correct(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    cost: number,
    factor: Float64Array,
    gradient: Float64Array,
  ): number {
    const q = unit.effectCount;
    const size = q + unit.parameters.length;
    if (q > this.scratch.z.length || size > this.scratch.sum.length) this.scratch = new Scratch(q, size);
    const { moved, centre, matrix, axes, values } = this.scratch;
    // Differences must be taken between solutions of one order, since a solver's steps depend on it.
    if (this.joint.structure.integrated) this.joint.cost(unit, latentClass, point, 1);
    for (let k = 0; k < size; k++) {
      moved[k] = point[k];
      centre[k] = this.joint.gradient[k];
    }
    for (let k = 0; k < q * q; k++) matrix[k] = k % (q + 1) === 0 ? 1 : 0;
    const fromNodes = this.nodes.length > 1 ? this.sumNodes(unit, latentClass, point, cost, factor, gradient) : 0;
    symmetricEigen(matrix, q, values, axes);
    for (let axis = 0; axis < q; axis++) {
      solveUpper(factor, q, axes, axis * q);
      if (!this.addCurvatureGradient(unit, latentClass, point, axis, gradient)) return Number.NaN;
    }
    return fromNodes + logDeterminant(factor, q) / 2;
  }

  /**
   * A change dH changes the result by ½ tr(N L⁻¹ dH L⁻ᵀ), where N = I − C, and C's lower triangle is the posterior mean
   * of z (L⁻¹ ∇g)'. This leaves N in the scratch matrix.
   */
  private sumNodes(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    cost: number,
    factor: Float64Array,
    gradient: Float64Array,
  ): number {
    const { joint, nodes, logWeights } = this;
    const { moved, centre, sum, z, vector, matrix, axes: moments } = this.scratch;
    const q = unit.effectCount;
    const size = q + unit.parameters.length;
    for (let k = 0; k < size; k++) sum[k] = 0;
    for (let k = 0; k < q * q; k++) moments[k] = 0;
    let total = 0;
    for (let node = 0, count = nodes.length ** q; node < count; node++) {
      let logWeight = cost;
      for (let k = 0, rest = node; k < q; k++, rest = (rest / nodes.length) | 0) {
        vector[k] = z[k] = nodes[rest % nodes.length];
        logWeight += logWeights[rest % nodes.length];
      }
      solveUpper(factor, q, vector);
      for (let k = 0; k < q; k++) moved[k] = point[k] + vector[k];
      const weight = Math.exp(logWeight - joint.cost(unit, latentClass, moved, 1));
      // Far nodes may lie where the model has no value, and the data no density.
      if (!(weight > 1e-300)) continue;
      total += weight;
      for (let k = 0; k < size; k++) sum[k] += weight * joint.gradient[k];
      for (let k = 0; k < q; k++) vector[k] = weight * joint.gradient[k];
      solveLower(factor, q, vector);
      for (let a = 0; a < q; a++) for (let b = 0; b <= a; b++) moments[a * q + b] += z[a] * vector[b];
    }
    for (let k = 0; k < size; k++) gradient[k] += sum[k] / total - centre[k];
    for (let a = 0; a < q; a++) {
      for (let b = 0; b <= a; b++) matrix[b * q + a] = matrix[a * q + b] -= moments[a * q + b] / total;
    }
    return -Math.log(total);
  }

  /** Adds ½ λ ∇(v' H v) for one of N's eigenvalues λ and the direction v that goes with it. */
  private addCurvatureGradient(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    axis: number,
    gradient: Float64Array,
  ): boolean {
    const { joint } = this;
    const { moved, centre, sum, axes, values } = this.scratch;
    const q = unit.effectCount;
    const step = Math.max(SMOOTH_STEP, joint.structure.integrated ? joint.plan.tolerances.relative ** 0.25 : 0);
    const size = q + unit.parameters.length;
    for (let k = 0; k < size; k++) sum[k] = -2 * centre[k];
    let curvature = 0;
    for (let side = -1; side <= 1; side += 2) {
      for (let k = 0; k < q; k++) moved[k] = point[k] + side * step * axes[axis * q + k];
      if (!Number.isFinite(joint.cost(unit, latentClass, moved, 1))) return false;
      for (let k = 0; k < size; k++) sum[k] += joint.gradient[k];
      for (let k = 0; k < q; k++) curvature += (side * axes[axis * q + k] * joint.gradient[k]) / (2 * step);
    }
    // v' H v is 1, unless the differences straddle a kink, across which they mean nothing.
    if (joint.structure.kinked && Math.abs(curvature - 1) > 0.01) return true;
    for (let k = 0; k < size; k++) gradient[k] += (values[axis] * sum[k]) / (2 * step * step);
    return true;
  }
}
