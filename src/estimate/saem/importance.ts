import { branch, createRandom, type Stream } from '../../numerics/random.ts';
import type { Draw, Proposal } from './proposal.ts';

/** The marginal likelihood by importance sampling. Its draws are fixed, so it is a smooth function of the values. */
export class ImportanceLikelihood {
  private readonly proposals: readonly Proposal[];
  private readonly pairs: number;
  private readonly stream: Stream;

  constructor(proposals: readonly Proposal[], drawsPerUnit: number, stream: Stream) {
    this.proposals = proposals;
    this.pairs = Math.ceil(drawsPerUnit / 2);
    this.stream = stream;
  }

  /** Minus its weighted logarithm. With `byRow`, also writes its gradient; `visit` then gets each unit's part. */
  evaluate(
    values: Float64Array,
    byRow?: Float64Array,
    visit?: (proposal: Proposal, score: Float64Array) => void,
  ): number {
    byRow?.fill(0);
    let cost = 0;
    for (const [index, proposal] of this.proposals.entries()) {
      const { weight, parameters } = proposal.unit;
      const score = byRow && new Float64Array(parameters.length);
      cost += weight * this.unitCost(index, values, score);
      if (!score || !byRow) continue;
      for (const [k, row] of parameters.entries()) byRow[row] += weight * score[k];
      visit?.(proposal, score);
    }
    return cost;
  }

  private unitCost(index: number, values: Float64Array, meanScore: Float64Array | undefined): number {
    const proposal = this.proposals[index];
    const random = createRandom(branch(this.stream, index));
    const score = meanScore?.slice();
    let greatest = -Infinity;
    let total = 0;
    const add = (draw: Draw): void => {
      const logWeight = proposal.logWeight(draw, values, score);
      if (logWeight === -Infinity) return;
      if (logWeight > greatest) [total, greatest] = [total * Math.exp(greatest - logWeight), logWeight];
      const weight = Math.exp(logWeight - greatest);
      total += weight;
      if (!score || !meanScore) return;
      for (let k = 0; k < score.length; k++) meanScore[k] += (weight / total) * (score[k] - meanScore[k]);
    };
    for (let pair = 0; pair < this.pairs; pair++) {
      const draw = proposal.draw(random);
      add(draw);
      // Its mirror image cancels the error that is odd in the offset.
      for (let a = 0; a < draw.offset.length; a++) draw.offset[a] *= -1;
      add(draw);
    }
    return -greatest - Math.log(total / (2 * this.pairs));
  }
}
