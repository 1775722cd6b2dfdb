import type { FromSchema } from 'json-schema-to-ts';
import { choice, element, integer, interval, named, number, RANGE_KEYS, text } from '../../keys/schema.ts';
import { ANALYSES, type WrittenAnalysis } from './analyses.ts';
import { DATA, type WrittenData } from './data.ts';
import { ESCALATION, type WrittenEscalation } from './escalation.ts';
import { EVALUATION_KEYS, type WrittenEvaluation } from './evaluation.ts';
import { EXPLORE } from './explore.ts';
import { OPTIMIZE, type WrittenOptimize } from './optimize.ts';
import { SIMULATION_KEYS, type WrittenSimulation } from './simulation.ts';

const SEARCH = element(
  'Finds the smallest value of a variable, such as a size, that reaches a power.',
  {
    variable: text('A variable declared under `variables`.'),
    between: interval('The least and the greatest value to try.'),
    by: number('The step of the grid of values. Default 1.', { exclusiveMinimum: 0 }),
    comparison: text('The comparison whose power counts, or `testing` for the graph.'),
    group: text('Its row, if it has several.'),
    rows: choice("In place of `group`: whether any or all of its rows, or of the graph's nodes, must succeed.", [
      'any',
      'all',
    ]),
    power: number('The power to reach, such as 0.8.', { exclusiveMinimum: 0, exclusiveMaximum: 1 }),
  },
  ['variable', 'between', 'comparison', 'power'],
);

const VALUE = { description: 'A number, arithmetic, text, a list or a map.' } as const;

/** The keys that hold for the whole run, whatever the design point. */
export const HEADER = element('The run as a whole.', {
  title: text("The report's title."),
  description: text('What the study asks, for the top of the report. An empty line starts a new paragraph.'),
  labels: named(
    'What reports call a variable, output, group, outcome, endpoint, analysis, term or comparison.',
    text('Its words, with any unit, such as "HbA1c (%)".'),
  ),
  seed: integer('The same inputs and seed give the same results. Default 1.', { minimum: 0, maximum: 2 ** 53 - 1 }),
  replicates: integer('How many trials to simulate at each design point. Default 1.', { minimum: 1, maximum: 1e9 }),
  timeUnit: text('A label for axes, such as weeks. It converts nothing.'),
  search: SEARCH,
  explore: EXPLORE,
});

/** The keys that give variables their values. */
export const VARIABLE_KEYS = {
  variables: named('Values that $name stands for anywhere in the scenario.', VALUE),
  sweep: named('Axes, whose combinations are the design points; the first is the slowest.', {
    ...element('A list of values, a range, or a list of maps of variables that move together.', RANGE_KEYS, [
      'from',
      'to',
      'by',
    ]),
    type: ['array', 'object'],
  }),
  nullCheck: named("The variables' values that mean no effect, to report false-positive rates beside power.", VALUE),
} as const;

export const SCENARIO = element('A clinical trial, to simulate or to analyse with trialsim.', {
  ...HEADER.properties,
  ...VARIABLE_KEYS,
  model: text('An Mlxtran, NONMEM or nlmixr2 model: a file, a Monolix project, lib:NAME, or the text itself.'),
  ...SIMULATION_KEYS,
  data: DATA,
  ...EVALUATION_KEYS,
  analyses: ANALYSES,
  escalation: ESCALATION,
  optimize: OPTIMIZE,
});

export type WrittenHeader = FromSchema<typeof HEADER>;

/** One design point's scenario, with its variables filled in. */
export type WrittenPoint = WrittenSimulation &
  WrittenEvaluation & {
    model?: string;
    data?: WrittenData;
    analyses?: Record<string, WrittenAnalysis>;
    escalation?: WrittenEscalation;
    optimize?: WrittenOptimize;
  };
