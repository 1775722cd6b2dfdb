import { groupBy } from '../../numerics/group-by.ts';
import { mean } from '../../numerics/summaries.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import type { Datum } from '../chart/plot.ts';
import { rowLabel } from '../criterion.ts';
import { type Figure, figure, type ReportTable, type Section } from '../document.ts';
import { distinct, formatCount, formatNumber } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';
import { arrange, axesToDraw, painter } from './arrange.ts';
import { type EstimateEntry, errorSd, keyEstimateSets, singledOut } from './key-terms.ts';
import type { Sweep, SweepAxis } from './sweep.ts';
import { estimateTable, otherEstimateTable } from './tables.ts';

type EstimateSet = ReturnType<typeof keyEstimateSets>[number];

const MOST_SWEPT_TERMS = 2;

export function spreadAbout(centre: number | null, sd: number | null): [number | null, number | null] {
  return centre === null || sd === null ? [null, null] : [centre - sd, centre + sd];
}

function onePointFigure(sets: readonly EstimateSet[]): Figure[] {
  const known = sets.filter(({ entries }) =>
    entries.some(({ row }) => row.truth !== null || entries[0].point.source === 'dealt'),
  );
  const entries = known.flatMap(({ title, entries }) => entries.map((entry) => ({ ...entry, panel: title })));
  const at = ({ panel, item }: (typeof entries)[number]): Datum => ({ panel, y: item, series: item });
  const truthOf = ({ row, point }: EstimateEntry): number | null => (point.source === 'dealt' ? 0 : row.truth);
  // A line through all rows would not say whose truth it is, where they differ.
  const isShared = known.every((set) => distinct(set.entries.flatMap((entry) => truthOf(entry) ?? [])).length <= 1);
  return figure('Estimates against the truth', ['The mean estimate, and one SD of its errors on each side.'], {
    x: { title: 'Estimate', free: true },
    y: { title: '' },
    noLegend: true,
    layers: [
      {
        mark: isShared ? 'rule' : 'ring',
        data: entries.map((entry) => ({ ...(isShared ? { panel: entry.panel } : at(entry)), x: truthOf(entry) })),
        label: 'truth',
      },
      {
        mark: 'whisker',
        data: entries.map((entry) => {
          const [x, x2] = spreadAbout(entry.row.mean, errorSd(entry.row));
          return { ...at(entry), x, x2 };
        }),
      },
      { mark: 'dot', data: entries.map((entry) => ({ ...at(entry), x: entry.row.mean })) },
    ],
  });
}

function biasFigure({ title, entries }: EstimateSet, sweep: Sweep, axis?: SweepAxis): Figure[] {
  // Re-randomising leaves no effect, so the estimate is itself the bias.
  const biasOf = ({ row }: EstimateEntry): number | null => row.bias ?? (sweep.rerandomised ? row.mean : null);
  const arrangement = arrange(
    entries.filter((entry) => biasOf(entry) !== null),
    sweep,
    axis,
  );
  const paint = painter(arrangement);
  return figure(
    `Bias and spread of ${title}`,
    ['The mean error, and one SD of the errors on each side.', arrangement.note],
    {
      ...paint.axes({ title: 'Estimate less the truth' }),
      layers: [
        { mark: 'rule', data: [paint.guide(0)] },
        paint.ranges((entry) => spreadAbout(biasOf(entry), errorSd(entry.row))),
        ...paint.values(biasOf),
      ],
    },
  );
}

/** Analyses are compared by the precision that they reach. The first one, in the first design, is the line to beat. */
function precisionFigure({ title, entries }: EstimateSet, sweep: Sweep, axis: SweepAxis): Figure[] {
  const arrangement = arrange(entries, sweep, axis);
  const paint = painter(arrangement);
  const [first] = arrangement.placed;
  const toBeat = arrangement.placed.filter(({ series, along }) => series === first.item && along === first.along);
  return figure(
    `SD of ${title} against ${axis.title}`,
    ['The SD of the errors over the replicates: lower is more precise.', arrangement.note],
    {
      ...paint.axes({ title: `SD of ${title}`, zero: true }),
      layers: [
        {
          mark: 'dashedRule',
          data: toBeat.map(({ panel, row }) => ({ panel, y: errorSd(row) })),
          label: `${first.item} at ${axis.title} = ${first.along}`,
        },
        ...paint.values(({ row }) => errorSd(row)),
      ],
    },
  );
}

function estimateFigures(sweep: Sweep): Figure[] {
  const sets = keyEstimateSets(sweep);
  if (sweep.axes.length === 0) {
    return onePointFigure(sets);
  }
  const [axis] = axesToDraw(sweep, 1);
  const tested = sweep.points.some(({ comparisons }) => comparisons.length > 0);
  if (tested && sweep.points.every((point) => singledOut(point).length === 0)) {
    return [];
  }
  return sets.slice(0, MOST_SWEPT_TERMS).flatMap((set) => {
    const compared = set.entries.some(({ item, row }) => item !== set.entries[0].item && row.truth !== null);
    return [
      ...(axis && (compared || !tested) ? precisionFigure(set, sweep, axis) : []),
      ...biasFigure(set, sweep, axis),
    ];
  });
}

const NOTE_OF_SUMS = 'Over all design points.';

function totalOf<Key extends string>(rows: readonly Record<Key, number>[], key: Key): number {
  return rows.reduce((total, row) => total + row[key], 0);
}

/** The analyses that failed, ended on a boundary or left rows out, summed over the design points. */
function statusTable({ points }: Sweep): ReportTable[] {
  const byAnalysis = groupBy(
    points.flatMap(({ analyses }) => analyses),
    ({ analysis }) => analysis,
  );
  const totals = Array.from(byAnalysis, ([analysis, rows]) => ({
    analysis,
    converged: totalOf(rows, 'converged'),
    boundary: totalOf(rows, 'boundary'),
    failed: totalOf(rows, 'failed'),
    meanRowsLeftOut: mean(rows.map(({ meanRowsLeftOut }) => meanRowsLeftOut)),
  }));
  const columns: Column<(typeof totals)[number]>[] = [
    textColumn('Analysis', ({ analysis }) => analysis),
    numberColumn('Fits that converged', ({ converged }) => formatCount(converged)),
    numberColumn('Of those, on a boundary', ({ boundary }) => formatCount(boundary)),
    numberColumn('Fits that failed', ({ failed }) => formatCount(failed)),
    numberColumn('Mean rows left out', ({ meanRowsLeftOut }) => formatNumber(meanRowsLeftOut)),
  ];
  const shown = totals.filter(({ failed, boundary, meanRowsLeftOut }) => failed + boundary + meanRowsLeftOut > 0);
  return tableOf(shown, columns, { title: 'How the fits ended', note: [points.length > 1 && NOTE_OF_SUMS] });
}

/** The reasons given, summed over the design points, with the commonest first. */
function reasonTable({ points }: Sweep): ReportTable[] {
  type ReasonRow = ResultRow<PointResult, 'reasons'>;
  const alike = groupBy(
    points.flatMap(({ reasons }) => reasons),
    ({ kind, name, group, reason }) => JSON.stringify([kind, name, group, reason]),
  );
  const totals = Array.from(alike.values(), (rows) => ({ ...rows[0], count: totalOf(rows, 'count') })).sort(
    (a, b) => b.count - a.count,
  );
  const columns: Column<ReasonRow>[] = [
    textColumn<ReasonRow>('Analysis or comparison', rowLabel),
    textColumn('Status', ({ kind }) => kind),
    textColumn('Reason', ({ reason }) => reason),
    numberColumn('Replicates', ({ count }) => formatCount(count)),
  ];
  return tableOf(totals, columns, {
    title: 'Reasons for failed fits, boundaries and undecided tests',
    note: [points.length > 1 && NOTE_OF_SUMS],
  });
}

export function estimateSections(sweep: Sweep): Section[] {
  return [
    {
      heading: 'Estimates',
      blocks: [...estimateFigures(sweep), ...estimateTable(sweep), ...otherEstimateTable(sweep)],
    },
    { heading: 'Failed fits, boundaries and rows left out', blocks: [...statusTable(sweep), ...reasonTable(sweep)] },
  ];
}
