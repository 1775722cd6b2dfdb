import { choice, element, list, named, numbers, RANGE_KEYS, usedAs } from '../../keys/schema.ts';
import { namesOf } from '../../keys/variants.ts';
import { RESPONSE_TYPES } from './types.ts';

interface Part {
  readonly type: string | readonly string[];
}

/** A value that may also be a map by group. */
const byGroup = (description: string, part: Part): object => ({
  ...part,
  description,
  type: [...new Set([part.type, 'object'].flat())],
  additionalProperties: part,
});

const orList = (part: Part): Part & { readonly items: Part } => ({
  ...part,
  type: [...new Set([part.type, 'array'].flat())],
  items: part,
});

const NUMBER = { type: 'number' };
const QUANTITY = usedAs('expression', { type: ['number', 'string'] });
const QUANTITIES = orList(QUANTITY);
const TIMES = { type: ['number', 'array', 'object'], items: numbers('').items, properties: RANGE_KEYS };
const CORRELATION = {
  type: ['number', 'array', 'object'],
  items: { type: 'array', items: NUMBER },
  properties: { ar1: { ...NUMBER, description: 'The correlation of neighbouring times.' } },
};

const RESPONSE = element(
  'The distribution of one response. Any value but the type may be a map by group.',
  {
    type: choice('The kind of response.', namesOf(RESPONSE_TYPES)),
    times: byGroup(
      'When it is recorded: a number, a list or a range. Default 0, or for an event, when it happens.',
      TIMES,
    ),
    correlation: byGroup("Joins its times' latent values: a number for all pairs, {ar1: r}, or a matrix.", CORRELATION),
    mean: byGroup('The mean: a number, an expression, or a list with one for each time.', QUANTITIES),
    sd: byGroup('The standard deviation.', QUANTITIES),
    scale: byGroup("With log, 'mean' and 'sd' describe the logarithm. Default identity.", { type: 'string' }),
    probability: byGroup('The probability of a 1.', QUANTITIES),
    probabilities: byGroup('Those of the categories 0, 1, …: one list, or one for each time.', orList(QUANTITIES)),
    oddsRatio: byGroup('Multiplies the odds of being above each category.', QUANTITIES),
    median: byGroup('The median time to the event.', QUANTITY),
    shape: byGroup("The Weibull shape, with 'median'. Default 1, a constant hazard.", QUANTITY),
    hazard: byGroup("The hazard, or with 'breaks' a list of them.", QUANTITIES),
    hazardRatio: byGroup("Multiplies the hazard. With 'breaks' it may be a list.", QUANTITIES),
    breaks: byGroup('The times at which the hazard or its ratio changes.', TIMES),
    cured: byGroup('The share who never have the event. The other keys describe the rest.', QUANTITY),
    until: byGroup('The end of follow-up. Looks by events or time can do without.', {
      ...NUMBER,
      exclusiveMinimum: 0,
    } as Part),
    terminal: byGroup("Whether the event ends all of the subject's records.", { type: 'boolean' }),
    rate: byGroup('The mean number of events per unit of time.', QUANTITY),
    dispersion: byGroup('The k of a gamma frailty: a count of mean μ has the variance μ + kμ². Default 0.', QUANTITY),
  },
  ['type'],
);

export const RESPONSE_KEYS: { readonly responses: object; readonly responseCorrelations: object } = {
  responses: named("In place of 'model' and 'outputs', the distribution of each response, by its name.", RESPONSE),
  responseCorrelations: list(
    "The correlations of the latent values at the responses' last times, each as [name, name, correlation].",
    { type: 'array', items: [{ type: 'string' }, { type: 'string' }, NUMBER] },
  ),
};
