import { finite } from './result.ts';

/** The most steps of a Kaplan-Meier curve that a result holds. */
export const SURVIVAL_STEPS = { simulated: 50, real: 300 } as const;

/** At most `count` of the items, the first and the last among them. */
export function evenlySpaced<Item>(items: readonly Item[], count: number): Item[] {
  if (items.length <= count) {
    return [...items];
  }
  const step = (items.length - 1) / Math.max(1, count - 1);
  return Array.from({ length: count }, (_, index) => items[Math.round(index * step)]);
}

/** Rounds to seven digits, which is more than any chart can show, and takes half the text. */
export function forPlotting(value: number): number | null {
  return finite(Number(value.toPrecision(7)));
}

/** Those fields of a row, rounded for plotting. */
export function plotted<Field extends string>(
  row: Record<NoInfer<Field>, number>,
  fields: readonly Field[],
): Record<Field, number | null> {
  return Object.fromEntries(fields.map((field) => [field, forPlotting(row[field])])) as Record<Field, number | null>;
}
