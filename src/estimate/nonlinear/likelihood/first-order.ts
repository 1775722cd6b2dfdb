import { cholesky, choleskyInverse, logDeterminant } from '../../../numerics/dense.ts';
import { solveNewtonStep } from '../../../numerics/newton.ts';
import { clear, copy, EMPTY, withRoom } from './buffers.ts';
import type { ClusterSite } from './cluster.ts';
import { ExpectedInformation } from './information.ts';
import { type JointDensity, type JointEvaluation, SCORING } from './joint.ts';

/** In SDs. The linearised model's mode only guides a search, and the model itself may have no value far out. */
const FURTHEST_MODE = 3;

/**
 * The first-order approximation: the exact marginal NLL of the model that is linearised in the effects at u = 0. The
 * model must have no interaction. With g the joint NLL, H the expected information and û = −H⁻¹ ∇g, all at u = 0,
 *
 *     nll   = g + ½ ûᵀ ∇g + ½ log det H
 *     d nll = dg + ûᵀ d∇g + ½ tr((H⁻¹ + û ûᵀ) dH)
 */
export class FirstOrder {
  private readonly information: ExpectedInformation;
  private factor = EMPTY;
  private weights = EMPTY;
  private mode = EMPTY;
  private gradient = EMPTY;

  constructor(private readonly joint: JointDensity) {
    this.information = new ExpectedInformation(joint);
  }

  /** Writes the NLL's gradient by the cluster's parameters to `score`, and leaves the point's effects at û. */
  integrate(site: ClusterSite, density: JointEvaluation, score: Float64Array): number {
    const { cluster, point } = site;
    const [q, p] = [cluster.effectCount, cluster.parameters.length];
    this.factor = withRoom(this.factor, q * q);
    this.weights = withRoom(this.weights, q * q);
    this.mode = withRoom(this.mode, q);
    this.gradient = withRoom(this.gradient, q + p);
    const { factor, weights, mode, gradient } = this;
    clear(point, q);
    // Only the gradient needs second derivatives, and scoring's stand-in for the Hessian is H itself.
    const atZero = this.joint.nllAt(site, p > 0 ? 2 : SCORING, density);
    if (!Number.isFinite(atZero)) {
      return atZero;
    }
    if (p > 0) {
      this.information.write(cluster, density, factor);
    } else {
      copy(density.hessian, factor, q * q);
    }
    if (!cholesky(factor, q)) {
      return Number.NaN;
    }
    const fall = solveNewtonStep(factor, q, density.gradient, mode);
    choleskyInverse(factor, q, weights);
    for (let a = 0; a < q; a++) {
      point[a] = Math.min(Math.max(mode[a], -FURTHEST_MODE), FURTHEST_MODE);
      for (let b = 0; b < q; b++) {
        weights[a * q + b] += mode[a] * mode[b];
      }
    }
    copy(density.gradient, gradient, q + p);
    if (p > 0) {
      this.information.addGradient(cluster, density, weights, gradient);
    }
    for (let k = 0; k < p; k++) {
      score[k] = gradient[q + k];
      for (let a = 0; a < q; a++) {
        score[k] += density.hessian[(q + k) * q + a] * mode[a];
      }
    }
    return atZero + (logDeterminant(factor, q) - fall) / 2;
  }
}
