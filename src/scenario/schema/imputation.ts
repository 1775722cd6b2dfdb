import type { FromSchema } from 'json-schema-to-ts';
import { STRATEGIES } from '../../estimate/imputation/strategies.ts';
import { choice, element, integer, list, named, number, text, usedAs } from '../../keys/schema.ts';
import { namesOf } from '../../keys/variants.ts';

export const DEFAULT_IMPUTATIONS = 50;

export const IMPUTE = element(
  "Fills in every subject's missing visits, before the analysis's own `where` and `formula` apply.",
  {
    formula: usedAs('formula', text('The MMRM that imputes, such as y ~ base*time + group*time + us(time | id).')),
    where: usedAs('expression', text('The visits that it fits and fills in, such as `time > 0`.')),
    strategy: choice("What is assumed after a subject's last observed visit. The default is MAR.", namesOf(STRATEGIES)),
    reference: text('The group whose means a reference-based strategy borrows.'),
    after: usedAs('column', {
      ...list('Limits the strategy to subjects with one of these intercurrent events. The others are MAR.', {
        type: 'string',
      }),
      minItems: 1,
    }),
    method: choice("Draws pooled by Rubin's rules, the default; or conditional means with the jackknife.", [
      'rubin',
      'conditionalMean',
    ]),
    imputations: integer(`For rubin: how many data sets are drawn. The default is ${DEFAULT_IMPUTATIONS}.`, {
      minimum: 2,
      maximum: 10_000,
    }),
    delta: named('By group, an amount that is added to all its imputed values.', number('The amount.')),
  },
  ['formula'],
);

export type WrittenImputation = FromSchema<typeof IMPUTE>;
