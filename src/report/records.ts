import { groupBy } from '../result/group-by.ts';
import type { RecordTables, Row } from '../result/result.ts';
import { evenlySpaced } from '../result/thin.ts';
import { type Datum, type Layer, RATE_DOMAIN } from './chart/plot.ts';
import { type Figure, figure, type Paragraph, paragraph } from './document.ts';
import { distinct, formatCount, formatNumber, joinLabels, listOf, timeTitle } from './format.ts';
import { type Column, numberColumn, textColumn } from './table.ts';

/** The records of the design points that are drawn, or of the one real trial. */
export interface RecordViews {
  readonly views: readonly { readonly label: string; readonly tables: RecordTables }[];
  readonly groups: readonly string[];
  readonly timeUnit: string | null;
  /** Says which points they are, if they are not all. */
  readonly note: string | false;
  /** Single subjects' observations, to draw behind the summaries. */
  readonly profiles?: readonly { output: string; id: string; group: string; time: number; value: number }[];
}

type Labelled<Name extends keyof RecordTables> = Row<RecordTables, Name> & { readonly view: string };

const MOST_OUTPUTS = 6;
/** More bands than this hide one another, so each group gets a panel. */
const MOST_OVERLAID = 7;
const MOST_STRONG_BANDS = 4;
const MOST_PANELS = 24;
const MOST_TIMES = 400;
const MOST_BARS = 13;
/** A log axis shows this many decades below its highest value. */
const DECADES = 5;

function rowsOf<Name extends keyof RecordTables>({ views }: RecordViews, name: Name): Labelled<Name>[] {
  return views.flatMap(({ label, tables }) => tables[name].map((row) => ({ ...row, view: label }) as Labelled<Name>));
}

/** With a panel for each group, the last of the points has to stand for all. */
function withinPanels<Item extends { view: string; group: string }>(rows: Item[], most: number): Item[] {
  if (distinct(rows.map(({ view, group }) => `${view}\n${group}`)).length <= most) return rows;
  const last = rows.filter(({ view }) => view === rows.at(-1)?.view);
  const groups = new Set(distinct(last.map(({ group }) => group)).slice(0, MOST_PANELS));
  return last.filter(({ group }) => groups.has(group));
}

/** A model does not say what its outputs are: one that is never negative and swings widely under doses is taken for one. */
function isConcentration(rows: readonly Labelled<'outputs'>[], records: RecordViews): boolean {
  if (!rowsOf(records, 'groups').some(({ dosed }) => dosed)) return false;
  const medians = rows.map(({ p50 }) => p50 ?? 0);
  const highest = medians.reduce((most, median) => Math.max(most, median), 0);
  const whole = rows.every(({ p5, p95 }) => Number.isInteger(p5) && Number.isInteger(p95));
  const low = medians.some((median) => median < highest / 3);
  return !whole && low && medians.every((median) => median > -0.05 * highest);
}

function singleTimeFigure(output: string, rows: readonly Labelled<'outputs'>[], records: RecordViews): Figure[] {
  const boxes = rows.map((row) => ({ ...row, at: { panel: row.view, y: row.group, series: row.group } }));
  return figure(`${output} by group`, [`Over all records. ${BOX_CAPTION}`, records.note], {
    x: { title: output },
    y: { title: '' },
    series: records.groups,
    noLegend: true,
    layers: boxLayers(boxes),
  });
}

export const BOX_CAPTION = 'A box spans the quartiles about the median, and its line the 5th to the 95th percentile.';

export function boxLayers(
  boxes: readonly (Pick<Row<RecordTables, 'outputs'>, 'p5' | 'p25' | 'p50' | 'p75' | 'p95'> & { at: Datum })[],
): Layer[] {
  const flat = boxes.filter(({ p25, p75 }) => p25 === p75);
  return [
    { mark: 'whisker', data: boxes.map(({ at, p5, p95 }) => ({ ...at, x: p5, x2: p95 })) },
    { mark: 'box', data: boxes.map(({ at, p25, p75 }) => ({ ...at, x: p25, x2: p75 })) },
    { mark: 'median', data: boxes.filter(({ p25, p75 }) => p25 !== p75).map(({ at, p50 }) => ({ ...at, x: p50 })) },
    { mark: 'dot', data: flat.map(({ at, p50 }) => ({ ...at, x: p50 })) },
  ];
}

/** No line is drawn across a gap, such as a washout, that takes up most of the axis and has a course on each side. */
function inStretches<Item extends { time: number }>(rows: readonly Item[]): (Item & { line: string })[] {
  const span = rows[rows.length - 1].time - rows[0].time;
  const gap = rows.findIndex(
    ({ time }, index) => index >= 3 && index <= rows.length - 3 && time - rows[index - 1].time > span / 2,
  );
  return rows.map((row, index) => ({ ...row, line: index < gap ? 'before' : 'after' }));
}

function bandFigure(output: string, all: Labelled<'outputs'>[], records: RecordViews, log: boolean): Figure[] {
  const profiles = records.profiles?.filter((row) => row.output === output) ?? [];
  const groups = distinct(all.map(({ group }) => group)).length;
  const apart = profiles.length > 0 || groups > MOST_OVERLAID;
  const series = groupBy(apart ? withinPanels(all, 12) : all, ({ view, group }) => `${view}\n${group}`);
  const rows = [...series.values()].flatMap((own) => inStretches(evenlySpaced(own, MOST_TIMES)));
  const top = rows.reduce((most, { p95 }) => Math.max(most, p95 ?? 0), 0);
  const lowest = rows.reduce(
    (least, { p5, p50 }) => Math.min(least, ...[p5, p50].map((p) => (p && p > 0 ? p : Infinity))),
    top,
  );
  const floor = log ? Math.max(lowest, top / 10 ** DECADES) : -Infinity;
  const at = ({ view, group, time, line }: { view: string; group: string; time: number; line: string }): Datum => ({
    panel: joinLabels(apart && groups > 1 && group, view),
    series: group,
    x: time,
    line,
  });
  const seen = rows.filter(({ p50 }) => p50 !== null && p50 >= floor);
  const censored = rows.some((row) => row.censored > 0) && 'Censored values stand at their limit.';
  const caption = [
    'The median, and the band from the 5th to the 95th percentile.',
    profiles.length > 0 && 'Thin lines are single subjects.',
  ];
  return figure(`${output} over time${log ? ', on a log scale' : ''}`, [...caption, censored, records.note], {
    x: { title: timeTitle(records.timeUnit) },
    y: { title: output, log },
    series: records.groups,
    noLegend: apart,
    layers: [
      {
        mark: apart || groups <= MOST_STRONG_BANDS ? 'band' : 'faintBand',
        data: seen.map((row) => ({
          ...at(row),
          y: Math.max(floor, row.p5 ?? 0),
          y2: row.p95,
        })),
      },
      {
        mark: 'thinLine',
        data: profiles
          .filter(({ value }) => value >= floor)
          .map((row) => ({ ...at({ ...row, view: '', line: row.id }), y: row.value })),
      },
      { mark: 'line', data: seen.map((row) => ({ ...at(row), y: row.p50 })) },
    ],
  });
}

function categoryFigure(output: string, all: Labelled<'categories'>[], records: RecordViews): Figure[] {
  const shown = withinPanels(all, 9).toSorted((a, b) => a.time - b.time);
  const times = evenlySpaced(distinct(shown.map(({ time }) => time)), MOST_BARS);
  const stacks = groupBy(
    shown.filter(({ time }) => times.includes(time)),
    ({ view, group, time }) => `${view}\n${group}\n${time}`,
  );
  const data = [...stacks.values()].flatMap((stack) => {
    let end = 0;
    return stack.map(({ view, group, time, category, share }) => {
      const x = end;
      end += share ?? 0;
      const y = records.timeUnit ? `${formatNumber(time)} ${records.timeUnit}` : `time ${formatNumber(time)}`;
      return {
        panel: joinLabels(records.groups.length > 1 && group, view),
        series: `${output} = ${category}`,
        y,
        x,
        x2: end,
      };
    });
  });
  return figure(`Categories of ${output} over time`, [records.note], {
    x: { title: 'Share of subjects', format: 'percent', domain: RATE_DOMAIN },
    y: { title: '' },
    ordered: true,
    layers: [{ mark: 'bar', data }],
  });
}

/** An output that is the same for all subjects of several groups is a mere function of time, kept for a formula. */
function isClock(rows: readonly Labelled<'outputs'>[]): boolean {
  const moments = [...groupBy(rows, ({ view, time }) => `${view}\n${time}`).values()];
  return moments.every((own) => own.length > 1 && own.every(({ sd, mean }) => sd === 0 && mean === own[0].mean));
}

export function outputBlocks(records: RecordViews): (Figure | Paragraph)[] {
  const categories = groupBy(rowsOf(records, 'categories'), ({ output }) => output);
  const outputs = [
    ...groupBy(
      rowsOf(records, 'outputs').filter(({ n }) => n > 0),
      ({ output }) => output,
    ),
  ];
  const telling = outputs.filter(([, rows]) => !isClock(rows));
  const drawn = (telling.length > 0 ? telling : outputs).slice(0, MOST_OUTPUTS);
  const figures = drawn.flatMap(([output, rows]) => {
    const shares = categories.get(output);
    if (shares) return categoryFigure(output, shares, records);
    if (rows.every(({ time }) => time === rows[0].time)) return singleTimeFigure(output, rows, records);
    const scales = isConcentration(rows, records) ? [false, true] : [false];
    return scales.flatMap((log) => bandFigure(output, rows, records, log));
  });
  const rest = outputs.filter((output) => !drawn.includes(output)).map(([output]) => output);
  return rest.length > 0 ? [...figures, paragraph(`outputs.csv also has ${listOf(rest)}.`)] : figures;
}

export function survivalFigures(records: RecordViews): Figure[] {
  const curves = [...groupBy(rowsOf(records, 'survival'), ({ name }) => name)].slice(0, MOST_OUTPUTS);
  return curves.flatMap(([name, rows]) => {
    // A few long survivors would otherwise squeeze the curves against the axis.
    const end =
      rows.reduce((latest, { time, survival }) => (survival > 0.01 ? Math.max(latest, time) : latest), 0) || Infinity;
    const data = rows
      .filter(({ time }) => time <= end)
      .map((row) => ({ panel: row.view, series: row.group, x: row.time, y: row.survival }));
    const pooled = !records.profiles && 'Subjects are pooled over the replicates.';
    return figure(`Kaplan-Meier curves of ${name}`, [pooled, records.note], {
      x: { title: timeTitle(records.timeUnit), zero: true },
      y: { title: 'Share without an event', format: 'percent', domain: RATE_DOMAIN },
      series: records.groups,
      layers: [{ mark: 'step', data }],
    });
  });
}

export function forecastFigures(records: RecordViews): Figure[] {
  const rows = rowsOf(records, 'forecastErrors').filter(({ n }) => n > 0);
  const data = rows.flatMap(({ view, name, group, meanError, rmse }) => [
    { panel: joinLabels('Mean error', view), y: name, series: group, x: meanError },
    { panel: joinLabels('RMSE', view), y: name, series: group, x: rmse },
  ]);
  return figure('Forecast error by method and group', ['Over the subjects who have a final value.', records.note], {
    x: { title: 'Error' },
    y: { title: '' },
    series: records.groups,
    columns: 2,
    layers: [
      { mark: 'rule', data: [{ x: 0 }] },
      { mark: 'dot', data },
    ],
  });
}

export const FORECAST_COLUMNS: readonly Column<Row<RecordTables, 'forecastErrors'>>[] = [
  textColumn('Error', ({ name }) => name),
  textColumn('Group', ({ group }) => group),
  numberColumn('Subjects', ({ n }) => formatCount(n)),
  numberColumn('Mean error', ({ meanError }) => formatNumber(meanError)),
  numberColumn('RMSE', ({ rmse }) => formatNumber(rmse)),
];
