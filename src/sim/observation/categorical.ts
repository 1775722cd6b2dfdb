import type { Categorical } from '../../model/ir/model.ts';
import { exponentialSpace, PLAIN_NUMBERS, transitionProbabilities } from '../../numerics/matrix-exponential.ts';
import { uniformAt } from '../../numerics/random.ts';
import { shown } from '../batch.ts';
import { codeCategories, pickCategory, probabilityFault } from '../categories.ts';
import type { Sampler } from './series.ts';

/** Categorical and ordinal observations, and Markov chains, whose first record has the plain probabilities. */
export function createCategoricalSampler({ categories, probabilities, markov }: Categorical): Sampler {
  const n = categories.length;
  const { codes } = codeCategories(categories);
  const entries = markov?.matrix.flat() ?? [];
  const rates = new Float64Array(entries.length);
  const space = exponentialSpace(entries.length);
  return {
    nodes: [...probabilities, ...entries],
    draw({ out, outAt, offsets, times, stream, subject, values, valuesAt, from, to }) {
      for (let record = from; record < to; record++) {
        let source = out;
        let at = outAt + offsets[record];
        if (markov && record > 0) {
          at += n;
          if (markov.continuousTime) {
            for (let cell = 0; cell < rates.length; cell++) {
              rates[cell] = out[at + cell];
              const isValid = rates[cell] >= 0 && rates[cell] < Infinity;
              if (!isValid && cell % (n + 1) !== 0) {
                return { record, reason: `has a transition rate of ${shown(rates[cell])}` };
              }
            }
            source = transitionProbabilities(rates, n, times[record] - times[record - 1], PLAIN_NUMBERS, space);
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
