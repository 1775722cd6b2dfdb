import type { Continuous, Model, Observation, Variable } from '../../model/ir/model.ts';
import { normalAt } from '../../numerics/random.ts';
import { fromFree, toFree } from '../../numerics/scale.ts';
import { shown } from '../batch.ts';
import { codeCategories } from '../categories.ts';
import { createCategoricalSampler } from './categorical.ts';
import { createCountSampler } from './counts.ts';
import type { Sampler } from './series.ts';

/** Draws an observation other than an event. Categories are coded as `codeCategories` says. */
export function createSampler(model: Model, observation: Observation): Sampler {
  switch (observation.type) {
    case 'continuous':
      return createContinuousSampler(observation);
    case 'count':
      return createCountSampler(model.graph, observation.logMass);
    case 'categorical':
      return createCategoricalSampler(model.graph, observation);
    case 'event':
      throw new Error(`the times of '${observation.name}' are found by the kernel, not sampled`);
  }
}

/** Records a model variable as it is. */
export function createVariableSampler({ node, categories }: Variable): Sampler {
  const codes = categories && codeCategories(categories).codes;
  return {
    nodes: [node],
    draw({ out, outAt, offsets, values, valuesAt, from, to }) {
      for (let record = from; record < to; record++) {
        const value = out[outAt + offsets[record]];
        if (!Number.isFinite(value)) {
          return { record, reason: `is ${value}` };
        }
        values[valuesAt + record] = codes ? codes[value] : value;
      }
      return undefined;
    },
  };
}

function createContinuousSampler({ scale, prediction, sd }: Continuous): Sampler {
  const isNormal = scale.kind === 'identity';
  return {
    nodes: [prediction, sd],
    draw({ out, outAt, offsets, stream, subject, values, valuesAt, from, to }) {
      for (let record = from; record < to; record++) {
        const at = outAt + offsets[record];
        const error = out[at + 1] * normalAt(stream, subject, record);
        const value = isNormal ? out[at] + error : fromFree(scale, toFree(scale, out[at]) + error);
        if (!Number.isFinite(value)) {
          return {
            record,
            reason: `is ${value}, from the prediction ${shown(out[at])} and the SD ${shown(out[at + 1])}`,
          };
        }
        values[valuesAt + record] = value;
      }
      return undefined;
    },
  };
}
