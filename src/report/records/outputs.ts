import { groupBy } from '../../numerics/group-by.ts';
import { evenlySpaced } from '../../result/thin.ts';
import { BOX_CAPTION, boxLayers } from '../boxes.ts';
import { type Datum, RATE_DOMAIN } from '../chart/plot.ts';
import { type Figure, figure, type Paragraph, paragraph } from '../document.ts';
import { distinct, formatNumber, joinLabels, listOf, timeTitle } from '../format.ts';
import { type Threshold, thresholdLayer } from '../thresholds.ts';
import { type Labelled, type RecordViews, rowsOf } from './views.ts';

/** More bands than this hide one another, so each group gets a panel. */
const MOST_OVERLAID = 7;
const MOST_STRONG_BANDS = 4;
const MOST_TIMES = 400;
const MOST_BARS = 27;
/** A log axis shows this many decades below its highest value. */
const DECADES = 5;

/** Where a panel for each group at each design point would be more than `most`, the last point stands for all. */
function withinPanels<Item extends { view: string; group: string }>(rows: Item[], most: number): Item[] {
  if (distinct(rows.map(({ view, group }) => `${view}\n${group}`)).length <= most) {
    return rows;
  }
  return rows.filter(({ view }) => view === rows.at(-1)?.view);
}

/**
 * A model does not say which outputs are concentrations. Under doses, one that swings widely above 0 is taken for one.
 */
function isConcentration(rows: readonly Labelled<'outputs'>[], records: RecordViews): boolean {
  if (!rowsOf(records, 'groups').some(({ dosed }) => dosed)) {
    return false;
  }
  const medians = rows.map(({ p50 }) => p50 ?? 0);
  const highest = medians.reduce((most, median) => Math.max(most, median), 0);
  const whole = rows.every(({ p5, p95 }) => Number.isInteger(p5) && Number.isInteger(p95));
  const low = medians.some((median) => median < highest / 3);
  return !whole && low && medians.every((median) => median > -0.05 * highest);
}

function thresholdsOn(output: string, { views }: RecordViews): (Threshold & { view: string })[] {
  return views.flatMap(({ label, thresholds = [] }) =>
    thresholds.filter(({ kind, of }) => kind === 'output' && of === output).map((row) => ({ ...row, view: label })),
  );
}

function singleTimeFigure(output: string, rows: readonly Labelled<'outputs'>[], records: RecordViews): Figure[] {
  const boxes = rows.map((row) => ({ ...row, at: { panel: row.view, y: row.group, series: row.group } }));
  return figure(`${output} by group`, [`Over all records. ${BOX_CAPTION}`, records.note], {
    x: { title: output },
    y: { title: '' },
    series: records.groups,
    noLegend: true,
    layers: [
      thresholdLayer(thresholdsOn(output, records), ({ view, value }) => [{ panel: view, x: value }]),
      ...boxLayers(boxes),
    ],
  });
}

/** No line is drawn across a gap, such as a washout, that takes up most of the axis and has a course on each side. */
function inStretches<Item extends { time: number }>(rows: readonly Item[]): (Item & { line: string })[] {
  const span = rows[rows.length - 1].time - rows[0].time;
  const gap = rows.findIndex(
    ({ time }, index) => index >= 3 && index <= rows.length - 3 && time - rows[index - 1].time > span / 2,
  );
  return rows.map((row, index) => ({ ...row, line: index < gap ? 'before' : 'after' }));
}

/** Where time starts again, in a new occasion, so does the subject's line. */
function inOccasions<Item extends { id: string; time: number }>(rows: readonly Item[]): (Item & { line: string })[] {
  let lines = 0;
  return rows.map((row, index) => {
    if (row.id !== rows[index - 1]?.id || row.time < rows[index - 1].time) {
      lines++;
    }
    return { ...row, line: `${lines}` };
  });
}

/**
 * Of each line, the stretch from its first value on the axis to its last. A trough in between stays, to be drawn at the
 * foot of the axis, since a line that skipped it would rise from one dose to the next.
 */
function onAxis<Item>(rows: readonly Item[], lineOf: (row: Item) => string, isOn: (row: Item) => boolean): Item[] {
  return [...groupBy(rows, lineOf).values()].flatMap((own) =>
    own.slice(own.findIndex(isOn), own.findLastIndex(isOn) + 1),
  );
}

function bandFigure(output: string, all: Labelled<'outputs'>[], records: RecordViews, log: boolean): Figure[] {
  const profiles = records.profiles?.filter((row) => row.output === output) ?? [];
  const groups = distinct(all.map(({ group }) => group)).length;
  const apart = profiles.length > 0 || (groups > MOST_OVERLAID && !records.isOverlay);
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
  const seen = onAxis(
    rows.filter(({ p50 }) => p50 !== null),
    ({ view, group, line }) => `${view}\n${group}\n${line}`,
    ({ p50 }) => (p50 as number) >= floor,
  );
  const held = (value: number | null): number => Math.max(floor, value ?? 0);
  const censored = rows.some((row) => row.censored > 0) && 'Censored values stand at their limit.';
  const caption = [
    'The median, and the band from the 5th to the 95th percentile.',
    records.hasDropout === true && 'They are of those still in the trial, so dropout moves them too.',
    profiles.length > 0 && 'Thin lines are single subjects.',
    seen.some(({ p50 }) => (p50 as number) < floor) && 'Troughs below the axis are drawn at its foot.',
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
          y: held(row.p5),
          y2: held(row.p95),
        })),
      },
      {
        mark: 'thinLine',
        data: onAxis(
          inOccasions(profiles),
          ({ line }) => line,
          ({ value }) => value >= floor,
        ).map((row) => ({ ...at({ ...row, view: '' }), y: held(row.value) })),
      },
      { mark: 'line', data: seen.map((row) => ({ ...at(row), y: held(row.p50) })) },
      thresholdLayer(thresholdsOn(output, records), ({ view, value }) =>
        distinct(seen.filter((row) => row.view === view).map((row) => at(row).panel)).map((panel) => ({
          panel,
          y: value,
        })),
      ),
    ],
  });
}

function categoryFigure(output: string, all: Labelled<'categories'>[], records: RecordViews): Figure[] {
  // At a single time the groups make the rows, and need no panels.
  const isOnce = all.every(({ time }) => time === all[0].time);
  const shown = (records.isOverlay || isOnce ? all : withinPanels(all, 9)).toSorted((a, b) => a.time - b.time);
  const moment = (time: number): string =>
    records.timeUnit ? `${formatNumber(time)} ${records.timeUnit}` : `time ${formatNumber(time)}`;
  const allTimes = distinct(shown.map(({ time }) => time));
  const times = evenlySpaced(allTimes, MOST_BARS);
  const thinned = times.length < allTimes.length && `Shown at ${times.length} of the ${allTimes.length} times.`;
  const shares = shown.filter(({ time }) => times.includes(time));
  // Each bar ends at the running total of its stack.
  const stacks = new Map<string, number>();
  const data = shares.map(({ view, group, time, category, share }) => {
    const stack = JSON.stringify([view, group, time]);
    const x = stacks.get(stack) ?? 0;
    const x2 = x + (share ?? 0);
    stacks.set(stack, x2);
    return {
      panel: joinLabels(!isOnce && records.groups.length > 1 && group, view),
      series: `${output} = ${category}`,
      y: isOnce ? group : moment(time),
      x,
      x2,
    };
  });
  return figure(
    `Categories of ${output} ${isOnce ? `at ${moment(all[0].time)}` : 'over time'}`,
    [records.note, thinned],
    {
      x: { title: 'Share of subjects', format: 'percent', domain: RATE_DOMAIN },
      y: { title: '' },
      ordered: true,
      layers: [{ mark: 'bar', data }],
    },
  );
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
  const drawn = telling.length > 0 ? telling : outputs;
  const figures = drawn.flatMap(([output, rows]) => {
    const shares = categories.get(output);
    if (shares) {
      return categoryFigure(output, shares, records);
    }
    if (rows.every(({ time }) => time === rows[0].time)) {
      return singleTimeFigure(output, rows, records);
    }
    const scales = isConcentration(rows, records) ? [false, true] : [false];
    return scales.flatMap((log) => bandFigure(output, rows, records, log));
  });
  const rest = outputs.filter((output) => !drawn.includes(output)).map(([output]) => output);
  const note = `Not drawn, as the same for every subject at each time: ${listOf(rest, rest.length)}.`;
  return rest.length > 0 ? [...figures, paragraph(note)] : figures;
}
