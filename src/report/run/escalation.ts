import { wilsonInterval } from '../../numerics/summaries.ts';
import type { PointResult } from '../../result/result.ts';
import { evenlySpaced } from '../../result/thin.ts';
import type { Datum } from '../chart/plot.ts';
import { type Figure, figure, type ReportTable, type Section } from '../document.ts';
import { distinct, formatCount, formatInterval, formatNumber, formatPercent, givenPercent, listOf } from '../format.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { arrange, axesToDraw, painter } from './arrange.ts';
import {
  areApart,
  bracket,
  namedInterval,
  rangeClause,
  type Simulated,
  simulatedMean,
  simulatedShare,
  spanOf,
} from './monte-carlo.ts';
import { formatRange, greatest, where } from './phrases.ts';
import { labelOf, type Sweep } from './sweep.ts';
import { sweptTable } from './tables.ts';

type DoseRow = NonNullable<PointResult['escalation']>[number];

const MOST_SENTENCES = 4;
const MOST_POINTS_DRAWN = 12;

const rowsOf = ({ escalation = [] }: PointResult): DoseRow[] => escalation;
const doseOf = ({ group }: DoseRow): string => group ?? 'no dose';
const favouriteOf = (point: PointResult): DoseRow => greatest(rowsOf(point), ({ selected }) => selected);
const designOf = (point: PointResult): string => rowsOf(point)[0].design.toUpperCase();

const selectionOf = ({ selected, lower, upper }: DoseRow): Simulated => ({ value: selected, lower, upper });

/** The dose that is selected most, with any other that was selected and that Monte Carlo error cannot tell from it. */
function leadersOf(point: PointResult): DoseRow[] {
  const favourite = selectionOf(favouriteOf(point));
  return rowsOf(point).filter((row) => row.selected > 0 && !areApart([favourite, selectionOf(row)]));
}

function totalOf(point: PointResult, field: 'meanSubjects' | 'meanToxicities'): number {
  return rowsOf(point).reduce((sum, row) => sum + (row[field] ?? 0), 0);
}

export function isEscalation(point: PointResult): boolean {
  return rowsOf(point).length > 0;
}

function aimOf({ targetFrom, targetTo }: DoseRow): string {
  return targetFrom === null || targetTo === null ? '' : formatRange([targetFrom, targetTo], givenPercent);
}

function selectionSentence(point: PointResult, sweep: Sweep): string {
  const row = favouriteOf(point);
  const rate = row.toxicityRate === null ? '' : ` That dose's toxicity rate is ${formatPercent(row.toxicityRate)}.`;
  const isAlone = sweep.points.every((other) => other === point || rowsOf(other)[0]?.design !== row.design);
  const design = `${designOf(point)}${isAlone ? '' : where(point, sweep)}`;
  const leaders = leadersOf(point);
  if (leaders.length > 1) {
    const parts = leaders.map((own) => `${doseOf(own)} (${formatPercent(own.selected)} of trials)`);
    return `${design} most often selects one of ${listOf(parts)}, which Monte Carlo error leaves in no order.`;
  }
  const interval = bracket(namedInterval(row, formatPercent));
  return `${design} most often selects ${doseOf(row)}, in ${formatPercent(row.selected)} of trials${interval}.${rate}`;
}

export function escalationSentences(sweep: Sweep): string[] {
  const points = sweep.points.filter(isEscalation);
  if (points.length === 0) {
    return [];
  }
  // The result has no SD of a trial's counts, so a Poisson's stands in, which a capped count hardly exceeds.
  const [subjects, toxicities] = (['meanSubjects', 'meanToxicities'] as const).map((field) => {
    const means = points.map((point) => {
      const mean = totalOf(point, field);
      return simulatedMean(mean, Math.sqrt(mean), point.replicates);
    });
    return spanOf(means, formatNumber);
  });
  const none = spanOf(
    points.map((point) => simulatedShare(rowsOf(point).at(-1)?.selected ?? 0, point.replicates)),
    formatPercent,
  );
  const burden = `On average a trial has ${subjects} subjects and ${toxicities} toxicities, and ${none} of trials select no dose.`;
  if (points.length <= MOST_SENTENCES) {
    return [...points.map((point) => selectionSentence(point, sweep)), burden];
  }
  const clause = rangeClause(points, {
    figureOf: (point) => selectionOf(favouriteOf(point)),
    format: formatPercent,
    part: (point) =>
      `${formatPercent(favouriteOf(point).selected)} for ${leadersOf(point).map(doseOf).join(' or ')}${where(point, sweep)}`,
  });
  return [`The share of trials that make the most frequent selection ${clause}.`, burden];
}

export function escalationTable(sweep: Sweep, most?: number): ReportTable[] {
  const replaces = sweep.points.flatMap(rowsOf).some((row) => row.meanEvaluable !== row.meanSubjects);
  const columns: Column<DoseRow>[] = [
    textColumn('Dose', doseOf),
    numberColumn('Toxicity rate', ({ toxicityRate }) => formatPercent(toxicityRate)),
    numberColumn('Selected', ({ selected }) => formatPercent(selected)),
    numberColumn('95% interval', ({ lower, upper }) => formatInterval(lower, upper, formatPercent)),
    numberColumn('Mean subjects', ({ meanSubjects }) => formatNumber(meanSubjects)),
    numberColumn('Mean evaluable', ({ meanEvaluable }) => (replaces ? formatNumber(meanEvaluable) : '')),
    numberColumn('Mean toxicities', ({ meanToxicities }) => formatNumber(meanToxicities)),
  ];
  const note = [
    'The toxicity rate is that of all the subjects who got the dose, so it is rough where few did.',
    replaces && 'Subjects without the outcome are not evaluable, and are replaced.',
  ];
  return sweptTable(sweep, rowsOf, columns, { title: 'Selection, subjects and toxicities at each dose', most, note });
}

const PANELS = { rate: 'Toxicity rate', selected: 'Selected', subjects: 'Subjects', toxicities: 'Toxicities' };

function rateInterval({ meanToxicities, meanEvaluable }: DoseRow, replicates: number): Pick<Datum, 'x' | 'x2'> {
  const [toxicities, evaluable] = [meanToxicities, meanEvaluable].map((mean) => Math.round((mean ?? 0) * replicates));
  const { lower = null, upper = null } = evaluable > 0 ? wilsonInterval(toxicities, evaluable) : {};
  return { x: lower, x2: upper };
}

/** Each dose is a row, in which the design points lie side by side. */
function doseFigures(sweep: Sweep): Figure[] {
  const points = evenlySpaced(sweep.points, MOST_POINTS_DRAWN);
  const note =
    points.length < sweep.points.length &&
    `Shown for ${points.length} of the ${formatCount(sweep.points.length)} design points.`;
  const entries = points.flatMap((point) =>
    rowsOf(point).map((row) => ({ row, point, at: { y: doseOf(row), series: labelOf(point, sweep.axes) } })),
  );
  const marks = (panel: string, field: 'selected' | 'toxicityRate' | 'meanSubjects' | 'meanToxicities'): Datum[] =>
    entries.map(({ row, at }) => ({ ...at, panel, x: row[field] }));
  const aims = distinct(entries.map(({ row }) => aimOf(row))).filter(Boolean);
  const targets = distinct(entries.flatMap(({ row }) => [row.targetFrom, row.targetTo]));
  const shares = figure(
    'Selection by dose',
    ['With 95% Monte Carlo intervals, which for the toxicity rate take the subjects as independent.', note],
    {
      x: { title: 'Share of trials (selected) or of subjects (toxicity)', format: 'percent', zero: true },
      y: { title: '' },
      layers: [
        { mark: 'dot', data: [...marks(PANELS.selected, 'selected'), ...marks(PANELS.rate, 'toxicityRate')] },
        {
          mark: 'whisker',
          data: entries.flatMap(({ row, point, at }) => [
            { ...at, panel: PANELS.selected, x: row.lower, x2: row.upper },
            { ...at, panel: PANELS.rate, ...rateInterval(row, point.replicates) },
          ]),
        },
        {
          mark: 'dashedRule',
          data: targets.map((x) => ({ panel: PANELS.rate, x })),
          label: `target: ${aims.join('; ')}`,
        },
      ],
    },
  );
  const counts = figure('Subjects and toxicities by dose', [note], {
    x: { title: 'Mean number in a trial', zero: true, free: true },
    y: { title: '' },
    layers: [
      { mark: 'dot', data: [...marks(PANELS.subjects, 'meanSubjects'), ...marks(PANELS.toxicities, 'meanToxicities')] },
    ],
  });
  return [...shares, ...counts];
}

function selectionCurves(sweep: Sweep): Figure[] {
  const entries = sweep.points.flatMap((point) => rowsOf(point).map((row) => ({ point, item: doseOf(row), row })));
  return axesToDraw(sweep, 2).flatMap((axis) => {
    if (!axis) {
      return [];
    }
    const arrangement = arrange(entries, sweep, axis);
    const paint = painter(arrangement);
    return figure(`Selection against ${axis.title}`, ['With 95% Monte Carlo intervals.', arrangement.note], {
      ...paint.axes({ title: 'Share of trials that select it', format: 'percent', zero: true }),
      layers: [paint.ranges(({ row }) => [row.lower, row.upper]), ...paint.values(({ row }) => row.selected)],
    });
  });
}

function totalTable(sweep: Sweep): ReportTable[] {
  const isLabelled = (point: PointResult): boolean =>
    sweep.axes.some((axis) => axis.valueAt(point) === designOf(point));
  const columns: Column<PointResult>[] = [
    textColumn('Design', (point) => (sweep.points.every(isLabelled) ? '' : designOf(point))),
    textColumn('Target rate', (point) => aimOf(favouriteOf(point))),
    textColumn('Most often selects', (point) => leadersOf(point).map(doseOf).join(' or ')),
    numberColumn('Share of trials', (point) => formatPercent(favouriteOf(point).selected)),
    numberColumn('Mean subjects', (point) => formatNumber(totalOf(point, 'meanSubjects'))),
    numberColumn('Mean toxicities', (point) => formatNumber(totalOf(point, 'meanToxicities'))),
  ];
  return sweptTable(sweep, (point) => [point], columns, { title: 'The whole escalation at each design point' });
}

export function escalationSections(whole: Sweep): Section[] {
  const sweep = { ...whole, points: whole.points.filter(isEscalation) };
  if (sweep.points.length === 0) {
    return [];
  }
  const blocks = [...totalTable(sweep), ...doseFigures(sweep), ...selectionCurves(sweep), ...escalationTable(sweep)];
  return [{ heading: 'Dose escalation', blocks }];
}
