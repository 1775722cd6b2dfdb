import type { FromSchema } from 'json-schema-to-ts';
import { named } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { ADAPT, type RULE } from './adapt.ts';
import { COMPARISON } from './comparisons.ts';
import { DECISION } from './decisions.ts';
import { LOOKS } from './looks.ts';
import { ENDPOINT, OUTCOME } from './outcomes.ts';
import { TESTING } from './testing.ts';

export const EVALUATION_KEYS = {
  outcomes: named('Values of each subject, by name.', OUTCOME),
  endpoints: named('Summaries of an outcome in each group, by name.', ENDPOINT),
  comparisons: named('What counts as success, by name.', COMPARISON),
  testing: TESTING,
  decisions: named('What is decided when the trial ends, by name.', DECISION),
  looks: LOOKS,
  adapt: ADAPT,
} as const;

export type WrittenOutcome = FromSchema<typeof OUTCOME>;
export type WrittenEndpoint = FromSchema<typeof ENDPOINT>;
export type WrittenComparison = FromSchema<typeof COMPARISON>;
export type WrittenRule = FromSchema<typeof RULE>;
export type WrittenLooks = FromSchema<typeof LOOKS>;

export type WrittenEvaluation = Written<typeof EVALUATION_KEYS>;
