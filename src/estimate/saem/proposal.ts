import type { Random } from '../../numerics/random.ts';
import { type CompleteDensity, type Conditional, pickByShare } from '../nonlinear/complete-density.ts';
import { EffectMap } from '../nonlinear/effect-map.ts';
import { type Cluster, loadParameters } from '../nonlinear/likelihood/cluster.ts';
import { JointEvaluation, pointOf } from '../nonlinear/likelihood/joint.ts';
import { Mixture, shareOfDraws, type Variate } from '../nonlinear/peak-mixture.ts';

/** The part of a proposal that draws effects within one latent class. */
interface Component {
  readonly latentClass: number;
  readonly share: number;
  readonly logShare: number;
  readonly map: EffectMap;
  readonly mixture: Mixture;
}

/** A cluster's class, and its effects as an offset from their best mode. */
export interface Draw {
  readonly component: Component;
  readonly variate: Variate;
}

/** Proposes one cluster's effects from an approximation at some values, and weighs them at any others. */
export class Proposal {
  readonly cluster: Cluster;
  readonly density: CompleteDensity;
  private readonly components: readonly Component[];
  /** The draws that are being weighed, as points of the cluster, each with the NLL of its change of variables. */
  private readonly sites: {
    latentClass: number;
    readonly point: Float64Array;
    readonly stretch: Float64Array;
    mapNll: number;
  }[];
  private readonly score: Float64Array;
  private readonly evaluation = new JointEvaluation();

  constructor(density: CompleteDensity, cluster: Cluster, values: Float64Array, conditionals: readonly Conditional[]) {
    this.cluster = cluster;
    this.density = density;
    this.sites = [0, 1].map(() => ({
      latentClass: 0,
      point: pointOf(cluster, values),
      stretch: new Float64Array(cluster.effectCount),
      mapNll: 0,
    }));
    this.score = new Float64Array(cluster.parameters.length);
    this.components = conditionals.map((conditional) => {
      const { latentClass, peaks, mode } = conditional;
      const share = shareOfDraws(conditional.share, conditionals.length);
      const map = new EffectMap(density, cluster, this.sites[0].point, conditional);
      return { latentClass, share, logShare: Math.log(share), map, mixture: new Mixture(peaks, mode) };
    });
  }

  draw(random: Random): Draw {
    const component = pickByShare(this.components, random.uniform());
    return { component, variate: component.mixture.draw(random) };
  }

  /** Pairs of a draw and its mirror image. */
  drawPairs(random: Random, pairs: number): Draw[] {
    const draws: Draw[] = [];
    for (let pair = 0; pair < pairs; pair++) {
      const draw = this.draw(random);
      draws.push(draw, { component: draw.component, variate: draw.component.mixture.mirror(draw.variate) });
    }
    return draws;
  }

  /**
   * Gives `read` the logarithm of each draw's importance weight at `values`, unless it has none. At order 1 the `score`
   * is the gradient of its NLL by the cluster's parameters, whose conditional mean is the marginal NLL's (Fisher's identity).
   */
  weigh(
    draws: readonly Draw[],
    values: Float64Array,
    order: 0 | 1,
    read: (index: number, logWeight: number, score: Float64Array) => void,
  ): void {
    const { cluster, sites, density, score } = this;
    const q = cluster.effectCount;
    let first = 0;
    const readSite = (side: number, nll: number): void => {
      const { component, variate } = draws[first + side];
      const { point, stretch, mapNll } = sites[side];
      if (!Number.isFinite(nll + mapNll)) {
        return;
      }
      if (order === 1) {
        const { gradient } = this.evaluation;
        component.map.pull(point, stretch, gradient);
        for (let k = 0; k < score.length; k++) {
          score[k] = gradient[q + k];
        }
      }
      read(first + side, variate.nll - component.logShare - nll - mapNll, score);
    };
    for (const { point } of sites) {
      loadParameters(cluster, values, point);
    }
    for (; first < draws.length; first += 2) {
      const pair = first + 1 < draws.length ? sites : [sites[0]];
      for (let side = 0; side < pair.length; side++) {
        const { component, variate } = draws[first + side];
        const site = pair[side];
        for (let a = 0; a < q; a++) {
          site.point[a] = variate.offset[a];
        }
        site.latentClass = component.latentClass;
        site.mapNll = component.map.place(site.point, site.stretch);
      }
      density.nlls(cluster, pair, order, this.evaluation, readSite);
    }
  }

  /** The logarithm of each draw's weight. */
  logWeights(draws: readonly Draw[], values: Float64Array): Float64Array {
    const logWeights = new Float64Array(draws.length).fill(-Infinity);
    this.weigh(draws, values, 0, (index, logWeight) => {
      logWeights[index] = logWeight;
    });
    return logWeights;
  }
}

/** The total weight of some draws, and the weighted mean of their scores. */
export class WeightedDraws {
  readonly meanScore: Float64Array;
  private readonly cluster: Cluster;
  private greatest = -Infinity;
  private total = 0;

  /** `offer` is given each draw with its share of the weight so far, so that a chain can pick one in a single pass. */
  constructor(
    proposal: Proposal,
    draws: readonly Draw[],
    values: Float64Array,
    order: 0 | 1,
    offer?: (draw: Draw, share: number) => void,
  ) {
    const meanScore = new Float64Array(order * proposal.cluster.parameters.length);
    this.cluster = proposal.cluster;
    this.meanScore = meanScore;
    proposal.weigh(draws, values, order, (index, logWeight, score) => {
      if (logWeight > this.greatest) {
        this.total *= Math.exp(this.greatest - logWeight);
        this.greatest = logWeight;
      }
      const weight = Math.exp(logWeight - this.greatest);
      this.total += weight;
      const share = weight / this.total;
      for (let k = 0; k < meanScore.length; k++) {
        meanScore[k] += share * (score[k] - meanScore[k]);
      }
      offer?.(draws[index], share);
    });
  }

  get logTotal(): number {
    return this.greatest + Math.log(this.total);
  }

  /** Adds the mean score, at the cluster's weight, to a gradient by the table's rows. */
  addTo(byRow: Float64Array): void {
    const { weight, parameters } = this.cluster;
    for (let k = 0; k < this.meanScore.length; k++) {
      byRow[parameters[k]] += weight * this.meanScore[k];
    }
  }
}

/** Sets a gradient by the table's rows to that of the model's own prior, to which the clusters add, and gives its NLL. */
export function startAtPenalty([{ density }]: readonly Proposal[], values: Float64Array, byRow: Float64Array): number {
  return density.joint.penalty(values, byRow.fill(0));
}
