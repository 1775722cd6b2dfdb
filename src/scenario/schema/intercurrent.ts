import { element, flag, named, number, numbers, text, usedAs } from '../../keys/schema.ts';
import { PER } from '../../sim/hazard.ts';

/** One value for all groups, or a map with one for each. */
const byGroup = <const Value extends { readonly type: 'number' }>(value: Value) =>
  ({ ...(value as Omit<Value, 'type'>), type: ['number', 'object'], additionalProperties: value }) as const;

export const INTERCURRENT = named(
  'Intercurrent events, by name. Each happens at most once, and changes only what comes after it.',
  element('When it happens, and what follows. A number may be a map by group.', {
    rate: byGroup(number('The share who have it, at an exponential time.', { minimum: 0, exclusiveMaximum: 1 })),
    per: byGroup(PER),
    when: usedAs(
      'expression',
      text('A condition on the records, covariates and time. It happens at the first visit or event that meets it.'),
    ),
    at: numbers('The visits at which it can happen. By default, all but the last.'),
    probability: usedAs('expression', {
      type: ['number', 'string', 'object'],
      description: 'Its chance at each visit that meets `when` and `at`: a number, or an expression like `when`.',
      additionalProperties: usedAs('expression', { type: ['number', 'string'] } as const),
    } as const),
    stopTreatment: flag('Whether the doses end.'),
    regressors: usedAs('values', named('What regressors become.', byGroup(number('The value.')))),
    follows: { type: ['string', 'number'], description: "The group whose `responses` the subject's then follow." },
    shift: named('What is added to continuous outputs.', byGroup(number('The amount.'))),
    withdraw: byGroup(number('The chance that the subject has no later record.', { minimum: 0, maximum: 1 })),
  }),
);
