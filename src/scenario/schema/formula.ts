import type { FromSchema } from 'json-schema-to-ts';
import { choice, element, flag, named, text, usedAs } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { BELOW_LIMIT } from '../../outcomes/values/keys.ts';

const value = (description: string) => ({ type: ['number', 'string', 'boolean'], description }) as const;

const CONTRAST = element(
  'A difference of least-squares means, as emmeans gives it, or of standardised risks.',
  {
    factor: text('The column whose levels are compared, such as group.'),
    level: value('The level of interest.'),
    reference: value('The level whose mean is subtracted.'),
    at: named(
      'Where to compare, by column. Other factors are averaged over, and other covariates set to their means.',
      value("That column's value."),
    ),
    marginal: choice(
      'In a binomial GLM: compares the risks standardised over all subjects. A ratio is given as its logarithm.',
      ['difference', 'ratio', 'oddsRatio'],
    ),
  },
  ['factor', 'level', 'reference'],
);

/** The keys of an analysis that is given by a formula. */
export const FORMULA_KEYS = {
  formula: usedAs('formula', text('An R formula, such as y ~ group * time + (1 + time | id).')),
  family: choice("The response's distribution, with the logit or log link. By default it is normal.", [
    'binomial',
    'poisson',
    'negativeBinomial',
    'ordinal',
  ]),
  standardErrors: choice("For a linear model or a GLM: sandwich is HC0, with z tests. The default is the model's.", [
    'model',
    'sandwich',
  ]),
  reml: flag('For a linear mixed model or an MMRM: false fits by maximum likelihood. The default is REML.'),
  df: choice(
    'For a linear mixed model or an MMRM: its degrees of freedom. kenwardRoger corrects the standard errors too.',
    ['satterthwaite', 'kenwardRoger'],
  ),
  contrasts: named('More terms, by name.', CONTRAST),
  belowLimit: BELOW_LIMIT,
} as const;

export type WrittenContrast = FromSchema<typeof CONTRAST>;

export type WrittenFormula = Written<typeof FORMULA_KEYS>;
