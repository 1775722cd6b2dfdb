import { InputError, type Place } from '../../errors/input-error.ts';
import type { Draw } from '../../model/ir/model.ts';
import { wordFor, wordsIn } from './options.ts';
import { type ControlRecord, recordsNamed } from './records.ts';

/** What $SIMULATION says about the model. Its seeds and its number of replicates are the scenario's to give. */
export interface Simulation {
  /** NOPREDICTION: Y is not the observation, and the code sets DV. */
  readonly setsDv: boolean;
  /** The distribution of CALL RANDOM with this source. */
  distributionOf(source: number, place: Place): Draw['distribution'];
}

export function readSimulation(records: readonly ControlRecord[]): Simulation {
  const text = recordsNamed(records, 'SIMULATION')
    .map(({ body }) => body.text)
    .join(' ');
  const sources = (text.match(/\([^()]*\)/g) ?? []).map(wordsIn);
  return {
    setsDv: /\bNOP(?:R|\b)/i.test(text),
    distributionOf(source, place) {
      // A stream for estimation often keeps its block for simulation, with $SIMULATION commented out.
      if (sources.length === 0) {
        return source === 1 ? 'normal' : 'uniform';
      }
      const kinds = sources[source - 1]?.map((word) => wordFor(word, ['UNIFORM', 'NONPARAMETRIC']));
      if (!kinds || kinds.includes('NONPARAMETRIC')) {
        throw new InputError(`$SIMULATION has no normal or uniform source ${source}, such as (1234 UNIFORM)`, place);
      }
      return kinds.includes('UNIFORM') ? 'uniform' : 'normal';
    },
  };
}
