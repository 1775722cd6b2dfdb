import { cholesky } from '../../numerics/dense.ts';
import { normalAt, type Stream } from '../../numerics/random.ts';
import { combineColumns } from '../formula/design/sparse-rows.ts';
import { Unfittable } from '../formula/unfittable.ts';
import type { Cells, GapPattern, Incomplete } from './cells.ts';
import type { VisitParameters } from './model.ts';
import type { Strategy } from './strategies.ts';

/** Writes the missing values from their normal law given each subject's observed ones. */
export class Filler {
  private readonly cells: Incomplete;
  private readonly visits: number;
  /** Each cell's mean in the subject's own group, and the reference's less that. */
  private readonly means: Float64Array;
  private readonly gaps: Float64Array;
  /** For one pattern: the Cholesky factor of Σ, with the observed visits first. */
  private readonly factor: Float64Array;
  /** For one subject, in the factor's order: their standardised residuals. */
  private readonly residuals: Float64Array;

  constructor(
    { incomplete, visits }: Cells,
    private readonly strategy: Strategy,
  ) {
    this.cells = incomplete;
    this.visits = visits;
    this.means = new Float64Array(incomplete.row.length);
    this.gaps = new Float64Array(incomplete.row.length);
    this.factor = new Float64Array(visits * visits);
    this.residuals = new Float64Array(visits);
  }

  /**
   * Writes into the grid's `output`. `shifts` is added, by subject. Without `noise` the values are conditional means;
   * a draw's address in it is the subject and the visit.
   */
  fill(parameters: VisitParameters, shifts: Float64Array, noise: Stream | undefined, output: Float64Array): void {
    const { cells, means, gaps, residuals } = this;
    combineColumns(cells.own, parameters.coefficients, undefined, means);
    if (cells.gaps) {
      combineColumns(cells.gaps, parameters.coefficients, undefined, gaps);
    }
    for (const pattern of cells.patterns) {
      const { visits, observed, left, members } = pattern;
      this.factorise(visits, parameters.covariance);
      for (const { first, follows } of members) {
        const subject = cells.subject[first];
        for (let at = observed; at < visits.length; at++) {
          residuals[at] = noise ? normalAt(noise, subject, visits[at]) : 0;
        }
        // The visits before the last observed one are missing at random. In the factor's order they end at `left`.
        const atRandom = follows ? left : visits.length;
        if (observed < atRandom) {
          this.fillSubject(pattern, first, false, observed, shifts[subject], output);
        }
        if (atRandom < visits.length) {
          this.fillSubject(pattern, first, true, atRandom, shifts[subject], output);
        }
      }
    }
  }

  private factorise(visits: readonly number[], covariance: Float64Array): void {
    const t = visits.length;
    for (let j = 0; j < t; j++) {
      for (let k = 0; k <= j; k++) {
        const [a, b] = [visits[j], visits[k]];
        this.factor[j * t + k] = covariance[Math.max(a, b) * this.visits + Math.min(a, b)];
      }
    }
    if (!cholesky(this.factor, t)) {
      throw new Unfittable('the covariance matrix of the visits is singular');
    }
  }

  /** Writes a subject's visits from the place `from` in the factor's order. */
  private fillSubject(
    { places, observed, left }: GapPattern,
    first: number,
    follows: boolean,
    from: number,
    shift: number,
    output: Float64Array,
  ): void {
    const { cells, means, gaps, factor, residuals, strategy } = this;
    const t = places.length;
    for (let at = 0; at < t; at++) {
      const cell = first + places[at];
      let expected = means[cell] + (follows && strategy.shift ? strategy.shift(gaps, cell, first + left, first) : 0);
      for (let earlier = 0; earlier < at; earlier++) {
        expected += factor[at * t + earlier] * residuals[earlier];
      }
      if (at < observed) {
        residuals[at] = (cells.values[cell] - expected) / factor[at * t + at];
      } else if (at >= from) {
        output[cells.row[cell]] = expected + factor[at * t + at] * residuals[at] + shift;
      }
    }
  }
}
