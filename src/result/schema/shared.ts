import { named } from '../../keys/schema.ts';
import {
  choice,
  figure,
  flag,
  GROUP,
  integer,
  list,
  number,
  OUTPUT,
  record,
  SPREAD,
  table,
  text,
  textOrNull,
  variables,
} from './parts.ts';

/** What the results of `run` and `fit` both begin with. */
export const HEADING = {
  format: { const: 1, description: 'The version of this format.' },
  version: text('The version of trialsim.'),
  name: text("The scenario file's name, without its ending."),
  title: text("The scenario's title."),
  timeUnit: textOrNull('The label of time.'),
  seed: number('The seed.'),
  inputs: record(
    'What reproduces the result.',
    {
      digest: text("A hash of the inputs' contents."),
      scenario: { description: 'The scenario.' },
      set: variables('The variables pinned with --set.'),
      files: table('The files that the scenario reads.', {
        name: text('As the scenario names it.'),
        sha256: text('The hash of its contents.'),
        text: textOrNull('Its contents, for a model.'),
      }),
    },
    { text: text("The scenario's file as it was written, with its comments.") },
  ),
} as const;

/** What they have only if the scenario does. */
export const ADDED_TO_HEADING = {
  description: text("The scenario's description."),
  labels: named("What the report calls the scenario's names. The tables keep the names.", text('The label.')),
} as const;

export const ENDPOINT_DEFINITION = {
  name: text('The endpoint.'),
  group: GROUP,
  outcome: text('The outcome that it summarises.'),
  summary: text('Its `statistic`, such as mean or proportion.'),
} as const;

export const COMPARED = {
  name: text('The comparison.'),
  group: textOrNull('The group that is compared, if it has a row for each.'),
} as const;

export const COMPARISON_DEFINITION = {
  test: text("An endpoint's test, or contrasts, term, bayes, likelihood-ratio, ima, all, any or agree."),
  of: list('What it tests: an endpoint, an analysis and any nested one, or other comparisons.', { type: 'string' }),
  term: textOrNull('The term that it tests.'),
  reference: textOrNull('The reference group.'),
  measure: textOrNull(
    'What the estimate is: a difference, ratio, odds ratio, hazard ratio, term or value; or a difference of means or of medians, where the endpoint is another statistic.',
  ),
  alternative: textOrNull('two-sided, less, greater, equivalence or precision.'),
  benefit: textOrNull('The sign that a two-sided success needs: lower, higher or either.'),
  alpha: figure('The level of the test.'),
  margins: list('The null value, or the limits of equivalence or precision.', { type: 'number' }),
  strata: list('The columns by which the test is stratified.', { type: 'string' }),
  adjust: textOrNull('The correction over its groups, or `testing` if a graph gives it its level.'),
  overGroups: textOrNull('any or all, if its groups are made one row.'),
  spending: textOrNull('The function by which alpha is spent over the looks.'),
  forecast: flag('Whether it rests on individual forecasts.'),
} as const;

/** What later versions added to a comparison's definition. */
export const ADDED_TO_DEFINITION = {
  testOptions: textOrNull("The test's own options in words, such as its weights."),
  spendingParameter: figure('The gamma of `hsd`.'),
  combination: textOrNull('`inverse-normal`, where the stages are tested apart and combined.'),
} as const;

export const GRAPH_TABLE = table('One row per node of the graph of `testing`.', {
  node: text('The node.'),
  ...COMPARED,
  alpha: number('The level of the whole graph.'),
  weight: number("The node's share of it at the start."),
  passesTo: list('The nodes that it passes its alpha to when it succeeds.', { type: 'string' }),
  shares: list('The share that each of those gets.', { type: 'number' }),
});

/** The tables that describe the subjects and their records, simulated or real. */
export const RECORD_TABLES = {
  groups: table(
    'One row per group.',
    {
      group: GROUP,
      size: integer('Its number of subjects, as planned.'),
      dosed: flag('Whether it is given doses.'),
    },
    {
      meanSize: figure(
        'The mean number that it enrolled, which differs from the plan if it can stop or rules act on it.',
      ),
      open: figure('In a run, the share of replicates in which no `keep` or `drop` closed it.'),
    },
  ),
  outputs: table('One row per output, group and time, over the records of all replicates.', {
    output: OUTPUT,
    group: GROUP,
    time: number('The planned time, or in real data the middle of a bin of times.'),
    ...SPREAD,
    censored: integer('How many of them are censored, and stand at their limit.'),
  }),
  categories: table('One row per categorical output, group, time and category.', {
    output: OUTPUT,
    group: GROUP,
    time: number('The time.'),
    category: text('The category.'),
    share: figure('Its share of the records.'),
  }),
  survival: table('Kaplan-Meier curves of the time to the first event.', {
    name: text('The event output, or the outcome.'),
    kind: choice('Which of the two it is.', ['output', 'outcome']),
    group: GROUP,
    time: number('The time.'),
    survival: number('The share without an event by then.'),
  }),
  forecastErrors: table('One row per forecast and group, over the subjects who have a final value.', {
    name: text('The outcome that holds the error, or the forecast and the final value.'),
    group: GROUP,
    n: integer('How many subjects.'),
    meanError: figure('The mean error.'),
    rmse: figure('The root mean squared error.'),
  }),
} as const;
