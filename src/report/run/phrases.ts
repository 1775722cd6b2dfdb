import type { PointResult } from '../../result/result.ts';
import { labelOf, type Sweep } from './sweep.ts';

/** The first of the items that have the greatest measure. There must be one. */
export function greatest<Item>(items: readonly Item[], measure: (item: Item) => number): Item {
  return items.reduce((best, item) => (measure(item) > measure(best) ? item : best));
}

/** The items with the least and the greatest measure, if there are any. */
export function extremes<Item>(items: readonly Item[], measure: (item: Item) => number): Item[] {
  return items.length === 0 ? [] : [greatest(items, (item) => -measure(item)), greatest(items, measure)];
}

/** A design point's label for a sentence, such as " (n = 40)". It is empty without a sweep. */
export function where(point: PointResult, { axes }: Pick<Sweep, 'axes'>): string {
  return axes.length > 0 ? ` (${labelOf(point, axes)})` : '';
}

/** The range of some values, or a single value if its two ends read the same. */
export function formatRange(values: readonly number[], format: (value: number) => string): string {
  const [least, most] = extremes(values, (value) => value).map((value) => format(value));
  return least === most ? least : `${least} to ${most}`;
}
