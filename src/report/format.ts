type Figure = number | null | undefined;

/** Counts and lists are written without Intl, whose first use costs a tenth of a small run. */
export function formatCount(count: number): string {
  return `${Number(count.toFixed(3))}`.replace(/(?<!\..*)\B(?=(\d{3})+(?!\d))/g, ',');
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/** A number to so many significant digits, but with all its digits before the point. A missing one is empty. */
export function formatNumber(value: Figure, digits = 3): string {
  if (value === null || value === undefined) {
    return '';
  }
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) {
    return value.toExponential(digits - 1);
  }
  return Number.isInteger(value) || size >= 10 ** digits - 1 ? value.toFixed(0) : value.toPrecision(digits);
}

/** A value that the user wrote, without the noise of a range's arithmetic. */
export function formatGiven(value: number): string {
  return `${Number(value.toPrecision(10))}`;
}

/** A share as a percentage. Only exactly 1 reads 100%, and only exactly 0 reads 0%. */
export function formatPercent(share: Figure): string {
  if (share === null || share === undefined) {
    return '';
  }
  if (share === 0 || share === 1) {
    return `${share * 100}%`;
  }
  if (share < 0.0005) {
    return '<0.1%';
  }
  // A relative error can pass 100%, as a share does only by rounding.
  return share >= 0.9995 && share < 1.0005 ? '>99.9%' : `${(share * 100).toFixed(1)}%`;
}

/** A posterior probability is never shown as 0 or 1: neither rounding nor that every draw agrees is certainty. */
export function formatProbability(probability: number | null): string {
  return probability === null ? '' : formatPercent(Math.min(Math.max(probability, Number.EPSILON), 1 - Number.EPSILON));
}

export function givenPercent(share: number): string {
  return `${formatGiven(share * 100)}%`;
}

export function formatP(p: Figure): string {
  return p !== null && p !== undefined && p < 0.0001 ? '<0.0001' : formatNumber(p, 2);
}

export function formatInterval(lower: Figure, upper: Figure, format: (value: Figure) => string = formatNumber): string {
  const [from, to] = [format(lower), format(upper)];
  if (from && to) {
    return `${from} to ${to}`;
  }
  if (from) {
    return `above ${from}`;
  }
  return to && `below ${to}`;
}

/** As in "a, b and c". */
export function joinWith(conjunction: 'and' | 'or', items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}` : items.join('');
}

export function listOf(items: readonly string[], most = 6): string {
  return joinWith(
    'and',
    items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items,
  );
}

/** The text on one line, cut to at most `length` characters. */
export function shorten(text: string, length: number): string {
  const letters = [
    ...text
      .slice(0, 4 * length)
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  return letters.length > length ? `${letters.slice(0, length - 1).join('')}…` : letters.join('');
}

export function joinLabels(...labels: readonly (string | null | undefined | false)[]): string {
  return labels.filter(Boolean).join(', ');
}

export function timeTitle(timeUnit: string | null, what = 'Time'): string {
  return timeUnit ? `${what} (${timeUnit})` : what;
}

export function distinct<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}
