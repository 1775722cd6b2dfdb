import { choice, element, flag, interval, list, named, number, text, usedAs } from '../../keys/schema.ts';
import { keysOf, namesOf } from '../../keys/variants.ts';
import { ADJUSTMENTS } from '../../outcomes/comparisons/adjust.ts';
import { SPENDING_FUNCTIONS } from '../../outcomes/spending/table.ts';
import { GROUP_TESTS } from '../../outcomes/tests/table.ts';

const PROBABILITY = { exclusiveMinimum: 0, exclusiveMaximum: 1 } as const;

const names = (description: string) => ({ ...list(description, { type: 'string' }), minItems: 1 }) as const;

export const COMPARISON = element('Success or not, in each replicate.', {
  endpoint: text('The endpoint on which groups are compared.'),
  reference: text('The group that each other one is compared with.'),
  groups: names('The groups to compare. The default is all the others.'),
  test: choice('The test. The default follows from the endpoint’s statistic, but survival has none.', [
    ...namesOf(GROUP_TESTS),
    'contrasts',
    'ima',
  ]),
  ...keysOf(GROUP_TESTS),
  strata: usedAs('column', names('The covariates within whose levels a stratified test compares.')),
  doses: named('For contrasts: the dose of each group that takes part.', number('The group’s dose.')),
  shapes: { ...names('For contrasts: the candidate dose-response shapes, as expressions of dose.'), maxItems: 50 },
  analysis: text('The analysis whose term or likelihood is tested.'),
  term: text('The term to test.'),
  tippingPoint: flag(
    'In `fit`, for a term of an analysis with `impute`: finds the shift of the imputed values that makes p equal alpha.',
  ),
  against: text('A nested analysis of the same rows, for a likelihood-ratio test.'),
  df: number('The likelihood ratio’s degrees of freedom. The default is the number of extra parameters.', {
    exclusiveMinimum: 0,
  }),
  all: names('Succeeds when all of these comparisons do.'),
  any: names('Succeeds when any of these comparisons does.'),
  agree: names('Succeeds when all of these comparisons do, or none does.'),
  alternative: choice('The side of the margin that is tested for. The default is two-sided.', [
    'two-sided',
    'less',
    'greater',
  ]),
  alpha: number('The level of the test as stated, never halved. The default is 0.05.', PROBABILITY),
  probability: number('For bayes: the posterior probability to exceed. The default is 0.975.', PROBABILITY),
  margin: number('The null value. The default is 0, or 1 for a ratio.'),
  benefit: choice('The sign that a two-sided success needs.', ['lower', 'higher', 'either']),
  equivalence: interval('Success is that two one-sided tests, each at alpha, put the true value between these limits.'),
  precision: interval('Success is a 1 - alpha confidence interval between these multiples of the estimate.'),
  adjust: choice('Corrects over the comparison’s groups.', namesOf(ADJUSTMENTS)),
  overGroups: choice('Makes the groups one row, which succeeds when any does or when all do.', ['any', 'all']),
  spending: {
    ...element(
      'Tests at every look, and spends alpha by this function: obrien-fleming, pocock, {hsd: gamma} or none.',
      keysOf(SPENDING_FUNCTIONS),
    ),
    type: ['string', 'object'],
  },
  fractions: {
    ...list('The spending time of each look, up to the 1 at which the comparison is last tested.', {
      type: 'number',
      exclusiveMinimum: 0,
      maximum: 1,
    }),
    minItems: 1,
  },
  combination: choice('How the stages of an adaptive trial are put together. With none, their data are pooled.', [
    'inverse-normal',
    'none',
  ]),
  futility: list('For each of its looks but the last, a non-binding z bound, positive for benefit.', {
    type: 'number',
  }),
});
