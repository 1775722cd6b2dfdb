import { solveLower, solveUpper } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import type { CompleteDensity } from '../nonlinear/complete-density.ts';
import { EffectMap } from '../nonlinear/effect-map.ts';
import { type Cluster, loadParameters } from '../nonlinear/likelihood/cluster.ts';
import { JointEvaluation, pointOf } from '../nonlinear/likelihood/joint.ts';
import { Mixture } from '../nonlinear/peak-mixture.ts';

/** One cluster's effects as entries of the sampler's point, which are near standard normal whatever the parameters are. */
export class SampledEffects {
  /** Room for the cluster's point, and for the gradient by it. */
  private readonly point: Float64Array;
  private readonly pointGradient: Float64Array;
  readonly hasSeveralModes: boolean;
  private readonly mixture: Mixture;
  private readonly factor: Float64Array;
  private readonly map: EffectMap;
  private readonly stretch: Float64Array;
  private readonly evaluation = new JointEvaluation();

  /** `values` are the parameters at the posterior's mode. The cluster's entries in the sampler's point start at `offset`. */
  constructor(
    private readonly density: CompleteDensity,
    readonly cluster: Cluster,
    values: Float64Array,
    private readonly offset: number,
  ) {
    const [conditional] = density.conditionals(cluster, values);
    this.point = pointOf(cluster, values);
    this.hasSeveralModes = conditional.peaks.length > 1;
    this.mixture = new Mixture(conditional.peaks, conditional.mode);
    this.factor = conditional.factor;
    this.map = new EffectMap(density, cluster, this.point, conditional);
    this.stretch = new Float64Array(cluster.effectCount);
    this.pointGradient = new Float64Array(this.point.length);
  }

  /** Writes the cluster's `point` that goes with the sampler's, and gives minus the logarithm of the Jacobian. */
  place(values: Float64Array, sampled: Float64Array, point: Float64Array): number {
    const { cluster } = this;
    loadParameters(cluster, values, point);
    for (let a = 0; a < cluster.effectCount; a++) {
      point[a] = sampled[this.offset + a];
    }
    solveUpper(this.factor, cluster.effectCount, point);
    return this.map.place(point, this.stretch);
  }

  /** Gives the cluster's NLL. Its gradient by the parameters is added to `byRow`, and that by its entries goes into `gradient`. */
  add(values: Float64Array, byRow: Float64Array, sampled: Float64Array, gradient: Float64Array): number {
    const { point, pointGradient } = this;
    const { effectCount: q, parameters } = this.cluster;
    const nll = this.nllAt(values, sampled);
    this.map.pull(point, this.stretch, pointGradient);
    for (let k = 0; k < parameters.length; k++) {
      byRow[parameters[k]] += pointGradient[q + k];
    }
    solveLower(this.factor, q, pointGradient);
    for (let a = 0; a < q; a++) {
      gradient[this.offset + a] = pointGradient[a];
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
    return this.place(values, sampled, this.point) + this.sumOverClasses();
  }

  /** Gives the NLL of the mixture of classes at the cluster's point, and writes `pointGradient`. */
  private sumOverClasses(): number {
    const { density, cluster, point, pointGradient } = this;
    let nll = Infinity;
    for (let latentClass = 0; latentClass < density.joint.parameterModel.classes.length; latentClass++) {
      const own = density.nll(cluster, latentClass, point, 1, this.evaluation);
      if (own === Infinity) {
        continue;
      }
      const share = nll === Infinity ? 1 : 1 / (1 + Math.exp(own - nll));
      const { gradient } = this.evaluation;
      for (let k = 0; k < pointGradient.length; k++) {
        pointGradient[k] = share === 1 ? gradient[k] : pointGradient[k] + share * (gradient[k] - pointGradient[k]);
      }
      nll = share === 1 ? own : Math.min(nll, own) - Math.log1p(Math.exp(-Math.abs(own - nll)));
    }
    return nll;
  }
}
