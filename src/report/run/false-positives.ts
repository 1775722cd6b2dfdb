/** What the answer says of false positives. Every verdict rests on the 95% Wilson interval that the tables show. */
import { groupBy } from '../../numerics/group-by.ts';
import { quantile, wilsonInterval } from '../../numerics/summaries.ts';
import type { Rate } from '../../result/rate.ts';
import { formatCount, formatPercent, givenPercent } from '../format.ts';
import { areApart, bracket, errorOf, namedInterval, rangeClause, simulatedRate, spanOf } from './monte-carlo.ts';
import { formatRange, greatest } from './phrases.ts';
import type { FalseRate, RateEntry } from './rates.ts';
import { labelOf, type Sweep } from './sweep.ts';

const MOST_WITHOUT_MEDIAN = 3;

/** A false-positive rate, and the alpha that should bound it. */
export interface LevelCheck extends Pick<FalseRate, 'rate' | 'lower' | 'upper' | 'successes' | 'replicates'> {
  readonly alpha: number;
}

/**
 * The checks whose interval lies above alpha. That befalls one in 40 of a test that keeps to its level, so among many
 * they are clear only if one stands at Bonferroni's level, or if they are most of the checks.
 */
export function aboveAlpha<Check extends LevelCheck>(
  checks: readonly Check[],
  among = checks.length,
): { high: Check[]; isClear: boolean } {
  const high = checks.filter(({ lower, alpha }) => lower > alpha);
  const level = 1 - 0.05 / among;
  const stands = ({ successes, replicates, alpha }: Check): boolean =>
    wilsonInterval(successes, replicates, level).lower > alpha;
  return { high, isClear: 2 * high.length > among || high.some(stands) };
}

/** As in "7.1% (n = 40; 95% Monte Carlo interval 5.7% to 8.9%)". */
export function rateWithInterval(rate: Pick<Rate, 'rate' | 'lower' | 'upper'>, label: string): string {
  return `${formatPercent(rate.rate)}${bracket(label, namedInterval(rate, formatPercent))}`;
}

/** Rates as one span, with its Monte Carlo error. */
export function rateSpan(rates: readonly Pick<Rate, 'rate' | 'lower' | 'upper'>[]): string {
  const figures = rates.map(simulatedRate);
  return `${spanOf(figures, formatPercent)}${bracket(errorOf(figures, formatPercent))}`;
}

function withUndecided(rows: readonly Rate[]): string {
  const { rateWithUndecided } = greatest(rows, (row) => row.rateWithUndecided);
  return rows.some(({ undecided }) => undecided > 0)
    ? `, or ${rows.length > 1 ? 'up to ' : ''}${formatPercent(rateWithUndecided)} with the undecided`
    : '';
}

export function nullSentences(entries: readonly RateEntry[], sweep: Sweep): string[] {
  const isFamily = entries[0].familywise !== undefined;
  const hasGroups = !isFamily && entries.some(({ item }) => item !== entries[0].item);
  // Each group's entry carries the rate of the whole family.
  const once = isFamily ? [...groupBy(entries, ({ point }) => point).values()].map(([first]) => first) : entries;
  const checks = once.flatMap(({ point, row, familywise, falsePositives }) => {
    const rate = familywise ?? falsePositives;
    const label = [hasGroups && row.group, labelOf(point, sweep.axes)].filter(Boolean).join(', ');
    return rate ? { rate, label } : [];
  });
  if (checks.length === 0) {
    const rates = entries.flatMap(({ withoutEffect }) => withoutEffect ?? []);
    return rates.length > 0 ? [`With ${sweep.nullLabel}, it succeeds in ${rateSpan(rates)}.`] : [];
  }
  const rates = rangeClause(checks, {
    figureOf: ({ rate }) => simulatedRate(rate),
    format: formatPercent,
    part: ({ rate, label }) => rateWithInterval(rate, label),
  });
  const rows = checks.map(({ rate }) => rate);
  const what = isFamily ? 'the chance of a false positive in any group' : 'its false-positive rate';
  const obeyed = rows.flatMap((row) => row.obeyed ?? []);
  const overruled = entries[0].falsePositives?.obeyed === undefined ? '' : ' if futility is ignored';
  const otherwise = obeyed.length > 0 ? `, and ${rateSpan(obeyed)}${withUndecided(obeyed)} if it is obeyed` : '';
  return [`With ${sweep.nullLabel}, ${what} ${rates}${withUndecided(rows)}${overruled}${otherwise}.`];
}

export function rerandomisedSentence(entries: readonly RateEntry[]): string {
  const { row, point } = entries[0];
  const rows = entries.map((entry) => entry.row);
  const values = rows.map(({ rate }) => rate);
  const median =
    rows.length > MOST_WITHOUT_MEDIAN && areApart(rows.map(simulatedRate))
      ? `, with a median of ${formatPercent(quantile(values, 0.5))}`
      : '';
  const rates = `the false-positive rate of ${row.name} is ${rateSpan(rows)}${median}${withUndecided(rows)}`;
  if (row.alpha === null) {
    return `With the file's subjects re-randomised, ${rates}.`;
  }
  const checks = entries.map(({ row, point }) => ({ ...row, alpha: row.alpha ?? 0, replicates: point.replicates }));
  const { high, isClear } = aboveAlpha(checks);
  const alpha = formatRange(
    checks.map((check) => check.alpha),
    givenPercent,
  );
  const cases = rows.length > 1 ? ` in ${high.length} of ${rows.length} cases` : '';
  const conclusion =
    high.length === 0
      ? `not clearly above alpha ${alpha}`
      : isClear
        ? `too high for alpha ${alpha}${cases}`
        : `above alpha ${alpha}${cases}, which may be chance`;
  return `In ${formatCount(point.replicates)} re-randomisations of the file's subjects, ${rates}: ${conclusion}.`;
}
