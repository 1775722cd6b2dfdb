import { ADAPTATION_TABLES } from './adaptation.ts';
import { DECISIONS } from './decisions.ts';
import { ESCALATION_TABLE } from './escalation.ts';
import { INTERVALS } from './intervals.ts';
import {
  ANALYSIS,
  choice,
  figure,
  flag,
  GROUP,
  integer,
  list,
  number,
  record,
  SPREAD,
  TERM,
  table,
  text,
  textOrNull,
  variables,
} from './parts.ts';
import {
  ADDED_TO_DEFINITION,
  ADDED_TO_HEADING,
  COMPARED,
  COMPARISON_DEFINITION,
  ENDPOINT_DEFINITION,
  GRAPH_TABLE,
  HEADING,
  RECORD_TABLES,
} from './shared.ts';

export const RATE = {
  successes: integer('The replicates that succeeded.'),
  undecided: integer('The replicates whose fit failed or whose test could not be computed.'),
  rate: number('The share of all replicates that succeeded.'),
  lower: number("The lower limit of the rate's 95% Wilson interval."),
  upper: number("The upper limit of the rate's 95% Wilson interval."),
  rateWithUndecided: number('The rate if the undecided are counted as successes.'),
} as const;

const IGNORE_AFTER = list('The intercurrent events after which it, or an outcome behind it, ignores the records.', {
  type: 'string',
});

const POINT_TABLES = {
  comparisons: table(
    'One row per comparison and group.',
    {
      ...COMPARED,
      ...RATE,
      successesLower: integer('The successes with an estimate below the margin.'),
      successesHigher: integer('The successes with an estimate above the margin.'),
      meanEstimate: figure('The arithmetic mean of the finite estimates.'),
      estimateP5: figure('Their 5th percentile.'),
      estimateP95: figure('Their 95th percentile.'),
      ...COMPARISON_DEFINITION,
      spurious: flag('Whether every success is a false positive, as subjects were re-randomised.'),
    },
    {
      ...ADDED_TO_DEFINITION,
      estimateP50: figure('The median of all estimates, which is the fair middle of a ratio. Null if it is infinite.'),
      infiniteEstimates: integer('The replicates with an infinite estimate, if there are any.'),
      expectedPower: number('For a term of `method: fisher`: the mean power of its Wald test, which is also `rate`.'),
    },
  ),
  falsePositives: table(
    "With a null check, each comparison's successes when there is no effect.",
    {
      ...COMPARED,
      replicates: integer('The replicates without an effect.'),
      ...RATE,
    },
    { rateIgnoringFutility: figure('The rate if no futility bound is obeyed: the figure for a non-binding rule.') },
  ),
  endpoints: table(
    'One row per endpoint and group, over the replicates in which it exists.',
    {
      ...ENDPOINT_DEFINITION,
      ...SPREAD,
    },
    { ignoreAfter: IGNORE_AFTER },
  ),
  estimates: table(
    'One row per analysis and term, over the converged fits.',
    {
      analysis: ANALYSIS,
      term: TERM,
      fits: integer('The converged fits that estimate it.'),
      boundary: integer('How many of those fits ended on a boundary.'),
      mean: figure('The mean estimate.'),
      sd: figure('The standard deviation of the estimates.'),
      meanStandardError: figure('The mean of their standard errors.'),
      truth: figure('The mean true value, where it is known.'),
      bias: figure('The mean of the estimate less the true value.'),
      rmse: figure('The root of its mean square.'),
      coverage: figure('The share of 95% intervals that hold the true value.'),
      chosen: flag('Whether the scenario names it under `truth` or `derived`.'),
    },
    {
      p5: figure('The 5th percentile of the estimates.'),
      p50: figure('Their median.'),
      label: text("What the model's text calls the term."),
      p95: figure('Their 95th percentile.'),
      expected: flag(
        'With `method: fisher`: nothing was fitted, and `meanStandardError` is the expected one at `mean`.',
      ),
    },
  ),
  analyses: table(
    'One row per analysis.',
    {
      analysis: ANALYSIS,
      converged: integer('The fits that converged, on a boundary or not.'),
      boundary: integer('The fits that ended on a boundary.'),
      failed: integer('The fits that failed.'),
      meanRowsLeftOut: number('The mean number of rows left out for a missing value.'),
    },
    {
      successLevel: textOrNull('The level that a binomial response counts as a success.'),
      ignoreAfter: IGNORE_AFTER,
      imputation: text('With `impute`: how the missing values are filled in.'),
    },
  ),
  reasons: table('Why fits failed or ended on a boundary, and why comparisons were undecided.', {
    kind: choice('Which of these it was.', ['failed', 'boundary', 'undecided']),
    name: text('The analysis or comparison.'),
    group: textOrNull("The comparison's group."),
    reason: text('The reason.'),
    count: integer('In how many replicates.'),
  }),
  ...RECORD_TABLES,
  dropout: table(
    'One row per group.',
    {
      group: GROUP,
      rate: figure('The share of subjects actually lost.'),
      intercept: figure("The dropout model's intercept, as given or calibrated."),
    },
    { mechanism: textOrNull('How its subjects leave, in words, or null if none can.') },
  ),
  retention: table('One row per group and visit, if anyone drops out.', {
    group: GROUP,
    time: number('The time.'),
    share: number('The share of subjects who have neither dropped out nor died before it.'),
  }),
  looks: table(
    'One row per comparison with `spending`, group and look.',
    {
      ...COMPARED,
      look: integer('The look, from 1.'),
      bound: figure('The mean bound for efficacy on the group’s own z.'),
      futilityBound: figure('The z bound for futility.'),
      efficacy: number('The share of all replicates that stop there for efficacy.'),
      futility: number('The share of all replicates that stop there for futility.'),
      meanTime: figure('The mean calendar time, over the replicates that get there.'),
      meanSubjects: figure('The mean number of subjects entered, over the same.'),
      short: integer('How many of those ran out of events or subjects first, and were analysed at their end.'),
    },
    {
      nominalP: figure('`bound` as a p-value, with the sides of the test.'),
      effectBelow: figure('The estimate below which `bound` is crossed, at the mean standard error.'),
      effectAbove: figure('The estimate above which it is crossed. Equivalence needs both, and other tests either.'),
    },
  ),
  durations: table('With accrual, the calendar time at which the trial ends.', {
    name: textOrNull('The comparison that stops it, or null for the trial, which ends as `stopWith` says.'),
    group: COMPARED.group,
    meanSubjects: figure('The expected number of subjects.'),
    ...SPREAD,
  }),
  durationShares: table("A histogram of the trial's duration.", {
    from: number('Where the bin begins.'),
    to: number('Where it ends.'),
    share: number('The share of replicates that end in it.'),
  }),
  search: table(
    'With a search, its one row. The other tables are those of `value`, or else of `bestValue`.',
    {
      variable: text('The variable.'),
      value: figure('The smallest value that reaches the power.'),
      lower: figure('The smallest value whose upper Wilson limit reaches it.'),
      upper: figure('The smallest value whose lower Wilson limit reaches it.'),
      comparison: COMPARED.name,
      group: COMPARED.group,
      power: number('The power that was asked for.'),
      bestValue: number('The value tried with the highest rate.'),
      bestPower: number('That rate.'),
      replicates: integer('The replicates spent on all values.'),
    },
    {
      rows: choice("Whether the power is that of any or all of the comparison's rows, or of the graph's nodes.", [
        'any',
        'all',
      ]),
    },
  ),
  searchCurve: table('One row per value that the search tried.', {
    value: number('The value.'),
    replicates: integer('The replicates spent on it.'),
    ...RATE,
  }),
} as const;

const ADDED_TABLES = {
  escalation: ESCALATION_TABLE,
  ...ADAPTATION_TABLES,
  decisions: DECISIONS,
  intervals: INTERVALS,
  typicalCurves: table("With `optimize`, the typical subject's output along the grid.", {
    group: GROUP,
    output: text('The output whose times were chosen.'),
    time: number('The time.'),
    value: number(
      "The prediction with no random effects, averaged over the group's subjects on the scale of its error.",
    ),
  }),
  optimalTimes: table('With `optimize`, one row per group and sample.', {
    group: GROUP,
    output: text('The output whose times were chosen.'),
    index: integer('The sample, from 1, in order of time.'),
    time: number('Its chosen time.'),
    efficiency: figure('How many times as many subjects the written design would need; null if it is singular.'),
    writtenTime: number('The time that the scenario gave the sample.'),
  }),
  subjectOutcomes: table('One row per numeric outcome and group, over the subjects of all replicates.', {
    name: text('The outcome.'),
    group: GROUP,
    ...SPREAD,
    reference: textOrNull('The group against whose range it is set.'),
    withinReference: figure("The share of its subjects within that group's 5th to 95th percentile."),
  }),
  thresholds: table('One row per level with which an outcome compares an output or another outcome.', {
    name: text('The outcome that uses it.'),
    kind: choice('What is compared with it.', ['output', 'outcome']),
    of: text('That output or outcome.'),
    value: number('The level.'),
  }),
  intercurrent: table('One row per intercurrent event and group.', {
    name: text('The event.'),
    group: GROUP,
    share: figure('The share of subjects who have it.'),
    withdrawn: figure('The share of subjects who leave because of it, and so count in `dropout`.'),
  }),
  graph: GRAPH_TABLE,
  families: table('One row per comparison of several groups, and one named `testing` for the nodes of a graph.', {
    name: COMPARED.name,
    any: number('The share of replicates in which any of its groups succeeded.'),
    all: number('The share in which all of them did.'),
    anyFalse: figure('With a null check, the share in which any did with no effect, ignoring futility bounds.'),
  }),
} as const;

export const POINT_TABLE_NAMES = Object.keys({ ...POINT_TABLES, ...ADDED_TABLES }) as (
  | keyof typeof POINT_TABLES
  | keyof typeof ADDED_TABLES
)[];

export const POINT_SCHEMA = record(
  'One design point.',
  {
    point: integer('Its number, from 1.'),
    variables: variables('The values of the variables.'),
    replicates: integer('The replicates that its tables summarise.'),
    source: choice('Whether subjects were simulated, or real ones re-randomised, which is `dealt`.', [
      'simulated',
      'dealt',
    ]),
    redraws: integer('How many draws of the parameters were impossible, and drawn again.'),
    ...POINT_TABLES,
  },
  {
    sameSubjects: flag('Present if all groups have the same subjects.'),
    finalEvents: integer('The events that the last look plans to wait for, if it waits for one count.'),
    ...ADDED_TABLES,
  },
);

export const RUN_SCHEMA = record(
  'The result of `trialsim run`.',
  {
    command: { const: 'run', description: 'The command that made it.' },
    ...HEADING,
    replicates: integer('The replicates asked for at each design point.'),
    partial: {
      ...record('How far an unfinished run has come; null for a finished one.', {
        done: integer('The replicates done.'),
        wanted: integer('The replicates in all.'),
      }),
      type: ['object', 'null'],
    },
    axes: table('The axes of the sweep, slowest first.', {
      name: text('The axis.'),
      variables: list('The variables that move together on it.', { type: 'string' }),
    }),
    nullCheck: { ...variables('The values that mean no effect; null without a null check.'), type: ['object', 'null'] },
    points: list('The design points.', POINT_SCHEMA),
  },
  ADDED_TO_HEADING,
);
