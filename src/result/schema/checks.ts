import { ANALYSIS, choice, figure, flag, integer, list, number, OUTPUT, table, text, textOrNull } from './parts.ts';

const RESIDUAL = choice('Which residual.', ['CWRES', 'NPDE']);
const FIGURES = { type: ['number', 'null'] } as const;
const value = (description: string) => ({ type: ['number', 'string'], description }) as const;

export const BIN = {
  stratum: { type: ['number', 'string', 'null'], description: "The value of the check's `by`, or null without one." },
  from: figure('Where the bin of time begins.'),
  to: figure('Where it ends. Only the last bin holds its end.'),
  n: integer('The records in the bin.'),
} as const;

export const SIMULATED_RANGE = {
  observed: figure('Its value in the data.'),
  lower: figure('Its 5th percentile over trials simulated from the fit.'),
  median: figure('Its median over them.'),
  upper: figure('Its 95th percentile over them.'),
} as const;

export const CHECK_TABLES = {
  checks: table('One row per analysis and output: what its predictive check covers.', {
    analysis: ANALYSIS,
    output: OUTPUT,
    corrected: flag('Whether its percentiles are corrected for the population prediction.'),
    records: integer('The records that are checked; for an event, the subjects.'),
    leftOut: integer('The records that are outside the bins, or cannot be corrected or simulated.'),
    by: textOrNull('The column of the strata.'),
    lowerLimit: figure('The limit of quantification below which values are held at it.'),
    upperLimit: figure('The one above which they are.'),
  }),
  shareCheck: table('One row per analysis, output, stratum, level, and bin or time of a Kaplan-Meier curve.', {
    analysis: ANALYSIS,
    output: OUTPUT,
    ...BIN,
    n: integer('The records in the bin, or the subjects at risk.'),
    time: number("The bin's median time, or the curve's time."),
    kind: choice('The share of what: records in a category or beyond a limit, or subjects without an event.', [
      'category',
      'censored',
      'survival',
    ]),
    level: text('The category, the limit, or which occurrence of the event.'),
    ...SIMULATED_RANGE,
  }),
  residualSummaries: table('One row per analysis, output and kind of residual.', {
    analysis: ANALYSIS,
    output: OUTPUT,
    residual: RESIDUAL,
    n: integer('How many there are.'),
    mean: figure('Their mean, which should be near 0.'),
    sd: figure('Their standard deviation, which should be near 1.'),
    outside: number('The share beyond ±1.96, which should be near 0.05.'),
  }),
  covariateEffects: table('One row per analysis, individual parameter, covariate and value of it.', {
    analysis: ANALYSIS,
    parameter: text('The individual parameter.'),
    covariate: text('The covariate.'),
    value: value('Its value or category.'),
    percentile: figure('Which percentile of the subjects that is, unless it is a category.'),
    subjects: figure('The subjects in the category.'),
    reference: value("The covariate's median, or its commonest category."),
    typical: figure('The parameter with every covariate at its reference, and no random effect.'),
    measure: choice('How the parameter at `value` is set against `typical`.', ['ratio', 'difference']),
    estimate: figure('That ratio or difference.'),
    lower: figure('The lower limit of its 95% interval.'),
    upper: figure('The upper limit.'),
  }),
} as const;

export const CHECK_TABLE_NAMES = Object.keys(CHECK_TABLES) as (keyof typeof CHECK_TABLES)[];

export const DISTRIBUTIONS = table("The distribution of all of an output's residuals.", {
  analysis: ANALYSIS,
  output: OUTPUT,
  residual: RESIDUAL,
  normal: list('Quantiles of the standard normal distribution.', FIGURES),
  quantiles: list('The same quantiles of the residuals.', FIGURES),
  start: number('Where their histogram begins.'),
  width: number('The width of its bars.'),
  densities: list('The density in each bar.', FIGURES),
});
