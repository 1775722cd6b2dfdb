/** The numbers of a result that a reader compares between two states, whatever kind of trial it is. */

import { variantIn } from '../../keys/variants.ts';
import { STATISTICS } from '../../outcomes/statistics/table.ts';
import { timeTitle } from '../../report/format.ts';
import { simulatedMean } from '../../report/run/monte-carlo.ts';
import { type RateEntry, rateEntries } from '../../report/run/rates.ts';
import { sweepOf } from '../../report/run/sweep.ts';
import type { RunResult } from '../../result/result.ts';

/** A value with its 95% Monte Carlo interval. */
interface Estimate {
  readonly value: number | null;
  readonly lower?: number | null;
  readonly upper?: number | null;
}

export interface KeyFigure extends Estimate {
  readonly heading: string;
  readonly label: string;
  readonly isShare: boolean;
}

function meanOf({ mean, sd, n }: { mean: number | null; sd: number | null; n: number }): Estimate {
  return mean === null || !sd ? { value: mean } : simulatedMean(mean, sd, n);
}

/** `result` has its labels in place of its names. */
export function keyFigures(result: RunResult): KeyFigure[] {
  const [point] = result.points;
  const of = (name: string, part: string | null): string => (part === null ? name : `${name}: ${part}`);
  const share = (
    heading: string,
    label: string,
    value: number,
    { lower, upper }: Omit<Estimate, 'value'>,
  ): KeyFigure => ({
    heading,
    label,
    isShare: true,
    value,
    lower,
    upper,
  });
  const mean = (heading: string, label: string, estimate: Estimate, isShare = false): KeyFigure => ({
    heading,
    label,
    isShare,
    ...estimate,
  });
  const sweep = sweepOf(result);
  const rates = rateEntries(sweep);
  const compared = ({ name, group, reference }: RateEntry['row']): string =>
    of(name, group !== null && reference !== null ? `${group} against ${reference}` : group);
  const estimates = point.estimates.filter(({ chosen }) => chosen || rates.length === 0);
  return [
    ...(point.escalation ?? []).map((row) =>
      share('Chance that the dose is selected', row.group ?? 'None', row.selected, row),
    ),
    ...(point.decisions ?? []).map((row) => share('Chance of each decision', of(row.name, row.choice), row.share, row)),
    ...rates.map(({ row }) =>
      share(row.spurious ? 'Chance of a false positive' : 'Chance of success', compared(row), row.rate, row),
    ),
    ...rates.flatMap(({ row, falsePositives: own }) =>
      own ? share(`Chance of a false positive (${sweep.nullLabel})`, compared(row), own.rate, own) : [],
    ),
    ...point.durations
      .filter(({ name }) => name === null)
      .flatMap((row) => [
        mean('The trial, on average', timeTitle(result.timeUnit, 'Duration'), meanOf(row)),
        mean('The trial, on average', 'Subjects', { value: row.meanSubjects }),
      ]),
    ...point.endpoints.map((row) =>
      mean('Endpoints, on average', of(row.name, row.group), meanOf(row), variantIn(STATISTICS, row.summary)?.isShare),
    ),
    ...estimates.flatMap((row) => [
      ...(row.expected
        ? []
        : [mean('Estimates, on average', of(row.analysis, row.term), meanOf({ ...row, n: row.fits }))]),
      mean('Standard errors, on average', of(row.analysis, row.term), { value: row.meanStandardError }),
    ]),
  ].filter(({ value }) => value !== null);
}
