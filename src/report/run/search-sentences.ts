import type { PointResult, ResultRow } from '../../result/result.ts';
import { searchGoal } from '../criterion.ts';
import { counted, formatPercent } from '../format.ts';
import { areApart, bracket, commonFigure, intervalOf, namedInterval, type Simulated } from './monte-carlo.ts';
import { extremes, greatest } from './phrases.ts';
import { saysVariable, sizeInWords, trialSize } from './sizes.ts';
import { formatLimit, formatValue, labelOf, type Sweep } from './sweep.ts';

interface Search extends ResultRow<PointResult, 'search'> {
  readonly point: PointResult;
}

const MOST_LISTED = 4;

/** A power that is worked out, and not counted, has no Monte Carlo error. */
function isExact({ point, comparison }: Search): boolean {
  return point.comparisons.some(
    ({ name, expectedPower, lower, upper }) => name === comparison && expectedPower !== undefined && lower === upper,
  );
}

function figureOf(search: Search): Simulated {
  const value = search.value ?? search.bestValue;
  return isExact(search)
    ? { value, lower: value, upper: value }
    : { value, lower: search.lower ?? -Infinity, upper: search.upper ?? Infinity };
}

function ceilingClause(missed: readonly Search[], sweep: Sweep): string {
  const { point, variable, bestPower, bestValue } = greatest(missed, (search) => search.bestPower);
  const tried = point.searchCurve.find(({ value }) => value === bestValue);
  const interval = bracket(labelOf(point, sweep.axes), tried ? namedInterval(tried, formatPercent) : '');
  return `the best found is ${formatPercent(bestPower)}${interval}, at ${variable} = ${formatValue(bestValue)}, with ${sizeInWords(trialSize(point, sweep))}`;
}

function foundSentence(found: readonly Search[], sweep: Sweep): string {
  const [first] = found;
  const smallest = `The smallest value of ${first.variable} that ${searchGoal(first)}`;
  const sizeAt = ({ point }: Search): string => sizeInWords(trialSize(point, sweep));
  const part = (search: Search): string => {
    const figure = figureOf(search);
    const details = bracket(labelOf(search.point, sweep.axes), namedInterval(figure, formatLimit));
    return `${formatValue(figure.value)}${details}, with ${sizeAt(search)}`;
  };
  const figures = found.map(figureOf);
  if (found.length === 1 && saysVariable(sizeAt(first), first.variable, figures[0].value)) {
    const details = bracket(labelOf(first.point, sweep.axes), namedInterval(figures[0], formatLimit));
    return `The smallest trial that ${searchGoal(first)} has ${sizeAt(first)}${details}.`;
  }
  if (found.length > 1 && !areApart(figures)) {
    // The largest of the answers is enough at every point.
    const largest = greatest(found, (search) => figureOf(search).value);
    const common = commonFigure(figures);
    const span = common.lower < common.upper ? intervalOf(common, formatLimit) : '';
    const error = span && `no difference beyond Monte Carlo error; the 95% intervals span ${span}`;
    return `${smallest} is about ${formatValue(figureOf(largest).value)} at ${counted(found.length, 'design point')}${bracket(error)}, with ${sizeAt(largest)}.`;
  }
  if (found.length <= MOST_LISTED) {
    return `${smallest} is ${found.map(part).join('; and ')}.`;
  }
  const ends = extremes(found, (search) => figureOf(search).value);
  return `${smallest} ranges from ${ends.map(part).join(', to ')}.`;
}

export function searchSentences(sweep: Sweep): string[] {
  const searches = sweep.points.flatMap((point) => point.search.map((row) => ({ point, ...row })));
  if (searches.length === 0) {
    return [];
  }
  const found = searches.filter(({ value }) => value !== null);
  const missed = searches.filter(({ value }) => value === null);
  if (found.length === 0) {
    const [first] = missed;
    return [
      `No value of ${first.variable} in the range searched ${searchGoal(first)}: ${ceilingClause(missed, sweep)}.`,
    ];
  }
  const elsewhere =
    missed.length > 0
      ? [`At ${counted(missed.length, 'design point')} no value reaches that power: ${ceilingClause(missed, sweep)}.`]
      : [];
  return [foundSentence(found, sweep), ...elsewhere];
}
