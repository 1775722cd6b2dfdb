import { mean, quantile } from '../../numerics/summaries.ts';
import type { FitResult } from '../../result/result.ts';
import type { Datum } from '../chart/plot.ts';
import { type Figure, figure, type ReportTable } from '../document.ts';
import { formatCount, formatPercent, timeTitle } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';

type Residual = FitResult['plots']['residuals'][number];
type Distributions = NonNullable<FitResult['plots']['distributions']>;
type Summary = NonNullable<FitResult['residualSummaries']>[number];
type Point = { readonly x: number; readonly y: number };

/** A trend is drawn through the means of at most so many slices, each with at least so many points. */
const TREND = { slices: 8, points: 12 };
const NORMAL_POINTS = Array.from({ length: 41 }, (_, at) => (at - 20) / 5);

/** Means in slices of about equal counts. Points with one x stay in one slice. */
function trendOf(points: readonly Point[]): Point[] {
  const size = Math.max(TREND.points, points.length / TREND.slices);
  const slices: Point[][] = [];
  for (const [at, point] of points.toSorted((a, b) => a.x - b.x).entries()) {
    const last = slices.at(-1);
    if (!last || (last.length >= size && point.x !== last.at(-1)?.x && points.length - at >= size / 2)) {
      slices.push([point]);
    } else {
      last.push(point);
    }
  }
  return slices.map((own) => ({
    x: quantile(
      own.map(({ x }) => x),
      0.5,
    ),
    y: mean(own.map(({ y }) => y)),
  }));
}

/** A model's fit has CWRES and NPDE beside its individual residuals. A formula's has only those. */
export function residualFigure(output: string, rows: readonly Residual[], timeUnit: string | null): Figure[] {
  const isModel = rows.some(({ CWRES = null }) => CWRES !== null);
  const timed = rows.some(({ time }) => time !== rows[0].time);
  const own = (row: Residual): number | null => row.individual ?? row.population;
  const kinds = isModel
    ? ([
        { name: 'CWRES ', field: 'CWRES', prediction: 'PRED', of: (row: Residual) => row.population },
        { name: 'NPDE ', field: 'NPDE', prediction: 'PRED', of: (row: Residual) => row.population },
        { name: 'IWRES ', field: 'weighted', prediction: 'IPRED', of: own },
      ] as const)
    : ([{ name: '', field: 'weighted', prediction: 'the prediction', of: own }] as const);
  const panels = kinds.flatMap(({ name, field, prediction, of }) =>
    [
      ...(timed ? [{ title: timeTitle(timeUnit, 'time'), of: (row: Residual) => row.time }] : []),
      { title: prediction, of },
    ].map((against) => ({
      panel: `${name}against ${against.title}`,
      points: rows
        .map((row) => ({ x: against.of(row), y: row[field] ?? null }))
        .filter((point): point is Point => point.x !== null && point.y !== null),
    })),
  );
  const layerOf = (series: string, pointsOf: (points: Point[]) => Point[]): Datum[] =>
    panels.flatMap(({ panel, points }) => pointsOf(points).map((point) => ({ panel, series, ...point })));
  return figure(
    `${isModel ? 'Residuals' : 'Weighted residuals'} of ${output}`,
    [
      'They should scatter evenly about 0, with most between the dashed lines.',
      isModel && 'PRED is the population prediction, and IPRED the individual one.',
    ],
    {
      x: { title: '', free: true },
      y: { title: isModel ? 'Residual' : 'Weighted residual' },
      columns: timed ? 2 : 3,
      layers: [
        { mark: 'speck', data: layerOf('residuals', (points) => points) },
        { mark: 'rule', data: [{ y: 0 }] },
        { mark: 'dashedRule', data: [{ y: -2 }, { y: 2 }] },
        { mark: 'line', data: layerOf('their local mean', trendOf) },
      ],
    },
  );
}

export function distributionFigure(output: string, distributions: Distributions): Figure[] {
  const bars = distributions.flatMap(({ residual, start, width, densities }) =>
    densities.map((density, bar) => {
      const x = start + bar * width;
      return { panel: `Density of ${residual}`, series: '', x, x2: x + width, y: 0, y2: density };
    }),
  );
  const points = distributions.flatMap(({ residual, normal, quantiles }) =>
    normal.map((x, at) => ({ panel: `Quantiles of ${residual}`, series: '', x, y: quantiles[at] })),
  );
  const expected = distributions.flatMap(({ residual, normal }) => [
    ...NORMAL_POINTS.map((x) => ({
      panel: `Density of ${residual}`,
      x,
      y: Math.exp(-(x * x) / 2) / Math.sqrt(2 * Math.PI),
    })),
    ...[normal[0], normal[normal.length - 1]].map((x) => ({ panel: `Quantiles of ${residual}`, x, y: x })),
  ]);
  return figure(
    `Distributions of the residuals of ${output}`,
    ["Both should be standard normal. The lower row sets their quantiles, upwards, against the normal distribution's."],
    {
      x: { title: '', free: true },
      y: { title: '', free: true },
      columns: distributions.length,
      layers: [
        { mark: 'block', data: bars },
        { mark: 'speck', data: points },
        { mark: 'dashedLine', data: expected, label: 'standard normal' },
      ],
    },
  );
}

export function residualTable(summaries: readonly Summary[]): ReportTable[] {
  const columns: Column<Summary>[] = [
    textColumn('Residual', ({ residual }) => residual),
    textColumn('Output', ({ output }) => output),
    numberColumn('Records', ({ n }) => formatCount(n)),
    numberColumn('Mean', (row) => row.mean?.toFixed(2).replace('-0.00', '0.00') ?? ''),
    numberColumn('SD', ({ sd }) => sd?.toFixed(2) ?? ''),
    numberColumn('Share beyond ±1.96', ({ outside }) => formatPercent(outside)),
  ];
  const note =
    'Under the right model the mean, the SD and the share are near 0, 1 and 5%. Censored records have no residual.';
  return tableOf(summaries, columns, { title: 'Summaries of the residuals', note });
}
