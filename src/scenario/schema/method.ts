import { ESTIMATORS } from '../../estimate/estimators/table.ts';
import { choice, element, flag, integer, interval, list, named, number, text, usedAs } from '../../keys/schema.ts';
import { keysOf, namesOf, type Written } from '../../keys/variants.ts';
import { DATA_KEYS } from './data.ts';

const FIXED = {
  ...element('Parameters that are held at a value, and not estimated.', {
    from: text('A result to take values from: a `fit` result, a Monolix project or folder, or a NONMEM run.'),
    terms: list('The parameters to take from it.', text('A parameter.')),
    analysis: text("Which of the result's analyses, if it holds several."),
    names: named("The model's names for the file's.", text("An expression of the file's names.")),
  }),
  additionalProperties: number('The value.'),
} as const;

const HISTORY = element(
  'Earlier trials, fitted along with this one.',
  {
    ...DATA_KEYS,
    weight: number("The power of the history's likelihood. By default 1; 0 drops it.", { minimum: 0, maximum: 1 }),
    conditional: flag('Puts the weight on the likelihood given the random effects, and not on the marginal one.'),
    own: {
      ...named(
        'Parameters of which the history has its own copy: a list, or each with a column that has one copy per value.',
        text("A column of the history's file."),
      ),
      type: ['array', 'object'],
      items: text('A parameter.'),
    },
  },
  ['file'],
);

const level = (description: string) => number(description, { exclusiveMinimum: 0, exclusiveMaximum: 1 });

const COVARIATE_SEARCH = element(
  'Chooses among covariate effects step by step, by likelihood ratios. One that is left out is held at zero.',
  {
    candidates: list('The effects to choose among.', {
      ...text('A coefficient of the model, or a list of those that go together, as for the levels of a category.'),
      type: ['string', 'array'],
      items: text('A coefficient.'),
      minItems: 1,
    }),
    direction: choice('By default both: forward from none, then backward.', ['forward', 'backward', 'both']),
    enter: level('The p-value below which a candidate enters. By default 0.05.'),
    stay: level('The p-value above which a candidate leaves. By default 0.01.'),
  },
  ['candidates'],
);

const CHECK = element('How `fit` lays out the predictive checks.', {
  by: usedAs('column', text('A column with one value for each subject. Each of its values is checked apart.')),
  corrected: flag("Multiplies each value by its bin's median population prediction over its own."),
  bins: {
    ...list('The edges of the bins of time. By default the bins follow the clusters of times.', number('An edge.')),
    minItems: 2,
    maxItems: 1000,
  },
});

/** The keys of an analysis that fits a model. */
export const METHOD_KEYS = {
  method: choice('How the model is fitted.', namesOf(ESTIMATORS)),
  initial: usedAs(
    'values',
    named(
      "Starting values. By default the simulation's, or the model's own, or else they are found from the data.",
      number('A value.'),
    ),
  ),
  fixed: usedAs('values', FIXED),
  bounds: named('Limits on estimates.', interval('The lowest and the highest value; .inf is no limit.')),
  scales: named(
    'The scale on which a parameter is searched for and given its interval.',
    choice('`logit` is for a value between 0 and 1.', ['identity', 'log', 'logit']),
  ),
  regressors: usedAs(
    'values',
    named("Regressors that are read from the trial's outputs.", usedAs('regressor', text('An output or a column.'))),
  ),
  starts: integer('Fits from this many dispersed starts, and keeps the best.', { minimum: 1, maximum: 1000 }),
  history: HISTORY,
  averageOver: usedAs('column', text('A 0/1 treatment covariate, over which the model is averaged individually.')),
  covariateSearch: COVARIATE_SEARCH,
  check: CHECK,
  ...keysOf(ESTIMATORS),
} as const;

export type WrittenMethod = Written<typeof METHOD_KEYS>;
