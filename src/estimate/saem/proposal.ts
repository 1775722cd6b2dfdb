import type { Random } from '../../numerics/random.ts';
import { type CompleteDensity, type Conditional, pickByShare } from '../nonlinear/complete-density.ts';
import { EffectMap } from '../nonlinear/effect-map.ts';
import { pointOf } from '../nonlinear/likelihood/joint.ts';
import { loadParameters, type Unit } from '../nonlinear/likelihood/unit.ts';
import { Mixture, shareOfDraws, type Variate } from '../nonlinear/peak-mixture.ts';

/** What is proposed within one latent class. */
interface Component {
  readonly latentClass: number;
  readonly share: number;
  readonly logShare: number;
  readonly map: EffectMap;
  readonly mixture: Mixture;
}

/** A unit's class, and its effects as an offset from their best mode. */
export interface Draw {
  readonly component: Component;
  readonly variate: Variate;
}

/** Proposes one unit's effects from an approximation at some values, and weighs them at any others. */
export class Proposal {
  readonly unit: Unit;
  private readonly density: CompleteDensity;
  private readonly components: readonly Component[];
  /** The draws that are being weighed, as points of the unit, each with the cost of its change of variables. */
  private readonly sites: { latentClass: number; readonly point: Float64Array; mapCost: number }[];
  private readonly score: Float64Array;

  constructor(density: CompleteDensity, unit: Unit, values: Float64Array, conditionals: readonly Conditional[]) {
    this.unit = unit;
    this.density = density;
    this.sites = [0, 1].map(() => ({ latentClass: 0, point: pointOf(unit, values), mapCost: 0 }));
    this.score = new Float64Array(unit.parameters.length);
    this.components = conditionals.map((conditional) => {
      const { latentClass, peaks, mode } = conditional;
      const share = shareOfDraws(conditional.share, conditionals.length);
      const map = new EffectMap(density, unit, this.sites[0].point, conditional);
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
   * is the gradient of its cost by the unit's parameters, whose conditional mean is the marginal cost's (Fisher's identity).
   */
  weigh(
    draws: readonly Draw[],
    values: Float64Array,
    order: 0 | 1,
    read: (index: number, logWeight: number, score: Float64Array) => void,
  ): void {
    const { unit, sites, density, score } = this;
    const q = unit.effectCount;
    let first = 0;
    const readSite = (side: number, cost: number): void => {
      const { component, variate } = draws[first + side];
      const { point, mapCost } = sites[side];
      if (!Number.isFinite(cost + mapCost)) {
        return;
      }
      if (order === 1) {
        const { gradient } = density.joint;
        component.map.pull(point, gradient);
        for (let k = 0; k < score.length; k++) {
          score[k] = gradient[q + k];
        }
      }
      read(first + side, variate.cost - component.logShare - cost - mapCost, score);
    };
    for (const { point } of sites) {
      loadParameters(unit, values, point);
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
        site.mapCost = component.map.place(site.point);
      }
      density.costs(unit, pair, order, readSite);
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
  private readonly unit: Unit;
  private greatest = -Infinity;
  private total = 0;

  /** `offer` is given each draw with its share of the weight so far. */
  constructor(
    proposal: Proposal,
    draws: readonly Draw[],
    values: Float64Array,
    order: 0 | 1,
    offer?: (draw: Draw, share: number) => void,
  ) {
    const meanScore = new Float64Array(order * proposal.unit.parameters.length);
    this.unit = proposal.unit;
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

  /** Adds the mean score, at the unit's weight, to a gradient by the table's rows. */
  addTo(byRow: Float64Array): void {
    const { weight, parameters } = this.unit;
    for (let k = 0; k < this.meanScore.length; k++) {
      byRow[parameters[k]] += weight * this.meanScore[k];
    }
  }
}
