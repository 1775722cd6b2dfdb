import { cholesky } from '../../../numerics/dense.ts';
import { backtrackShare, SUFFICIENT_FALL, solveNewtonStep } from '../../../numerics/newton.ts';
import { ridgeCholesky } from '../../../numerics/ridge.ts';
import { Breakpoint, type LineEnd, type LineSearch, moveAlong } from './breakpoint.ts';
import { copy, EMPTY, withRoom } from './buffers.ts';
import type { Cluster, ClusterSite } from './cluster.ts';
import { ExpectedInformation, isContinuous } from './information.ts';
import { type JointDensity, JointEvaluation, SCORING } from './joint.ts';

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

/**
 * Where predictions are far above the data, the NLL of a proportional error is a straight slope, on which the information
 * gives short steps. So `after` some steps, one of this `squaredLength` that falls by this `share` of its slope doubles the next.
 */
const STRAIGHT = { after: 3, squaredLength: 0.1, share: 0.9 } as const;

/** Says whether to give up, given the NLL so far and the next step's squared length in posterior SDs. */
type FutilityTest = (nll: number, squaredLength: number) => boolean;

/** What a search for one mode found. Its caller owns it, and may reuse it. */
export interface FoundMode {
  /** The joint density where the search ended. */
  readonly density: JointEvaluation;
  /** The Cholesky factor of the NLL's Hessian by the effects, or of a stand-in where that is not definite. */
  factor: Float64Array;
  /** The rest of the way to the mode. It is too short to be worth an evaluation, so callers correct for it to first order. */
  step: Float64Array;
  /** Whether the mode is on a breakpoint. The density's gradient is then the mixture of the two sides' that is zero. */
  onBreakpoint: boolean;
  readonly breakpoint: Breakpoint;
}

/** Finds the mode of a cluster's effects that a start leads to: by Newton's method, or more cheaply by Fisher's scoring. */
export class ModeFinder {
  /** The effects at the start of the step under way. */
  private from = EMPTY;
  /** The gradient at `from`, which `applySecant` turns into its change over the step. */
  private gradientChange = EMPTY;
  /** The change in the gradient that the Hessian foretold. */
  private expectedChange = EMPTY;
  private readonly information: ExpectedInformation;

  constructor(
    private readonly joint: JointDensity,
    private readonly order: 2 | typeof SCORING,
  ) {
    this.information = new ExpectedInformation(joint);
  }

  createResult(): FoundMode {
    const density = new JointEvaluation();
    const breakpoint = new Breakpoint(this.joint, this.order, density);
    return { density, factor: EMPTY, step: EMPTY, onBreakpoint: false, breakpoint };
  }

  /**
   * Moves the point's effects to within `tolerance` posterior SDs of the mode, and gives the NLL there. The search
   * is given up, with NaN, once the next step `isFutile`.
   */
  find(site: ClusterSite, tolerance: number, into: FoundMode, isFutile?: FutilityTest): number {
    const nll = this.descend(site, tolerance, into, isFutile);
    if (!(into.onBreakpoint && into.breakpoint.farShare > 0.5 && Number.isFinite(nll))) {
      return nll;
    }
    // The two sides differ in curvature. That of the larger share counts, whichever side the search came from.
    const crossed = into.breakpoint.cross(site);
    return Number.isNaN(this.newtonStep(site.cluster, into)) ? Number.NaN : crossed;
  }

  private descend(site: ClusterSite, tolerance: number, into: FoundMode, isFutile?: FutilityTest): number {
    const { joint, order } = this;
    const { cluster, point } = site;
    const q = cluster.effectCount;
    into.factor = withRoom(into.factor, q * q);
    into.step = withRoom(into.step, q);
    this.from = withRoom(this.from, q);
    this.gradientChange = withRoom(this.gradientChange, q);
    this.expectedChange = withRoom(this.expectedChange, q);
    const { from, gradientChange } = this;
    const { step } = into;
    let nll = joint.nllAt(site, order, into.density);
    into.onBreakpoint = false;
    let radius = joint.structure.linear ? Infinity : FIRST_RADIUS;
    for (let steps = 0, trusted = 0, stretch = 1; Number.isFinite(nll); steps++) {
      if (steps > 0 && order === SCORING && !joint.structure.hasSharpBreakpoints && !into.onBreakpoint) {
        this.applySecant(q, point, into);
      }
      const squaredLength = this.newtonStep(cluster, into);
      if (Number.isNaN(squaredLength) || isFutile?.(nll, squaredLength)) {
        return Number.NaN;
      }
      if (squaredLength < tolerance * tolerance) {
        return nll;
      }
      const isSmoothHere: boolean = into.onBreakpoint || !joint.structure.hasBreakpoints;
      if (squaredLength < TRUSTED_STEP ** 2 && isSmoothHere && ++trusted > MOST_TRUSTED_STEPS) {
        return nll;
      }
      if (steps === MOST_STEPS) {
        break;
      }
      let length = stretch;
      for (let k = 0; k < q; k++) {
        from[k] = point[k];
        gradientChange[k] = into.density.gradient[k];
        length = Math.min(length, radius / Math.abs(step[k]));
      }
      if (length < stretch) {
        radius *= 2;
      }
      const mayCrossBreakpoint: boolean = !isSmoothHere && squaredLength < NEAR_BREAKPOINT ** 2;
      const search: LineSearch = { site, from, step, length, nll };
      const lower: LineEnd | undefined = mayCrossBreakpoint
        ? into.breakpoint.searchLine(search)
        : this.searchLine(search, squaredLength, into);
      into.onBreakpoint = lower?.onBreakpoint ?? false;
      if (lower === undefined) {
        // The NLL jumps here, or is too noisy to go on.
        copy(from, point, q);
        nll = joint.nllAt(site, order, into.density);
        break;
      }
      const isStraight =
        squaredLength > STRAIGHT.squaredLength && nll - lower.nll > STRAIGHT.share * length * squaredLength;
      stretch = isStraight && steps >= STRAIGHT.after ? 2 * stretch : 1;
      nll = lower.nll;
    }
    step.fill(0);
    into.breakpoint.farShare = 0;
    return nll;
  }

  /**
   * Scoring crawls where the information is far from the Hessian. After a short step, one update of Broyden, Fletcher,
   * Goldfarb and Shanno gives it the curvature that the step met.
   */
  private applySecant(q: number, point: Float64Array, into: FoundMode): void {
    const { from, gradientChange, expectedChange } = this;
    const { gradient, hessian } = into.density;
    let [met, expected] = [0, 0];
    for (let a = 0; a < q; a++) {
      gradientChange[a] = gradient[a] - gradientChange[a];
      expectedChange[a] = 0;
      for (let b = 0; b < q; b++) {
        expectedChange[a] += hessian[a * q + b] * (point[b] - from[b]);
      }
      met += gradientChange[a] * (point[a] - from[a]);
      expected += expectedChange[a] * (point[a] - from[a]);
    }
    if (!(expected < SECANT.longestStep ** 2 && met > SECANT.leastShare * expected && expected > 0)) {
      return;
    }
    for (let a = 0; a < q; a++) {
      for (let b = 0; b < q; b++) {
        hessian[a * q + b] +=
          (gradientChange[a] * gradientChange[b]) / met - (expectedChange[a] * expectedChange[b]) / expected;
      }
    }
  }

  /** Writes Newton's step, and gives its squared length in posterior SDs. */
  private newtonStep(cluster: Cluster, into: FoundMode): number {
    const { factor, step } = into;
    const { gradient, hessian } = into.density;
    const q = cluster.effectCount;
    copy(hessian, factor, q * q);
    if (!cholesky(factor, q) && !this.factorStandIn(cluster, into)) {
      return Number.NaN;
    }
    into.onBreakpoint &&= into.breakpoint.mixSides(cluster, factor);
    return solveNewtonStep(factor, q, gradient, step);
  }

  private factorStandIn(cluster: Cluster, into: FoundMode): boolean {
    const { factor } = into;
    const q = cluster.effectCount;
    if (this.order !== SCORING && isContinuous(cluster)) {
      this.information.write(cluster, into.density, factor);
      return cholesky(factor, q);
    }
    return ridgeCholesky(into.density.hessian, q, factor, { first: 1, growth: 4, limit: 1e12 }) >= 0;
  }

  /** Backtracks until the NLL falls by enough. */
  private searchLine(search: LineSearch, promisedFall: number, into: FoundMode): LineEnd | undefined {
    for (let attempt = 0, { length } = search; attempt < MOST_BACKTRACKS; attempt++) {
      moveAlong(search, length);
      const tried = this.joint.nllAt(search.site, this.order, into.density);
      const change = tried - search.nll;
      const isWithinNoise = promisedFall < TRUSTED_STEP ** 2 && change < TRUSTED_STEP ** 2;
      if (change < -SUFFICIENT_FALL * length * promisedFall || isWithinNoise) {
        return { nll: tried, onBreakpoint: false };
      }
      length *= backtrackShare(change, -length * promisedFall);
    }
    return undefined;
  }
}
