import type { FromSchema } from 'json-schema-to-ts';
import { element, named, text, usedAs } from '../../keys/schema.ts';
import { IGNORE_AFTER } from '../../outcomes/ignore-after.ts';
import { FORMULA_KEYS } from './formula.ts';
import { IMPUTE } from './imputation.ts';
import { METHOD_KEYS } from './method.ts';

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
  derived: named(
    'More terms, with errors by the delta method or from posterior draws.',
    text('An expression of terms.'),
  ),
  truth: named("Terms' true values, for bias and coverage.", text('An expression of population parameters.')),
});

export const ANALYSES = named('The models to fit to each trial, by name.', ANALYSIS);

export type WrittenAnalysis = FromSchema<typeof ANALYSIS>;
