import type { Categorical } from '../../model/ir/model.ts';
import { multiply } from '../../numerics/dense.ts';
import { uniformAt } from '../../numerics/random.ts';
import { shown } from '../batch.ts';
import { codeCategories, pickCategory, probabilityFault } from '../categories.ts';
import type { Sampler } from './series.ts';

/** Categorical and ordinal observations, and Markov chains, whose first record has the plain probabilities. */
export function createCategoricalSampler({ categories, probabilities, markov }: Categorical): Sampler {
  const n = categories.length;
  const { codes } = codeCategories(categories);
  const transitions = markov?.continuousTime ? new Transitions(n) : undefined;
  const entries = markov?.matrix.flat() ?? [];
  return {
    nodes: [...probabilities, ...entries],
    draw({ out, outAt, offsets, times, stream, subject, values, valuesAt, from, to }) {
      for (let record = from; record < to; record++) {
        let source = out;
        let at = outAt + offsets[record];
        if (markov && record > 0) {
          at += n;
          if (transitions) {
            const reason = transitions.over(out, at, times[record] - times[record - 1]);
            if (reason) {
              return { record, reason };
            }
            source = transitions.matrix;
            at = 0;
          }
          at += n * codes.indexOf(values[valuesAt + record - 1]);
        }
        const reason = probabilityFault(source, at, n);
        if (reason) {
          return { record, reason };
        }
        values[valuesAt + record] = codes[pickCategory(source, at, n, uniformAt(stream, subject, record))];
      }
      return undefined;
    },
  };
}

/** With at most half a jump expected, terms past this one are below rounding. */
const SERIES_TERMS = 15;

/**
 * The transition probabilities exp(Q t) of a chain with the rates Q. A short step is uniformised (Jensen 1953), so
 * that no term is negative, and then doubled up to t: the cost grows only with the logarithm of the rates.
 */
class Transitions {
  matrix: Float64Array;
  private spare: Float64Array;
  private readonly jumps: Float64Array;
  private readonly n: number;

  constructor(n: number) {
    this.n = n;
    this.matrix = new Float64Array(n * n);
    this.spare = new Float64Array(n * n);
    this.jumps = new Float64Array(n * n);
  }

  /** Fills `matrix`, or says why it cannot. */
  over(rates: Float64Array, at: number, time: number): string | undefined {
    const { n, jumps } = this;
    let fastest = 0;
    for (let cell = 0; cell < n * n; cell++) {
      const rate = rates[at + cell];
      if (cell % (n + 1) === 0) {
        fastest = Math.max(fastest, -rate);
      } else if (!(rate >= 0 && rate < Infinity)) {
        return `has a transition rate of ${shown(rate)}`;
      }
    }
    const doublings = Math.max(0, Math.ceil(Math.log2(2 * fastest * time)));
    const step = time / 2 ** doublings;
    for (let cell = 0; cell < n * n; cell++) {
      jumps[cell] = step * (rates[at + cell] + (cell % (n + 1) === 0 ? fastest : 0));
    }
    this.matrix.fill(0);
    for (let term = SERIES_TERMS; term > 0; term--) {
      this.multiplyBy(jumps);
      for (let cell = 0; cell < n * n; cell++) {
        this.matrix[cell] = this.matrix[cell] / term + (cell % (n + 1) ? 0 : 1);
      }
    }
    this.normaliseRows();
    for (let doubling = 0; doubling < doublings; doubling++) {
      this.multiplyBy(this.matrix);
      this.normaliseRows();
    }
    return undefined;
  }

  private multiplyBy(other: Float64Array): void {
    const { n, matrix, spare } = this;
    multiply(matrix, other, n, n, n, spare);
    this.matrix = spare;
    this.spare = matrix;
  }

  private normaliseRows(): void {
    const { n, matrix } = this;
    for (let start = 0; start < n * n; start += n) {
      let total = 0;
      for (let cell = start; cell < start + n; cell++) {
        total += matrix[cell];
      }
      for (let cell = start; cell < start + n; cell++) {
        matrix[cell] /= total;
      }
    }
  }
}
