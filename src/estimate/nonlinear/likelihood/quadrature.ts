import { dot, logDeterminant, solveLower, solveUpper } from '../../../numerics/dense.ts';
import { symmetricEigen } from '../../../numerics/eigen.ts';
import { gaussHermite } from '../../../numerics/gauss-hermite.ts';
import { clear, copy, writeIdentity } from './buffers.ts';
import type { ClusterSite } from './cluster.ts';
import { type JointDensity, JointEvaluation } from './joint.ts';
import type { FoundMode } from './mode.ts';

/** The most nodes that one cluster's grid may have. */
export const MOST_NODES = 1_000_000;
export const NODE_LIMIT = 'the limit of 1,000,000 nodes for one subject';

/**
 * Third derivatives are second differences of the exact gradient, over this many posterior SDs. Under a solver the step
 * is the fourth root of its tolerance, if that is more, where its noise and the differences' own error balance.
 */
const SMOOTH_STEP = 0.01;

/** How far differences may miss the known curvature before one-sided ones are tried, and before none are used. */
const MISFIT = { smooth: 0.002, usable: 0.03 } as const;

/** Scratch space for clusters up to one size. */
class QuadratureBuffers {
  /** Two sites, since they are solved in pairs, and the standardised node of each. */
  readonly pair: readonly { latentClass: number; readonly point: Float64Array; readonly z: Float64Array }[];
  readonly centre: Float64Array;
  /** The gradients at one step and at two steps to either side of the centre. */
  readonly near: readonly Float64Array[];
  readonly far: readonly Float64Array[];
  readonly sum: Float64Array;
  readonly vector: Float64Array;
  readonly matrix: Float64Array;
  readonly axes: Float64Array;
  readonly values: Float64Array;

  constructor(q: number, size: number) {
    this.pair = [0, 1].map(() => ({ latentClass: 0, point: new Float64Array(size), z: new Float64Array(q) }));
    this.centre = new Float64Array(size);
    this.near = [0, 1].map(() => new Float64Array(size));
    this.far = [0, 1].map(() => new Float64Array(size));
    this.sum = new Float64Array(size);
    this.vector = new Float64Array(q);
    this.matrix = new Float64Array(q * q);
    this.axes = new Float64Array(q * q);
    this.values = new Float64Array(q);
  }
}

/**
 * Adaptive Gauss-Hermite quadrature (Pinheiro and Bates, 1995), of which Laplace's approximation is the case of one
 * node. With H = L L' the Hessian of the NLL g at the mode û, the nodes are û + L⁻ᵀ z. Each method gives what is to be
 * added to g(û), and adds its gradient by the cluster's point, the move of L included.
 */
export class Quadrature {
  private readonly joint: JointDensity;
  private readonly nodes: Float64Array;
  /** With the normal density divided out. */
  private readonly logWeights: Float64Array;
  private readonly density = new JointEvaluation();
  private scratch = new QuadratureBuffers(0, 0);

  constructor(joint: JointDensity, nodeCount: number) {
    const { nodes, weights } = gaussHermite(nodeCount);
    this.joint = joint;
    this.nodes = nodes;
    this.logWeights = weights.map((weight, at) => Math.log(weight) + (nodes[at] * nodes[at]) / 2);
  }

  /** The point is at the mode, where the joint NLL is `nll`. */
  correct(site: ClusterSite, nll: number, mode: FoundMode, gradient: Float64Array): number {
    const { cluster, latentClass, point } = site;
    const { factor } = mode;
    const q = cluster.effectCount;
    const size = q + cluster.parameters.length;
    if (q > this.scratch.vector.length || size > this.scratch.sum.length) {
      this.scratch = new QuadratureBuffers(q, size);
    }
    const { pair, centre, matrix, axes, values } = this.scratch;
    // Differences must be taken between solutions of one order, since a solver's steps depend on it.
    if (this.joint.structure.integrated) {
      this.joint.nll(cluster, latentClass, point, 1, this.density);
    }
    const atCentre = this.joint.structure.integrated ? this.density : mode.density;
    for (let k = 0; k < size; k++) {
      pair[0].point[k] = pair[1].point[k] = point[k];
      centre[k] = atCentre.gradient[k];
    }
    pair[0].latentClass = pair[1].latentClass = latentClass;
    writeIdentity(matrix, q);
    const fromNodes = this.nodes.length > 1 ? this.sumNodes(site, nll, factor, gradient) : 0;
    symmetricEigen(matrix, q, values, axes);
    for (let axis = 0; axis < q; axis++) {
      solveUpper(factor, q, axes, axis * q);
      if (!this.addCurvatureGradient(site, axis, gradient)) {
        return Number.NaN;
      }
    }
    return fromNodes + logDeterminant(factor, q) / 2;
  }

  /**
   * A change dH changes the result by ½ tr(N L⁻¹ dH L⁻ᵀ), where N = I − C, and C's lower triangle is the posterior mean
   * of z (L⁻¹ ∇g)'. This leaves N in the scratch matrix.
   */
  private sumNodes({ cluster, point }: ClusterSite, nll: number, factor: Float64Array, gradient: Float64Array): number {
    const { joint, nodes, logWeights } = this;
    const { pair, centre, sum, vector, matrix, axes: moments } = this.scratch;
    const q = cluster.effectCount;
    const size = q + cluster.parameters.length;
    clear(sum, size);
    clear(moments, q * q);
    let total = 0;
    const logFactors = [0, 0];
    const add = (side: number, nllAtNode: number): void => {
      const weight = Math.exp(logFactors[side] - nllAtNode);
      // Far nodes may lie where the model has no value, and the data no density.
      if (!(weight > 1e-300)) {
        return;
      }
      const { z } = pair[side];
      total += weight;
      for (let k = 0; k < size; k++) {
        sum[k] += weight * this.density.gradient[k];
      }
      for (let k = 0; k < q; k++) {
        vector[k] = weight * this.density.gradient[k];
      }
      solveLower(factor, q, vector);
      for (let a = 0; a < q; a++) {
        for (let b = 0; b <= a; b++) {
          moments[a * q + b] += z[a] * vector[b];
        }
      }
    };
    for (let node = 0, count = nodes.length ** q; node < count; node++) {
      const side = node % 2;
      const { z, point: moved } = pair[side];
      logFactors[side] = nll;
      for (let k = 0, rest = node; k < q; k++, rest = (rest / nodes.length) | 0) {
        vector[k] = z[k] = nodes[rest % nodes.length];
        logFactors[side] += logWeights[rest % nodes.length];
      }
      solveUpper(factor, q, vector);
      for (let k = 0; k < q; k++) {
        moved[k] = point[k] + vector[k];
      }
      if (side === 1 || node === count - 1) {
        joint.nlls(cluster, side === 1 ? pair : [pair[0]], 1, this.density, add);
      }
    }
    for (let k = 0; k < size; k++) {
      gradient[k] += sum[k] / total - centre[k];
    }
    for (let a = 0; a < q; a++) {
      for (let b = 0; b <= a; b++) {
        matrix[b * q + a] = matrix[a * q + b] -= moments[a * q + b] / total;
      }
    }
    return -Math.log(total);
  }

  /** Adds ½ λ ∇(v' H v) for one of N's eigenvalues λ and the direction v that goes with it. */
  private addCurvatureGradient(site: ClusterSite, axis: number, gradient: Float64Array): boolean {
    const { joint } = this;
    const { centre, near, far, axes, values } = this.scratch;
    const { cluster } = site;
    const q = cluster.effectCount;
    const step = Math.max(SMOOTH_STEP, joint.structure.integrated ? joint.plan.tolerances.relative ** 0.25 : 0);
    const along = (gradientThere: Float64Array): number => dot(axes, gradientThere, q, axis * q);
    if (!this.gradientsBeside(site, axis, step, near)) {
      return false;
    }
    // v' H v is 1, unless the differences straddle a breakpoint, across which they mean nothing.
    let misfit = Math.abs((along(near[1]) - along(near[0])) / (2 * step) - 1);
    let [first, middle, last] = [near[0], centre, near[1]];
    const straddles = joint.structure.hasBreakpoints && misfit > MISFIT.smooth;
    if (straddles && this.gradientsBeside(site, axis, 2 * step, far)) {
      for (const side of [0, 1]) {
        const curvature = (4 * along(near[side]) - along(far[side]) - 3 * along(centre)) / (2 * step * (2 * side - 1));
        if (Math.abs(curvature - 1) < misfit) {
          misfit = Math.abs(curvature - 1);
          [first, middle, last] = [centre, near[side], far[side]];
        }
      }
    }
    if (joint.structure.hasBreakpoints && misfit > MISFIT.usable) {
      return true;
    }
    for (let k = 0; k < q + cluster.parameters.length; k++) {
      gradient[k] += (values[axis] * (first[k] - 2 * middle[k] + last[k])) / (2 * step * step);
    }
    return true;
  }

  /** Writes the gradients a step back along an axis, and a step forth. False where the model has no value. */
  private gradientsBeside(
    { cluster, point }: ClusterSite,
    axis: number,
    step: number,
    into: readonly Float64Array[],
  ): boolean {
    const { pair, axes } = this.scratch;
    const q = cluster.effectCount;
    for (let k = 0; k < q; k++) {
      pair[0].point[k] = point[k] - step * axes[axis * q + k];
      pair[1].point[k] = point[k] + step * axes[axis * q + k];
    }
    let finite = true;
    this.joint.nlls(cluster, pair, 1, this.density, (side, nll) => {
      finite &&= Number.isFinite(nll);
      copy(this.density.gradient, into[side], q + cluster.parameters.length);
    });
    return finite;
  }
}
