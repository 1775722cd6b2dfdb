import { groupBy } from '../../numerics/group-by.ts';
import type { FitResult } from '../../result/result.ts';
import { criterion } from '../criterion.ts';
import { type Figure, figure, type Paragraph, paragraph, type Section } from '../document.ts';
import { forestFigures } from '../forest.ts';
import { distinct, listOf } from '../format.ts';
import { FORECAST_COLUMNS, FORECAST_TITLE, forecastFigures } from '../records/forecasts.ts';
import { fitIntervalTable, INTERVAL_HEADING, intervalFigures } from '../records/intervals.ts';
import { outputBlocks } from '../records/outputs.ts';
import { survivalFigures } from '../records/survival.ts';
import type { RecordViews } from '../records/views.ts';
import { tableOf } from '../table.ts';
import { decisionSection } from './decisions.ts';
import { diagnosticBlocks } from './diagnostics.ts';
import { overlaidPosteriors, posteriorFigures } from './posterior.ts';
import { resamplingBlocks } from './resampling.ts';
import { comparisonTable, endpointTable, estimateTable, fitTable } from './tables.ts';
import { testingSection } from './testing.ts';

function comparisonSection(result: FitResult): Section {
  const { comparisons } = result;
  const effects = comparisons.map((row) => ({
    comparison: row,
    series: '',
    value: row.estimate,
    lower: row.lower,
    upper: row.upper,
  }));
  const criteria = [...groupBy(comparisons, ({ name }) => name)].map(([name, [row]]) =>
    paragraph(`${name} succeeds when ${criterion(row)}.`),
  );
  const forests = forestFigures(() => ["Each interval follows its comparison's alternative and alpha."], effects);
  return { heading: 'Comparisons', blocks: [...forests, ...comparisonTable(result), ...criteria] };
}

/** Each term has its own scale, on which the analyses that share it are compared. */
function estimateFigure({ estimates, fits }: FitResult): Figure[] {
  const converged = new Set(fits.filter((fit) => fit.converged).map(({ analysis }) => analysis));
  const ordinary = estimates.filter(
    ({ analysis, mark, lower, upper }) => converged.has(analysis) && !mark && lower !== null && upper !== null,
  );
  // A history may have its own copy of a parameter for each of dozens of studies.
  const present = ordinary.filter(({ term }) => !term.includes('_history_'));
  const caption = [present.length < ordinary.length && "The table has the history's own parameters too."];
  const rows = [...groupBy(present, ({ term }) => term).values()]
    .flat()
    .map((row) => ({ ...row, at: { panel: row.term, series: row.analysis, y: fits.length > 1 ? row.analysis : '' } }));
  return figure('Estimates with 95% intervals', caption, {
    // Alone, an interval would fill its panel whatever its width.
    x: { title: 'Estimate', free: true, zero: fits.length === 1 },
    y: { title: '' },
    series: fits.map(({ analysis }) => analysis),
    noLegend: true,
    columns: 3,
    layers: [
      { mark: 'whisker', data: rows.map(({ at, lower, upper }) => ({ ...at, x: lower, x2: upper })) },
      { mark: 'dot', data: rows.map(({ at, estimate }) => ({ ...at, x: estimate })) },
      {
        mark: 'rule',
        data: rows
          .filter(({ lower, upper }) => fits.length === 1 || (lower ?? 0) * (upper ?? 0) < 0)
          .map(({ term }) => ({ panel: term, x: 0 })),
      },
    ],
  });
}

function methodParagraphs({ fits }: FitResult): Paragraph[] {
  const verbOf = ({ evaluated }: (typeof fits)[number]): string => (evaluated ? 'evaluated' : 'estimated');
  const named = fits.filter(({ method }) => method);
  return [...groupBy(named, (fit) => `${verbOf(fit)} by ${fit.method}`)].map(([how, own]) =>
    paragraph(
      `${listOf(
        own.map(({ analysis }) => analysis),
        own.length,
      )} ${own.length > 1 ? 'are' : 'is'} ${how}.`,
    ),
  );
}

export function fitSections(result: FitResult): Section[] {
  const { fits, groups, timeUnit, plots } = result;
  // An output that holds several endpoints has no course of its own. The checks draw each of them.
  const checked = distinct([...plots.residuals, ...(result.checks ?? [])].map(({ output }) => output));
  const outputs = result.outputs.filter(({ output }) => !checked.some((kind) => kind.startsWith(`${output} (`)));
  const records: RecordViews = {
    views: [{ label: '', tables: { ...result, outputs } }],
    groups: groups.map(({ group }) => group),
    timeUnit,
    note: false,
    profiles: plots.profiles,
  };
  const errors = tableOf(
    result.forecastErrors.filter(({ n }) => n > 0),
    FORECAST_COLUMNS,
    { title: FORECAST_TITLE },
  );
  return [
    testingSection(result),
    decisionSection(result),
    comparisonSection(result),
    { heading: 'The data', blocks: [...outputBlocks(records), ...survivalFigures(records)] },
    {
      heading: 'Estimates',
      blocks: [
        ...methodParagraphs(result),
        ...fitTable(result),
        ...estimateFigure(result),
        ...overlaidPosteriors(plots),
        ...estimateTable(result),
        ...resamplingBlocks(result),
      ],
    },
    { heading: INTERVAL_HEADING, blocks: [...intervalFigures(records), ...fitIntervalTable(result)] },
    { heading: 'Endpoints', blocks: endpointTable(result) },
    { heading: 'Forecasts', blocks: [...forecastFigures(records), ...errors] },
    ...fits.map(({ analysis }) => ({
      heading: `Checks of ${analysis}`,
      blocks: [...posteriorFigures(plots, analysis), ...diagnosticBlocks(result, analysis)].map((block) =>
        // A chart that is saved alone must say whose it is.
        block.kind === 'figure' && fits.length > 1 ? { ...block, title: `${analysis}: ${block.title}` } : block,
      ),
    })),
  ];
}
