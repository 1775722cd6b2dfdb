import { groupBy } from '../../numerics/group-by.ts';
import type { FitResult } from '../../result/result.ts';
import { type Figure, figure, type SectionPart } from '../document.ts';
import { formatCount, formatInterval, formatNumber } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';

type Effect = NonNullable<FitResult['covariateEffects']>[number];

const MOST_ROWS = 60;
/** The limits of bioequivalence, which are the customary yardstick of a covariate's effect. */
const USUAL_RANGE = { x: 0.8, x2: 1.25 };

const shown = (value: number | string): string =>
  typeof value === 'string' ? value : `${Number(formatNumber(value))}`;

function valueLabel({ value, percentile, subjects }: Effect): string {
  return `${shown(value)} (${percentile === null ? `n = ${formatCount(subjects ?? 0)}` : `${percentile}th percentile`})`;
}

function forestFigure(measure: Effect['measure'], effects: readonly Effect[]): Figure[] {
  const isRatio = measure === 'ratio';
  const rows = effects.slice(0, MOST_ROWS).map((row) => {
    const y = `${row.covariate} ${valueLabel(row)} vs ${shown(row.reference)}`;
    // Ratios share one axis. Differences are each in their parameter's own unit.
    const at = isRatio ? { y: `${row.parameter}: ${y}` } : { panel: row.parameter, y };
    return { ...row, at: { ...at, series: row.parameter } };
  });
  const log = isRatio && rows.every(({ lower }) => lower === null || lower > 0);
  return figure(
    `Covariate effects, as ${isRatio ? 'ratios' : 'differences'}`,
    [
      'Each row changes one covariate of a typical subject, who has the median or the commonest category of each.',
      rows.some(({ lower }) => lower !== null) &&
        "Lines are 95% intervals, from the fit's uncertainty. They do not show the spread between subjects.",
      rows.some(({ lower }) => lower === null) && 'An effect without an interval is fixed, or has no standard error.',
      effects.length > MOST_ROWS && `The first ${MOST_ROWS} rows of the table below.`,
    ],
    {
      x: {
        title: `${isRatio ? 'Ratio to' : 'Difference from'} the typical subject${log ? ' (log scale)' : ''}`,
        log,
        free: true,
      },
      y: { title: '', free: true },
      columns: 1,
      noLegend: true,
      layers: [
        { mark: 'shade', data: isRatio ? [USUAL_RANGE] : [], label: `${USUAL_RANGE.x} to ${USUAL_RANGE.x2}` },
        { mark: 'rule', data: [{ x: Number(isRatio) }], label: 'no effect' },
        { mark: 'whisker', data: rows.map(({ at, lower, upper }) => ({ ...at, x: lower, x2: upper })) },
        { mark: 'dot', data: rows.map(({ at, estimate }) => ({ ...at, x: estimate })) },
      ],
    },
  );
}

export function covariateBlocks(effects: readonly Effect[]): SectionPart[] {
  const estimateOf = (wanted: Effect['measure']) => (row: Effect) =>
    row.measure === wanted ? formatNumber(row.estimate) : '';
  const columns: Column<Effect>[] = [
    textColumn('Parameter', ({ parameter }) => parameter),
    numberColumn('Typical value', ({ typical }) => formatNumber(typical)),
    textColumn('Covariate', ({ covariate }) => covariate),
    textColumn('At the value', valueLabel),
    textColumn('Against the value', ({ reference }) => shown(reference)),
    numberColumn('Ratio to typical', estimateOf('ratio')),
    numberColumn('Difference from typical', estimateOf('difference')),
    numberColumn('95% interval', ({ lower, upper }) => formatInterval(lower, upper)),
  ];
  return [
    ...[...groupBy(effects, ({ measure }) => measure)].flatMap(([measure, own]) => forestFigure(measure, own)),
    ...tableOf(effects, columns, { title: 'Effects of the covariates on the typical parameters' }),
  ];
}
