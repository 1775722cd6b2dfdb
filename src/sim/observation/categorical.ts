import type { Categorical } from '../../model/ir/model.ts';
import { transitionProbabilities } from '../../numerics/matrix-exponential.ts';
import { uniformAt } from '../../numerics/random.ts';
import { shown } from '../batch.ts';
import { codeCategories, pickCategory, probabilityFault } from '../categories.ts';
import type { Sampler } from './series.ts';

/** Categorical and ordinal observations, and Markov chains, whose first record has the plain probabilities. */
export function createCategoricalSampler({ categories, probabilities, markov }: Categorical): Sampler {
  const n = categories.length;
  const { codes } = codeCategories(categories);
  const entries = markov?.matrix.flat() ?? [];
  return {
    nodes: [...probabilities, ...entries],
    draw({ out, outAt, offsets, times, stream, subject, values, valuesAt, from, to }) {
      for (let record = from; record < to; record++) {
        let source = out;
        let at = outAt + offsets[record];
        if (markov && record > 0) {
          at += n;
          if (markov.continuousTime) {
            const rates = out.subarray(at, at + n * n);
            const reason = rateFault(rates, n);
            if (reason) {
              return { record, reason };
            }
            source = transitionProbabilities(rates, n, times[record] - times[record - 1]);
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

/** Why a matrix of order n cannot hold the rates of a chain, if it cannot. */
function rateFault(rates: Float64Array, n: number): string | undefined {
  const wrong = rates.find((rate, cell) => cell % (n + 1) !== 0 && !(rate >= 0 && rate < Infinity));
  return wrong === undefined ? undefined : `has a transition rate of ${shown(wrong)}`;
}
