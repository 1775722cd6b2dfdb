import { groupBy } from '../../numerics/group-by.ts';
import type { FitResult, PointResult } from '../../result/result.ts';
import { type Figure, figure, type ReportTable } from '../document.ts';
import { distinct, formatCount, formatInterval, formatNumber } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';
import type { RecordViews } from './views.ts';

type Row = NonNullable<PointResult['intervals']>[number];

export const INTERVAL_HEADING = 'By dosing interval';

export const INTERVAL_TITLE = "Subjects' outcomes in each dosing interval";

export const INTERVAL_COLUMNS: readonly Column<Row>[] = [
  textColumn('Outcome', ({ name }) => name),
  textColumn('Group', ({ group }) => group),
  numberColumn('After dose number', ({ interval }) => `${interval}`),
  numberColumn('Subjects', ({ n }) => formatCount(n)),
  numberColumn('Mean', ({ mean }) => formatNumber(mean)),
  numberColumn('Median', ({ p50 }) => formatNumber(p50)),
  numberColumn('5th to 95th percentile', ({ n, p5, p95 }) => (n > 1 ? formatInterval(p5, p95) : '')),
];

export function fitIntervalTable({ intervals = [] }: FitResult, most?: number): ReportTable[] {
  return tableOf(intervals, INTERVAL_COLUMNS, { title: INTERVAL_TITLE, most });
}

/** A chart of each outcome by cycle. */
export function intervalFigures({ views, groups, note }: RecordViews): Figure[] {
  const all = views.flatMap(({ label, tables }) =>
    (tables.intervals ?? []).map((row) => ({ ...row, at: { panel: label, series: row.group, x: row.interval } })),
  );
  return [...groupBy(all, ({ name }) => name)].flatMap(([name, rows]) => {
    const medians = rows.map(({ at, p50 }) => ({ ...at, y: p50 }));
    const caption =
      "The subjects' median, and the band from their 5th to their 95th percentile. In a simulation, any who missed that dose or had stopped treatment count too.";
    return figure(`${name} by dosing interval`, [caption, note], {
      x: { title: 'Dosing interval, by the number of its dose', format: 'whole' },
      y: { title: name, zero: true },
      series: groups,
      noLegend: distinct(groups).length === 1,
      layers: [
        { mark: 'band', data: rows.map(({ at, p5, p95 }) => ({ ...at, y: p5, y2: p95 })) },
        { mark: 'line', data: medians },
        { mark: 'dot', data: medians },
      ],
    });
  });
}
