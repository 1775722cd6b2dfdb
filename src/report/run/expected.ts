/** What `method: fisher` expects of a design, beside what the fits of the same trials found. */
import type { PointResult, ResultRow } from '../../result/result.ts';
import type { Datum } from '../chart/plot.ts';
import { type Figure, figure, paragraph, type ReportTable, type Section } from '../document.ts';
import { distinct, formatInterval, formatNumber, formatPercent, joinLabels } from '../format.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { errorSd } from './key-terms.ts';
import { extremes, where } from './phrases.ts';
import { examplesOf, type Sweep } from './sweep.ts';
import { sweptTable } from './tables.ts';

type Estimate = ResultRow<PointResult, 'estimates'>;
type Comparison = ResultRow<PointResult, 'comparisons'>;

/** An expected row, and one that was simulated for the same thing. */
interface Pair<Row> {
  readonly expected: Row;
  readonly simulated?: Row;
}

const MOST_TERMS = 20;

function errorPairs({ estimates }: PointResult): Pair<Estimate>[] {
  const withErrors = estimates.filter(({ meanStandardError }) => meanStandardError !== null);
  return withErrors
    .filter(({ expected }) => expected)
    .flatMap((expected) => {
      const fitted = withErrors.filter((row) => !row.expected && row.term === expected.term);
      return fitted.length > 0 ? fitted.map((simulated) => ({ expected, simulated })) : [{ expected }];
    });
}

function powerPairs({ comparisons }: PointResult): Required<Pair<Comparison>>[] {
  const questionOf = ({ term, alternative, alpha, margins, benefit }: Comparison): string =>
    JSON.stringify([term, alternative, alpha, margins, benefit]);
  const counted = comparisons.filter(({ expectedPower }) => expectedPower === undefined);
  return comparisons
    .filter(({ expectedPower }) => expectedPower !== undefined)
    .flatMap((expected) =>
      counted.filter((row) => questionOf(row) === questionOf(expected)).map((simulated) => ({ expected, simulated })),
    );
}

/** An error as a share of the term's value. Null for a term whose value is zero. */
const relative = (error: number | null, { mean }: Estimate): number | null =>
  error === null || !mean ? null : error / Math.abs(mean);
const relativeError = (row: Estimate): number | null => relative(row.meanStandardError, row);

export function expectedErrorTable(sweep: Sweep, most?: number): ReportTable[] {
  const columns: Column<Pair<Estimate>>[] = [
    textColumn('Analysis', ({ expected }) => expected.analysis),
    textColumn('Term', ({ expected }) => expected.term),
    numberColumn('Value', ({ expected }) => formatNumber(expected.mean)),
    numberColumn('Expected SE', ({ expected }) => formatNumber(expected.meanStandardError)),
    numberColumn('Expected RSE', ({ expected }) => formatPercent(relativeError(expected))),
    textColumn('Fitted by', ({ simulated }) => simulated?.analysis ?? null),
    numberColumn('SD of its errors', ({ simulated }) => formatNumber(simulated && errorSd(simulated))),
    numberColumn('Its mean SE', ({ simulated }) => formatNumber(simulated?.meanStandardError)),
  ];
  const note =
    sweep.points.some(({ replicates }) => replicates === 1) &&
    'These are of one simulated trial. If covariates, visits or dropout are random, set replicates to 100 or more.';
  return sweptTable(sweep, errorPairs, columns, {
    title: 'Standard errors that the design is expected to give',
    most,
    note: [note],
  });
}

function powerTable(sweep: Sweep): ReportTable[] {
  const columns: Column<Required<Pair<Comparison>>>[] = [
    textColumn('Term', ({ expected }) => expected.term),
    textColumn('Comparison', ({ expected }) => expected.name),
    numberColumn('Expected power', ({ expected }) => formatPercent(expected.rate)),
    textColumn('Simulated by', ({ simulated }) => simulated.name),
    numberColumn('Simulated power', ({ simulated }) => formatPercent(simulated.rate)),
    numberColumn('95% interval', ({ simulated }) => formatInterval(simulated.lower, simulated.upper, formatPercent)),
  ];
  return sweptTable(sweep, powerPairs, columns, { title: 'Expected and simulated power' });
}

function errorFigure(sweep: Sweep): Figure[] {
  const { views, note } = examplesOf(sweep);
  const all = views.flatMap(({ label, point }) => errorPairs(point).map((pair) => ({ label, ...pair })));
  const terms = distinct(all.map(({ expected }) => expected.term)).slice(0, MOST_TERMS);
  const pairs = all.filter(({ expected }) => terms.includes(expected.term));
  const several = distinct(pairs.map(({ expected }) => expected.analysis)).length > 1;
  const marks = (errorOf: (pair: Pair<Estimate>) => number | null | undefined): Datum[] =>
    pairs.map((pair) => ({
      panel: joinLabels(several && pair.expected.analysis, pair.label),
      series: '',
      y: pair.expected.term,
      x: relative(errorOf(pair) ?? null, pair.expected),
    }));
  const isCompared = pairs.some(({ simulated }) => simulated);
  return figure(
    isCompared ? 'Expected against simulated precision' : 'Expected precision',
    ["Each standard error as a share of its term's value.", note],
    {
      x: { title: 'Relative standard error', format: 'percent', zero: true },
      y: { title: '' },
      layers: [
        { mark: 'dot', data: marks(({ expected }) => expected.meanStandardError), label: 'expected' },
        {
          mark: 'ring',
          data: marks(({ simulated }) => simulated && errorSd(simulated)),
          label: "SD of the fits' errors",
        },
        { mark: 'cross', data: marks(({ simulated }) => simulated?.meanStandardError), label: 'their mean SE' },
      ],
    },
  );
}

export function expectedSection(sweep: Sweep): Section {
  const table = expectedErrorTable(sweep);
  const method = paragraph(
    'Nothing is fitted for these figures. They come from the first-order information at the true values, which is optimistic for few subjects or much variability.',
  );
  return {
    heading: 'Expected standard errors',
    blocks: table.length > 0 ? [method, ...errorFigure(sweep), ...table, ...powerTable(sweep)] : [],
  };
}

export function expectedSentences(sweep: Sweep): string[] {
  const entries = sweep.points.flatMap((point) =>
    point.estimates.flatMap((row) => (row.expected && relativeError(row) !== null ? { point, row } : [])),
  );
  const parts = extremes(entries, ({ row }) => relativeError(row) ?? 0).map(
    ({ point, row }) => `${formatPercent(relativeError(row))} for ${row.term}${where(point, sweep)}`,
  );
  if (entries.length < 2) {
    return parts.slice(0, 1).map((part) => `The expected relative standard error is ${part}.`);
  }
  return [`The expected relative standard errors range from ${parts.join(' to ')}.`];
}
