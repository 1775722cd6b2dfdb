import { solveUpper } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import type { Scale } from '../../numerics/scale.ts';
import { explainedShares, type Following } from './effect-map.ts';
import type { Cluster, ClusterSite } from './likelihood/cluster.ts';
import { type ClassIntegral, EffectIntegrator, EXPECTED_INFORMATION } from './likelihood/integrator.ts';
import { type ClassPoint, type JointDensity, type JointEvaluation, pointOf } from './likelihood/joint.ts';
import { MODE_TOLERANCE } from './likelihood/marginal.ts';
import { locationScales } from './location-scales.ts';

/** The normal approximation about one mode of a cluster's effects. */
export interface ModeApproximation {
  readonly mode: Float64Array;
  /** The Cholesky factor of the precision. */
  readonly factor: Float64Array;
  /** Its probability within its latent class. */
  readonly share: number;
}

/** The approximate distribution of a cluster's effects within one latent class, given its data: about their best mode. */
export interface Conditional extends Following {
  readonly latentClass: number;
  /** The class's posterior probability, to the same approximation. */
  readonly share: number;
  /** The Cholesky factor of the precision. */
  readonly factor: Float64Array;
  /** That mode, and then any others that have weight. */
  readonly peaks: readonly ModeApproximation[];
}

/** A lesser mode with less probability than this, beside the best, is left to the tails. */
const LEAST_PEAK = 1e-3;

/** The density of a cluster's data, effects and latent class together, for the estimators that sample. */
export class CompleteDensity {
  private readonly integrator: EffectIntegrator;
  private readonly integral: ClassIntegral;
  private readonly probabilities: Float64Array;
  private readonly probabilityGradients: Float64Array;

  constructor(
    readonly joint: JointDensity,
    /** For each row of the parameter table, the scale on which effects follow it. */
    readonly scales: readonly Scale[] = locationScales(joint.plan),
  ) {
    this.integrator = new EffectIntegrator(joint, EXPECTED_INFORMATION);
    this.integral = this.integrator.createResult();
    this.probabilities = new Float64Array(joint.parameterModel.classNodes.length);
    this.probabilityGradients = new Float64Array(joint.parameterModel.classGradientNodes.length);
  }

  /** The joint NLL, less the logarithm of the class's probability. At order 1, `into` gets the gradient. */
  nll(cluster: Cluster, latentClass: number, point: Float64Array, order: 0 | 1, into: JointEvaluation): number {
    return (
      this.joint.nll(cluster, latentClass, point, order, into) +
      this.classNll({ cluster, latentClass, point }, order, into)
    );
  }

  /** As `nll`, for many sites, as `JointDensity.nlls` gives them. */
  nlls(
    cluster: Cluster,
    sites: readonly ClassPoint[],
    order: 0 | 1,
    into: JointEvaluation,
    read: (index: number, nll: number) => void,
  ): void {
    this.joint.nlls(cluster, sites, order, into, (index, nll) => {
      read(
        index,
        nll + this.classNll({ cluster, latentClass: sites[index].latentClass, point: sites[index].point }, order, into),
      );
    });
  }

  /** Minus the logarithm of the class's probability. At order 1 its gradient is added to the one in `into`. */
  private classNll({ cluster, latentClass, point }: ClusterSite, order: 0 | 1, into: JointEvaluation): number {
    const { classes, free, effects } = this.joint.parameterModel;
    if (classes.length === 1) {
      return 0;
    }
    const probability = this.classProbability(cluster, latentClass, point);
    if (order === 1) {
      this.joint.classGradients(point, cluster.timeCourses[0], 0, classes[0], this.probabilityGradients, 0, 0);
    }
    for (let k = 0; order === 1 && k < free.length; k++) {
      const slope = this.probabilityGradients[latentClass * free.length + k];
      into.gradient[cluster.timeCourses[0].variableOf[effects.length + k]] -= slope / probability;
    }
    return -Math.log(probability);
  }

  /**
   * A conditional distribution for each class in which the cluster can be, the likeliest first. None if the model has no
   * value here. Given the distributions at `nearby` values, their modes are followed; otherwise the modes are searched for.
   */
  conditionals(cluster: Cluster, values: Float64Array, nearby: readonly Conditional[] = []): Conditional[] {
    const found = this.joint.parameterModel.classes.flatMap((_, latentClass) => {
      const point = pointOf(cluster, values);
      const known = nearby.find((conditional) => conditional.latentClass === latentClass)?.peaks;
      const starts = known?.map(({ mode }) => mode) ?? this.searchModes(cluster, latentClass, point);
      const peaks = byShare(starts.map((start) => this.approximateFrom({ cluster, latentClass, point }, start)));
      const kept = byShare(peaks.filter(({ share }) => share > LEAST_PEAK * peaks[0].share));
      if (kept.length === 0) {
        return [];
      }
      const nll = kept[0].nll + Math.log(kept[0].share / this.classProbability(cluster, latentClass, point));
      return { ...kept[0], latentClass, nll, peaks: kept };
    });
    return byShare(found);
  }

  private searchModes(cluster: Cluster, latentClass: number, point: Float64Array): Float64Array[] {
    if (this.joint.isExact(cluster)) {
      return [new Float64Array(cluster.effectCount)];
    }
    return this.integrator.search.findModes(cluster, latentClass, point).map(({ effects }) => effects);
  }

  /** The normal approximation about the mode that a start leads to, and minus the logarithm of its mass. */
  private approximateFrom(site: ClusterSite, start: Float64Array): Following & { factor: Float64Array; nll: number } {
    const { cluster, point } = site;
    const { integrator, integral } = this;
    const q = cluster.effectCount;
    point.set(start);
    const nll = integrator.integrate(site, MODE_TOLERANCE.search, integral);
    return {
      nll,
      mode: point.slice(0, q),
      factor: integral.mode.factor.slice(0, q * q),
      centring: explainedShares(integral.mode.factor, q),
      sensitivity: integral.sensitivity.slice(0, q * cluster.parameters.length),
    };
  }

  /** Draws the effects in a cluster's point, whose NLL must be quadratic in them: one Newton step then finds their mean. */
  drawNormal(cluster: Cluster, latentClass: number, point: Float64Array, random: Random): void {
    const { mode } = this.integral;
    const q = cluster.effectCount;
    if (q === 0) {
      return;
    }
    this.integrator.modes.find({ cluster, latentClass, point: point.fill(0, 0, q) }, Infinity, mode);
    for (let a = 0; a < q; a++) {
      point[a] = random.normal();
    }
    solveUpper(mode.factor, q, point);
    for (let a = 0; a < q; a++) {
      point[a] += mode.step[a];
    }
  }

  private classProbability(cluster: Cluster, latentClass: number, point: Float64Array): number {
    const { classes } = this.joint.parameterModel;
    this.joint.classProbabilities(point, cluster.timeCourses[0], 0, classes[0], this.probabilities, 0, 0);
    return this.probabilities[latentClass];
  }
}

/** The items that have any probability, with their shares of it, the likeliest first. */
function byShare<Item extends { readonly nll: number }>(items: readonly Item[]): (Item & { share: number })[] {
  const sorted = items.filter(({ nll }) => Number.isFinite(nll)).sort((a, b) => a.nll - b.nll);
  const total = sorted.reduce((sum, { nll }) => sum + Math.exp(sorted[0].nll - nll), 0);
  return sorted.map((item) => ({ ...item, share: Math.exp(sorted[0].nll - item.nll) / total }));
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
