import { solveLower, solveUpper } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import type { CompleteDensity } from '../nonlinear/complete-density.ts';
import { EffectMap } from '../nonlinear/effect-map.ts';
import { type Cluster, loadParameters } from '../nonlinear/likelihood/cluster.ts';
import { JointEvaluation, pointOf } from '../nonlinear/likelihood/joint.ts';
import { Mixture } from '../nonlinear/peak-mixture.ts';

/** One cluster's effects as entries of the sampler's point, which are near standard normal whatever the parameters are. */
export class SampledEffects {
  readonly cluster: Cluster;
  /** The cluster's point, after `place`. */
  readonly point: Float64Array;
  readonly hasSeveralModes: boolean;
  private readonly mixture: Mixture;
  private readonly density: CompleteDensity;
  private readonly offset: number;
  private readonly factor: Float64Array;
  private readonly map: EffectMap;
  private readonly slope: Float64Array;
  private readonly stretch: Float64Array;
  private readonly evaluation = new JointEvaluation();

  /** `values` are those at the posterior's mode. The cluster's entries start at `offset`. */
  constructor(density: CompleteDensity, cluster: Cluster, values: Float64Array, offset: number) {
    const [conditional] = density.conditionals(cluster, values);
    this.density = density;
    this.cluster = cluster;
    this.offset = offset;
    this.point = pointOf(cluster, values);
    this.hasSeveralModes = conditional.peaks.length > 1;
    this.mixture = new Mixture(conditional.peaks, conditional.mode);
    this.factor = conditional.factor;
    this.map = new EffectMap(density, cluster, this.point, conditional);
    this.stretch = new Float64Array(cluster.effectCount);
    this.slope = new Float64Array(this.point.length);
  }

  /** Works out the cluster's point from the sampler's, and gives minus the logarithm of the Jacobian. */
  place(values: Float64Array, sampled: Float64Array): number {
    const { point, cluster } = this;
    loadParameters(cluster, values, point);
    for (let a = 0; a < cluster.effectCount; a++) {
      point[a] = sampled[this.offset + a];
    }
    solveUpper(this.factor, cluster.effectCount, point);
    return this.map.place(point, this.stretch);
  }

  /** The cluster's NLL. Adds its gradient by the parameters to `byRow`, and writes that by its entries. */
  add(values: Float64Array, byRow: Float64Array, sampled: Float64Array, gradient: Float64Array): number {
    const { point, slope } = this;
    const { effectCount: q, parameters } = this.cluster;
    const nll = this.nllAt(values, sampled);
    this.map.pull(point, this.stretch, slope);
    for (let k = 0; k < parameters.length; k++) {
      byRow[parameters[k]] += slope[q + k];
    }
    solveLower(this.factor, q, slope);
    for (let a = 0; a < q; a++) {
      gradient[this.offset + a] = slope[a];
    }
    return nll;
  }

  /** A Metropolis-Hastings step to a fresh draw about any of the cluster's modes. Says whether it changed the cluster's entries. */
  jump(values: Float64Array, sampled: Float64Array, random: Random): boolean {
    const { factor, mixture } = this;
    const q = this.cluster.effectCount;
    const entries = sampled.subarray(this.offset, this.offset + q);
    const [before, offset] = [entries.slice(), entries.slice()];
    solveUpper(factor, q, offset);
    const logWeight = mixture.nllAt(offset) - this.nllAt(values, sampled);
    const drawn = mixture.draw(random);
    entries.fill(0);
    for (let a = 0; a < q; a++) {
      for (let b = a; b < q; b++) {
        entries[a] += factor[b * q + a] * drawn.offset[b];
      }
    }
    if (Math.log(random.uniform()) < drawn.nll - this.nllAt(values, sampled) - logWeight) {
      return true;
    }
    entries.set(before);
    return false;
  }

  private nllAt(values: Float64Array, sampled: Float64Array): number {
    return this.place(values, sampled) + this.sumOverClasses();
  }

  /** Leaves the gradient by the cluster's point in `slope`. */
  private sumOverClasses(): number {
    const { density, cluster, point, slope } = this;
    let nll = Infinity;
    for (let latentClass = 0; latentClass < density.joint.parameterModel.classes.length; latentClass++) {
      const own = density.nll(cluster, latentClass, point, 1, this.evaluation);
      if (own === Infinity) {
        continue;
      }
      const share = nll === Infinity ? 1 : 1 / (1 + Math.exp(own - nll));
      const { gradient } = this.evaluation;
      for (let k = 0; k < slope.length; k++) {
        slope[k] = share === 1 ? gradient[k] : slope[k] + share * (gradient[k] - slope[k]);
      }
      nll = share === 1 ? own : Math.min(nll, own) - Math.log1p(Math.exp(-Math.abs(own - nll)));
    }
    return nll;
  }
}
