/**
 * Pieces of the scenario's JSON Schema, from which its types are derived too. An element with several forms is one
 * object with optional keys, or has a list of types, never `anyOf`: its planner says which keys go together, in
 * plainer words than a validator would.
 */

export const text = <const More extends object>(description: string, more?: More) =>
  ({ type: 'string', description, ...(more as More) }) as const;

export const flag = (description: string) => ({ type: 'boolean', description }) as const;

/** In the file, a number may also be arithmetic or a variable. Planners only ever see its value. */
export const number = <const Range extends object>(description: string, range?: Range) =>
  ({ type: 'number', description, ...(range as Range) }) as const;

export const integer = <const Range extends object>(description: string, range?: Range) =>
  ({ type: 'integer', description, ...(range as Range) }) as const;

export const choice = <const Choices extends readonly string[]>(description: string, choices: Choices) =>
  ({ type: 'string', enum: choices, description }) as const;

export const list = <const Item extends object>(description: string, items: Item) =>
  ({ type: 'array', description, items }) as const;

export const interval = (description: string) =>
  ({ type: 'array', description, items: { type: 'number' }, minItems: 2, maxItems: 2 }) as const;

/** A map whose keys the user names. */
export const named = <const Value extends object>(description: string, value: Value) =>
  ({ type: 'object', description, additionalProperties: value }) as const;

export const element = <const Properties extends object, const Required extends readonly string[] = []>(
  description: string,
  properties: Properties,
  required?: Required,
) =>
  ({
    type: 'object',
    description,
    properties,
    required: (required ?? []) as Required,
    additionalProperties: false,
  }) as const;

/**
 * How a value bears on the columns of a data file. Text may name a `column`, name one that a model reads as a
 * `regressor`, or be an `expression` or a `formula` of columns. A map of `values` gives its keys values of their own.
 */
export type Use = 'column' | 'regressor' | 'expression' | 'formula' | 'values';

/** Marks a value that can name columns. A file's column that no marked value names may be left unread. */
export const usedAs = <const Part extends object>(use: Use, part: Part): Part => ({ ...part, use });

export const RANGE_KEYS = {
  from: number('The first value.'),
  to: number('The last value, included when a step lands on it.'),
  by: number('The step.'),
} as const;

/** A number, a range, or a list of numbers and ranges. */
export const numbers = (description: string) =>
  ({
    ...element(description, RANGE_KEYS, ['from', 'to', 'by']),
    type: ['number', 'array', 'object'],
    items: { ...element('A number or a range.', RANGE_KEYS, ['from', 'to', 'by']), type: ['number', 'object'] },
  }) as const;
