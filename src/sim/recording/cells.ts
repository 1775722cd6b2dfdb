import type { RegressorCourse } from '../../model/kernel/kernel.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { countBefore } from '../../numerics/times.ts';
import { type Batch, traitsIn } from '../batch.ts';
import type { BatchSimulator } from '../batch-simulator.ts';
import { happenedAt, justAfter } from '../intercurrent/timing.ts';
import { regressorCourse } from '../subject-schedule.ts';
import type { RowColumn, SideColumn } from './columns.ts';
import type { RowWriter } from './row-writer.ts';
import type { RowTable } from './table.ts';

/** Fills one column for a batch, whose first subject's rows start at `firstRow[first]`. */
export type CellWriter = (firstRow: Int32Array, first: number) => void;

type ValueAt = (time: number, lane: number, row: number) => number;
type ValueIn = (period: number, lane: number) => number;

/** An event's column is written with the rows themselves, and so has no writer. */
export function createCellWriter(
  simulator: BatchSimulator,
  rowWriter: RowWriter,
  table: RowTable,
  column: RowColumn | SideColumn,
  index: number,
): CellWriter | undefined {
  const { batch } = simulator;
  const { group } = batch;
  const { planned } = rowWriter;
  const byTime =
    (valueAt: ValueAt): CellWriter =>
    (firstRow, first) => {
      const values = table.values[index];
      for (let lane = 0, row = firstRow[first]; lane < batch.count; lane++) {
        for (; row < firstRow[first + lane + 1]; row++) {
          values[row] = valueAt(table.time[row], lane, row);
        }
      }
    };
  const byPeriod = (valueIn: ValueIn): CellWriter => createPeriodWriter(batch, table, index, valueIn);
  switch (column.kind) {
    case 'event':
      return undefined;
    case 'output':
      return createOutputWriter(batch, rowWriter, table, column.index, index, (series) => batch.values[series]);
    case 'side':
      return createOutputWriter(batch, rowWriter, table, column.index, index, (series) =>
        simulator.observer.onSide(series, column.beforeDose),
      );
    case 'regressor':
      return createRegressorWriter(batch, table, index, column.index);
    case 'trait':
      return byPeriod((period, lane) => batch.traits[traitsIn(batch, lane, period) + column.index]);
    case 'occasion':
      return byPeriod((period) => period + 1);
    case 'period':
      return byPeriod((period) => period);
    case 'treatment':
      return byPeriod((period) => group.periods[period].regimen ?? Number.NaN);
    case 'nominalTime':
      return byTime((time, _, row) =>
        table.planned[row] < 0 ? time : group.visits[planned.visits[table.planned[row]]].time,
      );
    case 'intercurrent':
      return byTime((time, lane) => Number(time >= justAfter(happenedAt(batch, lane, column.index))));
    case 'onTreatment':
      return byTime((time, lane) => Number(simulator.isOnTreatment(lane, time)));
  }
}

/** For a column that changes only with the period. A call for each row would allocate its time and its value. */
function createPeriodWriter(batch: Batch, table: RowTable, column: number, valueIn: ValueIn): CellWriter {
  const starts = batch.plan.occasions?.starts ?? [0];
  return (firstRow, first) => {
    const values = table.values[column];
    const { time } = table;
    for (let lane = 0, row = firstRow[first]; lane < batch.count; lane++) {
      const end = firstRow[first + lane + 1];
      for (let period = 0; row < end; period++) {
        const value = valueIn(period, lane);
        const isLast = period === starts.length - 1;
        for (; row < end && (isLast || isBefore(time[row], starts[period + 1])); row++) {
          values[row] = value;
        }
      }
    }
  };
}

function createRegressorWriter(batch: Batch, table: RowTable, column: number, regressor: number): CellWriter {
  return (firstRow, first) => {
    const values = table.values[column];
    const { time } = table;
    for (let lane = 0, row = firstRow[first]; lane < batch.count; lane++) {
      const course = regressorCourse(batch, lane, regressor);
      const isConstant = course.values.length === 1;
      for (const end = firstRow[first + lane + 1]; row < end; row++) {
        values[row] = isConstant ? course.values[0] : regressorAt(course, time[row]);
      }
    }
  };
}

function createOutputWriter(
  batch: Batch,
  rowWriter: RowWriter,
  table: RowTable,
  output: number,
  column: number,
  valuesOf: (series: number) => Float64Array,
): CellWriter {
  const series = batch.group.series.findIndex((one) => one.output === output);
  const lloq = batch.group.series[series]?.lloq ?? -Infinity;
  const { records, visits } = rowWriter.planned;
  const fillsRows = rowWriter.regularTimes !== undefined && batch.group.series[series]?.visits.length === visits.length;
  return (firstRow, first) => {
    const [from, to] = [firstRow[first], firstRow[first + batch.count]];
    const values = table.values[column];
    if (series < 0) {
      values.fill(Number.NaN, from, to);
    } else if (fillsRows && to - from === batch.count * visits.length) {
      values.set(valuesOf(series).subarray(0, to - from), from);
    } else {
      copyRecords(batch, valuesOf(series), series, records[series], table.planned, values, firstRow, first);
    }
    const censored = table.censored[column];
    for (let row = from; censored && row < to; row++) {
      censored[row] = values[row] < lloq ? 1 : 0;
      if (censored[row]) {
        values[row] = lloq;
      }
    }
  };
}

function copyRecords(
  batch: Batch,
  drawn: Float64Array,
  series: number,
  records: Int32Array,
  planned: Int32Array,
  values: Float64Array,
  firstRow: Int32Array,
  first: number,
): void {
  const width = batch.group.series[series].visits.length;
  for (let lane = 0, row = firstRow[first]; lane < batch.count; lane++) {
    const end = firstRow[first + lane + 1];
    for (; row < end; row++) {
      const record = planned[row] < 0 ? -1 : records[planned[row]];
      if (record < 0) {
        values[row] = Number.NaN;
      } else {
        values[row] = drawn[lane * width + record];
      }
    }
  }
}

function regressorAt({ times, values, linear }: RegressorCourse, time: number): number {
  const next = countBefore(times, time, true);
  if (next === 0) {
    return values[0];
  }
  if (!linear || next === times.length) {
    return values[next - 1];
  }
  return (
    values[next - 1] + ((values[next] - values[next - 1]) * (time - times[next - 1])) / (times[next] - times[next - 1])
  );
}
