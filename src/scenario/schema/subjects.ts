import { choice, element, flag, integer, list, named, number, numbers, text, usedAs } from '../../keys/schema.ts';
import { DATA_KEYS } from './data.ts';

/** A number, or an expression of the covariates. */
export const quantity = (description: string) =>
  usedAs('expression', { type: ['number', 'string'], description } as const);

export const COVARIATES = usedAs(
  'values',
  named("Each subject's covariates, by name.", {
    ...element('A number or a category for everyone, a distribution, categories with their shares, or an expression.', {
      distribution: choice('Its numbers may be expressions of other covariates.', ['normal', 'lognormal', 'uniform']),
      mean: quantity('The mean of a normal distribution, before truncation.'),
      median: quantity('The median of a log-normal distribution, before truncation.'),
      sd: quantity('The standard deviation; for a log-normal distribution, that of the logarithm.'),
      min: quantity('The lowest value. It truncates a normal or log-normal distribution.'),
      max: quantity('The highest value. It truncates a normal or log-normal distribution.'),
      categories: named('The probability of each category.', quantity('The probability.')),
      expression: quantity('A formula of other covariates. A condition gives 0 or 1.'),
    }),
    type: ['number', 'string', 'object'],
  } as const),
);

export const SUBJECTS = element(
  'Takes covariates from a data file, a whole subject at a time.',
  {
    file: text('The data file.'),
    columns: DATA_KEYS.columns,
    dates: DATA_KEYS.dates,
    sampling: choice(
      'replace (the default) draws subjects with replacement, shuffle without, and order takes them from the top.',
      ['replace', 'shuffle', 'order'],
    ),
  },
  ['file'],
);

export const INCLUSION = usedAs(
  'expression',
  text(
    'A condition on covariates, individual parameters and the first values of outputs. Candidates are drawn until the ' +
      'group is full.',
  ),
);

export const REGRESSORS = usedAs(
  'values',
  named('Inputs of the model that may change over time, by name.', {
    ...element(
      'A constant, or values at given times. The first holds before them, and the last after.',
      {
        times: numbers('When the values apply, in order.'),
        values: list('One value for each time.', { type: 'number' }),
        interpolate: choice('last (the default) holds each value until the next; linear joins them.', [
          'last',
          'linear',
        ]),
      },
      ['times', 'values'],
    ),
    type: ['number', 'object'],
  } as const),
);

export const RANDOMISATION = element(
  'Permuted blocks: the groups share one population, and stay balanced as they enter, within each stratum if any.',
  {
    strata: {
      ...usedAs('column', list('The covariates whose combinations are the strata.', { type: 'string' })),
      minItems: 1,
    },
    block: integer('The length of the permuted blocks. By default, twice the number of groups.', { minimum: 1 }),
  },
);

export const ACCRUAL = element('When subjects enter the trial, in calendar time. The groups enter in random order.', {
  duration: number('Entry is uniform from 0 to this time.', { exclusiveMinimum: 0 }),
  times: numbers('When each rate begins, from 0.'),
  rates: list('Subjects per unit of time, over all groups. The last goes on until all have entered.', {
    type: 'number',
    minimum: 0,
  }),
  keepPace: flag('Whether later subjects move up into the entry times that a closed group leaves free.'),
});
