import { cholesky } from '../../../numerics/dense.ts';
import { backtrackShare, SUFFICIENT_FALL, solveNewtonStep } from '../../../numerics/newton.ts';
import { ridgeCholesky } from '../../../numerics/ridge.ts';
import { ExpectedInformation, isContinuous } from './information.ts';
import { type JointDensity, SCORING, withRoom } from './joint.ts';
import { Kink } from './kink.ts';
import type { Unit } from './unit.ts';

const MOST_STEPS = 60;
const MOST_BACKTRACKS = 12;
/** In SDs of the effects. It widens while steps succeed. */
const FIRST_RADIUS = 3;
/** A step this short, in posterior SDs, is taken on trust: the change in cost may be below a solver's noise. */
const TRUSTED_STEP = 1e-2;
const MOST_TRUSTED_STEPS = 3;
/** In posterior SDs. A longer step is not worth ending exactly on a kink. */
const NEAR_KINK = 20;
/** The longest step, in posterior SDs, whose curvature is believed, and the least share of the expected one that it may have. */
const SECANT = { longestStep: 2, leastShare: 0.05 } as const;

/** Finds the mode of a unit's effects that a start leads to: by Newton's method, or more cheaply by Fisher's scoring. */
export class ModeFinder {
  /** The Cholesky factor of the cost's Hessian by the effects, or of a stand-in where that is not definite. */
  factor: Float64Array = new Float64Array(0);
  /** What is left to go. It is too short to be worth an evaluation, so callers correct for it to first order. */
  step: Float64Array = new Float64Array(0);
  /** Whether the mode is on a kink. The joint density's gradient is then the mixture of the two sides' that is zero. */
  onKink = false;
  readonly kink: Kink;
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
    this.kink = new Kink(joint, order);
  }

  /**
   * Moves the point's effects to within `tolerance` posterior SDs of the mode, and gives the cost there. The joint
   * density is left evaluated at that point. The search is given up, with NaN, once the next step `isFutile`.
   */
  find(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    tolerance: number,
    isFutile?: (cost: number, squaredLength: number) => boolean,
  ): number {
    const cost = this.descend(unit, latentClass, point, tolerance, isFutile);
    if (!(this.onKink && this.kink.farShare > 0.5 && Number.isFinite(cost))) {
      return cost;
    }
    // The two sides differ in curvature. That of the larger share counts, whichever side the search came from.
    const crossed = this.kink.cross(unit, latentClass, point);
    return Number.isNaN(this.newtonStep(unit)) ? Number.NaN : crossed;
  }

  private descend(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    tolerance: number,
    isFutile?: (cost: number, squaredLength: number) => boolean,
  ): number {
    const { joint, order } = this;
    const q = unit.effectCount;
    this.factor = withRoom(this.factor, q * q);
    this.step = withRoom(this.step, q);
    this.from = withRoom(this.from, q);
    this.secant = withRoom(this.secant, 2 * q);
    const { step, from, secant } = this;
    let cost = joint.cost(unit, latentClass, point, order);
    this.onKink = false;
    let radius = joint.structure.linear ? Infinity : FIRST_RADIUS;
    for (let steps = 0, trusted = 0; Number.isFinite(cost); steps++) {
      if (steps > 0 && order === SCORING && !joint.structure.sharplyKinked && !this.onKink) {
        this.applySecant(q, point);
      }
      const squaredLength = this.newtonStep(unit);
      if (Number.isNaN(squaredLength) || isFutile?.(cost, squaredLength)) {
        return Number.NaN;
      }
      if (squaredLength < tolerance * tolerance) {
        return cost;
      }
      if (
        squaredLength < TRUSTED_STEP ** 2 &&
        (this.onKink || !joint.structure.kinked) &&
        ++trusted > MOST_TRUSTED_STEPS
      ) {
        return cost;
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
        joint.structure.kinked && !this.onKink && squaredLength < NEAR_KINK ** 2
          ? this.searchToKink(unit, latentClass, point, cost, length)
          : this.searchLine(unit, latentClass, point, cost, squaredLength, length);
      if (lower === undefined) {
        // The cost jumps here, or is too noisy to go on.
        this.onKink = false;
        for (let k = 0; k < q; k++) {
          point[k] = from[k];
        }
        cost = joint.cost(unit, latentClass, point, order);
        break;
      }
      cost = lower;
    }
    step.fill(0);
    this.kink.farShare = 0;
    return cost;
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
  private newtonStep(unit: Unit): number {
    const { factor, step } = this;
    const { gradient, hessian } = this.joint;
    const q = unit.effectCount;
    for (let k = 0; k < q * q; k++) {
      factor[k] = hessian[k];
    }
    if (!cholesky(factor, q) && !this.factorStandIn(unit)) {
      return Number.NaN;
    }
    this.onKink &&= this.kink.mixSides(unit, factor);
    return solveNewtonStep(factor, q, gradient, step);
  }

  private factorStandIn(unit: Unit): boolean {
    const { factor } = this;
    const q = unit.effectCount;
    if (this.order !== SCORING && isContinuous(unit)) {
      this.information.write(unit, factor);
      return cholesky(factor, q);
    }
    return ridgeCholesky(this.joint.hessian, q, factor, { first: 1, growth: 4, limit: 1e12 }) >= 0;
  }

  private searchToKink(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    cost: number,
    length: number,
  ): number | undefined {
    const found = this.kink.searchLine(unit, latentClass, point, { from: this.from, step: this.step, length }, cost);
    this.onKink = found?.onKink ?? false;
    return found?.cost;
  }

  private searchLine(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    cost: number,
    slope: number,
    firstLength: number,
  ): number | undefined {
    this.onKink = false;
    for (let attempt = 0, length = firstLength; attempt < MOST_BACKTRACKS; attempt++) {
      for (let k = 0; k < unit.effectCount; k++) {
        point[k] = this.from[k] + length * this.step[k];
      }
      const tried = this.joint.cost(unit, latentClass, point, this.order);
      const change = tried - cost;
      if (change < -SUFFICIENT_FALL * length * slope || (slope < TRUSTED_STEP ** 2 && change < TRUSTED_STEP ** 2)) {
        return tried;
      }
      length *= backtrackShare(change, -length * slope);
    }
    return undefined;
  }
}
