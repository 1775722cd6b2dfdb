import type { RegressorCourse } from '../../model/kernel/kernel.ts';
import { regressorCourse } from '../agenda.ts';
import { type Cohort, periodAt, traitsAt } from '../cohort.ts';
import { countBefore } from '../times.ts';
import type { RowColumn } from './columns.ts';
import type { PlannedRows } from './layout.ts';
import type { RowTable } from './table.ts';

/** Fills one column for the subject in a lane, whose rows are those from `from` up to `to`. */
export type CellWriter = (lane: number, from: number, to: number) => void;

/** Events are written with the rows themselves, and need none. */
export function createCellWriter(
  cohort: Cohort,
  planned: PlannedRows,
  table: RowTable,
  column: RowColumn,
  index: number,
): CellWriter | undefined {
  const { plan, group } = cohort;
  const byTime =
    (valueAt: (time: number, lane: number, row: number) => number): CellWriter =>
    (lane, from, to) => {
      for (let row = from; row < to; row++) table.values[index][row] = valueAt(table.time[row], lane, row);
    };
  switch (column.kind) {
    case 'event':
      return undefined;
    case 'output':
      return createOutputWriter(cohort, planned, table, column.index, index);
    case 'regressor':
      return (lane, from, to) => {
        const course = regressorCourse(cohort, lane, column.index);
        for (let row = from; row < to; row++) table.values[index][row] = regressorAt(course, table.time[row]);
      };
    case 'trait':
      return byTime((time, lane) => cohort.traits[traitsAt(cohort, lane, time) + column.index]);
    case 'occasion':
      return byTime((time) => periodAt(plan, time) + 1);
    case 'period':
      return byTime((time) => periodAt(plan, time));
    case 'treatment':
      return byTime((time) => group.periods[periodAt(plan, time)].regimen ?? Number.NaN);
    case 'nominalTime':
      return byTime((time, _, row) =>
        table.planned[row] < 0 ? time : group.visits[planned.visits[table.planned[row]]].time,
      );
    case 'onTreatment':
      return byTime((time, lane) => (time < cohort.stoppedAt[lane] ? 1 : 0));
  }
}

function createOutputWriter(
  cohort: Cohort,
  planned: PlannedRows,
  table: RowTable,
  output: number,
  column: number,
): CellWriter {
  const series = cohort.group.series.findIndex((one) => one.output === output);
  if (series < 0) {
    return (_, from, to) => {
      table.values[column].fill(Number.NaN, from, to);
      table.censored[column]?.fill(0, from, to);
    };
  }
  const { visits, lloq } = cohort.group.series[series];
  const records = planned.records[series];
  const drawn = cohort.values[series];
  return (lane, from, to) => {
    const values = table.values[column];
    const plannedRows = table.planned;
    for (let row = from; row < to; row++) {
      const record = plannedRows[row] < 0 ? -1 : records[plannedRows[row]];
      values[row] = record < 0 ? Number.NaN : drawn[lane * visits.length + record];
    }
    const censored = table.censored[column];
    for (let row = from; censored && row < to; row++) {
      censored[row] = values[row] < lloq ? 1 : 0;
      if (censored[row]) values[row] = lloq;
    }
  };
}

function regressorAt({ times, values, linear }: RegressorCourse, time: number): number {
  const next = countBefore(times, time, true);
  if (next === 0) return values[0];
  if (!linear || next === times.length) return values[next - 1];
  return (
    values[next - 1] + ((values[next] - values[next - 1]) * (time - times[next - 1])) / (times[next] - times[next - 1])
  );
}
