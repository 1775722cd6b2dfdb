import logGamma from '@stdlib/math-base-special-gammaln';
import { dot, logDeterminant, solveUpper } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import { type CompleteDensity, type Conditional, pickByShare } from '../nonlinear/complete-density.ts';
import { loadParameters, type Unit } from '../nonlinear/likelihood/unit.ts';

/** The proposal is Student's t, whose tails cover any conditional distribution of normal effects. */
const DEGREES = 8;
/** Every class is proposed now and then, however unlikely the approximation finds it. */
const LEAST_SHARE = 0.05;

/** A unit's class, and its effects as an offset from their conditional mode. */
export interface Draw {
  readonly conditional: Conditional;
  readonly offset: Float64Array;
  /** Minus the log of the proposal's density, with the constant that the joint cost leaves out. */
  readonly surprise: number;
}

/** Proposes one unit's effects from Laplace's approximation at some values, and scores them at any others. */
export class Proposal {
  readonly unit: Unit;
  private readonly density: CompleteDensity;
  private readonly conditionals: readonly Conditional[];
  private readonly origin: Float64Array;
  private readonly point: Float64Array;
  private readonly constant: number;

  constructor(density: CompleteDensity, unit: Unit, values: Float64Array) {
    const q = unit.effectCount;
    const found = density.conditionals(unit, values);
    this.unit = unit;
    this.density = density;
    this.conditionals = found.map((one) => ({
      ...one,
      share: (one.share + LEAST_SHARE) / (1 + LEAST_SHARE * found.length),
    }));
    this.origin = density.pointOf(unit, values);
    this.point = this.origin.slice();
    this.constant = logGamma(DEGREES / 2) - logGamma((DEGREES + q) / 2) + (q / 2) * Math.log(DEGREES / 2);
  }

  get exists(): boolean {
    return this.conditionals.length > 0;
  }

  draw(random: Random): Draw {
    const q = this.unit.effectCount;
    const conditional = pickByShare(this.conditionals, random.uniform());
    let product = 1;
    for (let k = 0; k < DEGREES / 2; k++) product *= random.uniform();
    const widen = Math.sqrt(DEGREES / (-2 * Math.log(product)));
    const offset = new Float64Array(q);
    for (let a = 0; a < q; a++) offset[a] = widen * random.normal();
    const ofOffset =
      ((DEGREES + q) / 2) * Math.log1p(dot(offset, offset) / DEGREES) - logDeterminant(conditional.factor, q) / 2;
    solveUpper(conditional.factor, q, offset);
    return { conditional, offset, surprise: this.constant + ofOffset - Math.log(conditional.share) };
  }

  /**
   * The logarithm of the draw's importance weight at `values`. With `score`, also writes the gradient of its cost by the
   * unit's parameters. The effects move along with their mode, which leaves the gradient's mean as it is (Fisher's
   * identity) and takes out most of its noise.
   */
  logWeight({ conditional, offset, surprise }: Draw, values: Float64Array, score?: Float64Array): number {
    const { unit, point, origin, density } = this;
    const { mode, sensitivity, latentClass } = conditional;
    const q = unit.effectCount;
    const p = unit.parameters.length;
    loadParameters(unit, values, point);
    for (let a = 0; a < q; a++) {
      point[a] = mode[a] + offset[a];
      for (let k = 0; k < p; k++) point[a] += sensitivity[k * q + a] * (point[q + k] - origin[q + k]);
    }
    const cost = density.cost(unit, latentClass, point, score ? 1 : 0);
    if (!Number.isFinite(cost)) return -Infinity;
    const { gradient } = density.joint;
    for (let k = 0; score && k < p; k++) {
      score[k] = gradient[q + k];
      for (let a = 0; a < q; a++) score[k] += sensitivity[k * q + a] * gradient[a];
    }
    return surprise - cost;
  }
}

/** Undefined if the model has no value there for some unit. */
export function proposalsAt(
  density: CompleteDensity,
  units: readonly Unit[],
  values: Float64Array,
): Proposal[] | undefined {
  const proposals = units.map((unit) => new Proposal(density, unit, values));
  return proposals.every(({ exists }) => exists) ? proposals : undefined;
}
