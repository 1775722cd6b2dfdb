import { labelIn, variantIn } from '../../keys/variants.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { STATISTICS } from '../../outcomes/statistics/table.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import { BOX_CAPTION, boxLayers } from '../boxes.ts';
import { type Figure, figure, type Section } from '../document.ts';
import { distinct, formatCount, formatNumber, formatPercent, timeTitle } from '../format.ts';
import type { RecordViews } from '../records/views.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { arrange, painter } from './arrange.ts';
import { overlayOf } from './overlay.ts';
import { courseExamples, examplesOf, type Sweep } from './sweep.ts';
import { endpointTable, sweptTable } from './tables.ts';

const MOST_CURVES = 3;

export function groupsOf({ points }: Sweep): string[] {
  return distinct(points.flatMap(({ groups }) => groups.map(({ group }) => group)));
}

export function recordViews(sweep: Sweep, timeUnit: string | null): RecordViews {
  if (sweep.overlaid) {
    const { views, note, series } = overlayOf(sweep, sweep.overlaid);
    const overlays = views.map(({ label, point }) => ({ label, tables: point, thresholds: point.thresholds }));
    return { views: overlays, groups: series, timeUnit, note, isOverlay: true };
  }
  const { views, note } = courseExamples(sweep);
  // A variable of the analysis alone leaves the records as they are, and one panel then stands for all.
  const recordsOf = ({ point }: (typeof views)[number]): string =>
    JSON.stringify([point.outputs, point.categories, point.survival, point.forecastErrors, point.thresholds]);
  const alike = views.length > 1 && !note && distinct(views.map(recordsOf)).length === 1;
  return {
    views: (alike ? [{ ...views[0], label: '' }] : views).map(({ label, point }) => ({
      label,
      tables: point,
      thresholds: point.thresholds,
    })),
    groups: groupsOf(sweep),
    timeUnit,
    note: alike ? 'The same at every design point.' : note,
  };
}

function boxFigure(sweep: Sweep): Figure[] {
  if (sweep.points.every(({ replicates }) => replicates === 1)) {
    return [];
  }
  const { views, note } = examplesOf(sweep, groupsOf(sweep).length > 6 ? 2 : 4);
  const swept = views.length > 1;
  const boxes = views.flatMap(({ label, point }) =>
    point.endpoints.map((row) => {
      // An endpoint that has a name in words needs no definition beside it.
      const panel = /\s/.test(row.name)
        ? row.name
        : `${row.name} (${labelIn(STATISTICS, row.summary)} of ${row.outcome})`;
      return { ...row, at: { panel, y: row.group, series: swept ? label : row.group } };
    }),
  );
  return figure('Endpoints over the replicates', [BOX_CAPTION, note], {
    x: { title: "The endpoint's value", free: true },
    y: { title: '' },
    series: swept ? undefined : groupsOf(sweep),
    noLegend: !swept,
    columns: 2,
    layers: boxLayers(boxes),
  });
}

/** With nothing to test, how an endpoint moves along the sweep is the answer. */
function endpointCurves(sweep: Sweep): Figure[] {
  const axis = sweep.axes.find(({ curve, sizes }) => curve && !sizes);
  if (!axis || sweep.points.some(({ comparisons }) => comparisons.some(({ alpha }) => alpha !== null))) {
    return [];
  }
  const entries = sweep.points.flatMap((point) => point.endpoints.map((row) => ({ point, item: row.group, row })));
  return [...groupBy(entries, ({ row }) => row.name)].slice(0, MOST_CURVES).flatMap(([name, own]) => {
    const arrangement = arrange(own, sweep, axis);
    const paint = painter(arrangement);
    const share = variantIn(STATISTICS, own[0].row.summary)?.isShare;
    return figure(
      `${name} against ${axis.title}`,
      ['The mean, and the band that holds 90% of the replicates.', arrangement.note],
      {
        ...paint.axes({ title: name, format: share ? 'percent' : undefined }),
        layers: [paint.ranges(({ row }) => [row.p5, row.p95]), ...paint.values(({ row }) => row.mean)],
      },
    );
  });
}

export function endpointSection(sweep: Sweep): Section {
  return { heading: 'Endpoints', blocks: [...endpointCurves(sweep), ...boxFigure(sweep), ...endpointTable(sweep)] };
}

export function retentionSection(sweep: Sweep, timeUnit: string | null): Section {
  const losing = sweep.points.filter(({ dropout }) => dropout.some(({ rate }) => rate));
  const { views, note, series } = sweep.overlaid
    ? overlayOf({ ...sweep, points: losing }, sweep.overlaid)
    : { ...courseExamples({ ...sweep, points: losing }), series: groupsOf(sweep) };
  const data = views.flatMap(({ label, point }) =>
    point.retention.map(({ group, time, share }) => ({ panel: label, series: group, x: time, y: share })),
  );
  const hasEvents = losing.some(({ survival }) => survival.length > 0);
  const columns: Column<ResultRow<PointResult, 'dropout'> & { size: number }>[] = [
    textColumn('Group', ({ group }) => group),
    textColumn('How subjects leave', ({ mechanism = null }) => mechanism),
    numberColumn('Subjects', ({ size }) => formatCount(Math.round(size))),
    numberColumn(
      'Share lost',
      ({ rate }) => formatPercent(rate),
      hasEvents
        ? 'A subject whom a terminal event takes first is not lost, so the share can be below the rate assumed.'
        : undefined,
    ),
    numberColumn(
      'Intercept (log odds)',
      ({ intercept }) => formatNumber(intercept),
      'The intercept is that of the logistic model of leaving at a visit.',
    ),
  ];
  const rowsOf = ({ dropout, groups }: PointResult) =>
    dropout.map((row, index) => ({ ...row, size: groups[index].meanSize ?? groups[index].size }));
  return {
    heading: 'Dropout',
    blocks: [
      ...figure('Retention by visit', [hasEvents && 'A terminal event counts as leaving.', note], {
        x: { title: timeTitle(timeUnit) },
        y: { title: 'Share still in the trial', format: 'percent' },
        series,
        layers: [
          { mark: 'line', data },
          { mark: 'dot', data: data.length <= 200 ? data : [] },
        ],
      }),
      ...sweptTable({ ...sweep, points: losing }, rowsOf, columns, {
        title: 'Dropout in each group',
      }),
    ],
  };
}
