import { choice, element, flag, list, named, number, numbers, RANGE_KEYS, text } from '../../keys/schema.ts';
import { keysOf, namesOf } from '../../keys/variants.ts';
import { DROPOUT_MODELS } from '../../sim/dropout/table.ts';

export const ITEMS = named(
  'Data items that these records alone carry, over the covariate or regressor of the same name.',
  number('The value.'),
);

const OUTPUT_TIMES = {
  ...numbers('When it is recorded; for an interval-censored event, when it is looked for.'),
  properties: {
    ...RANGE_KEYS,
    afterDose: numbers('Times after each planned dose. One that falls on a later dose is taken just before it.'),
    doses: numbers("The doses that 'afterDose' counts from, numbered from 1, missed ones included. By default, all."),
  },
  required: [],
} as const;

export const OUTPUTS = named(
  'What is recorded, by its name in the model: a variable, an observation or an event.',
  element('When and how it is recorded.', {
    variable: text("The model's name for it, if the output has another."),
    items: ITEMS,
    times: OUTPUT_TIMES,
    eachOccasion: flag('Whether the times count from the start of every occasion.'),
    beforeDose: flag('Whether a record at the time of a dose is taken just before it. By default it is just after.'),
    lloq: number('The lower limit of quantification: values below it are censored.'),
    until: number('For an event, the end of follow-up. Looks by events or time can do without.', {
      exclusiveMinimum: 0,
    }),
    terminal: flag("For an event, whether it ends all of the subject's records and doses."),
  }),
);

export const VISITS = list(
  'Visits that may be missed, or take place early or late. A visit is all that is recorded at one time.',
  element('What may happen to some visits.', {
    times: numbers('The visits. By default, all but the first.'),
    skip: number('The probability that each is missed. The subject stays in the trial.', { minimum: 0, maximum: 1 }),
    window: {
      type: ['number', 'array'],
      description: 'How far from its time a visit may be, uniformly: 2 either way, or [-1, 0] for early only.',
      items: { type: 'number' },
      minItems: 2,
      maxItems: 2,
    },
  }),
);

export const DROPOUT = element(
  'How subjects leave the trial.',
  {
    mechanism: choice(
      Object.entries(DROPOUT_MODELS)
        .map(([name, { label }]) => `${name}: ${label}.`)
        .join(' '),
      namesOf(DROPOUT_MODELS),
    ),
    ...keysOf(DROPOUT_MODELS),
  },
  ['mechanism'],
);
