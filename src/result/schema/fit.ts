import { BIN, CHECK_TABLES, DISTRIBUTIONS, SIMULATED_RANGE } from './checks.ts';
import { DECISIONS } from './decisions.ts';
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
  OUTPUT,
  record,
  TERM,
  table,
  text,
  textOrNull,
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

const ID = text('The subject.');
const TIME = number('The time.');
const FIGURES = { type: ['number', 'null'] } as const;

const FIT_TABLES = {
  fits: table(
    'One row per analysis.',
    {
      analysis: ANALYSIS,
      converged: flag('Whether it converged, on a boundary or not.'),
      boundary: flag('Whether it ended on a boundary.'),
      reason: textOrNull('Why it failed, or which boundary it is on.'),
      subjects: integer('The subjects fitted.'),
      observations: integer('The observations fitted.'),
      rowsLeftOut: integer('The rows left out for a missing value.'),
      minus2LogLikelihood: figure('With every constant; the REML criterion under REML.'),
      aic: figure("Akaike's criterion."),
      bic: figure('The Bayesian information criterion.'),
      predictiveP: figure('For bayes, the posterior predictive p-value of the residual sum of squares.'),
      divergences: figure('For bayes, the divergent transitions among the draws.'),
      draws: textOrNull('For bayes, the bootstrap and SIR: the CSV file beside this one that holds the draws.'),
    },
    {
      method: text('How it is estimated, in words.'),
      successLevel: textOrNull('The level that a binomial response counts as a success.'),
      imputation: text('With `impute`: how the missing values are filled in.'),
      imputed: integer('How many values are.'),
      subjectsLeftOut: integer('The subjects left out because they lack a covariate of the imputation model.'),
      objective: figure(
        "For a `method`, NONMEM's objective function: minus2LogLikelihood less log 2π for each normal record, plus the penalty of the model's own prior.",
      ),
      evaluated: flag('Present under --evaluate: the figures are at values that were given, and `converged` is false.'),
      storedMinus2LogLikelihood: number("Under --evaluate, the one in the project's own results."),
      storedStandardError: figure('Its Monte Carlo error.'),
      storedMethod: text("How it was found: by importance sampling or linearisation, or by NONMEM's method."),
      storedObjective: number("For a control stream, the objective in its run's own results."),
      objectiveAtBestModes: number(
        "Where `objective` is at the modes reached from 0, as NONMEM's is: the lower one at the best modes.",
      ),
      storedRounded: flag("Whether some of that run's estimates are known to three digits only."),
      storedTable: text("Where nothing is estimated, the run's table with whose PRED ours was compared."),
      predictionsCompared: integer('The observations on which it was.'),
      predictionGap: number("The largest difference, as a share of the table's PRED plus a hundredth of its median."),
      predictionGapRow: integer('The record that has it, as `row` in predictions.csv.'),
    },
  ),
  estimates: table(
    'One row per analysis and term.',
    {
      analysis: ANALYSIS,
      term: TERM,
      estimate: figure('The estimate, or the posterior mean.'),
      standardError: figure('Its standard error, or the SD of its draws.'),
      lower: figure('The lower limit of its 95% interval.'),
      upper: figure('The upper limit of its 95% interval.'),
      df: figure('The degrees of freedom of its t test.'),
      p: figure('The two-sided p-value against 0.'),
      scale: text('The scale on which the interval is symmetric: identity, log, logit, probit or fisher.'),
      mark: textOrNull('Why it is no ordinary estimate: fixed, boundary, separated, aliased or unidentified.'),
      rhat: figure('For bayes, the rank-normalised split R-hat.'),
      ess: figure('For bayes, the bulk effective sample size.'),
      tailEss: figure('For bayes, the tail effective sample size.'),
    },
    { label: text("What the model's text calls the term.") },
  ),
  endpoints: table('One row per endpoint and group.', {
    ...ENDPOINT_DEFINITION,
    n: integer('The subjects who have the outcome.'),
    value: figure('Its value.'),
  }),
  comparisons: table(
    'One row per comparison and group.',
    {
      ...COMPARED,
      estimate: figure('The estimate.'),
      lower: figure('The lower limit of its interval, which follows `alternative` and `alpha`.'),
      upper: figure('The upper limit.'),
      statistic: figure('The signed t or z, the fall in minus2LogLikelihood, or the posterior probability.'),
      df: figure('The degrees of freedom.'),
      p: figure('The p-value, adjusted where that was asked for.'),
      success: flag('Whether it succeeded.'),
      undecided: textOrNull('Why it could not be decided.'),
      ...COMPARISON_DEFINITION,
    },
    {
      ...ADDED_TO_DEFINITION,
      tippingPoint: figure('Where it was asked for: the further shift of the imputed values that makes p equal alpha.'),
    },
  ),
  ...RECORD_TABLES,
  shrinkage: table('One row per analysis and random effect.', {
    analysis: ANALYSIS,
    effect: text('The random effect.'),
    shrinkage: figure('1 less the SD of the conditional modes over the estimated SD.'),
  }),
  starts: table('One row per analysis, start and term.', {
    analysis: ANALYSIS,
    start: integer('The start.'),
    converged: flag('Whether it converged.'),
    minus2LogLikelihood: figure('Where it ended.'),
    term: TERM,
    estimate: figure('Its estimate from that start.'),
  }),
  covariateSteps: table('One row per candidate tried in a stepwise covariate search.', {
    analysis: ANALYSIS,
    step: integer('The step.'),
    direction: choice('Whether it adds or removes.', ['forward', 'backward']),
    term: TERM,
    change: figure('The change in minus2LogLikelihood.'),
    p: figure('Its p-value.'),
    taken: flag('Whether the step was taken.'),
  }),
  predictiveCheck: table(
    'One row per analysis, output, stratum, bin of time and percentile.',
    {
      analysis: ANALYSIS,
      output: OUTPUT,
      time: number("The bin's median time."),
      percentile: number('The percentile.'),
      ...SIMULATED_RANGE,
    },
    BIN,
  ),
} as const;

export const FIT_TABLE_NAMES = Object.keys(FIT_TABLES) as (keyof typeof FIT_TABLES)[];

/** A result has these only if some analysis has `uncertainty`. */
const RESAMPLING_TABLES = {
  resampling: table('One row per analysis that has `uncertainty`.', {
    analysis: ANALYSIS,
    method: choice('Where its draws come from.', ['bootstrap', 'sir']),
    attempts: integer("The bootstrap's fits, or the points at which SIR evaluated the likelihood."),
    effectiveSize: number('How many independent draws they are worth: for the bootstrap, the fits that did not fail.'),
    units: figure('For the bootstrap: the subjects, or sets of subjects who share a random effect, that it draws.'),
    caution: textOrNull('Why the intervals are in doubt, or are not given.'),
  }),
  bootstrapFailures: table("One row per analysis and reason why some of its bootstrap's fits failed.", {
    analysis: ANALYSIS,
    reason: text('The reason.'),
    count: integer('How many fits failed for it.'),
  }),
} as const;

const PLOTS = record(
  "What the report draws, thinned. The folder's CSV files hold the whole tables.",
  {
    profiles: table("Some subjects' observations.", {
      output: OUTPUT,
      id: ID,
      group: GROUP,
      time: TIME,
      value: number('The value.'),
    }),
    residuals: table(
      "Some subjects' residuals.",
      {
        analysis: ANALYSIS,
        output: OUTPUT,
        id: ID,
        group: GROUP,
        time: figure('The time, unless there is one row per subject.'),
        observed: figure('The observation.'),
        population: figure('The prediction without random effects.'),
        individual: figure('The prediction at the conditional modes.'),
        weighted: figure('The weighted residual.'),
      },
      {
        CWRES: figure('For a `method`, the conditional weighted residual.'),
        NPDE: figure('For a `method`, the normalised prediction distribution error.'),
      },
    ),
    curves: table("The first subjects' predictions on a fine grid.", {
      analysis: ANALYSIS,
      output: OUTPUT,
      id: ID,
      time: TIME,
      population: figure('The prediction without random effects.'),
      individual: figure('The prediction at the conditional modes.'),
    }),
    effects: table("Some subjects' conditional modes.", {
      analysis: ANALYSIS,
      id: ID,
      effect: text('The random effect.'),
      mode: figure('Its conditional mode.'),
      covariates: {
        type: 'object',
        description: "The subject's covariates.",
        additionalProperties: { type: ['number', 'string', 'null'] },
      },
    }),
    traces: table('Evenly spaced posterior draws.', {
      analysis: ANALYSIS,
      term: TERM,
      chain: integer('The chain, from 1.'),
      every: integer('The number of draws from one that is kept to the next.'),
      draws: list('The draws.', FIGURES),
    }),
    densities: table('The densities of priors, of posteriors, and of the draws of the bootstrap or SIR.', {
      analysis: ANALYSIS,
      term: TERM,
      kind: choice('Which it is.', ['prior', 'posterior', 'draws']),
      values: list('Values of the term.', FIGURES),
      densities: list('The density at each.', FIGURES),
    }),
  },
  { distributions: DISTRIBUTIONS },
);

export const FIT_SCHEMA = record(
  'The result of `trialsim fit`.',
  {
    command: { const: 'fit', description: 'The command that made it.' },
    ...HEADING,
    ...FIT_TABLES,
    covariances: table('One row per analysis that has a covariance matrix.', {
      analysis: ANALYSIS,
      names: list('The terms.', { type: 'string' }),
      matrix: list("The covariances of their estimates, on the terms' own scales.", { type: 'array', items: FIGURES }),
    }),
    plots: PLOTS,
  },
  {
    ...ADDED_TO_HEADING,
    ...CHECK_TABLES,
    ...RESAMPLING_TABLES,
    intervals: INTERVALS,
    graph: GRAPH_TABLE,
    decisions: DECISIONS,
    interrupted: flag('Present if the fit was stopped. Only `fits` and `estimates` have rows, of the analyses begun.'),
    differences: list('For a control stream, each thing that was not done as it says.', { type: 'string' }),
    evaluated: record('Present under --evaluate, where nothing is estimated.', {
      at: choice("Where the parameters' values come from.", ['starting values', 'stored results']),
      leftOut: list('The formula analyses and the comparisons, which need estimation.', { type: 'string' }),
    }),
  },
);
