import type { RecordTables, ResultRow } from '../../result/result.ts';
import { type Figure, figure } from '../document.ts';
import { formatCount, formatNumber, joinLabels } from '../format.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { type RecordViews, rowsOf } from './views.ts';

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

export const FORECAST_TITLE = 'Errors of the forecasts, in the units of what is forecast';

export const FORECAST_COLUMNS: readonly Column<ResultRow<RecordTables, 'forecastErrors'>>[] = [
  textColumn('Forecast error', ({ name }) => name),
  textColumn('Group', ({ group }) => group),
  numberColumn('Subjects', ({ n }) => formatCount(n)),
  numberColumn('Mean error', ({ meanError }) => formatNumber(meanError)),
  numberColumn('Root mean squared error', ({ rmse }) => formatNumber(rmse)),
];
