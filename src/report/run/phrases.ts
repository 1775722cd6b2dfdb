import type { PointResult } from '../../result/result.ts';
import { labelOf, type Sweep } from './sweep.ts';

/** The items with the least and the greatest value; the first of each, where there are ties. */
export function extremes<Item>(items: readonly Item[], measure: (item: Item) => number): Item[] {
  if (items.length === 0) return [];
  return [-1, 1].map((sign) =>
    items.reduce((best, item) => (sign * (measure(item) - measure(best)) > 0 ? item : best)),
  );
}

/** Such as " (n = 40)"; empty without a sweep. */
export function where(point: PointResult, { axes }: Pick<Sweep, 'axes'>): string {
  return axes.length > 0 ? ` (${labelOf(point, axes)})` : '';
}
