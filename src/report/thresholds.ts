import { groupBy } from '../numerics/group-by.ts';
import type { PointResult } from '../result/result.ts';
import type { Datum, Layer } from './chart/plot.ts';
import { distinct, formatGiven, listOf } from './format.ts';

export type Threshold = NonNullable<PointResult['thresholds']>[number];

/** A dashed line at each threshold. The legend gives each with the outcomes that use it. */
export function thresholdLayer<Row extends Threshold>(rows: readonly Row[], place: (row: Row) => Datum[]): Layer {
  const levels = [...groupBy(rows, ({ value }) => value)].map(
    ([value, own]) => `${formatGiven(value)} (${distinct(own.map(({ name }) => name)).join(', ')})`,
  );
  return {
    mark: 'dashedRule',
    data: rows.flatMap(place),
    label: `${levels.length > 1 ? 'thresholds' : 'threshold'} ${listOf(levels, 4)}`,
  };
}
