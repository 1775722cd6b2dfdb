import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import { type Datum, RATE_DOMAIN } from '../chart/plot.ts';
import { ESTIMATE_KINDS, kindOfEstimate, rowLabel } from '../criterion.ts';
import { type Figure, figure, type ReportTable, type Section } from '../document.ts';
import { formatCount, formatInterval, formatNumber, formatPercent, joinLabels, timeTitle } from '../format.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { hasClosed } from './adaptation.ts';
import { arrange, axesToDraw, painter } from './arrange.ts';
import { totalOf, trialSize } from './sizes.ts';
import { examplesOf, type Sweep, subjectsOf } from './sweep.ts';
import { searchTable, sweptTable } from './tables.ts';

const CLOSED_NOTE = 'A group that a rule closes counts as stopped for futility.';

function searchCurves(sweep: Sweep): Figure[] {
  const { views, note } = examplesOf(sweep);
  const searches = views.flatMap(({ label, point }) => point.search.map((search) => ({ label, search })));
  if (searches.length === 0) {
    return [];
  }
  const { variable, power } = searches[0].search;
  const tried = views.flatMap(({ label, point }) =>
    point.searchCurve.map((row) => ({ ...row, at: { panel: label, series: '', x: row.value } })),
  );
  return figure(
    `Power against ${variable}`,
    ['The values tried, with 95% Monte Carlo intervals. Most replicates are spent near the answer.', note],
    {
      x: { title: variable },
      y: { title: 'Power', format: 'percent', domain: RATE_DOMAIN },
      layers: [
        {
          mark: 'shade',
          data: searches.map(({ label, search }) => ({ panel: label, x: search.lower, x2: search.upper })),
          label: "the answer's interval",
        },
        { mark: 'dashedRule', data: [{ y: power }], label: 'power wanted' },
        {
          mark: 'rule',
          data: searches.map(({ label, search }) => ({ panel: label, x: search.value })),
          label: 'answer',
        },
        { mark: 'thinLine', data: tried.map(({ at, rate }) => ({ ...at, y: rate })) },
        { mark: 'whisker', data: tried.map(({ at, lower, upper }) => ({ ...at, y: lower, y2: upper })) },
        { mark: 'dot', data: tried.map(({ at, rate }) => ({ ...at, y: rate })) },
        {
          mark: 'cross',
          data: tried.map(({ at, undecided, replicates }) => ({ ...at, y: undecided / replicates || null })),
          label: 'undecided',
        },
      ],
    },
  );
}

export function searchSection(sweep: Sweep): Section {
  const entries = sweep.points.flatMap((point) => point.search.map((row) => ({ point, item: row.variable, row })));
  const answers = (entries.length > 0 ? axesToDraw(sweep, 2) : []).flatMap((axis) => {
    const arrangement = arrange(entries, sweep, axis);
    const paint = painter(arrangement);
    const title = `Smallest ${entries[0].item}`;
    return figure(
      `${title} ${axis ? `against ${axis.title}` : 'at each design point'}`,
      ['With its 95% Monte Carlo interval.', arrangement.note],
      {
        ...paint.axes({ title, zero: true }),
        layers: [paint.ranges(({ row }) => [row.lower, row.upper]), ...paint.values(({ row }) => row.value)],
      },
    );
  });
  return { heading: 'Search', blocks: [...answers, ...searchCurves(sweep), ...searchTable(sweep)] };
}

function boundaryFigure(sweep: Sweep): Figure[] {
  const { views, note } = examplesOf(sweep, 3);
  const looks = views.flatMap(({ label, point }) =>
    point.looks.map((row) => ({ row, at: { panel: label, series: rowLabel(row), x: row.look } })),
  );
  // A lone bound at the last look is an ordinary critical value, which the table gives.
  const isBoundary = looks.some(({ row }, place) => {
    const isInterim = looks[place + 1]?.row.look > row.look;
    return isInterim && (row.bound !== null || row.futilityBound !== null);
  });
  if (!isBoundary) {
    return [];
  }
  const isCombined = views.some(({ point }) => point.comparisons.some((row) => row.combination === 'inverse-normal'));
  const bounds = looks.map(({ row, at }) => ({ ...at, y: row.bound }));
  const futility = looks.map(({ row, at }) => ({ ...at, y: row.futilityBound }));
  return figure(
    'Stopping boundaries',
    [
      'A comparison succeeds, and stops, when its own z is above the solid line, which is a mean over the replicates.',
      isCombined && 'In a combination test, that is the combined z of the stages so far.',
      note,
    ],
    {
      x: { title: 'Look', format: 'whole' },
      y: { title: 'z, positive for benefit', zero: true },
      layers: [
        { mark: 'line', data: bounds },
        { mark: 'dot', data: bounds, label: 'succeeds above' },
        { mark: 'dashedLine', data: futility },
        { mark: 'down', data: futility, label: 'stops for futility below' },
      ],
    },
  );
}

function stoppingFigure(sweep: Sweep): Figure[] {
  const { views, note } = examplesOf(sweep);
  const data = views.flatMap(({ label, point }) => {
    const rows = [...groupBy(point.looks, rowLabel)];
    return rows.flatMap(([name, looks]) => {
      const rest = Math.max(0, 1 - looks.reduce((sum, { efficacy, futility }) => sum + efficacy + futility, 0));
      const panel = joinLabels(rows.length > 1 && name, label);
      const stops = looks.flatMap(({ look, efficacy, futility }): Datum[] => [
        { panel, series: 'succeeds', y: `look ${look}`, x: 0, x2: efficacy },
        { panel, series: 'stops for futility', y: `look ${look}`, x: efficacy, x2: efficacy + futility },
      ]);
      // Other comparisons may end the trial at any look, so the rest belongs to none of them.
      return [...stops, { panel, series: 'ends without success', y: 'no stop', x: 0, x2: rest }];
    });
  });
  const occurring = new Set(data.filter(({ x, x2 }) => x !== x2).map(({ series }) => series));
  // A comparison with more looks than the first must not have its later ones drawn after the rest.
  const isRest = ({ y }: Datum): number => Number(y === 'no stop');
  return figure('Where each comparison stops', [hasClosed(sweep) && CLOSED_NOTE, note], {
    x: { title: 'Share of replicates', format: 'percent', zero: true },
    y: { title: '' },
    ordered: true,
    layers: [
      {
        mark: 'bar',
        data: data.filter(({ series }) => occurring.has(series)).toSorted((a, b) => isRest(a) - isRest(b)),
      },
    ],
  });
}

function durationFigure(sweep: Sweep, timeUnit: string | null): Figure[] {
  const { views, note } = examplesOf(sweep);
  const data = views.flatMap(({ label, point }) =>
    point.durationShares.map(({ from, to, share }) => ({ panel: label, series: '', x: from, x2: to, y: 0, y2: share })),
  );
  return figure('Duration of the trial', [note], {
    x: { title: timeTitle(timeUnit, 'Calendar time at its end') },
    y: { title: 'Share of replicates', format: 'percent', zero: true, free: true },
    layers: [{ mark: 'bar', data }],
  });
}

/** The estimates that cross a look's bound. Those of an equivalence test lie between its two limits. */
function crossingEffects(
  { effectBelow = null, effectAbove = null }: ResultRow<PointResult, 'looks'>,
  isBetween: boolean,
): string {
  if (isBetween && effectBelow !== null && effectAbove !== null) {
    return effectAbove < effectBelow ? formatInterval(effectAbove, effectBelow) : 'none';
  }
  return [formatInterval(null, effectBelow), formatInterval(effectAbove, null)].filter(Boolean).join(' or ');
}

/** Results that lack the groups' mean sizes are of a version that counted a person once in each of their groups. */
function inPeople<Row extends { readonly meanSubjects: number | null }>(
  rows: readonly Row[],
  point: PointResult,
  sweep: Sweep,
): readonly Row[] {
  if (point.groups.some(({ meanSize }) => meanSize !== undefined)) {
    return rows;
  }
  const share = totalOf(trialSize(point, sweep)) / subjectsOf(point);
  return rows.map((row) => ({ ...row, meanSubjects: row.meanSubjects && share * row.meanSubjects }));
}

function lookTable(sweep: Sweep, timeUnit: string | null): ReportTable[] {
  const definitions = new Map(sweep.points.flatMap(({ comparisons }) => comparisons.map((row) => [row.name, row])));
  const passed = sweep.points.some(({ graph }) => graph?.length)
    ? ' Under the graph, it includes any alpha that was passed on.'
    : '';
  const boundNote = `A bound is a mean over the replicates that had one there.${passed}`;
  const columns: Column<ResultRow<PointResult, 'looks'>>[] = [
    textColumn('Comparison', rowLabel),
    numberColumn('Look', ({ look }) => `${look}`),
    numberColumn(timeTitle(timeUnit, 'Mean calendar time'), ({ meanTime }) => formatNumber(meanTime)),
    numberColumn('Mean subjects entered', ({ meanSubjects }) => formatNumber(meanSubjects)),
    numberColumn('z bound for efficacy', ({ bound }) => formatNumber(bound), boundNote),
    numberColumn('Nominal p', ({ nominalP }) => formatNumber(nominalP, 2)),
    ...ESTIMATE_KINDS.map((kind) =>
      numberColumn<ResultRow<PointResult, 'looks'>>(
        `Estimated ${kind} needed`,
        (row) => {
          const definition = definitions.get(row.name);
          return definition && kindOfEstimate(definition) === kind
            ? crossingEffects(row, definition.alternative === 'equivalence')
            : '';
        },
        'The estimate needed reaches the bound at the mean standard error.',
      ),
    ),
    numberColumn('Trials in which it succeeds here', ({ efficacy }) => formatPercent(efficacy)),
    numberColumn(
      'Trials in which it stops for futility',
      ({ futility, futilityBound }) => (futility > 0 || futilityBound !== null ? formatPercent(futility) : ''),
      hasClosed(sweep) ? CLOSED_NOTE : undefined,
    ),
    numberColumn('Trials that ran out first', ({ short }) => (short > 0 ? formatCount(short) : '')),
  ];
  return sweptTable(sweep, (point) => inPeople(point.looks, point, sweep), columns, {
    title: 'Bounds and stops at each look',
  });
}

function durationTable(sweep: Sweep, timeUnit: string | null): ReportTable[] {
  const columns: Column<ResultRow<PointResult, 'durations'>>[] = [
    textColumn('Until the stop of', ({ name, group }) => (name ? rowLabel({ name, group }) : 'the whole trial')),
    numberColumn('Expected subjects', ({ meanSubjects }) => formatNumber(meanSubjects)),
    numberColumn(timeTitle(timeUnit, 'Expected duration'), ({ mean }) => formatNumber(mean)),
    numberColumn(timeTitle(timeUnit, 'Duration of 90% of trials'), ({ p5, p95 }) => formatInterval(p5, p95)),
  ];
  // Where only one comparison can stop the trial, its row would repeat the trial's own.
  const rowsOf = ({ durations }: PointResult): PointResult['durations'] =>
    durations.length === 2 && durations[0].mean === durations[1].mean ? durations.slice(0, 1) : durations;
  return sweptTable(sweep, (point) => inPeople(rowsOf(point), point, sweep), columns, {
    title: 'Size and duration of the trial',
  });
}

function sizeTable(sweep: Sweep): ReportTable[] {
  const columns: Column<ResultRow<PointResult, 'groups'>>[] = [
    textColumn('Group', ({ group }) => group),
    numberColumn('Planned subjects', ({ size }) => formatCount(size)),
    numberColumn('Expected subjects', ({ size, meanSize = size }) => formatNumber(meanSize)),
  ];
  const differs = sweep.points.some(({ groups }) => groups.some(({ size, meanSize = size }) => meanSize !== size));
  // The sections on adaptation and on escalation have this table, with more in it.
  return differs && !sweep.points.some(({ rules, escalation }) => rules || escalation?.length)
    ? sweptTable(sweep, ({ groups }) => groups, columns, { title: 'Planned and expected size of each group' })
    : [];
}

export function timingSection(sweep: Sweep, timeUnit: string | null): Section {
  const looks = [...boundaryFigure(sweep), ...stoppingFigure(sweep), ...lookTable(sweep, timeUnit)];
  return {
    heading: looks.length > 0 ? 'Interim looks and duration' : 'Duration',
    blocks: [...looks, ...durationFigure(sweep, timeUnit), ...durationTable(sweep, timeUnit), ...sizeTable(sweep)],
  };
}
