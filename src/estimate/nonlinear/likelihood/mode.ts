import { cholesky } from '../../../numerics/dense.ts';
import { backtrackShare, SUFFICIENT_FALL, solveNewtonStep } from '../../../numerics/newton.ts';
import { ridgeCholesky } from '../../../numerics/ridge.ts';
import { Breakpoint } from './breakpoint.ts';
import type { Cluster } from './cluster.ts';
import { ExpectedInformation, isContinuous } from './information.ts';
import { type JointDensity, SCORING, withRoom } from './joint.ts';

const MOST_STEPS = 60;
const MOST_BACKTRACKS = 12;
/** In SDs of the effects. It widens while steps succeed. */
const FIRST_RADIUS = 3;
/** A step this short, in posterior SDs, is taken on trust: the change in NLL may be below a solver's noise. */
const TRUSTED_STEP = 1e-2;
const MOST_TRUSTED_STEPS = 3;
/** In posterior SDs. A longer step is not worth ending exactly on a breakpoint. */
const NEAR_BREAKPOINT = 20;
/** The longest step, in posterior SDs, whose curvature is believed, and the least share of the expected one that it may have. */
const SECANT = { longestStep: 2, leastShare: 0.05 } as const;

/** Finds the mode of a cluster's effects that a start leads to: by Newton's method, or more cheaply by Fisher's scoring. */
export class ModeFinder {
  /** The Cholesky factor of the NLL's Hessian by the effects, or of a stand-in where that is not definite. */
  factor: Float64Array = new Float64Array(0);
  /** What is left to go. It is too short to be worth an evaluation, so callers correct for it to first order. */
  step: Float64Array = new Float64Array(0);
  /** Whether the mode is on a breakpoint. The joint density's gradient is then the mixture of the two sides' that is zero. */
  onBreakpoint = false;
  readonly breakpoint: Breakpoint;
  private from: Float64Array = new Float64Array(0);
  /** The gradient at `from`, and room for the secant's vectors. */
  private secant: Float64Array = new Float64Array(0);
  private readonly joint: JointDensity;
  private readonly information: ExpectedInformation;
  private readonly order: 2 | typeof SCORING;

  constructor(joint: JointDensity, order: 2 | typeof SCORING) {
    this.order = order;
    this.joint = joint;
    this.information = new ExpectedInformation(joint);
    this.breakpoint = new Breakpoint(joint, order);
  }

  /**
   * Moves the point's effects to within `tolerance` posterior SDs of the mode, and gives the NLL there. The joint
   * density is left evaluated at that point. The search is given up, with NaN, once the next step `isFutile`.
   */
  find(
    cluster: Cluster,
    latentClass: number,
    point: Float64Array,
    tolerance: number,
    isFutile?: (nll: number, squaredLength: number) => boolean,
  ): number {
    const nll = this.descend(cluster, latentClass, point, tolerance, isFutile);
    if (!(this.onBreakpoint && this.breakpoint.farShare > 0.5 && Number.isFinite(nll))) {
      return nll;
    }
    // The two sides differ in curvature. That of the larger share counts, whichever side the search came from.
    const crossed = this.breakpoint.cross(cluster, latentClass, point);
    return Number.isNaN(this.newtonStep(cluster)) ? Number.NaN : crossed;
  }

  private descend(
    cluster: Cluster,
    latentClass: number,
    point: Float64Array,
    tolerance: number,
    isFutile?: (nll: number, squaredLength: number) => boolean,
  ): number {
    const { joint, order } = this;
    const q = cluster.effectCount;
    this.factor = withRoom(this.factor, q * q);
    this.step = withRoom(this.step, q);
    this.from = withRoom(this.from, q);
    this.secant = withRoom(this.secant, 2 * q);
    const { step, from, secant } = this;
    let nll = joint.nll(cluster, latentClass, point, order);
    this.onBreakpoint = false;
    let radius = joint.structure.linear ? Infinity : FIRST_RADIUS;
    for (let steps = 0, trusted = 0; Number.isFinite(nll); steps++) {
      if (steps > 0 && order === SCORING && !joint.structure.hasSharpBreakpoints && !this.onBreakpoint) {
        this.applySecant(q, point);
      }
      const squaredLength = this.newtonStep(cluster);
      if (Number.isNaN(squaredLength) || isFutile?.(nll, squaredLength)) {
        return Number.NaN;
      }
      if (squaredLength < tolerance * tolerance) {
        return nll;
      }
      if (
        squaredLength < TRUSTED_STEP ** 2 &&
        (this.onBreakpoint || !joint.structure.hasBreakpoints) &&
        ++trusted > MOST_TRUSTED_STEPS
      ) {
        return nll;
      }
      if (steps === MOST_STEPS) {
        break;
      }
      let length = 1;
      for (let k = 0; k < q; k++) {
        from[k] = point[k];
        secant[k] = joint.gradient[k];
        length = Math.min(length, radius / Math.abs(step[k]));
      }
      if (length < 1) {
        radius *= 2;
      }
      const lower =
        joint.structure.hasBreakpoints && !this.onBreakpoint && squaredLength < NEAR_BREAKPOINT ** 2
          ? this.searchToBreakpoint(cluster, latentClass, point, nll, length)
          : this.searchLine(cluster, latentClass, point, nll, squaredLength, length);
      if (lower === undefined) {
        // The NLL jumps here, or is too noisy to go on.
        this.onBreakpoint = false;
        for (let k = 0; k < q; k++) {
          point[k] = from[k];
        }
        nll = joint.nll(cluster, latentClass, point, order);
        break;
      }
      nll = lower;
    }
    step.fill(0);
    this.breakpoint.farShare = 0;
    return nll;
  }

  /**
   * Scoring crawls where the information is far from the Hessian. After a short step, one update of Broyden, Fletcher,
   * Goldfarb and Shanno gives it the curvature that the step met.
   */
  private applySecant(q: number, point: Float64Array): void {
    const { from, secant } = this;
    const { gradient, hessian } = this.joint;
    let [met, expected] = [0, 0];
    for (let a = 0; a < q; a++) {
      secant[a] = gradient[a] - secant[a];
      secant[q + a] = 0;
      for (let b = 0; b < q; b++) {
        secant[q + a] += hessian[a * q + b] * (point[b] - from[b]);
      }
      met += secant[a] * (point[a] - from[a]);
      expected += secant[q + a] * (point[a] - from[a]);
    }
    if (!(expected < SECANT.longestStep ** 2 && met > SECANT.leastShare * expected && expected > 0)) {
      return;
    }
    for (let a = 0; a < q; a++) {
      for (let b = 0; b < q; b++) {
        hessian[a * q + b] += (secant[a] * secant[b]) / met - (secant[q + a] * secant[q + b]) / expected;
      }
    }
  }

  /** Gives the step's squared length in posterior SDs. */
  private newtonStep(cluster: Cluster): number {
    const { factor, step } = this;
    const { gradient, hessian } = this.joint;
    const q = cluster.effectCount;
    for (let k = 0; k < q * q; k++) {
      factor[k] = hessian[k];
    }
    if (!cholesky(factor, q) && !this.factorStandIn(cluster)) {
      return Number.NaN;
    }
    this.onBreakpoint &&= this.breakpoint.mixSides(cluster, factor);
    return solveNewtonStep(factor, q, gradient, step);
  }

  private factorStandIn(cluster: Cluster): boolean {
    const { factor } = this;
    const q = cluster.effectCount;
    if (this.order !== SCORING && isContinuous(cluster)) {
      this.information.write(cluster, factor);
      return cholesky(factor, q);
    }
    return ridgeCholesky(this.joint.hessian, q, factor, { first: 1, growth: 4, limit: 1e12 }) >= 0;
  }

  private searchToBreakpoint(
    cluster: Cluster,
    latentClass: number,
    point: Float64Array,
    nll: number,
    length: number,
  ): number | undefined {
    const found = this.breakpoint.searchLine(
      cluster,
      latentClass,
      point,
      { from: this.from, step: this.step, length },
      nll,
    );
    this.onBreakpoint = found?.onBreakpoint ?? false;
    return found?.nll;
  }

  private searchLine(
    cluster: Cluster,
    latentClass: number,
    point: Float64Array,
    nll: number,
    slope: number,
    firstLength: number,
  ): number | undefined {
    this.onBreakpoint = false;
    for (let attempt = 0, length = firstLength; attempt < MOST_BACKTRACKS; attempt++) {
      for (let k = 0; k < cluster.effectCount; k++) {
        point[k] = this.from[k] + length * this.step[k];
      }
      const tried = this.joint.nll(cluster, latentClass, point, this.order);
      const change = tried - nll;
      if (change < -SUFFICIENT_FALL * length * slope || (slope < TRUSTED_STEP ** 2 && change < TRUSTED_STEP ** 2)) {
        return tried;
      }
      length *= backtrackShare(change, -length * slope);
    }
    return undefined;
  }
}
