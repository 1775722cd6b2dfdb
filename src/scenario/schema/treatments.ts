import { choice, element, integer, list, named, number, numbers, text, usedAs } from '../../keys/schema.ts';
import { MOST_DELAYS } from '../../sim/dosing/titration.ts';
import { PER } from '../../sim/hazard.ts';
import { ITEMS } from './outputs.ts';
import { quantity } from './subjects.ts';

const RULE = element(
  'What to do to the dose, and when.',
  {
    when: usedAs(
      'expression',
      text(
        'A condition on the outputs recorded at the visit, their lowest() and highest() since the last dose, the ' +
          "covariates, 'amount', 'reductions' and 'time'.",
      ),
    ),
    action: choice(
      "raise or lower the amount ('by', by a 'factor', or else one of the 'steps'), set it 'to' a value, hold the " +
        "doses until the next visit, delay them 'by' some time, or stop them for good.",
      ['raise', 'lower', 'set', 'hold', 'delay', 'stop'],
    ),
    by: number('How much to add or take away, or how long to delay.', { exclusiveMinimum: 0 }),
    atMost: integer('How often each dose can be delayed. One delay more stops the treatment.', {
      minimum: 0,
      maximum: MOST_DELAYS,
    }),
    factor: number('What to multiply the amount by: above 1 to raise, below 1 to lower.', { exclusiveMinimum: 0 }),
    to: quantity("The new amount: a number, or an expression of the same names as 'when'."),
  },
  ['when', 'action'],
);

const TITRATION = element(
  "Dosing rules: changes each subject's later doses, on what is observed at given visits.",
  {
    at: numbers('The visits. Every output that the rules read must be recorded then.'),
    rules: { ...list('At each visit, the first rule that applies is followed.', RULE), minItems: 1 },
    steps: list('The amounts that there are, in ascending order.', { type: 'number', minimum: 0 }),
    min: quantity('The lowest amount that a rule can lead to. Default 0.'),
    max: quantity('The highest amount that a rule can lead to.'),
  },
  ['at', 'rules'],
);

export const TREATMENTS = list(
  'The doses. Several treatments add up.',
  element(
    'Doses of one amount, by one route.',
    {
      amount: quantity('The amount of each dose: a number, or an expression of the covariates.'),
      per: usedAs('column', text('A covariate that multiplies the amount, such as body weight.')),
      times: numbers('When the doses are given.'),
      adm: {
        type: ['integer', 'string'],
        description: "The route, as the model numbers it, or its compartment's name. By default the model's own, or 1.",
        minimum: 1,
      },
      duration: {
        type: ['number', 'string'],
        description: "Makes each dose an infusion of this length. `model` takes the model's own.",
        minimum: 0,
      },
      rate: {
        type: ['number', 'string'],
        description: "Makes each dose an infusion of this amount per unit of time. `model` takes the model's own.",
        exclusiveMinimum: 0,
      },
      items: ITEMS,
      steadyState: number('The first dose has been given for ever before, at this interval.', { exclusiveMinimum: 0 }),
      skip: number('The probability that each dose is missed.', { minimum: 0, maximum: 1 }),
      titration: TITRATION,
    },
    ['amount', 'times'],
  ),
);

export const STOP_TREATMENT = element(
  'Subjects stop treatment for good at an exponential time, and are still followed.',
  {
    rate: number('The share who have stopped by the last output time, or by `per`.', {
      minimum: 0,
      exclusiveMaximum: 1,
    }),
    per: PER,
    regressors: usedAs(
      'values',
      named('What regressors become then, for a treatment that the model reads as one.', number('The value.')),
    ),
  },
  ['rate'],
);
