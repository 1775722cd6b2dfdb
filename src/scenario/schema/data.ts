import type { FromSchema } from 'json-schema-to-ts';
import { choice, element, flag, integer, list, named, text } from '../../keys/schema.ts';

const role = (meaning: string) =>
  ({ type: ['string', 'boolean'], description: `${meaning} \`false\` says that no column has this role.` }) as const;

const COLUMNS = element('The column that has each role, where its name is not the usual one.', {
  id: role('The subject. Usually ID.'),
  time: role('The time: a number, a clock time or a date-time. Usually TIME.'),
  date: role('The day on which a clock time, or an hour, falls. Usually DATE, DAT1, DAT2 or DAT3.'),
  observation: role('The observed value. Usually DV or Y.'),
  observationId: role('Which observation a row holds. Usually DVID or YTYPE.'),
  amount: role('The amount of a dose. Usually AMT.'),
  rate: role('The rate of an infusion. Usually RATE.'),
  duration: role('The duration of an infusion. Usually TINF or DUR.'),
  adm: role('The route of a dose. Usually ADM.'),
  additional: role('How many more doses follow. Usually ADDL.'),
  interval: role('The time between additional or steady-state doses. Usually II.'),
  steadyState: role('1 for a dose at steady state, 2 to add that state to what is there. Usually SS.'),
  event: role('0 observation, 1 dose, 2 other, 3 reset, 4 reset and dose. Usually EVID.'),
  ignore: role('1 where the observation is to be left out. Usually MDV.'),
  censored: role('1 where the value is below the one given, -1 above it. Usually CENS.'),
  limit: role("The far end of a censored value's interval. Usually LIMIT."),
  occasion: role('The occasion. Usually OCC.'),
  group: role('The treatment group. Usually GROUP.'),
  trial: role('The study, in a file of several. Usually TRIAL.'),
});

/** The keys that say how to read a file, for `data` and for an analysis's `history`. */
export const DATA_KEYS = {
  file: text(
    'A table, separated by commas, semicolons, tabs or spaces, an Excel workbook (book.xlsx#Sheet), or a control stream for its $DATA.',
  ),
  header: list("Names for all the file's columns, in order, in place of its own.", text('A name.')),
  drop: list('Columns to treat as if the file did not have them.', text('A name.')),
  columns: COLUMNS,
  dates: choice('The order of month, day and year in dates that could be read either way.', [
    'mdy',
    'dmy',
    'ymd',
    'ydm',
  ]),
  skipRows: text('A column that holds a number other than 0 on the rows to leave out.'),
  where: text('A condition on the columns. Only the rows that meet it are read.'),
  order: named(
    'Makes a column categorical, with its levels in this order.',
    list('The first is the reference.', text('A level.')),
  ),
  define: named('More columns.', text('An expression of other columns.')),
  observationIds: named('The observation that each value of the observationId column stands for.', text('Its name.')),
  dosesFirst: flag('Whether a dose precedes an observation at its time whatever the order of the rows, as in Monolix.'),
  steadyStateDoses: integer('Stands this many earlier doses in for a true steady state, as Monolix does.', {
    minimum: 0,
    maximum: 10_000,
  }),
  rules: choice(
    '`monolix` reads zeros on dose rows, resets and steady states as Monolix does. A Monolix project says so itself.',
    ['monolix'],
  ),
} as const;

export const DATA = element(
  'A real trial: `fit` analyses it, and `run` re-randomises its subjects into `groups`.',
  {
    ...DATA_KEYS,
    sampling: choice('How `run` takes subjects: each once (shuffle, the default) or with replacement.', [
      'shuffle',
      'replace',
    ]),
  },
  ['file'],
);

export type WrittenData = FromSchema<typeof DATA>;
export type Role = keyof typeof COLUMNS.properties;
