import { runChain } from '../../numerics/mcmc/chain.ts';
import { Whitening } from '../../numerics/mcmc/whitening.ts';
import { branch, createRandom, type Random, type Stream } from '../../numerics/random.ts';
import { mean } from '../../numerics/summaries.ts';
import { CompleteDensity } from '../nonlinear/complete-density.ts';
import { poolClusters } from '../nonlinear/data/pool.ts';
import type { Cluster } from '../nonlinear/likelihood/cluster.ts';
import { pointOf } from '../nonlinear/likelihood/joint.ts';
import { MarginalLikelihood } from '../nonlinear/likelihood/marginal.ts';
import type { MarginalEvaluation } from '../nonlinear/likelihood/marginal-evaluation.ts';
import type { Problem } from '../nonlinear/problem.ts';
import type { NormalApproximation } from './approximation.ts';
import { jumpBetweenParts } from './mixture-jumps.ts';
import type { BayesPlan } from './plan.ts';
import type { Population } from './population.ts';
import { chanceOfLargerResiduals, drawClass, drawEffects } from './predictive.ts';
import { SampledEffects } from './sampled-effects.ts';

export interface Posterior {
  /** The draws of each estimated row, chain after chain. */
  readonly draws: readonly Float64Array[];
  readonly divergent: number;
  readonly predictiveP: number;
}

/** One chain's share of a posterior. `chances` are the terms of the predictive p-value. */
interface Chain extends Omit<Posterior, 'predictiveP'> {
  readonly chances: readonly number[];
}

/** How many of the draws the predictive p-value is averaged over. */
const PREDICTIVE_DRAWS = 400;

/** Effects are integrated out where that is exact, and in a history whose marginal likelihood has the weight. */
function divideClusters({ analysis: { plan, joint, history, pooledHistory }, sample }: Problem): {
  integrated: Cluster[];
  sampled: Cluster[];
} {
  const isExact = (cluster: Cluster): boolean => joint.isExact(cluster);
  const conditional = plan.history?.conditional;
  const clusters = conditional ? [...sample.clusters, ...history] : sample.clusters;
  return {
    integrated: [...poolClusters(joint, clusters.filter(isExact)), ...(conditional ? [] : pooledHistory)],
    sampled: clusters.filter((cluster) => !isExact(cluster)),
  };
}

/** Draws from the posterior, and keeps what is needed of each draw. */
export class Sampler {
  private readonly density: CompleteDensity;
  private readonly marginal: MarginalLikelihood;
  private readonly atMode: MarginalEvaluation;
  private readonly effects: ReadonlyMap<Cluster, SampledEffects>;
  private readonly size: number;

  constructor(
    private readonly problem: Problem,
    private readonly population: Population,
    private readonly approximation: NormalApproximation,
    /** For each mixture prior, the approximation under each of its parts. */
    private readonly mixtures: readonly (readonly NormalApproximation[])[],
  ) {
    const { joint, plan } = problem.analysis;
    const { integrated, sampled } = divideClusters(problem);
    this.density = new CompleteDensity(joint);
    this.marginal = new MarginalLikelihood(joint, integrated, plan.approximation);
    const values = population.valuesAt(approximation.mode);
    // With every mode followed from here, the density is a function of the point alone, as the sampler needs.
    this.atMode = this.marginal.createEvaluation();
    this.marginal.evaluateAtBestModes(values, values.slice(), { into: this.atMode });
    const effects = new Map<Cluster, SampledEffects>();
    this.size = population.rows.length;
    for (const cluster of sampled) {
      effects.set(cluster, new SampledEffects(this.density, cluster, values, this.size));
      this.size += cluster.effectCount;
    }
    this.effects = effects;
  }

  run({ chains, draws: length, warmup }: BayesPlan, acceptance: number, stream: Stream): Posterior {
    const { population, marginal, approximation } = this;
    const effects = [...this.effects.values()];
    const objective = population.posterior((values, byRow, point, gradient) => {
      let nll = marginal.evaluate(values, byRow, { from: this.atMode });
      for (const cluster of effects) {
        nll += cluster.add(values, byRow, point, gradient);
      }
      return nll;
    });
    const centre = new Float64Array(this.size);
    centre.set(approximation.mode);
    const { monitor, analysis } = this.problem;
    // Only the fit of a real trial reports the predictive check.
    const checkEvery = analysis.plan.binding.simulated ? 0 : Math.ceil((chains * length) / PREDICTIVE_DRAWS);
    const multimodal = effects.filter((cluster) => cluster.hasSeveralModes);
    const jump = (point: Float64Array, random: Random): boolean =>
      [
        ...multimodal.map((cluster) => cluster.jump(population.valuesAt(point), point, random)),
        ...this.mixtures.map((parts) => jumpBetweenParts(parts, objective, point, random)),
      ].includes(true);
    const settings = { warmup, draws: length, acceptance, onTransition: monitor.iterate, jump };
    const sampleChain = (chain: number): Chain => {
      const draws = population.rows.map(() => new Float64Array(length));
      const checking = createRandom(branch(stream, chains + chain));
      const chances: number[] = [];
      const keep = (point: Float64Array, draw: number): void => {
        const values = population.valuesAt(point);
        for (const [at, row] of population.rows.entries()) {
          draws[at][draw] = values[row];
        }
        if (checkEvery > 0 && draw % checkEvery === 0) {
          chances.push(this.predictiveChance(values, point, checking));
        }
      };
      const whitening = new Whitening(centre, approximation.factor);
      const divergent = runChain(objective, whitening, settings, createRandom(branch(stream, chain)), keep);
      return { draws, divergent, chances };
    };
    const sampled = Array.from({ length: chains }, (_, chain) => monitor.stage('chain', () => sampleChain(chain)));
    return {
      draws: population.rows.map((_, at) => Float64Array.from(sampled.flatMap(({ draws }) => [...draws[at]]))),
      divergent: sampled.reduce((sum, { divergent }) => sum + divergent, 0),
      predictiveP: mean(sampled.flatMap(({ chances }) => chances)),
    };
  }

  private predictiveChance(values: Float64Array, point: Float64Array, random: Random): number {
    const { density } = this;
    const drawn = this.problem.sample.clusters.map((cluster) => {
      const effects = this.effects.get(cluster);
      const own = pointOf(cluster, values);
      effects?.place(values, point, own);
      return effects ? drawClass(density, cluster, own, random) : drawEffects(density, cluster, values, random);
    });
    return chanceOfLargerResiduals(density, drawn);
  }
}
