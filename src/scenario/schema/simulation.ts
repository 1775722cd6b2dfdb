import type { FromSchema, JSONSchema } from 'json-schema-to-ts';
import { choice, element, flag, integer, list, named, number, numbers } from '../../keys/schema.ts';
import { RESPONSE_KEYS } from '../../languages/responses/keys.ts';
import type { WrittenResponses } from '../../languages/responses/responses.ts';
import { INTERCURRENT } from './intercurrent.ts';
import { DROPOUT, OUTPUTS, VISITS } from './outputs.ts';
import { OWN_PARAMETERS, PARAMETERS } from './parameters.ts';
import { ACCRUAL, COVARIATES, INCLUSION, RANDOMISATION, REGRESSORS, SUBJECTS } from './subjects.ts';
import { STOP_TREATMENT, TREATMENTS } from './treatments.ts';

/** These keys may stand at the top, for all groups, and in a group. */
const SHARED_KEYS = {
  size: integer('The number of subjects in a group.', { minimum: 0 }),
  covariates: COVARIATES,
  subjects: SUBJECTS,
  inclusion: INCLUSION,
  regressors: REGRESSORS,
  treatments: TREATMENTS,
  stopTreatment: STOP_TREATMENT,
  outputs: OUTPUTS,
  visits: VISITS,
  dropout: DROPOUT,
} as const;

const GROUP = element(
  'What differs in this group. Parameters, covariates, regressors and outputs override name by name; the rest replace.',
  {
    ...SHARED_KEYS,
    parameters: OWN_PARAMETERS,
    sequence: list('In a crossover, the regimen of each occasion.', { type: ['string', 'number'] }),
  },
);

const REGIMEN = element('What holds in an occasion that has this regimen. Times count from its start.', {
  treatments: TREATMENTS,
  covariates: COVARIATES,
  parameters: OWN_PARAMETERS,
});

const SOLVER = element('The tolerances of the ODE solvers.', {
  relative: number('Default 1e-6.', { minimum: 1e-14, maximum: 0.1 }),
  absolute: number(
    "In the states' units. By default there is none, and each state's error is set against its own size.",
    { exclusiveMinimum: 0 },
  ),
});

const LEVELS = element("What the model's levels of variability mean in this trial.", {
  id: choice('Whether id effects are drawn for each subject (the default), or once for the trial.', [
    'subject',
    'trial',
  ]),
  occasion: choice('Whether id*occ effects are drawn for each occasion (the default), or once for each group.', [
    'occasion',
    'group',
  ]),
});

const OCCASIONS = element(
  "Divides each subject's time into occasions, for id*occ effects and crossovers.",
  {
    times: numbers('When each occasion starts, from 0.'),
    washout: flag('Whether each occasion starts from the initial state. By default, it carries on.'),
  },
  ['times'],
);

export const SIMULATION_KEYS = {
  ...RESPONSE_KEYS,
  parameters: PARAMETERS,
  levels: LEVELS,
  solver: SOLVER,
  ...SHARED_KEYS,
  intercurrent: INTERCURRENT,
  occasions: OCCASIONS,
  regimens: named("The treatments of a crossover, for the groups' sequences. The first is the reference.", REGIMEN),
  groups: named("The trial's groups, by name. Without this there is one, 'all'.", GROUP),
  sameSubjects: flag('Whether all groups have the same ids, covariates and random effects.'),
  randomisation: RANDOMISATION,
  accrual: ACCRUAL,
} as const;

type WrittenKeys<Keys extends Record<string, object>> = {
  readonly [Key in keyof Keys]?: Keys[Key] extends JSONSchema ? FromSchema<Keys[Key]> : never;
};

export type WrittenSimulation = WrittenKeys<Omit<typeof SIMULATION_KEYS, keyof WrittenResponses>> & WrittenResponses;
export type WrittenGroup = FromSchema<typeof GROUP>;
