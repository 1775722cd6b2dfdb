import logGamma from '@stdlib/math-base-special-gammaln';
import { dot, logDeterminant, solveUpper } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import { type CompleteDensity, type Conditional, pickByShare } from '../nonlinear/complete-density.ts';
import { EffectMap } from '../nonlinear/effect-map.ts';
import { loadParameters, type Unit } from '../nonlinear/likelihood/unit.ts';

/** The proposal is Student's t, whose tails cover any conditional distribution of normal effects. */
const DEGREES = 6;
/** Every class is proposed now and then, however unlikely the approximation finds it. */
const LEAST_SHARE = 0.05;

interface Component extends Conditional {
  readonly map: EffectMap;
  readonly constant: number;
}

/** A unit's class, and its effects as an offset from their centre. */
export interface Draw {
  readonly component: Component;
  readonly offset: Float64Array;
  /** Minus the log of the proposal's density, with the constant that the joint cost leaves out. */
  readonly surprise: number;
}

/** Proposes one unit's effects from an approximation at some values, and weighs them at any others. */
export class Proposal {
  readonly unit: Unit;
  /** The unit's point at the draw last weighed. */
  readonly point: Float64Array;
  private readonly density: CompleteDensity;
  private readonly components: readonly Component[];

  constructor(density: CompleteDensity, unit: Unit, values: Float64Array, conditionals: readonly Conditional[]) {
    const q = unit.effectCount;
    const ofTails = logGamma(DEGREES / 2) - logGamma((DEGREES + q) / 2) + (q / 2) * Math.log(DEGREES / 2);
    this.unit = unit;
    this.density = density;
    this.point = density.pointOf(unit, values);
    this.components = conditionals.map((conditional) => {
      const share = (conditional.share + LEAST_SHARE) / (1 + LEAST_SHARE * conditionals.length);
      const constant = ofTails - logDeterminant(conditional.factor, q) / 2 - Math.log(share);
      return { ...conditional, share, constant, map: new EffectMap(density.joint, unit, this.point, conditional) };
    });
  }

  draw(random: Random): Draw {
    const q = this.unit.effectCount;
    const component = pickByShare(this.components, random.uniform());
    let product = 1;
    for (let k = 0; k < DEGREES / 2; k++) product *= random.uniform();
    const widen = Math.sqrt(DEGREES / (-2 * Math.log(product)));
    const offset = new Float64Array(q);
    for (let a = 0; a < q; a++) offset[a] = widen * random.normal();
    const surprise = component.constant + ((DEGREES + q) / 2) * Math.log1p(dot(offset, offset) / DEGREES);
    solveUpper(component.factor, q, offset);
    return { component, offset, surprise };
  }

  /**
   * The logarithm of the draw's importance weight at `values`. With `score`, also writes the gradient of its cost by the
   * unit's parameters, whose conditional mean is the marginal cost's (Fisher's identity).
   */
  logWeight({ component, offset, surprise }: Draw, values: Float64Array, score?: Float64Array): number {
    const { unit, point, density } = this;
    const q = unit.effectCount;
    loadParameters(unit, values, point);
    for (let a = 0; a < q; a++) point[a] = offset[a];
    const cost = component.map.place(point) + density.cost(unit, component.latentClass, point, score ? 1 : 0);
    if (!Number.isFinite(cost)) return -Infinity;
    if (score) {
      const { gradient } = density.joint;
      component.map.pull(point, gradient);
      for (let k = 0; k < unit.parameters.length; k++) score[k] = gradient[q + k];
    }
    return surprise - cost;
  }
}

/** Weighs one draw after another, and keeps the weighted mean of their scores. */
export class WeightedDraws {
  readonly meanScore: Float64Array | undefined;
  private readonly proposal: Proposal;
  private readonly values: Float64Array;
  private readonly score: Float64Array | undefined;
  private greatest = -Infinity;
  private total = 0;

  constructor(proposal: Proposal, values: Float64Array, withScore: boolean) {
    this.proposal = proposal;
    this.values = values;
    this.meanScore = withScore ? new Float64Array(proposal.unit.parameters.length) : undefined;
    this.score = this.meanScore?.slice();
  }

  get logTotal(): number {
    return this.greatest + Math.log(this.total);
  }

  /** Gives the draw's share of the weight so far. */
  add(draw: Draw): number {
    const { score, meanScore } = this;
    const logWeight = this.proposal.logWeight(draw, this.values, score);
    if (logWeight === -Infinity) return 0;
    if (logWeight > this.greatest) {
      this.total *= Math.exp(this.greatest - logWeight);
      this.greatest = logWeight;
    }
    const weight = Math.exp(logWeight - this.greatest);
    this.total += weight;
    const share = weight / this.total;
    for (let k = 0; score && meanScore && k < score.length; k++) meanScore[k] += share * (score[k] - meanScore[k]);
    return share;
  }

  /** Adds the mean score, at the unit's weight, to a gradient by the table's rows. */
  addTo(byRow: Float64Array): void {
    const { weight, parameters } = this.proposal.unit;
    for (let k = 0; this.meanScore && k < parameters.length; k++) byRow[parameters[k]] += weight * this.meanScore[k];
  }
}
