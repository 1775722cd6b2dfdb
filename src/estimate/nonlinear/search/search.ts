import { dot } from '../../../numerics/dense.ts';
import { minimize, type Objective } from '../../../numerics/minimize.ts';
import { FAILURES } from '../../failures.ts';
import { type Monitor, UNMONITORED } from '../../monitor.ts';
import { type Estimates, failure } from '../estimates.ts';
import { writeIdentity } from '../likelihood/buffers.ts';
import { type MarginalLikelihood, MODE_TOLERANCE } from '../likelihood/marginal.ts';
import type { MarginalEvaluation } from '../likelihood/marginal-evaluation.ts';
import { type Basis, combine, distanceToGo } from './basis.ts';
import { type Curvature, measureCurvature, newtonStep } from './curvature.ts';
import { isOnPlateau, offPlateau, offSaddle, offStair } from './escape.ts';
import { findUnidentified } from './identify.ts';
import { estimateBasis } from './information.ts';
import { descendByLeastSquares, isLeastSquares } from './least-squares.ts';
import { type Neighbour, neighbouringStarts } from './neighbours.ts';
import { summarise } from './summarise.ts';
import { Surface } from './surface.ts';

/** These are falls in NLL that a quadratic model still promises. One of f is √(2f) standard errors from the maximum. */
const PROMISED = {
  /** Where the quasi-Newton search hands over to a step with the measured Hessian. */
  search: 2e-5,
  /** Where that Hessian is near enough to the one at the maximum. */
  converged: 2e-4,
  /** The same, where breakpoints or a solver's noise let no search get further. */
  rough: 2e-2,
  /** For a parameter that is as good as on its boundary. */
  fold: 1e-4,
} as const;

/** A downward curve so gentle that it takes this many spans of a coordinate to show is the edge of a plateau. */
const PLATEAU = 5;
const MOST_ROUNDS = 12;
/** A search is far from the maximum by this `distance`, in standard errors, but for no more than so many `steps`. */
const FAR = { distance: 3, steps: 8 } as const;
/** A step is along a straight slope if the NLL falls by this share of what its gradient alone promised. */
const STRAIGHT = 0.85;
const MOST_MODE_SEARCHES = 5;
/** In standard errors. A move this short tells nothing but noise. */
const NEGLIGIBLE = 1e-5;

interface SearchOptions {
  readonly monitor?: Monitor;
  /** An evaluation near the start, whose modes are followed. The search moves it along. By default modes start from zero. */
  readonly anchor?: MarginalEvaluation;
}

/** One maximisation of a likelihood, from one start. */
export class Search {
  /** Once it has concluded at a maximum: the values from which another search might find a higher one. */
  neighbours: readonly Neighbour[] = [];
  /** The NLL as the surface gives it, without jumps. */
  private level: number;
  private point: Float64Array;
  private gradient: Float64Array;
  private modeSearches = 0;
  /** Whether the curve has come to pass through the data. */
  private isExact = false;
  private readonly surface: Surface;

  constructor(
    likelihood: MarginalLikelihood,
    start: Float64Array,
    active: readonly number[],
    { monitor = UNMONITORED, anchor = likelihood.createEvaluation() }: SearchOptions = {},
  ) {
    this.surface = new Surface(likelihood, monitor.beginPath(start, active), active, anchor);
    this.point = this.surface.coordinates.start();
    this.gradient = new Float64Array(active.length);
    this.level = this.surface.settle(this.point, this.gradient);
  }

  get nll(): number {
    return this.level + this.surface.jumps;
  }

  get values(): Float64Array {
    return this.surface.values(this.point);
  }

  get anchor(): MarginalEvaluation {
    return this.surface.anchor;
  }

  /** Moves every cluster to its best mode, in place of the one that was followed. */
  toBestModes(): this {
    if (Number.isNaN(this.level)) {
      return this;
    }
    this.surface.likelihood.evaluateAtBestModes(this.values, this.values, { into: this.anchor });
    this.settle();
    return this;
  }

  /** Goes downhill until less than `tolerance` is promised. It judges nothing. */
  descend(tolerance: number = PROMISED.search, measured?: Basis): this {
    if (this.point.length === 0 || Number.isNaN(this.level)) {
      return this;
    }
    if (isLeastSquares(this.surface) && !measured) {
      const descent = descendByLeastSquares(this.surface, this.point, tolerance);
      [this.point, this.gradient, this.level] = [descent.point, descent.gradient, descent.value];
      this.isExact = descent.end === 'exact';
      if (descent.end !== 'stalled') {
        return this;
      }
    }
    for (let burst = 0, stretch = 1; !this.surface.isSpent; burst++) {
      const basis = burst === 0 && measured ? measured : this.estimateBasis();
      if (!basis) {
        break;
      }
      const distance = distanceToGo(basis, this.gradient);
      if (measured || burst >= FAR.steps || distance < FAR.distance) {
        const most = 10 + 2 * this.point.length;
        if (this.takeQuasiNewtonSteps(basis, tolerance, most) < most) {
          break;
        }
        continue;
      }
      // Far from the maximum the information changes faster than updates can follow, so it is estimated at each step.
      // The scores overstate it there, so steps are stretched while the NLL falls along them as if it were straight.
      const before = this.level;
      const stretched = basis.map((direction) => combine([direction], [Math.sqrt(stretch)]));
      if (this.takeQuasiNewtonSteps(stretched, tolerance, 1) === 0) {
        break;
      }
      stretch = before - this.level > STRAIGHT * stretch * distance ** 2 ? 2 * stretch : Math.max(1, stretch / 2);
    }
    return this;
  }

  /** Goes on until the gradient and the measured curvature show a maximum, or gives the reason why they do not. */
  conclude(): Estimates {
    const { surface } = this;
    if (Number.isNaN(this.settle())) {
      return this.fail(FAILURES.notFinite);
    }
    this.improveModes();
    let rough = false;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      if (this.isExact) {
        return this.fail(FAILURES.exact);
      }
      const before = this.settle();
      if (Number.isNaN(before)) {
        break;
      }
      const curvature = measureCurvature(surface, this.point, this.gradient, rough ? 'rough' : 'fine');
      if (!curvature) {
        return this.fail(FAILURES.atEdge);
      }
      const step = newtonStep(curvature, this.gradient);
      const promised = -dot(step, this.gradient) / 2;
      if (!surface.isSpent && this.moveTo(offSaddle(surface, this.point, this.level, this.gradient, curvature))) {
        continue;
      }
      const isShortOfMaximum = promised > (rough ? PROMISED.rough : PROMISED.converged);
      const isAtSaddle = curvature.downward.some(({ reach }) => reach < PLATEAU);
      if (isShortOfMaximum || isAtSaddle) {
        this.descend(PROMISED.search / 100, curvature.basis);
        const worthwhileFall = Math.min(Math.max(promised, PROMISED.converged) / 10, PROMISED.rough);
        if (before - this.level > worthwhileFall && !surface.isSpent) {
          continue;
        }
        if (rough) {
          return this.fail(FAILURES.noMaximum);
        }
        rough = true;
      } else if (!this.pinFolds(curvature, this.takeIfNoWorse(step))) {
        // Near a ridge that curves, the curvature along it is only as small as the gradient across it.
        const isStillFalling = promised > 1e-11 && before - this.level > promised / 2;
        if (curvature.doubtful && isStillFalling && round < MOST_ROUNDS / 2) {
          continue;
        }
        if (this.improveModes()) {
          continue;
        }
        const unidentified = findUnidentified(surface, this.point, this.level, curvature);
        if (round < MOST_ROUNDS / 2 && this.moveTo(offPlateau(surface, this.point, this.level, unidentified))) {
          continue;
        }
        if (this.moveTo(offStair(surface, this.point, this.level, curvature))) {
          continue;
        }
        if (isOnPlateau(surface, unidentified, curvature)) {
          return this.fail(FAILURES.plateau);
        }
        const estimates = summarise(surface, this.point, this.finalNll(), curvature, unidentified.entries);
        this.neighbours = neighbouringStarts(surface, this.point, curvature, estimates);
        return estimates;
      }
    }
    return this.fail(FAILURES.unsettled);
  }

  /** Which side of a breakpoint a followed mode lies on can depend on the path, so such an NLL is worked out afresh. */
  private finalNll(): number {
    const { likelihood } = this.surface;
    if (!likelihood.joint.structure.hasBreakpoints) {
      return this.nll;
    }
    return likelihood.evaluateAtBestModes(this.values, this.values, { into: this.anchor });
  }

  private fail(reason: string): Estimates {
    return failure(reason, this.values, this.nll, this.surface.coordinates.active);
  }

  private settle(): number {
    this.level = this.surface.settle(this.point, this.gradient, MODE_TOLERANCE.tight);
    return this.level;
  }

  /** Goes on downhill if some cluster has a better mode than the one that was followed, and says whether one had. */
  improveModes(): boolean {
    if (!this.surface.likelihood.improveModes(this.anchor)) {
      return false;
    }
    if (this.modeSearches++ < MOST_MODE_SEARCHES) {
      return this.moveTo(this.point);
    }
    // The maximum is where a cluster's two modes are equally good, and each of them leads to the side of the other.
    this.settle();
    return false;
  }

  private estimateBasis(): Basis | undefined {
    const { surface, point, gradient } = this;
    surface.settle(point, gradient);
    return estimateBasis(surface, point, gradient);
  }

  /** Steps in the coordinates z of point + Σ z basis, in which the information starts as the identity. Gives their number. */
  private takeQuasiNewtonSteps(basis: Basis, tolerance: number, maxIterations: number): number {
    const { surface, point: origin } = this;
    const n = origin.length;
    const best = { z: new Float64Array(n), level: Infinity };
    const lengthOf = (z: Float64Array): number => surface.lengthOf(combine(basis, z), combine(basis, best.z, origin));
    const objective: Objective = (z, byZ) => {
      const move = z.map((entry, k) => entry - best.z[k]);
      const distance = Math.max(Math.hypot(...move), lengthOf(move));
      if (distance > 0 && distance < NEGLIGIBLE) {
        return Number.NaN;
      }
      const nll = surface.explore(combine(basis, z, origin), this.gradient);
      if (nll < best.level) {
        [best.z, best.level] = [z.slice(), nll];
      }
      for (let k = 0; k < n; k++) {
        byZ[k] = dot(basis[k], this.gradient);
      }
      return nll;
    };
    const curvature = (_: Float64Array, hessian: Float64Array): void => writeIdentity(hessian, n);
    const { iterations } = minimize(objective, new Float64Array(n), { curvature, lengthOf, tolerance, maxIterations });
    [this.point, this.level] = [combine(basis, best.z, origin), best.level];
    return iterations;
  }

  /** Gives what is left of the step: all of it if it was not taken. */
  private takeIfNoWorse(step: Float64Array): Float64Array {
    const moved = this.point.map((x, k) => x + step[k]);
    const gradient = new Float64Array(step.length);
    const probed = this.surface.likelihood.createEvaluation();
    const nll = this.surface.probe(moved, gradient, probed);
    if (!(nll <= this.level + 1e-6)) {
      return step;
    }
    this.surface.stepTo(probed);
    [this.point, this.gradient, this.level] = [moved, gradient, nll];
    return step.fill(0);
  }

  /** Goes on downhill from a point, if there is one. */
  private moveTo(point: Float64Array | undefined): boolean {
    if (!point) {
      return false;
    }
    this.point = point;
    this.settle();
    this.descend();
    return true;
  }

  /** Takes the parameters that have come to rest on a boundary out of the search. */
  private pinFolds({ diagonal }: Curvature, step: Float64Array): boolean {
    const { surface, point } = this;
    const n = point.length;
    const gradient = new Float64Array(n);
    const entries = Array.from(point.keys()).filter((k) => {
      const fold = surface.axis(k).foldNear(point[k]);
      const distance = Math.abs(point[k] + step[k] - fold);
      const isNearFold = distance < 0.5 && diagonal[k] > 0 && diagonal[k] * distance * distance < 2 * PROMISED.fold;
      if (!isNearFold) {
        return false;
      }
      return surface.probe(point.with(k, fold), gradient) < this.level + PROMISED.fold;
    });
    if (entries.length === 0) {
      return false;
    }
    this.point = surface.pin(point, entries);
    this.gradient = new Float64Array(this.point.length);
    return true;
  }
}
