import { groupBy } from '../../numerics/group-by.ts';
import type { FitResult, ResultRow } from '../../result/result.ts';
import type { Datum } from '../chart/plot.ts';
import { type Figure, figure, type ReportTable, type SectionPart } from '../document.ts';
import { distinct, formatNumber, formatP, formatPercent, joinLabels, timeTitle } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';
import { covariateBlocks } from './covariate-effects.ts';
import { predictiveBlocks } from './predictive.ts';
import { distributionFigure, residualFigure, residualTable } from './residuals.ts';
import { formatLikelihood } from './tables.ts';

type Plots = FitResult['plots'];

const DECISIONS = { forward: ['left out', 'added'], backward: ['kept', 'removed'] };
/** A covariate with more categories than this, such as a site or a name, shows no trend. */
const MOST_CATEGORIES = 12;
/** A numeric covariate with no more values than this is drawn as categories. */
const MOST_NUMERIC_LEVELS = 3;

function predictionFigure(output: string, rows: Plots['residuals']): Figure[] {
  const mixed = rows.some(({ population, individual }) => individual !== null && population !== individual);
  const kinds = mixed ? (['population', 'individual'] as const) : (['population'] as const);
  const panelOf = (kind: string): string => (mixed ? `${kind} predictions` : '');
  const values = rows.flatMap(({ observed }) => observed ?? []);
  const ends = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [];
  const data = kinds.flatMap((kind) =>
    rows.map((row) => ({ panel: panelOf(kind), series: '', x: row[kind], y: row.observed })),
  );
  return figure(`Observed against predicted ${output}`, ['A good model leaves the points along the dashed line.'], {
    x: { title: 'Predicted' },
    y: { title: 'Observed' },
    layers: [
      { mark: 'speck', data },
      { mark: 'dashedLine', data: ends.map((end) => ({ x: end, y: end })) },
    ],
  });
}

function individualFigure(
  output: string,
  rows: Plots['residuals'],
  all: Plots['curves'],
  timeUnit: string | null,
): Figure[] {
  const curves = all.filter((row) => row.output === output);
  // Records of a single time make no curve.
  if (curves.every(({ time }) => time === curves[0].time)) {
    return [];
  }
  const drawn = new Set(curves.map(({ id }) => id));
  const at = ({ id, time }: { id: string; time: number | null }): Datum => ({ panel: `subject ${id}`, x: time });
  return figure(
    `Individual fits of ${output}`,
    ["The first subjects. The solid line is the subject's own prediction."],
    {
      x: { title: timeTitle(timeUnit) },
      y: { title: output },
      columns: 4,
      layers: [
        {
          mark: 'dashedLine',
          data: curves.map((row) => ({ ...at(row), y: row.population })),
          label: 'population prediction',
        },
        { mark: 'line', data: curves.map((row) => ({ ...at(row), series: '', y: row.individual })) },
        {
          mark: 'dot',
          data: rows.filter(({ id }) => drawn.has(id)).map((row) => ({ ...at(row), y: row.observed })),
          label: 'observed',
        },
      ],
    },
  );
}

function effectFigures(effects: Plots['effects']): Figure[] {
  const pairs = effects.flatMap(({ effect, mode, covariates }) =>
    Object.entries(covariates).flatMap(([covariate, value]) =>
      value === null ? [] : { panel: joinLabels(effect, `against ${covariate}`), mode, value },
    ),
  );
  const panels = [...groupBy(pairs, ({ panel }) => panel).values()].map((own) => {
    const levels = distinct(own.map(({ value }) => value)).length;
    own.sort((a, b) => Number(a.value > b.value) - Number(a.value < b.value));
    return { own, levels, continuous: typeof own[0].value === 'number' && levels > MOST_NUMERIC_LEVELS };
  });
  const rowsOf = (wanted: (panel: (typeof panels)[number]) => boolean): typeof pairs =>
    panels.filter(wanted).flatMap(({ own }) => own);
  const caption = ['A trend points to a covariate effect that the model lacks.'];
  const mode = { title: 'Conditional mode', free: true };
  const scattered = rowsOf(({ continuous }) => continuous).map(({ panel, mode, value }) => ({
    panel,
    series: '',
    x: Number(value),
    y: mode,
  }));
  const stripped = rowsOf(({ continuous, levels }) => !continuous && levels > 1 && levels <= MOST_CATEGORIES).map(
    ({ panel, mode, value }) => ({ panel, series: '', x: mode, y: `${value}` }),
  );
  return [
    ...figure('Random effects against covariates', caption, {
      x: { title: 'Covariate', free: true },
      y: mode,
      layers: [
        { mark: 'speck', data: scattered },
        { mark: 'rule', data: [{ y: 0 }] },
      ],
    }),
    ...figure('Random effects by category', caption, {
      x: mode,
      y: { title: '', free: true },
      layers: [
        { mark: 'speck', data: stripped },
        { mark: 'rule', data: [{ x: 0 }] },
      ],
    }),
  ];
}

function startsFigure(starts: FitResult['starts']): Figure[] {
  const best = starts.reduce((least, row) => Math.min(least, row.minus2LogLikelihood ?? Infinity), Infinity);
  const ends = [...groupBy(starts, ({ start }) => start).values()].map(([row]) => ({
    ...row,
    term: '-2 log L less the best',
    estimate: row.minus2LogLikelihood === null ? null : Number((row.minus2LogLikelihood - best).toFixed(2)),
  }));
  const rows = [...groupBy([...ends, ...starts], ({ term }) => term).values()].flat();
  const data = (converged: boolean): Datum[] =>
    rows
      .filter((row) => row.converged === converged)
      .map(({ term, start, estimate }) => ({ panel: term, series: '', x: start, y: estimate }));
  return figure('Estimates from each start', ['A row of level points means that every start found the same optimum.'], {
    x: { title: 'Start', format: 'whole' },
    y: { title: 'Value', free: true, zero: true },
    layers: [
      { mark: 'dot', data: data(true) },
      { mark: 'cross', data: data(false), label: 'did not converge' },
    ],
  });
}

function stepTable(steps: FitResult['covariateSteps']): ReportTable[] {
  const columns: Column<ResultRow<FitResult, 'covariateSteps'>>[] = [
    numberColumn('Step', ({ step }) => `${step}`),
    textColumn('Direction', ({ direction }) => direction),
    textColumn('Term', ({ term }) => term),
    numberColumn('Change in -2 log L', ({ change }) => formatLikelihood(change)),
    numberColumn('p', ({ p }) => formatP(p)),
    textColumn('Decision', ({ direction, taken }) => DECISIONS[direction][Number(taken)]),
  ];
  return tableOf(steps, columns, {
    title: 'Steps of the covariate search',
    note: 'Each step tries every candidate by the likelihood ratio, and moves one at most.',
  });
}

/** How well one analysis describes its data. */
export function diagnosticBlocks(result: FitResult, analysis: string): SectionPart[] {
  const own = <Item extends { analysis: string }>(rows: readonly Item[]): Item[] =>
    rows.filter((row) => row.analysis === analysis);
  const { plots, timeUnit } = result;
  const byOutput = <Item extends { output: string }>(rows: Item[]): [string, Item[]][] => [
    ...groupBy(rows, ({ output }) => output),
  ];
  const shrinkage: Column<ResultRow<FitResult, 'shrinkage'>>[] = [
    textColumn('Random effect', ({ effect }) => effect),
    numberColumn('Shrinkage of its SD', ({ shrinkage }) =>
      shrinkage !== null && shrinkage < 0 ? `${formatNumber(100 * shrinkage, 2)}%` : formatPercent(shrinkage),
    ),
  ];
  return [
    ...stepTable(own(result.covariateSteps)),
    ...covariateBlocks(own(result.covariateEffects ?? [])),
    ...predictiveBlocks(result, analysis),
    ...byOutput(own(plots.residuals)).flatMap(([output, rows]) => [
      ...individualFigure(output, rows, own(plots.curves), timeUnit),
      ...predictionFigure(output, rows),
      ...residualFigure(output, rows, timeUnit),
      ...distributionFigure(
        output,
        own(plots.distributions ?? []).filter((row) => row.output === output),
      ),
    ]),
    ...residualTable(own(result.residualSummaries ?? [])),
    ...effectFigures(own(plots.effects)),
    ...tableOf(
      own(result.shrinkage).filter((row) => row.shrinkage !== null),
      shrinkage,
      { title: 'Shrinkage of the random effects' },
    ),
    ...startsFigure(own(result.starts)),
  ];
}
