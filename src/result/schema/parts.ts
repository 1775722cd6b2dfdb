import { element, integer, list, text } from '../../scenario/schema/parts.ts';

/** An object that always has all of its fields. */
export const record = <const Fields extends object>(description: string, fields: Fields) =>
  element(description, fields, Object.keys(fields) as (keyof Fields & string)[]);

export const table = <const Fields extends object>(description: string, fields: Fields) =>
  list(description, record('One row.', fields));

/** A number, or null where it does not exist. */
export const figure = (description: string) => ({ type: ['number', 'null'], description }) as const;

export const textOrNull = (description: string) => ({ type: ['string', 'null'], description }) as const;

export const variables = (description: string) =>
  ({ type: 'object', description, additionalProperties: { type: ['number', 'string', 'boolean'] } }) as const;

export const GROUP = text('The group.');
export const ANALYSIS = text('The analysis.');
export const TERM = text('The term.');
export const OUTPUT = text('The output.');

export const SPREAD = {
  n: integer('How many values there are.'),
  mean: figure('Their mean.'),
  sd: figure('Their standard deviation.'),
  p5: figure('The 5th percentile.'),
  p25: figure('The lower quartile.'),
  p50: figure('The median.'),
  p75: figure('The upper quartile.'),
  p95: figure('The 95th percentile.'),
} as const;
