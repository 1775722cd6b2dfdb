import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import type { Datum } from '../chart/plot.ts';
import { type Figure, figure, type ReportTable, type Section } from '../document.ts';
import { distinct, formatNumber, joinLabels, listOf, timeTitle } from '../format.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { formatRange } from './phrases.ts';
import { courseExamples, formatValue, type Sweep } from './sweep.ts';
import { sweptTable } from './tables.ts';

type Sample = ResultRow<Required<PointResult>, 'optimalTimes'>;

const MOST_LISTED = 3;

const byGroup = ({ optimalTimes = [] }: PointResult): Sample[][] => [
  ...groupBy(optimalTimes, ({ group }) => group).values(),
];
const timesOf = (samples: readonly Sample[], key: 'time' | 'writtenTime'): string =>
  samples.map((sample) => formatValue(sample[key])).join(', ');

export function optimalTimeTable(sweep: Sweep, most?: number): ReportTable[] {
  const columns: Column<Sample[]>[] = [
    textColumn('Group', ([{ group }]) => group),
    textColumn('Times as written', (samples) => timesOf(samples, 'writtenTime')),
    textColumn('Optimal times', (samples) => timesOf(samples, 'time')),
    numberColumn('Efficiency', ([{ efficiency }]) => (efficiency === null ? 'infinite' : formatNumber(efficiency))),
  ];
  const note =
    'The efficiency is that of all groups together: the written times would need so many times the subjects.';
  return sweptTable(sweep, byGroup, columns, { title: 'Sampling times, as written and as chosen', most, note });
}

function curveFigure(sweep: Sweep, timeUnit: string | null): Figure[] {
  const { views, note } = courseExamples(sweep);
  const output = views[0]?.point.optimalTimes?.[0]?.output ?? '';
  const curves = views.flatMap(({ label, point }) =>
    byGroup(point).map((samples) => {
      const [{ group }] = samples;
      const at = { panel: joinLabels(point.groups.length > 1 && group, label), series: group };
      const own = (point.typicalCurves ?? []).filter((row) => row.group === group);
      return { samples, data: own.map(({ time, value }): Datum => ({ ...at, x: time, y: value })) };
    }),
  );
  const marks = (key: 'time' | 'writtenTime'): Datum[] =>
    curves.flatMap(({ samples, data }) => data.filter(({ x }) => samples.some((sample) => sample[key] === x)));
  return figure(
    `Optimal times of ${output}`,
    ['The line is the typical subject. Samples next to one another ask for a repeated measurement.', note],
    {
      x: { title: timeTitle(timeUnit) },
      y: { title: output },
      series: views[0]?.point.groups.map(({ group }) => group),
      layers: [
        { mark: 'thinLine', data: curves.flatMap(({ data }) => data) },
        { mark: 'cross', data: marks('writtenTime'), label: 'as written' },
        { mark: 'dot', data: marks('time'), label: 'optimal' },
      ],
    },
  );
}

export function optimalTimeSection(sweep: Sweep, timeUnit: string | null): Section {
  const table = optimalTimeTable(sweep);
  return { heading: 'Sampling times', blocks: table.length > 0 ? [...curveFigure(sweep, timeUnit), ...table] : [] };
}

export function optimalTimeSentences({ points }: Sweep): string[] {
  const groups = points.flatMap(byGroup);
  if (groups.length === 0) {
    return [];
  }
  const parts = groups.map((own) => `${timesOf(own, 'time')} in ${own[0].group}`);
  const [shared, ...others] = distinct(groups.map((own) => timesOf(own, 'time')));
  const listed = points.length === 1 && groups.length <= MOST_LISTED ? `, ${listOf(parts)}` : '';
  const times = others.length === 0 ? `, ${shared}` : listed;
  const efficiencies = groups.flatMap(([{ efficiency }]) => efficiency ?? []);
  const gain =
    efficiencies.length > 0
      ? `They are ${formatRange(efficiencies, formatNumber)} times as efficient as those written.`
      : 'The times that are written give a singular design.';
  return [`The trials sample ${groups[0][0].output} at its optimal times${times}. ${gain}`];
}
