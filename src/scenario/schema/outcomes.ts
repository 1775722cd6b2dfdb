import { choice, element, flag, integer, interval, list, number, text } from '../../keys/schema.ts';
import { keysOf, namesOf } from '../../keys/variants.ts';
import { STATISTICS } from '../../outcomes/statistics/table.ts';

export const BELOW_LIMIT = choice('What a value below the limit of quantification counts as.', [
  'half',
  'limit',
  'zero',
  'missing',
]);

export const OUTCOME = element('One value per subject.', {
  output: text('The output that it is taken from.'),
  at: number('The time of the value: one of the output’s times, or any time for a forecast.'),
  take: choice('What to take of the output’s records or events.', [
    'first',
    'last',
    'min',
    'max',
    'mean',
    'sum',
    'auc',
    'timeOfMin',
    'timeOfMax',
    'timeAbove',
    'timeBelow',
    'timeToAbove',
    'timeToBelow',
    'timeToEvent',
    'eventCount',
    'followUp',
  ]),
  between: interval('Uses only the records or doses from the first time to the second, both included.'),
  threshold: number('The level of timeAbove, timeBelow, timeToAbove and timeToBelow.'),
  expression: text('An expression of other outcomes, covariates and individual parameters. A condition gives 0 or 1.'),
  firstOf: {
    ...list('Outcomes that are times to event, of which this is the earliest.', { type: 'string' }),
    minItems: 2,
  },
  analysis: text('The analysis whose individual forecast of the output this is.'),
  doses: choice('What to take of the amounts that the subject received, or their count.', [
    'first',
    'last',
    'min',
    'max',
    'mean',
    'sum',
    'count',
  ]),
  adm: integer('Uses only the doses of this route.', { minimum: 1 }),
  change: choice('Relates every value to the subject’s baseline first.', ['difference', 'ratio', 'percent']),
  baseline: number('The time of the baseline. The default is 0.'),
  partial: flag('Summarises the records of a subject who left before the window’s end.'),
  missing: {
    type: ['number', 'string'],
    description: 'For a subject who lacks the value: exclude (the default), last (carried forward), or a number.',
  },
  belowLimit: BELOW_LIMIT,
  occasion: {
    type: ['integer', 'string'],
    description:
      'Works within the subject’s occasion of this number, with times from its start. ' +
      '"each" gives a value in every occasion, for a formula.',
  },
});

export const ENDPOINT = element(
  'One value per group and replicate.',
  {
    outcome: text('The outcome that it summarises.'),
    statistic: choice('The summary. Those of a time to event are Kaplan-Meier estimates.', namesOf(STATISTICS)),
    ...keysOf(STATISTICS),
  },
  ['outcome', 'statistic'],
);
