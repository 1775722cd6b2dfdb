import { dot, multiply } from '../../../numerics/dense.ts';
import { minimize } from '../../../numerics/minimize.ts';
import { type Estimates, failure } from '../estimates.ts';
import { type MarginalLikelihood, MODE_TOLERANCE } from '../likelihood/marginal.ts';
import { type Curvature, measureCurvature } from './curvature.ts';
import { summarise } from './summarise.ts';
import { Surface } from './surface.ts';

export const NOT_FINITE = 'the likelihood cannot be computed at the starting values';

/** These are falls in cost that a quadratic model still promises. One of f is √(2f) standard errors from the maximum. */
const PROMISED = {
  /** Where the quasi-Newton search hands over to a step with the measured Hessian. */
  search: 2e-5,
  /** Where that Hessian is near enough to the one at the maximum. */
  converged: 2e-4,
  /** The same, where kinks or a solver's noise let no search get further. */
  rough: 2e-2,
  /** For a parameter that is as good as on its boundary. */
  fold: 1e-4,
} as const;

/** A downward curve so gentle that it takes this many units of a coordinate to show is the edge of a plateau. */
const PLATEAU = 5;
const MOST_ROUNDS = 12;
const SINGLE_STEPS = 3;
/** In standard errors. */
const NEAR = 3;

/** A definite estimate of the Hessian: from the units' scores, or `measured` by differences. */
interface Information {
  readonly matrix: Float64Array;
  readonly measured: boolean;
}

/** One maximisation of a likelihood, from one start. */
export class Search {
  /** The cost as the surface gives it, without jumps. */
  private level: number;
  private point: Float64Array;
  private gradient: Float64Array;
  /** The best guess at each coordinate's standard error, were all the others known. */
  private scales: Float64Array;
  private readonly surface: Surface;

  constructor(likelihood: MarginalLikelihood, start: Float64Array, active: readonly number[]) {
    this.surface = new Surface(likelihood, start, active);
    this.point = this.surface.coordinates.start();
    this.gradient = new Float64Array(active.length);
    this.scales = new Float64Array(active.length);
    likelihood.forget();
    this.level = this.surface.settle(this.point, this.gradient);
  }

  get cost(): number {
    return this.level + this.surface.jumps;
  }

  get values(): Float64Array {
    return this.surface.values(this.point);
  }

  /** Quasi-Newton steps, in bursts that each start from a fresh estimate of the information. It judges nothing. */
  descend(tolerance: number = PROMISED.search, metric?: Float64Array): this {
    const { surface } = this;
    const objective = (point: Float64Array, gradient: Float64Array): number =>
      surface.isBesideAnchor(point, this.scales) ? Number.NaN : surface.explore(point, gradient);
    for (let burst = 0; !surface.isSpent && this.point.length > 0 && !Number.isNaN(this.level); burst++) {
      let first: Information | undefined =
        burst === 0 && metric ? { matrix: metric, measured: true } : this.estimateInformation(this.point);
      // Far from the maximum the information changes faster than updates can follow. Near it, a measured one will last.
      const lasts = first.measured && this.gradient.every((slope, k) => Math.abs(slope) * this.scales[k] < NEAR);
      const maxIterations = lasts || burst >= SINGLE_STEPS ? 10 + 2 * this.point.length : 1;
      const curvature = (point: Float64Array, hessian: Float64Array): void => {
        hessian.set((first ?? this.estimateInformation(point)).matrix);
        first = undefined;
      };
      const minimum = minimize(objective, this.point, { curvature, tolerance, maxIterations });
      [this.point, this.gradient, this.level] = [minimum.point, minimum.gradient, minimum.value];
      if (minimum.iterations < maxIterations) break;
    }
    return this;
  }

  /** Goes on until the gradient and the measured curvature show a maximum, or gives the reason why they do not. */
  conclude(): Estimates {
    const { surface } = this;
    if (Number.isNaN(this.settle())) return this.fail(NOT_FINITE);
    if (surface.likelihood.improveModes()) this.settleAndDescend();
    let rough = false;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const before = this.settle();
      if (Number.isNaN(before)) break;
      const curvature = measureCurvature(surface, this.point, this.gradient, this.scales, rough ? 'rough' : 'fine');
      if (!curvature) return this.fail('the likelihood cannot be computed around the estimates');
      this.scales = curvature.scales;
      const step = this.newtonStep(curvature);
      const promised = -dot(step, this.gradient) / 2;
      if (!surface.isSpent && this.leaveSaddle(curvature)) {
        this.descend();
      } else if (
        promised > (rough ? PROMISED.rough : PROMISED.converged) ||
        curvature.downward.some(({ reach }) => reach < PLATEAU)
      ) {
        this.descend(PROMISED.search / 100, curvature.metric);
        if (
          before - this.level > Math.min(Math.max(promised, PROMISED.converged) / 10, PROMISED.rough) &&
          !surface.isSpent
        )
          continue;
        if (rough) return this.fail('the gradient and curvature show no maximum where the search stopped');
        rough = true;
      } else if (!this.pinFolds(curvature, this.takeIfNoWorse(step))) {
        // Near a ridge that bends, the curvature along it is only as small as the gradient across it.
        if (curvature.doubtful && promised > 1e-11 && round < MOST_ROUNDS / 2 && before - this.level > promised / 2)
          continue;
        return summarise(surface, this.point, this.level, curvature);
      }
    }
    return this.fail('the search did not settle');
  }

  private fail(reason: string): Estimates {
    return failure(reason, this.values, this.cost, this.surface.coordinates.active);
  }

  private settle(): number {
    this.level = this.surface.settle(this.point, this.gradient, MODE_TOLERANCE.tight);
    return this.level;
  }

  private settleAndDescend(): void {
    this.settle();
    this.descend();
  }

  private estimateInformation(point: Float64Array): Information {
    const { surface } = this;
    const n = point.length;
    const gradient = new Float64Array(n);
    const hessian = new Float64Array(n * n);
    surface.settle(point, gradient);
    const enough = surface.scoreProducts(point, hessian);
    if (enough || this.scales.includes(0)) this.scales = point.map((_, k) => 1 / Math.sqrt(hessian[k * n + k]));
    if (!enough) {
      surface.settle(point, gradient, MODE_TOLERANCE.tight);
      const measured = measureCurvature(surface, point, gradient, this.scales, 'sketch');
      hessian.set(measured?.metric ?? hessian);
      this.scales = measured?.scales ?? this.scales;
    }
    for (let k = 0; k < n; k++) {
      // The scores vanish at a fold, and on a plateau. This keeps a step from going past the one, or far across the other.
      const room = enough ? Math.abs(point[k] - surface.axis(k).foldNear(point[k])) : Number.NaN;
      hessian[k * n + k] = Math.max(hessian[k * n + k], Math.abs(gradient[k]) / (room < 2 ? room + 1e-12 : 2));
    }
    return { matrix: hessian, measured: !enough };
  }

  private newtonStep({ inverse }: Curvature): Float64Array {
    const n = this.point.length;
    const step = new Float64Array(n);
    multiply(inverse, this.gradient, n, n, 1, step);
    return step.map((entry) => -entry);
  }

  /** Gives what is left of the step: all of it if it was not taken. */
  private takeIfNoWorse(step: Float64Array): Float64Array {
    const moved = this.point.map((x, k) => x + step[k]);
    const gradient = new Float64Array(step.length);
    const cost = this.surface.probe(moved, gradient);
    if (!(cost <= this.level + 1e-6)) return step;
    this.surface.anchorAt(cost);
    [this.point, this.gradient, this.level] = [moved, gradient, cost];
    return step.fill(0);
  }

  /** Moves along a direction in which the cost curves down, if that lowers it by more than noise. */
  private leaveSaddle({ downward, scales }: Curvature): boolean {
    const gradient = new Float64Array(this.point.length);
    for (const { value, vector, reach } of downward.slice(0, 2)) {
      const direction = vector.map((entry, k) => entry * scales[k]);
      const side = dot(direction, this.gradient) > 0 ? -1 : 1;
      const longest = Math.min(1, 2 / reach) / Math.sqrt(-value);
      for (
        let length = side * longest;
        -value * length * length > PROMISED.converged || length === side * longest;
        length /= 3
      ) {
        const moved = this.point.map((x, k) => x + length * direction[k]);
        if (!(this.surface.probe(moved, gradient) < this.level - PROMISED.search)) continue;
        this.point = moved;
        this.settle();
        return true;
      }
    }
    return false;
  }

  /** Takes the parameters that have come to rest on a boundary out of the search. */
  private pinFolds({ hessian }: Curvature, step: Float64Array): boolean {
    const { surface, point } = this;
    const n = point.length;
    const gradient = new Float64Array(n);
    const entries = Array.from(point.keys()).filter((k) => {
      const fold = surface.axis(k).foldNear(point[k]);
      const distance = Math.abs(point[k] + step[k] - fold);
      if (!(distance < 0.5 && hessian[k * n + k] > 0 && hessian[k * n + k] * distance * distance < 2 * PROMISED.fold))
        return false;
      return surface.probe(point.with(k, fold), gradient) < this.level + PROMISED.fold;
    });
    if (entries.length === 0) return false;
    this.point = surface.pin(point, entries);
    this.gradient = new Float64Array(this.point.length);
    this.scales = this.scales.filter((_, k) => !entries.includes(k));
    return true;
  }
}
