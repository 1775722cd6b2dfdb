import { rmst } from './rmst.ts';
import type { Endpoint, Statistic } from './statistic.ts';
import { medianSurvival, survival } from './survival.ts';
import { geometricMean, mean, median, proportion, quantile, rms, sd } from './values.ts';

/** The values of an endpoint's `statistic`. */
export const STATISTICS = {
  mean,
  geometricMean,
  median,
  sd,
  rms,
  quantile,
  proportion,
  medianSurvival,
  survival,
  rmst,
} satisfies Record<string, Statistic>;

export type StatisticName = keyof typeof STATISTICS;

/** The statistic by whose traits an endpoint is tested. */
export function testedStatistic({ statistic, argument }: Endpoint & { readonly statistic: StatisticName }): Statistic {
  return STATISTICS[statistic].sameAs?.(argument) ?? STATISTICS[statistic];
}
