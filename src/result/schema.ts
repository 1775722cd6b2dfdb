import { FIT_SCHEMA } from './schema/fit.ts';
import { RUN_SCHEMA } from './schema/run.ts';

export const RESULT_SCHEMA = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'trialsim result',
  description: 'The contents of result.json. A value that does not exist is null.',
  oneOf: [RUN_SCHEMA, FIT_SCHEMA],
} as const;
