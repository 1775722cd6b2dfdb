import { branch, createRandom, type Random, type Stream } from '../../numerics/random.ts';
import { normalisedWeights } from '../../numerics/weights.ts';
import { type Draw, type Proposal, startAtPenalty, WeightedDraws } from './proposal.ts';

/** The Monte Carlo error that is aimed for in −2 log L. */
const WANTED_ERROR = 0.1;
/** A cluster's pairs of draws come in batches, up to the `usual` limit, or to the `most` while its own error is over `POOR`. */
const PAIRS = { batch: 250, usual: 2500, most: 10_000 } as const;
const POOR = 0.06;
/** Thinning weighs this many pairs for each one that it keeps. */
const OVERSAMPLING = 6;

/** The marginal likelihood by importance sampling. Its draws are fixed, so it is a smooth function of the values. */
export class ImportanceLikelihood {
  private readonly pairs: number;

  constructor(
    private readonly proposals: readonly Proposal[],
    drawsPerCluster: number,
    private readonly stream: Stream,
  ) {
    this.pairs = Math.ceil(drawsPerCluster / 2);
  }

  /** Gives the NLL, summed over the clusters at their weights, and writes its gradient by the table's rows. */
  evaluate(values: Float64Array, byRow: Float64Array): number {
    let nll = startAtPenalty(this.proposals, values, byRow);
    for (const [index, { cluster }] of this.proposals.entries()) {
      const draws = this.weigh(index, values);
      nll += cluster.weight * (Math.log(2 * this.pairs) - draws.logTotal);
      draws.addTo(byRow);
    }
    return nll;
  }

  weigh(index: number, values: Float64Array): WeightedDraws {
    const proposal = this.proposals[index];
    return new WeightedDraws(
      proposal,
      proposal.drawPairs(createRandom(branch(this.stream, index)), this.pairs),
      values,
      1,
    );
  }
}

/**
 * At most so many `pairs`, picked from a larger sample by systematic resampling, and so with nearly even weights. A weight
 * takes a fraction of the time of a score. Each pair that is kept has its weight divided by its chance of being kept.
 */
export function thinnedPairs(proposal: Proposal, values: Float64Array, random: Random, pairs: number): Draw[] {
  const draws = proposal.drawPairs(random, OVERSAMPLING * pairs);
  const weights = normalisedWeights(proposal.logWeights(draws, values));
  const kept: Draw[] = [];
  for (let at = 0, position = random.uniform(); at < draws.length; at += 2) {
    const chance = Math.min(pairs * (weights[at] + weights[at + 1]), 1);
    position += chance;
    if (!(position >= 1)) {
      continue;
    }
    position--;
    for (const { component, variate } of [draws[at], draws[at + 1]]) {
      kept.push({ component, variate: { ...variate, nll: variate.nll - Math.log(chance) } });
    }
  }
  return kept;
}

/** The marginal NLL of one cluster, from enough draws that `clusterCount` like it would have the wanted error. */
export function sampledNll(proposal: Proposal, values: Float64Array, random: Random, clusterCount: number): number {
  let [reference, sum, squares] = [-Infinity, 0, 0];
  for (let pairs = PAIRS.batch; ; pairs += PAIRS.batch) {
    const logWeights = proposal.logWeights(proposal.drawPairs(random, PAIRS.batch), values);
    const greatest = Math.max(reference, ...logWeights);
    if (greatest === -Infinity) {
      return Infinity;
    }
    sum *= Math.exp(reference - greatest);
    squares *= Math.exp(2 * (reference - greatest));
    reference = greatest;
    for (let at = 0; at < logWeights.length; at += 2) {
      const weight = (Math.exp(logWeights[at] - reference) + Math.exp(logWeights[at + 1] - reference)) / 2;
      sum += weight;
      squares += weight * weight;
    }
    const error = 2 * proposal.cluster.weight * Math.sqrt(Math.max(squares / sum ** 2 - 1 / pairs, 0));
    const isEnough =
      error * Math.sqrt(clusterCount) < WANTED_ERROR || pairs >= (error < POOR ? PAIRS.usual : PAIRS.most);
    if (isEnough) {
      return -reference - Math.log(sum / pairs);
    }
  }
}
