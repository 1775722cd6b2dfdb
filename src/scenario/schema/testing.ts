import type { FromSchema } from 'json-schema-to-ts';
import { element, list, named, number } from '../../keys/schema.ts';

const SHARE = { minimum: 0, maximum: 1 } as const;

export const TESTING = element(
  'A graph that shares one alpha among comparisons. A node is a comparison, or one of its rows as name.group.',
  {
    alpha: number('The level of all the nodes together, as stated, never halved. The default is 0.05.', {
      exclusiveMinimum: 0,
      exclusiveMaximum: 1,
    }),
    weights: named("Each node's share of alpha at the start. One that is left out has 0.", number('Its share.', SHARE)),
    edges: {
      ...named(
        'Where each node passes its alpha when it succeeds; or holm, for equally to all the others.',
        named('The nodes that it passes alpha to.', number('The share that this one gets.', SHARE)),
      ),
      type: ['string', 'object'],
    },
    order: { ...list('In place of weights and edges: a fixed sequence of nodes.', { type: 'string' }), minItems: 1 },
  },
);

export type WrittenTesting = FromSchema<typeof TESTING>;
