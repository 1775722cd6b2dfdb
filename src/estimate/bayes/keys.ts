import type { FromSchema } from 'json-schema-to-ts';
import { mixture } from '../../keys/mixture.ts';
import { choice, element, integer, list, named, number, text } from '../../keys/schema.ts';

const positive = (description: string) => number(description, { exclusiveMinimum: 0 });

const PRIOR_KEYS = {
  distribution: choice('Its family.', [
    'normal',
    'halfNormal',
    'lognormal',
    'uniform',
    'beta',
    'gamma',
    'inverseGamma',
  ]),
  mean: number('For normal.'),
  sd: positive('For normal and halfNormal; for lognormal, the SD of the logarithm.'),
  median: positive('For lognormal.'),
  min: number('For uniform.'),
  max: number('For uniform.'),
  a: positive('For beta: the first shape.'),
  b: positive('For beta: the second shape.'),
  shape: positive('For gamma and inverseGamma.'),
  rate: positive('For gamma.'),
  scale: positive('For inverseGamma.'),
  of: choice("Puts an SD's prior on its square.", ['variance']),
} as const;

const PRIOR = mixture("A distribution on the parameter's own scale. A list is a mixture.", PRIOR_KEYS, [
  'distribution',
]);
const PART = element('', PRIOR_KEYS, ['distribution']);

export const BAYES_KEYS = {
  priors: named('For `bayes`: a prior for every estimated parameter that `priorFrom` does not cover.', PRIOR),
  priorFrom: element(
    "For `bayes`: a joint prior from an earlier fit, normal on each parameter's free scale.",
    {
      file: text('A `fit` result, a Monolix project or folder, or a NONMEM run.'),
      analysis: text("Which of the result's analyses, if it holds several."),
      names: named("The model's names for the file's.", text("An expression of the file's names.")),
      terms: list(
        'The parameters that take it. By default, all that the result has and `priors` does not.',
        text('A parameter.'),
      ),
      correlations: choice('Takes the estimates as independent, as it must where the file has no correlations.', [
        'none',
      ]),
      inflate: positive('Multiplies its covariance. By default 1.'),
    },
    ['file'],
  ),
  chains: integer('For `bayes`. By default 4.', { minimum: 1, maximum: 64 }),
  draws: integer('For `bayes`: the draws kept from each chain. By default 1,000.', { minimum: 10, maximum: 100_000 }),
  warmup: integer('For `bayes`: the iterations that tune each chain. By default 1,000.', {
    minimum: 0,
    maximum: 100_000,
  }),
} as const;

const BAYES = element('', BAYES_KEYS);

export type WrittenBayes = FromSchema<typeof BAYES>;
export type WrittenPrior = FromSchema<typeof PART>;
