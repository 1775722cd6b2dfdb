import { groupBy } from '../numerics/group-by.ts';
import type { PointResult } from '../result/result.ts';
import type { Datum, Layer } from './chart/plot.ts';
import { distinct, formatGiven, listOf } from './format.ts';

export type Threshold = NonNullable<PointResult['thresholds']>[number];

/** A dashed line at each threshold. The legend gives each with the outcomes that use it. */
export function thresholdLayer<Row extends Threshold>(rows: readonly Row[], place: (row: Row) => Datum[]): Layer {
  const levels = [...groupBy(rows, ({ value }) => value)].map(([value, own]) => ({
    value: formatGiven(value),
    outcomes: distinct(own.map(({ name }) => name)).join(', '),
  }));
  const parts = [...groupBy(levels, ({ outcomes }) => outcomes)].map(
    ([outcomes, own]) =>
      `${listOf(
        own.map(({ value }) => value),
        4,
      )} (${outcomes})`,
  );
  return {
    mark: 'dashedRule',
    data: rows.flatMap(place),
    label: `${levels.length > 1 ? 'thresholds' : 'threshold'} ${listOf(parts, 4)}`,
  };
}
