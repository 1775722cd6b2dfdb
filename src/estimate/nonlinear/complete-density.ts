import { solveUpper } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import type { Scale } from '../../numerics/scale.ts';
import { explainedShares, type Following } from './effect-map.ts';
import { EXPECTED_INFORMATION, Integrator } from './likelihood/integrator.ts';
import { type JointDensity, pointOf, type Site } from './likelihood/joint.ts';
import { MODE_TOLERANCE } from './likelihood/marginal.ts';
import type { Unit } from './likelihood/unit.ts';
import { locationScales } from './location-scales.ts';

/** The normal approximation about one mode of a unit's effects. */
export interface Peak {
  readonly mode: Float64Array;
  /** The Cholesky factor of the precision. */
  readonly factor: Float64Array;
  /** Its probability within its latent class. */
  readonly share: number;
}

/** The approximate distribution of a unit's effects within one latent class, given its data: about their best mode. */
export interface Conditional extends Following {
  readonly latentClass: number;
  /** The class's posterior probability, to the same approximation. */
  readonly share: number;
  /** The Cholesky factor of the precision. */
  readonly factor: Float64Array;
  /** That mode, and then any others that have weight. */
  readonly peaks: readonly Peak[];
}

/** A lesser mode with less probability than this, beside the best, is left to the tails. */
const LEAST_PEAK = 1e-3;

/** The density of a unit's data, effects and latent class together, for the estimators that sample. */
export class CompleteDensity {
  readonly joint: JointDensity;
  /** For each row of the parameter table, the scale on which effects follow it. */
  readonly scales: readonly Scale[];
  private readonly integrator: Integrator;
  private readonly probabilities: Float64Array;

  constructor(joint: JointDensity, scales: readonly Scale[] = locationScales(joint.plan)) {
    this.joint = joint;
    this.scales = scales;
    this.integrator = new Integrator(joint, EXPECTED_INFORMATION);
    this.probabilities = new Float64Array(joint.stage.classNodes.length);
  }

  /** The joint cost and that of being in the class. At order 1 the gradient is left in `joint.gradient`. */
  cost(unit: Unit, latentClass: number, point: Float64Array, order: 0 | 1): number {
    return this.withClass(unit, latentClass, point, order, this.joint.cost(unit, latentClass, point, order));
  }

  /** The same for many sites, as `JointDensity.costs` gives them. */
  costs(unit: Unit, sites: readonly Site[], order: 0 | 1, read: (index: number, cost: number) => void): void {
    this.joint.costs(unit, sites, order, (index, cost) => {
      read(index, this.withClass(unit, sites[index].latentClass, sites[index].point, order, cost));
    });
  }

  private withClass(unit: Unit, latentClass: number, point: Float64Array, order: 0 | 1, cost: number): number {
    const { classes, free, effects } = this.joint.stage;
    if (classes.length === 1) {
      return cost;
    }
    const probability = this.classProbability(unit, latentClass, point);
    for (let k = 0; order === 1 && k < free.length; k++) {
      const slope = this.probabilities[latentClass * (1 + free.length) + 1 + k];
      this.joint.gradient[unit.pieces[0].variableOf[effects.length + k]] -= slope / probability;
    }
    return cost - Math.log(probability);
  }

  /**
   * One for each class in which the unit can be, the likeliest first. None if the model has no value here. Given those
   * of values `nearby`, their modes are followed; otherwise the modes are searched for.
   */
  conditionals(unit: Unit, values: Float64Array, nearby: readonly Conditional[] = []): Conditional[] {
    const found = this.joint.stage.classes.flatMap((_, latentClass) => {
      const point = pointOf(unit, values);
      const known = nearby.find((conditional) => conditional.latentClass === latentClass)?.peaks;
      const starts = known?.map(({ mode }) => mode) ?? this.searchModes(unit, latentClass, point);
      const peaks = byShare(starts.map((start) => this.approximateFrom(unit, latentClass, point, start)));
      const kept = byShare(peaks.filter(({ share }) => share > LEAST_PEAK * peaks[0].share));
      if (kept.length === 0) {
        return [];
      }
      const cost = kept[0].cost + Math.log(kept[0].share / this.classProbability(unit, latentClass, point));
      return { ...kept[0], latentClass, cost, peaks: kept };
    });
    return byShare(found);
  }

  private searchModes(unit: Unit, latentClass: number, point: Float64Array): Float64Array[] {
    if (this.joint.isExact(unit)) {
      return [new Float64Array(unit.effectCount)];
    }
    return this.integrator.search.findModes(unit, latentClass, point).map(({ effects }) => effects);
  }

  /** The normal approximation about the mode that a start leads to, and minus the logarithm of its mass. */
  private approximateFrom(
    unit: Unit,
    latentClass: number,
    point: Float64Array,
    start: Float64Array,
  ): Following & { factor: Float64Array; cost: number } {
    const { integrator } = this;
    const q = unit.effectCount;
    point.set(start);
    const cost = integrator.integrate(unit, latentClass, point, MODE_TOLERANCE.search);
    return {
      cost,
      mode: point.slice(0, q),
      factor: integrator.modes.factor.slice(0, q * q),
      centring: explainedShares(integrator.modes.factor, q),
      sensitivity: integrator.sensitivity.slice(0, q * unit.parameters.length),
    };
  }

  /** Draws the effects in a unit's point, whose cost must be quadratic in them: one Newton step then finds their mean. */
  drawNormal(unit: Unit, latentClass: number, point: Float64Array, random: Random): void {
    const { modes } = this.integrator;
    const q = unit.effectCount;
    if (q === 0) {
      return;
    }
    modes.find(unit, latentClass, point.fill(0, 0, q), Infinity);
    for (let a = 0; a < q; a++) {
      point[a] = random.normal();
    }
    solveUpper(modes.factor, q, point);
    for (let a = 0; a < q; a++) {
      point[a] += modes.step[a];
    }
  }

  private classProbability(unit: Unit, latentClass: number, point: Float64Array): number {
    const { classes, free } = this.joint.stage;
    this.joint.classStage(point, unit.pieces[0], 0, classes[0], this.probabilities, 0, 0);
    return this.probabilities[latentClass * (1 + free.length)];
  }
}

/** The items that have any probability, with their shares of it, the likeliest first. */
function byShare<Item extends { readonly cost: number }>(items: readonly Item[]): (Item & { share: number })[] {
  const sorted = items.filter(({ cost }) => Number.isFinite(cost)).sort((a, b) => a.cost - b.cost);
  const total = sorted.reduce((sum, { cost }) => sum + Math.exp(sorted[0].cost - cost), 0);
  return sorted.map((item) => ({ ...item, share: Math.exp(sorted[0].cost - item.cost) / total }));
}

/** Picks by shares that add up to 1, given a uniform draw. */
export function pickByShare<Item extends { readonly share: number }>(items: readonly Item[], uniform: number): Item {
  let left = uniform;
  for (const item of items) {
    left -= item.share;
    if (left <= 0) {
      return item;
    }
  }
  return items[0];
}
