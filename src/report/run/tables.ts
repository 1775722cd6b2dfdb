import type { PointResult, ResultRow } from '../../result/result.ts';
import type { ReportTable } from '../document.ts';
import { formatCount, formatInterval, formatNumber, formatPercent, givenPercent } from '../format.ts';
import { INTERVAL_COLUMNS, INTERVAL_TITLE } from '../records/intervals.ts';
import { type Column, numberColumn, type TableOptions, tableOf, textColumn } from '../table.ts';
import { biasInterval, formatBias, hasDrawnTruth, isFixed, keyEstimates, singledOut } from './key-terms.ts';
import { totalOf, trialSize } from './sizes.ts';
import { formatLimit, formatValue, type Sweep } from './sweep.ts';

export function axisColumns<Item extends { point: PointResult }>({ axes }: Pick<Sweep, 'axes'>): Column<Item>[] {
  return axes.map((axis) => ({
    title: axis.title,
    numeric: axis.numeric,
    cell: ({ point }) => formatValue(axis.valueAt(point)),
  }));
}

/** One of the points' tables over the whole sweep, with the swept variables first. */
export function sweptTable<Item>(
  sweep: Sweep,
  rowsOf: (point: PointResult) => readonly Item[],
  columns: readonly Column<Item>[],
  options: Omit<TableOptions<Item>, 'keyOf'>,
): ReportTable[] {
  const entries = sweep.points.flatMap((point) => rowsOf(point).map((row) => ({ point, row })));
  const own = columns.map((column) => ({ ...column, cell: ({ row }: { row: Item }) => column.cell(row) }));
  return tableOf(entries, [...axisColumns(sweep), ...own], {
    ...options,
    keyOf: ({ point }) => point,
  });
}

export function searchTable(sweep: Sweep, most?: number): ReportTable[] {
  type Search = ResultRow<PointResult, 'search'> & { readonly total: number };
  const columns: Column<Search>[] = [
    textColumn('Variable', ({ variable }) => variable),
    numberColumn('Power wanted', ({ power }) => givenPercent(power)),
    numberColumn('Smallest value', ({ value }) => formatLimit(value) || 'none'),
    numberColumn('95% interval', ({ lower, upper }) => formatInterval(lower, upper, formatLimit)),
    numberColumn('Subjects in all', ({ total }) => formatCount(total)),
    numberColumn('Best power', ({ value, bestPower, bestValue }) =>
      value === null ? `${formatPercent(bestPower)} at ${formatLimit(bestValue)}` : '',
    ),
    numberColumn('Replicates spent', ({ replicates }) => formatCount(replicates)),
  ];
  const rowsOf = (point: PointResult): Search[] =>
    point.search.map((row) => ({ ...row, total: totalOf(trialSize(point, sweep)) }));
  return sweptTable(sweep, rowsOf, columns, { title: 'What the search found', most });
}

type EstimateRows = (point: PointResult) => PointResult['estimates'];

const fittedRows: EstimateRows = ({ estimates }) => estimates.filter((row) => !isFixed(row) && !row.expected);

/** Among more terms than this, those that the study is about would be lost. */
const MOST_TERMS_TOGETHER = 12;

/** A sweep, or a long list, leads with the terms that matter most. */
function leadingRows(point: PointResult, { points }: Sweep): PointResult['estimates'] {
  const fitted = fittedRows(point);
  const key = points.length > 1 ? keyEstimates(point) : fitted.length > MOST_TERMS_TOGETHER ? singledOut(point) : [];
  return key.length > 0 ? key : fitted;
}

export function estimateTable(sweep: Sweep, most?: number): ReportTable[] {
  return termTable(sweep, (point) => leadingRows(point, sweep), 'Estimates over the replicates', most);
}

export function otherEstimateTable(sweep: Sweep): ReportTable[] {
  const rowsOf: EstimateRows = (point) => {
    const leading = new Set(leadingRows(point, sweep));
    return fittedRows(point).filter((row) => !leading.has(row));
  };
  return termTable(sweep, rowsOf, 'Estimates of the other terms');
}

function termTable(sweep: Sweep, rowsOf: EstimateRows, title: string, most?: number): ReportTable[] {
  const columns: Column<ResultRow<PointResult, 'estimates'>>[] = [
    textColumn('Analysis', ({ analysis }) => analysis),
    textColumn('Term', ({ term }) => term),
    numberColumn('Fits', ({ fits }) => formatCount(fits)),
    numberColumn('Truth', ({ truth }) => formatNumber(truth)),
    numberColumn('Mean', ({ mean }) => formatNumber(mean)),
    numberColumn('Bias', ({ bias }) => formatBias(bias)),
    numberColumn('95% interval of the bias', biasInterval),
    numberColumn('SD', ({ sd }) => formatNumber(sd)),
    numberColumn('Mean SE', ({ meanStandardError }) => formatNumber(meanStandardError)),
    numberColumn('RMSE', ({ rmse }) => formatNumber(rmse)),
    numberColumn('95% coverage', ({ coverage }) => formatPercent(coverage)),
  ];
  const drawn = sweep.points.some((point) => rowsOf(point).some(hasDrawnTruth));
  const note = [
    drawn &&
      'The truth differs between replicates: Truth is its mean, and SD includes its spread, which RMSE does not.',
  ];
  return sweptTable(sweep, rowsOf, columns, {
    title,
    most,
    note,
  });
}

export function endpointTable(sweep: Sweep, most?: number): ReportTable[] {
  type Endpoint = ResultRow<PointResult, 'endpoints'>;
  const gaps = sweep.points.some(({ endpoints, replicates }) => endpoints.some(({ n }) => n < replicates));
  const columns: Column<Endpoint>[] = [
    textColumn('Endpoint', ({ name }) => name),
    textColumn('Group', ({ group }) => group),
    numberColumn('Mean', ({ mean }) => formatNumber(mean)),
    numberColumn('SD', ({ sd }) => formatNumber(sd)),
    numberColumn('5th to 95th percentile', ({ n, p5, p95 }) => (n > 1 ? formatInterval(p5, p95) : '')),
    numberColumn(
      'Replicates with a value',
      ({ n }) => (gaps ? formatCount(n) : ''),
      'The figures are of the replicates with a value. For a median survival that is not always reached, they tend to be too low.',
    ),
  ];
  return sweptTable(sweep, ({ endpoints }) => endpoints, columns, { title: 'Endpoints over the replicates', most });
}

export function intervalTable(sweep: Sweep, most?: number): ReportTable[] {
  return sweptTable(sweep, ({ intervals = [] }) => intervals, INTERVAL_COLUMNS, {
    title: `${INTERVAL_TITLE}, pooled over the replicates`,
    most,
  });
}

export function outputTable(sweep: Sweep, most?: number): ReportTable[] {
  const columns: Column<ResultRow<PointResult, 'outputs'>>[] = [
    textColumn('Output', ({ output }) => output),
    textColumn('Group', ({ group }) => group),
    numberColumn('Time', ({ time }) => formatValue(time)),
    numberColumn('Mean', ({ mean }) => formatNumber(mean, 4)),
    numberColumn('Median', ({ p50 }) => formatNumber(p50, 4)),
    numberColumn('5th to 95th percentile', ({ sd, p5, p95 }) => (sd ? formatInterval(p5, p95) : '')),
  ];
  return sweptTable(sweep, ({ outputs }) => outputs, columns, {
    title: 'Outputs at each time, pooled over the replicates',
    most,
  });
}
