import { element, named, number } from '../../keys/schema.ts';

export const EXPLORE = named(
  "The controls of 'trialsim explore', each for a variable, a parameter, or a path of keys such as responses.score.sd.",
  {
    ...element(
      'The range of a slider, or a list of choices.',
      {
        min: number('The least value.'),
        max: number('The greatest value.'),
        by: number('The step. By default about a fiftieth of the range.', { exclusiveMinimum: 0 }),
      },
      ['min', 'max'],
    ),
    type: ['array', 'object'],
  },
);
