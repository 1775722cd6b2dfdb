import type { Times, Wording } from '../../keys/wording.ts';
import { lastStepOf, type Range, valueAtStep } from '../../scenario/range.ts';
import { formatCount, formatGiven, givenPercent, listOf, shorten } from '../format.ts';
import type { Label } from '../labelled.ts';

const MOST_ITEMS = 40;
const MOST_TIMES = 16;
/** A range of no more times than this is spelt out. */
const SHORT_RANGE = 2;
const EXPRESSION_LETTERS = 400;

export function createWording(name: Label, timeUnit: string | null): Wording {
  const withUnit = (amount: string): string =>
    `${amount} ${amount === '1' ? timeUnit?.replace(/^(minute|hour|day|week|month|year)s$/, '$1') : timeUnit}`;
  const point = (times: string): string => (timeUnit ? withUnit(times) : `time ${times}`);
  const duration = (length: number): string =>
    timeUnit ? withUnit(formatGiven(length)) : `${formatGiven(length)} unit${length === 1 ? '' : 's'} of time`;
  const list = (items: readonly string[]): string => listOf(items, MOST_ITEMS);

  function times(written: Times): string {
    const parts = [written]
      .flat()
      .flatMap((part): (number | Range)[] =>
        typeof part === 'number' || lastStepOf(part) >= SHORT_RANGE
          ? [part]
          : Array.from({ length: lastStepOf(part) + 1 }, (_, step) => valueAtStep(part, step)),
      );
    const single = parts.filter((part) => typeof part === 'number').map(formatGiven);
    const ranges = parts
      .filter((part) => typeof part !== 'number')
      .map((range) => {
        const last = formatGiven(valueAtStep(range, lastStepOf(range)));
        return `every ${duration(Math.abs(range.by)).replace(/^1 (?=\S*[^s]$)/, '')} from ${formatGiven(range.from)} to ${point(last)}`;
      });
    const listed =
      single.length > MOST_TIMES
        ? `at the ${formatCount(single.length)} times that the scenario lists`
        : `at ${point(list(single))}`;
    return list(single.length > 0 ? [listed, ...ranges] : ranges) || 'at no time';
  }

  return {
    name,
    value: (value) => (typeof value === 'number' ? formatValue(value) : `“${shorten(value, EXPRESSION_LETTERS)}”`),
    percent: givenPercent,
    time: (time) => point(formatGiven(time)),
    duration,
    times,
    list,
  };
}

/** What arithmetic gave, such as log(2)/12, has more digits than anybody meant. */
function formatValue(value: number): string {
  const exact = formatGiven(value);
  return exact.replace(/^[-0.]+|\.|0+$|e.*/g, '').length > 8 ? formatGiven(Number(value.toPrecision(4))) : exact;
}
