import { leavesOf } from '../../model/ir/dependence.ts';
import { choleskyInverse, solveLower, solveUpper } from '../../numerics/dense.ts';
import type { CompleteDensity, Conditional } from '../nonlinear/complete-density.ts';
import { loadParameters, type Unit } from '../nonlinear/likelihood/unit.ts';
import type { Population } from './population.ts';

/** The SD that an effect is standardised by, as a power of one of the unit's parameters. */
interface Centring {
  readonly effect: number;
  /** Its place in the unit's point. */
  readonly at: number;
  readonly reference: number;
  readonly exponent: number;
}

/**
 * One unit's effects as entries z of the sampler's point, such that z is near standard normal whatever the population
 * parameters are:  u = r^(−c) (û + S Δx + L⁻ᵀ z).  Here û, S and L are the conditional mode, its slope by the
 * coordinates x and its precision's factor, all at the posterior's mode, and r is the effect's SD over its value there.
 * c is the share of the effect's variance that the data explain, so that an effect is centred where they fix it and
 * non-centred where they say little (Papaspiliopoulos, Roberts and Sköld, 2007).
 */
export class SampledEffects {
  readonly unit: Unit;
  /** The unit's point, after `place`. */
  readonly point: Float64Array;
  private readonly density: CompleteDensity;
  private readonly offset: number;
  private readonly conditional: Conditional;
  private readonly origin: Float64Array;
  private readonly centrings: readonly Centring[];
  private readonly shears: readonly { coordinate: number; slopes: Float64Array }[];
  private readonly stretch: Float64Array;
  private readonly slope: Float64Array;

  /** Its entries start at `offset`. */
  constructor(density: CompleteDensity, unit: Unit, population: Population, mode: Float64Array, offset: number) {
    const q = unit.effectCount;
    const values = population.valuesAt(mode);
    this.density = density;
    this.unit = unit;
    this.offset = offset;
    this.origin = mode;
    this.point = density.pointOf(unit, values);
    this.conditional = density.conditionals(unit, values)[0];
    this.centrings = this.findCentrings();
    this.shears = Array.from(unit.parameters).flatMap((row, k) => {
      const coordinate = population.rows.indexOf(row);
      if (coordinate < 0 || this.centrings.some(({ at }) => at === q + k)) return [];
      const { slope } = population.coordinates[coordinate];
      return {
        coordinate,
        slopes: this.conditional.sensitivity.slice(k * q, (k + 1) * q).map((entry) => entry * slope),
      };
    });
    this.stretch = new Float64Array(q).fill(1);
    this.slope = new Float64Array(this.point.length);
  }

  /** Works out the unit's point from the sampler's, and gives minus the logarithm of the map's Jacobian. */
  place(values: Float64Array, sampled: Float64Array): number {
    const { point, conditional, stretch } = this;
    const q = this.unit.effectCount;
    loadParameters(this.unit, values, point);
    for (let a = 0; a < q; a++) point[a] = sampled[this.offset + a];
    solveUpper(conditional.factor, q, point);
    for (let a = 0; a < q; a++) point[a] += conditional.mode[a];
    for (const { coordinate, slopes } of this.shears) {
      const change = sampled[coordinate] - this.origin[coordinate];
      for (let a = 0; a < q; a++) point[a] += slopes[a] * change;
    }
    let cost = 0;
    for (const { effect, at, reference, exponent } of this.centrings) {
      const shrink = exponent * Math.log(point[at] / reference);
      stretch[effect] = Math.exp(-shrink);
      point[effect] *= stretch[effect];
      cost += shrink;
    }
    return cost;
  }

  /** The unit's cost. Adds its gradient to `byRow` and, through the effects, to the sampler's `gradient`. */
  add(values: Float64Array, byRow: Float64Array, sampled: Float64Array, gradient: Float64Array): number {
    const { point, slope } = this;
    const { effectCount: q, parameters } = this.unit;
    const cost = this.place(values, sampled) + this.sumOverClasses();
    for (const { effect, at, exponent } of this.centrings) {
      slope[at] += (exponent * (1 - slope[effect] * point[effect])) / point[at];
      slope[effect] *= this.stretch[effect];
    }
    for (let k = 0; k < parameters.length; k++) byRow[parameters[k]] += slope[q + k];
    for (const { coordinate, slopes } of this.shears) {
      for (let a = 0; a < q; a++) gradient[coordinate] += slopes[a] * slope[a];
    }
    solveLower(this.conditional.factor, q, slope);
    for (let a = 0; a < q; a++) gradient[this.offset + a] = slope[a];
    return cost;
  }

  /** Leaves the gradient by the unit's point in `slope`. */
  private sumOverClasses(): number {
    const { density, unit, point, slope } = this;
    let cost = Infinity;
    for (let latentClass = 0; latentClass < density.joint.stage.classes.length; latentClass++) {
      const own = density.cost(unit, latentClass, point, 1);
      if (own === Infinity) continue;
      const share = cost === Infinity ? 1 : 1 / (1 + Math.exp(own - cost));
      const { gradient } = density.joint;
      for (let k = 0; k < slope.length; k++)
        slope[k] = share === 1 ? gradient[k] : slope[k] + share * (gradient[k] - slope[k]);
      cost = share === 1 ? own : Math.min(cost, own) - Math.log1p(Math.exp(-Math.abs(own - cost)));
    }
    return cost;
  }

  private findCentrings(): Centring[] {
    const { stage, plan } = this.density.joint;
    const { effectCount: q, pieces } = this.unit;
    const covariance = new Float64Array(q * q);
    choleskyInverse(this.conditional.factor, q, covariance);
    return Array.from({ length: q }, (_, effect): Centring | [] => {
      const { idEffectCount: own, effects, sdNodes, free } = stage;
      const [leaf, another] = leavesOf(stage.graph, [
        sdNodes[effect < own ? effect : own + ((effect - own) % (effects.length - own))],
      ]);
      if (!leaf || another) return [];
      const { role } = plan.model.parameters[free[leaf.index - effects.length]];
      if (role !== 'sd' && role !== 'variance') return [];
      const at = pieces[0].variableOf[leaf.index];
      const explained = Math.max(0, 1 - covariance[effect * (q + 1)]);
      return { effect, at, reference: this.point[at], exponent: role === 'sd' ? explained : explained / 2 };
    }).flat();
  }
}
