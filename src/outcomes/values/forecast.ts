import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Fit } from '../../estimate/fit.ts';
import { allowOnly, indexOfName } from '../../keys/checks.ts';
import { text } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import type { Column } from '../../trial/trial.ts';
import { type Change, planChange, relate, roundingOfChange } from './change.ts';
import type { SharedKeys } from './keys.ts';
import type { OutcomeContext, OutcomeKind } from './kind.ts';
import { describeOutput, describeWindow } from './words.ts';

const KEYS = {
  analysis: text('The analysis whose individual forecast of the output this is.'),
} as const;

export interface ForecastOutcome {
  readonly analysis: number;
  readonly output: string;
  readonly at: number;
  readonly change?: Change;
}

export const forecast: OutcomeKind<ForecastOutcome, typeof KEYS> = {
  label: 'a forecast',
  keys: KEYS,
  chosenBy: { key: 'analysis' },
  describe: (written: SharedKeys & Written<typeof KEYS>, say) =>
    `the forecast by ${say.name(written.analysis ?? '')} of ${describeOutput(written, say)} ${describeWindow(written, say)}`,
  allows: 'checkedInPlan',
  plan: planForecast,
  values: (outcome, { fits }) => forecastOutcome(outcome, fits[outcome.analysis]),
};

function planForecast(
  written: SharedKeys & { analysis: string },
  site: Site,
  { analyses, shape }: OutcomeContext,
): ForecastOutcome {
  const output = written.output ?? site.fail("a forecast needs the 'output' that it is of");
  // A forecast is never below a limit, but like any outcome of such an output it may state a rule.
  const limited = shape.columns.some(({ name, censored }) => name === output && censored)
    ? (['belowLimit'] as const)
    : [];
  allowOnly(written, site, ['analysis', 'output', 'at', 'change', 'baseline', 'missing', ...limited], forecast.label);
  const analysis = indexOfName(written.analysis, analyses, 'analysis', site.at('analysis'));
  const { name, forecasts } = analyses[analysis];
  if (forecasts.length === 0) {
    site.at('analysis').fail(`'${name}' makes no forecasts; they come from an analysis with a 'method'`);
  }
  if (!forecasts.includes(output)) {
    site.at('output').fail(`'${name}' cannot forecast '${output}'${suggest(output, forecasts)}`);
  }
  if (written.at === undefined) {
    site.fail("a forecast needs the time that it is 'at'");
  }
  return { analysis, output, at: written.at, change: planChange(written, site) };
}

function forecastOutcome({ output, at, change }: ForecastOutcome, fit: Fit): Column {
  if (!fit.forecast) {
    throw new Error(`the fit cannot forecast '${output}'`);
  }
  const values = fit.forecast(output, at).slice();
  if (!change) {
    return { values };
  }
  const baselines = fit.forecast(output, change.baseline);
  return {
    values: values.map((value, subject) => relate(value, baselines[subject], change)),
    rounding: baselines.map((baseline) => roundingOfChange(baseline, change)),
  };
}
