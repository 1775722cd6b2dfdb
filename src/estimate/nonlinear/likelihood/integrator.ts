import { cholesky, choleskyInverse, choleskySolve, dot, logDeterminant } from '../../../numerics/dense.ts';
import type { Approximation } from '../plan.ts';
import { clear, copy, EMPTY, withRoom } from './buffers.ts';
import type { Cluster, ClusterSite } from './cluster.ts';
import { FirstOrder } from './first-order.ts';
import { ExpectedInformation, isContinuous } from './information.ts';
import { type JointDensity, type JointEvaluation, SCORING } from './joint.ts';
import { type FoundMode, ModeFinder } from './mode.ts';
import { ModeSearch } from './mode-search.ts';
import { Quadrature } from './quadrature.ts';

export const LAPLACE: Approximation = { informationFor: 'none', nodes: 1 };
export const FOCEI: Approximation = { informationFor: 'uncensored', nodes: 1 };
/** FOCEI, extended to censored values. It is quicker there, and never near singular, so it serves as a start. */
export const EXPECTED_INFORMATION: Approximation = { informationFor: 'continuous', nodes: 1 };

export const FIRST_ORDER: Approximation = { ...FOCEI, atZero: true };

/** In posterior SDs: how near scoring takes a mode at best, and how near before it may be given up as slow. */
const SCORING_TOLERANCE = 3e-3;
const NEAR = 0.05;
const SLOW_CONTRACTION = 0.5;
/** The steps that a search for a mode has to come below its ceiling. */
const STEPS_ABOVE_CEILING = 5;

/** What integrating one cluster's effects out found, within one latent class. Its caller owns it, and may reuse it. */
export interface ClassIntegral {
  /** The marginal NLL's gradient by the cluster's parameters. */
  score: Float64Array;
  /** How the mode moves: a row for each of the cluster's parameters, and a column for each effect. */
  sensitivity: Float64Array;
  readonly mode: FoundMode;
}

/** The marginal NLL of one cluster in one latent class, with its exact gradient. */
export class EffectIntegrator {
  readonly modes: ModeFinder;
  readonly search: ModeSearch;
  private readonly scoring: ModeFinder;
  private readonly byScoring: FoundMode;
  private readonly information: ExpectedInformation;
  private readonly quadrature: Quadrature;
  private readonly firstOrder: FirstOrder;
  /** The gradient, by the cluster's point, of what the approximation adds to the joint NLL at the mode. */
  private correction = EMPTY;
  /** The expected information, and its inverse. */
  private matrix = EMPTY;
  private inverse = EMPTY;

  constructor(
    private readonly joint: JointDensity,
    private readonly approximation: Approximation,
  ) {
    this.information = new ExpectedInformation(joint);
    this.modes = new ModeFinder(joint, 2);
    this.scoring = new ModeFinder(joint, SCORING);
    this.byScoring = this.scoring.createResult();
    this.search = new ModeSearch(joint);
    this.firstOrder = new FirstOrder(joint);
    this.quadrature = new Quadrature(joint, approximation.nodes);
  }

  createResult(): ClassIntegral {
    return { score: EMPTY, sensitivity: EMPTY, mode: this.modes.createResult() };
  }

  /**
   * Starts from the point's effects, and leaves them at the mode. `tolerance` is the mode's, in posterior SDs. The NLL is
   * given as infinite if the search for the mode stays above the `ceiling`.
   */
  integrate(site: ClusterSite, tolerance: number, into: ClassIntegral, ceiling: number = Infinity): number {
    const { cluster, point } = site;
    const q = cluster.effectCount;
    const p = cluster.parameters.length;
    into.score = withRoom(into.score, p);
    into.sensitivity = withRoom(into.sensitivity, p * q);
    if (q === 0) {
      const nll = this.joint.nllAt(site, 1, into.mode.density);
      copy(into.mode.density.gradient, into.score, p);
      return nll;
    }
    if (this.approximation.atZero) {
      clear(into.sensitivity, p * q);
      return this.firstOrder.integrate(site, into.mode.density, into.score);
    }
    const atPoint = this.findMode(site, tolerance, into.mode, ceiling);
    if (!Number.isFinite(atPoint)) {
      return atPoint;
    }
    const { score, sensitivity, mode } = into;
    const { factor, step, onBreakpoint } = mode;
    const { gradient, hessian } = mode.density;
    // Only a sum over nodes is indifferent to what is left of the step to the mode.
    const summed = this.approximation.nodes > 1 && !this.joint.isExact(cluster);
    this.correction = withRoom(this.correction, q + p);
    const { correction } = this;
    for (let k = 0; k < q + p; k++) {
      correction[k] = summed && k < q ? gradient[k] : 0;
    }
    let nll = summed ? atPoint : atPoint + dot(gradient, step, q) / 2;
    for (let k = 0; k < p; k++) {
      score[k] = gradient[q + k];
      for (let a = 0; a < q; a++) {
        if (!summed) {
          score[k] += hessian[(q + k) * q + a] * step[a];
        }
        sensitivity[k * q + a] = -hessian[(q + k) * q + a];
      }
      choleskySolve(factor, q, sensitivity, k * q);
      if (onBreakpoint) {
        mode.breakpoint.follow(cluster, k, sensitivity, k * q);
      }
    }
    nll += this.takesInformation(cluster)
      ? this.correctByInformation(cluster, mode.density)
      : this.quadrature.correct(site, atPoint, mode, correction);
    for (let k = 0; k < p; k++) {
      score[k] += correction[q + k];
      for (let a = 0; a < q; a++) {
        score[k] += correction[a] * sensitivity[k * q + a];
      }
    }
    for (let a = 0; a < q; a++) {
      point[a] += step[a];
    }
    return nll + dot(correction, step, q);
  }

  private takesInformation(cluster: Cluster): boolean {
    const { informationFor } = this.approximation;
    const isChosen =
      informationFor === 'continuous' ? isContinuous(cluster) : informationFor === 'uncensored' && cluster.gaussian;
    return isChosen || this.joint.isExact(cluster);
  }

  private findMode(site: ClusterSite, tolerance: number, into: FoundMode, ceiling: number): number {
    const { modes } = this;
    const { cluster, latentClass, point } = site;
    let stepsAbove = 0;
    const isHopeless = (nll: number): boolean => nll > ceiling && ++stepsAbove > STEPS_ABOVE_CEILING;
    if (this.joint.isStepwise(cluster)) {
      this.approach(site, tolerance, isHopeless);
    }
    let nll = stepsAbove > STEPS_ABOVE_CEILING ? Number.NaN : modes.find(site, tolerance, into, isHopeless);
    if (stepsAbove > STEPS_ABOVE_CEILING) {
      return Infinity;
    }
    if (!Number.isFinite(nll) && point.subarray(0, cluster.effectCount).some(Boolean)) {
      point.fill(0, 0, cluster.effectCount);
      nll = modes.find(site, tolerance, into);
    }
    if (Number.isFinite(nll) || !this.joint.structure.hasBreakpoints) {
      return nll;
    }
    // A typical lag time may be past a sample that shows drug, which leaves no density but at shorter ones.
    const [best] = this.search.findModes(cluster, latentClass, point.fill(0, 0, cluster.effectCount));
    if (!best) {
      return nll;
    }
    point.set(best.effects);
    return modes.find(site, tolerance, into);
  }

  /** Under a solver, several steps of scoring take less time than one of Newton's, which then has little left to do. */
  private approach(site: ClusterSite, tolerance: number, isHopeless: (nll: number) => boolean): void {
    let [steps, last] = [0, Infinity];
    const isSlow = (nll: number, squaredLength: number): boolean => {
      const stalls = ++steps > 2 && squaredLength < NEAR ** 2 && squaredLength > SLOW_CONTRACTION ** 2 * last;
      last = squaredLength;
      return stalls || isHopeless(nll);
    };
    const nll = this.scoring.find(site, Math.max(tolerance, SCORING_TOLERANCE), this.byScoring, isSlow);
    for (let a = 0; a < site.cluster.effectCount && Number.isFinite(nll); a++) {
      site.point[a] += this.byScoring.step[a];
    }
  }

  private correctByInformation(cluster: Cluster, density: JointEvaluation): number {
    const q = cluster.effectCount;
    this.matrix = withRoom(this.matrix, q * q);
    this.inverse = withRoom(this.inverse, q * q);
    this.information.write(cluster, density, this.matrix);
    if (!cholesky(this.matrix, q)) {
      return Number.NaN;
    }
    choleskyInverse(this.matrix, q, this.inverse);
    this.information.addGradient(cluster, density, this.inverse, this.correction);
    return logDeterminant(this.matrix, q) / 2;
  }
}
