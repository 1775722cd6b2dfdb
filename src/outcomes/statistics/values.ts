import { InputError } from '../../errors/input-error.ts';
import { number } from '../../keys/schema.ts';
import * as summaries from '../../numerics/summaries.ts';
import type { Endpoint, Statistic } from './statistic.ts';

export const mean: Statistic = {
  label: 'mean',
  location: 'mean',
  usualTests: { independent: 'welch', paired: 'paired-t' },
  value: ({ values }) => summaries.mean(values),
};

export const geometricMean: Statistic = {
  ...mean,
  label: 'geometric mean',
  onLogs: true,
  value: ({ values }) => Math.exp(summaries.mean(values.map(Math.log))),
};

export const median: Statistic = {
  label: 'median',
  location: 'median',
  usualTests: { independent: 'wilcoxon', paired: 'signed-rank' },
  value: ({ values }) => summaries.quantile(values, 0.5),
};

export const sd: Statistic = { label: 'SD', value: ({ values }) => summaries.standardDeviation(values) };

export const rms: Statistic = {
  label: 'root mean square',
  value: ({ values }) => Math.sqrt(summaries.sumOfSquares(values, 0) / values.length),
};

const QUANTILE_KEYS = { p: number('The probability of a quantile.', { minimum: 0, maximum: 1 }) } as const;

export const quantile: Statistic<typeof QUANTILE_KEYS> = {
  label: 'quantile',
  keys: QUANTILE_KEYS,
  describe: (outcome, { p = 0 }, say) => `the ${say.percent(p)} quantile of ${outcome}`,
  // No other quantile has a test: those of means and ranks are about the middle of the values.
  sameAs: (p) => (p === 0.5 ? median : undefined),
  value: ({ values }, { argument }) => summaries.quantile(values, argument),
};

export const proportion: Statistic = {
  label: 'proportion',
  describe: (outcome) => `the proportion of subjects for whom ${outcome} is 1 (true)`,
  location: 'mean',
  isShare: true,
  usualTests: { independent: 'fisher', paired: 'mcnemar' },
  value: ({ values }, endpoint) => countOnes(values, endpoint) / values.length,
};

export function countOnes(values: Float64Array, { outcome, place }: Endpoint): number {
  let ones = 0;
  for (const value of values) {
    if (value !== 0 && value !== 1) {
      const remedy = `define one by a condition, such as {expression: ${outcome} > 0}`;
      throw new InputError(`a proportion needs an outcome of 0 or 1, but '${outcome}' has ${value}: ${remedy}`, place);
    }
    ones += value;
  }
  return ones;
}
