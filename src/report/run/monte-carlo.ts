/** Simulated figures with their Monte Carlo error, and the phrases that claim no more of them than it allows. */
import { normalQuantile, tQuantile } from '../../numerics/distributions.ts';
import { mean, wilsonInterval } from '../../numerics/summaries.ts';
import { formatInterval, formatNumber } from '../format.ts';
import { extremes, formatRange, greatest } from './phrases.ts';

/** A figure with its 95% Monte Carlo interval. A limit is infinite where the run sets none. */
export interface Simulated {
  readonly value: number;
  readonly lower: number;
  readonly upper: number;
}

type Format = (value: number | null | undefined) => string;

export const Z_95 = normalQuantile(0.975);

export function simulatedRate({ rate, lower, upper }: { rate: number; lower: number; upper: number }): Simulated {
  return { value: rate, lower, upper };
}

export function simulatedShare(share: number, replicates: number): Simulated {
  return { value: share, ...wilsonInterval(Math.round(share * replicates), replicates) };
}

/** The mean of `count` values that have this SD. */
export function simulatedMean(value: number, sd: number | null, count: number, level = 0.95): Simulated {
  const reach = sd === null || count < 2 ? Infinity : (tQuantile((1 + level) / 2, count - 1) * sd) / Math.sqrt(count);
  return { value, lower: value - reach, upper: value + reach };
}

/** The SD of `count` values, which are taken as normal. */
export function simulatedSd(value: number, count: number): Simulated {
  const factor = Math.exp(Z_95 / Math.sqrt(2 * Math.max(1, count - 1)));
  return { value, lower: value / factor, upper: value * factor };
}

export function intervalOf({ lower, upper }: Pick<Simulated, 'lower' | 'upper'>, format: Format): string {
  const finite = (limit: number): number | null => (Number.isFinite(limit) ? limit : null);
  return formatInterval(finite(lower), finite(upper), format);
}

/** As in "95% Monte Carlo interval 4.1% to 6.9%". It is empty for an exact figure. */
export function namedInterval(figure: Pick<Simulated, 'lower' | 'upper'>, format: Format): string {
  const interval = figure.lower < figure.upper ? intervalOf(figure, format) : '';
  return interval && `95% Monte Carlo interval ${interval}`;
}

export function bracket(...parts: (string | false)[]): string {
  return parts.some(Boolean) ? ` (${parts.filter(Boolean).join('; ')})` : '';
}

/**
 * Whether any two of the figures have intervals that do not overlap. Design points share their random numbers, and this
 * test holds its level whatever the correlation. The extremes of many figures lie apart by chance, so there the
 * intervals are widened to Bonferroni's level for all pairs.
 */
export function areApart(figures: readonly Simulated[]): boolean {
  const { length } = figures;
  if (length < 2) {
    return false;
  }
  const widening = Math.max(1, -normalQuantile(0.05 / (length * (length - 1))) / (Math.SQRT2 * Z_95));
  const floorOf = ({ value, lower }: Simulated): number => value - widening * (value - lower);
  const ceilingOf = ({ value, upper }: Simulated): number => value + widening * (upper - value);
  return floorOf(greatest(figures, floorOf)) > ceilingOf(greatest(figures, (figure) => -ceilingOf(figure)));
}

export function areAlike(figures: readonly Simulated[]): boolean {
  return figures.every(({ lower, upper }) => lower === figures[0].lower && upper === figures[0].upper);
}

/** The furthest that any of some shares' intervals reaches from its share, in percentage points. */
export function reachOf(figures: readonly Simulated[]): string {
  const reach = ({ value, lower, upper }: Simulated): number => Math.max(upper - value, value - lower);
  return formatNumber(100 * reach(greatest(figures, reach)), 2);
}

/** One figure that stands for several which are not apart: their mean, in an interval that holds all of theirs. */
export function commonFigure(figures: readonly Simulated[]): Simulated {
  return {
    value: mean(figures.map(({ value }) => value)),
    lower: greatest(figures, ({ lower }) => -lower).lower,
    upper: greatest(figures, ({ upper }) => upper).upper,
  };
}

/** The range of figures that are apart, and else the one value that they have, or are about. */
export function spanOf(figures: readonly Simulated[], format: Format): string {
  const values = figures.map(({ value }) => value);
  const range = formatRange(values, format);
  return areApart(figures) || range === format(values[0]) ? range : `about ${format(mean(values))}`;
}

/** What qualifies a span: the interval of one figure, or what holds the intervals of several. */
export function errorOf(figures: readonly Simulated[], format: Format): string {
  const common = commonFigure(figures);
  if (areAlike(figures)) {
    return namedInterval(common, format);
  }
  return areApart(figures)
    ? ''
    : `no difference beyond Monte Carlo error; the 95% intervals span ${intervalOf(common, format)}`;
}

export interface RangeWording<Item> {
  readonly figureOf: (item: Item) => Simulated;
  readonly format: Format;
  /** An item's figure, with what says which item it is. */
  readonly part: (item: Item) => string;
}

/** "ranges from A to B" where Monte Carlo error allows it, and else "is about C on average". */
export function rangeClause<Item>(items: readonly Item[], { figureOf, format, part }: RangeWording<Item>): string {
  const figures = items.map(figureOf);
  if (areApart(figures)) {
    const ends = extremes(items, (item) => figureOf(item).value);
    return `ranges from ${ends.map(part).join(' to ')}`;
  }
  const over = items.length === 1 ? '' : areAlike(figures) ? ' throughout' : ' on average';
  return `is ${spanOf(figures, format)}${over}${bracket(errorOf(figures, format))}`;
}
