import { solveLower, solveUpper } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import type { CompleteDensity } from '../nonlinear/complete-density.ts';
import { EffectMap } from '../nonlinear/effect-map.ts';
import { pointOf } from '../nonlinear/likelihood/joint.ts';
import { loadParameters, type Unit } from '../nonlinear/likelihood/unit.ts';
import { Mixture } from '../nonlinear/peak-mixture.ts';

/** One unit's effects as entries of the sampler's point, which are near standard normal whatever the parameters are. */
export class SampledEffects {
  readonly unit: Unit;
  /** The unit's point, after `place`. */
  readonly point: Float64Array;
  readonly hasSeveralModes: boolean;
  private readonly mixture: Mixture;
  private readonly density: CompleteDensity;
  private readonly offset: number;
  private readonly factor: Float64Array;
  private readonly map: EffectMap;
  private readonly slope: Float64Array;

  /** `values` are those at the posterior's mode. The unit's entries start at `offset`. */
  constructor(density: CompleteDensity, unit: Unit, values: Float64Array, offset: number) {
    const [conditional] = density.conditionals(unit, values);
    this.density = density;
    this.unit = unit;
    this.offset = offset;
    this.point = pointOf(unit, values);
    this.hasSeveralModes = conditional.peaks.length > 1;
    this.mixture = new Mixture(conditional.peaks, conditional.mode);
    this.factor = conditional.factor;
    this.map = new EffectMap(density, unit, this.point, conditional);
    this.slope = new Float64Array(this.point.length);
  }

  /** Works out the unit's point from the sampler's, and gives minus the logarithm of the Jacobian. */
  place(values: Float64Array, sampled: Float64Array): number {
    const { point, unit } = this;
    loadParameters(unit, values, point);
    for (let a = 0; a < unit.effectCount; a++) {
      point[a] = sampled[this.offset + a];
    }
    solveUpper(this.factor, unit.effectCount, point);
    return this.map.place(point);
  }

  /** The unit's cost. Adds its gradient by the parameters to `byRow`, and writes that by its entries. */
  add(values: Float64Array, byRow: Float64Array, sampled: Float64Array, gradient: Float64Array): number {
    const { point, slope } = this;
    const { effectCount: q, parameters } = this.unit;
    const cost = this.costAt(values, sampled);
    this.map.pull(point, slope);
    for (let k = 0; k < parameters.length; k++) {
      byRow[parameters[k]] += slope[q + k];
    }
    solveLower(this.factor, q, slope);
    for (let a = 0; a < q; a++) {
      gradient[this.offset + a] = slope[a];
    }
    return cost;
  }

  /** A Metropolis-Hastings step to a fresh draw about any of the unit's modes. Says whether it changed the unit's entries. */
  jump(values: Float64Array, sampled: Float64Array, random: Random): boolean {
    const { factor, mixture } = this;
    const q = this.unit.effectCount;
    const entries = sampled.subarray(this.offset, this.offset + q);
    const [before, offset] = [entries.slice(), entries.slice()];
    solveUpper(factor, q, offset);
    const logWeight = mixture.costAt(offset) - this.costAt(values, sampled);
    const drawn = mixture.draw(random);
    entries.fill(0);
    for (let a = 0; a < q; a++) {
      for (let b = a; b < q; b++) {
        entries[a] += factor[b * q + a] * drawn.offset[b];
      }
    }
    if (Math.log(random.uniform()) < drawn.cost - this.costAt(values, sampled) - logWeight) {
      return true;
    }
    entries.set(before);
    return false;
  }

  private costAt(values: Float64Array, sampled: Float64Array): number {
    return this.place(values, sampled) + this.sumOverClasses();
  }

  /** Leaves the gradient by the unit's point in `slope`. */
  private sumOverClasses(): number {
    const { density, unit, point, slope } = this;
    let cost = Infinity;
    for (let latentClass = 0; latentClass < density.joint.stage.classes.length; latentClass++) {
      const own = density.cost(unit, latentClass, point, 1);
      if (own === Infinity) {
        continue;
      }
      const share = cost === Infinity ? 1 : 1 / (1 + Math.exp(own - cost));
      const { gradient } = density.joint;
      for (let k = 0; k < slope.length; k++) {
        slope[k] = share === 1 ? gradient[k] : slope[k] + share * (gradient[k] - slope[k]);
      }
      cost = share === 1 ? own : Math.min(cost, own) - Math.log1p(Math.exp(-Math.abs(own - cost)));
    }
    return cost;
  }
}
