import { groupBy } from '../../result/group-by.ts';
import type { PointResult } from '../../result/result.ts';
import type { Datum } from '../chart/plot.ts';
import { rowLabel } from '../criterion.ts';
import { type Figure, figure, type Section, type Table } from '../document.ts';
import { formatCount, formatNumber } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';
import { arrange, axesToDraw, painter } from './arrange.ts';
import { type EstimateEntry, errorSd, keyEstimateSets, singledOut } from './key-terms.ts';
import type { Sweep, SweepAxis } from './sweep.ts';
import { estimateTable } from './tables.ts';

type EstimateSet = ReturnType<typeof keyEstimateSets>[number];

const MOST_TERMS = 12;
const MOST_SWEPT_TERMS = 2;

function spreadAbout(centre: number | null, sd: number | null): [number | null, number | null] {
  return centre === null || sd === null ? [null, null] : [centre - sd, centre + sd];
}

function onePointFigure(sets: readonly EstimateSet[]): Figure[] {
  const known = sets.filter(({ entries }) =>
    entries.some(({ row }) => row.truth !== null || entries[0].point.source === 'dealt'),
  );
  const entries = known
    .slice(0, MOST_TERMS)
    .flatMap(({ title, entries }) => entries.map((entry) => ({ ...entry, panel: title })));
  const at = ({ panel, item }: (typeof entries)[number]): Datum => ({ panel, y: item, series: item });
  return figure('Estimates against the truth', ['The mean estimate, and one SD of its errors on each side.'], {
    x: { title: 'Estimate', free: true },
    y: { title: '' },
    noLegend: true,
    layers: [
      {
        mark: 'rule',
        data: entries.map(({ panel, row, point }) => ({ panel, x: point.source === 'dealt' ? 0 : row.truth })),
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
  // Dealing at random leaves no effect, so the estimate is itself the bias.
  const biasOf = ({ row }: EstimateEntry): number | null => row.bias ?? (sweep.dealt ? row.mean : null);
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

function sumOf<Item>(rows: readonly Item[], measure: (row: Item) => number): number {
  return rows.reduce((sum, row) => sum + measure(row), 0);
}

/** Summed over the design points. */
function troubleTables({ points }: Sweep): Table[] {
  type Analyses = PointResult['analyses'];
  const note = points.length > 1 ? 'Over all design points.' : '';
  const analyses = [
    ...groupBy(
      points.flatMap((point) => point.analyses),
      ({ analysis }) => analysis,
    ).values(),
  ];
  const troubled = analyses.filter((own) =>
    own.some(({ failed, boundary, meanRowsLeftOut }) => failed + boundary + meanRowsLeftOut > 0),
  );
  const count = (title: string, field: 'converged' | 'boundary' | 'failed'): Column<Analyses> =>
    numberColumn(title, (own) => formatCount(sumOf(own, (row) => row[field])));
  const fitColumns: Column<Analyses>[] = [
    textColumn('Analysis', ([{ analysis }]) => analysis),
    count('Converged', 'converged'),
    count('On a boundary', 'boundary'),
    count('Failed', 'failed'),
    numberColumn('Mean rows left out', (own) => formatNumber(sumOf(own, (row) => row.meanRowsLeftOut) / own.length)),
  ];
  const reasons = groupBy(
    points.flatMap((point) => point.reasons),
    (row) => `${row.kind}\n${rowLabel(row)}\n${row.reason}`,
  );
  const countOf = (own: PointResult['reasons']): number => sumOf(own, (row) => row.count);
  const commonestFirst = [...reasons.values()].sort((a, b) => countOf(b) - countOf(a));
  const reasonColumns: Column<PointResult['reasons']>[] = [
    textColumn('Analysis or comparison', ([row]) => rowLabel(row)),
    textColumn('Status', ([{ kind }]) => kind),
    textColumn('Reason', ([{ reason }]) => reason),
    numberColumn('Replicates', (own) => formatCount(countOf(own))),
  ];
  return [
    ...tableOf(troubled, fitColumns, { file: 'analyses.csv', note }),
    ...tableOf(commonestFirst, reasonColumns, { file: 'reasons.csv', most: 20, note }),
  ];
}

export function estimateSections(sweep: Sweep): Section[] {
  return [
    { heading: 'Estimates', blocks: [...estimateFigures(sweep), ...estimateTable(sweep)] },
    { heading: 'Failed fits, boundaries and rows left out', blocks: troubleTables(sweep) },
  ];
}
