import { groupBy } from '../../numerics/group-by.ts';
import { isRatio } from '../../outcomes/tests/group-test.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import { type Datum, RATE_DOMAIN } from '../chart/plot.ts';
import { estimand } from '../criterion.ts';
import { type Figure, figure, type ReportTable, type Section } from '../document.ts';
import { formatCount, formatNumber, formatPercent } from '../format.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { formatBias } from './key-terms.ts';
import { Z_95 } from './monte-carlo.ts';
import { examplesOf, type Sweep } from './sweep.ts';
import { sweptTable } from './tables.ts';

type Row<Table extends 'rules' | 'finalSizes' | 'selection' | 'groups'> = ResultRow<Required<PointResult>, Table>;

const MOST_BINS = 30;

function ruleTable(sweep: Sweep): ReportTable[] {
  const columns: Column<Row<'rules'>>[] = [
    textColumn('Rule', ({ description }) => description),
    textColumn('At look', ({ looks }) => looks),
    numberColumn('Trials that it changes', ({ acted }) => formatPercent(acted)),
  ];
  return sweptTable(sweep, ({ rules = [] }) => rules, columns, { title: 'How often each rule acts' });
}

export function hasClosed({ points }: Sweep): boolean {
  return points.some(({ groups }) => groups.some(({ open }) => (open ?? 1) < 1));
}

function keptFigure(sweep: Sweep): Figure[] {
  const { views, note } = examplesOf(sweep);
  const data = views.flatMap(({ label, point }) =>
    point.groups.map(({ group, open }): Datum => ({ panel: label, series: group, y: group, x: 0, x2: open })),
  );
  return figure('How often each group is kept', ['A group is kept if no rule closes it.', note], {
    x: { title: 'Share of trials', format: 'percent', domain: RATE_DOMAIN },
    y: { title: '' },
    noLegend: true,
    layers: [{ mark: 'bar', data: hasClosed(sweep) ? data : [] }],
  });
}

/** What the rules make of each group. */
export function adaptedGroupTable(sweep: Sweep, most?: number): ReportTable[] {
  const showsKept = hasClosed(sweep);
  const columns: Column<Row<'groups'>>[] = [
    textColumn('Group', ({ group }) => group),
    numberColumn('Trials that keep it', ({ open }) => (showsKept ? formatPercent(open) : '')),
    numberColumn('Planned subjects', ({ size }) => formatCount(size)),
    numberColumn('Expected subjects', ({ size, meanSize = size }) => formatNumber(meanSize)),
  ];
  return sweptTable(sweep, ({ groups, rules }) => (rules ? groups : []), columns, {
    title: 'What the rules make of each group',
    most,
  });
}

/** Bins hold equally many of the counts that can occur, which go up by a step such as the number of groups. */
function binsOf(sizes: readonly Row<'finalSizes'>[], least: number, width: number): Datum[] {
  return Array.from(
    groupBy(sizes, ({ count }) => Math.floor((count - least) / width)),
    ([bin, own]) => {
      const x = least + bin * width - 0.5;
      return { series: '', x, x2: x + width, y: 0, y2: own.reduce((sum, { share }) => sum + share, 0) };
    },
  );
}

function sizeFigure(sweep: Sweep, unit: Row<'finalSizes'>['unit']): Figure[] {
  const { views, note } = examplesOf(sweep);
  const sizesOf = ({ finalSizes = [] }: PointResult): Row<'finalSizes'>[] =>
    finalSizes.filter((row) => row.unit === unit);
  const counts = [...new Set(views.flatMap(({ point }) => sizesOf(point).map(({ count }) => count)))].sort(
    (a, b) => a - b,
  );
  if (counts.length < 2) {
    return [];
  }
  const step = counts.slice(1).reduce((least, count, place) => Math.min(least, count - counts[place]), Infinity);
  const span = counts[counts.length - 1] - counts[0] + 1;
  const grain = step > span / MOST_BINS ? 1 : step;
  const width = grain * Math.ceil(span / MOST_BINS / grain);
  const data = views.flatMap(({ label, point }) =>
    binsOf(sizesOf(point), counts[0], width).map((bin) => ({ ...bin, panel: label })),
  );
  const [title, axis] =
    unit === 'subjects'
      ? ['Final size of the trial', 'Subjects enrolled']
      : ['Events wanted at the last look', 'Events, whether or not the trial stops before them'];
  return figure(title, [width > 1 && `Each bar spans ${width} ${unit}.`, note], {
    x: { title: axis, format: 'whole' },
    y: { title: 'Share of trials', format: 'percent', zero: true },
    layers: [{ mark: 'bar', data }],
  });
}

/** Ratios have a table of their own, since their means are geometric and their bias is a factor. */
function biasTable(sweep: Sweep, ofRatios: boolean): ReportTable[] {
  type Entry = Row<'selection'> & { readonly estimated: string };
  const rowsOf = ({ selection = [], comparisons }: PointResult): Entry[] =>
    selection.flatMap((row) => {
      const comparison = comparisons.find(({ name }) => name === row.name);
      return comparison && isRatio(comparison.measure) === ofRatios ? { ...row, estimated: estimand(comparison) } : [];
    });
  const mean = ofRatios ? 'Geometric mean' : 'Mean estimate';
  const format = ofRatios ? (bias: number): string => formatNumber(Math.exp(bias)) : formatBias;
  const columns: Column<Entry>[] = [
    textColumn('Comparison', ({ name }) => name),
    textColumn('Group', ({ group }) => group),
    textColumn('What is estimated', ({ estimated }) => estimated),
    numberColumn('Trials that keep it', ({ kept }) => formatCount(kept)),
    numberColumn(`${mean} in those`, ({ meanIfKept }) => formatNumber(meanIfKept)),
    numberColumn(`${mean} without rules`, ({ meanAsPlanned }) => formatNumber(meanAsPlanned)),
    numberColumn(`Bias of selection${ofRatios ? ', as a factor' : ''}`, ({ bias }) =>
      bias === null ? '' : format(bias),
    ),
    numberColumn('95% interval of the bias', ({ bias, biasError = null }) =>
      bias === null || biasError === null
        ? ''
        : `${format(bias - Z_95 * biasError)} to ${format(bias + Z_95 * biasError)}`,
    ),
  ];
  const note = [
    'A group is kept when its data look good, so its usual estimate then flatters it. The bias is measured against all the same trials, run to their planned end without rules.',
    ofRatios && 'A factor of 1 is no bias. Ratios that are zero or infinite are left out.',
  ];
  return sweptTable(sweep, rowsOf, columns, {
    title: `The bias of ${ofRatios ? 'ratios' : 'estimates'} in the groups that are kept`,
    note,
  });
}

export function adaptationSection(sweep: Sweep): Section {
  return {
    heading: 'Adaptation',
    blocks: [
      ...ruleTable(sweep),
      ...keptFigure(sweep),
      ...adaptedGroupTable(sweep),
      ...sizeFigure(sweep, 'subjects'),
      ...sizeFigure(sweep, 'events'),
      ...biasTable(sweep, false),
      ...biasTable(sweep, true),
    ],
  };
}
