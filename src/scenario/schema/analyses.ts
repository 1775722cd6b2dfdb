import type { FromSchema } from 'json-schema-to-ts';
import { element, integer, named, text, usedAs } from '../../keys/schema.ts';
import { IGNORE_AFTER } from '../../outcomes/ignore-after.ts';
import { FORMULA_KEYS } from './formula.ts';
import { IMPUTE } from './imputation.ts';
import { METHOD_KEYS } from './method.ts';

const DRAWS = { minimum: 20, maximum: 100_000 } as const;

const UNCERTAINTY = element("In `fit`: standard errors and intervals from draws, in place of Wald's.", {
  bootstrap: integer('How many times the subjects are drawn with replacement, and the analysis is made again.', DRAWS),
  strata: usedAs('column', text('A column within whose values the bootstrap draws its subjects.')),
  sir: integer('How many draws sampling importance resampling takes from the likelihood of a `method`.', DRAWS),
});

const ANALYSIS = element('A model fitted to each trial: an R `formula`, or an Mlxtran model by a `method`.', {
  ...FORMULA_KEYS,
  ...METHOD_KEYS,
  model: text("The model that `method` fits: a file, lib:NAME or the text itself. By default, the scenario's."),
  where: usedAs(
    'expression',
    text('A condition on the columns, such as `time <= 12`. Only the rows that meet it are fitted; doses stay.'),
  ),
  ignoreAfter: IGNORE_AFTER,
  impute: IMPUTE,
  uncertainty: UNCERTAINTY,
  derived: named(
    'More terms, with errors by the delta method or from posterior draws.',
    text('An expression of terms.'),
  ),
  truth: named("Terms' true values, for bias and coverage.", text('An expression of population parameters.')),
});

export const ANALYSES = named('The models to fit to each trial, by name.', ANALYSIS);

export type WrittenAnalysis = FromSchema<typeof ANALYSIS>;
