import { branch, createRandom, type Stream } from '../../numerics/random.ts';
import { type Proposal, WeightedDraws } from './proposal.ts';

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

  /** Minus its weighted logarithm. With `byRow`, also writes its gradient. */
  evaluate(values: Float64Array, byRow?: Float64Array): number {
    byRow?.fill(0);
    let cost = 0;
    for (const [index, { unit }] of this.proposals.entries()) {
      const draws = this.weigh(index, values, byRow !== undefined);
      cost += unit.weight * (Math.log(2 * this.pairs) - draws.logTotal);
      if (byRow) draws.addTo(byRow);
    }
    return cost;
  }

  weigh(index: number, values: Float64Array, withScore: boolean): WeightedDraws {
    const proposal = this.proposals[index];
    const random = createRandom(branch(this.stream, index));
    const draws = new WeightedDraws(proposal, values, withScore);
    for (let pair = 0; pair < this.pairs; pair++) {
      const draw = proposal.draw(random);
      draws.add(draw);
      // Its mirror image cancels the error that is odd in the offset.
      for (let a = 0; a < draw.offset.length; a++) draw.offset[a] *= -1;
      draws.add(draw);
    }
    return draws;
  }
}
