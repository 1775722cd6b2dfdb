import { isBefore, sameTime } from '../../numerics/same-time.ts';
import { indexOfTime } from '../../numerics/times.ts';
import type { Batch } from '../batch.ts';
import type { BatchSimulator } from '../batch-simulator.ts';
import type { Events, EventTimes } from '../observation/events.ts';
import { canDelay, type GroupPlan, isBeforeDose } from '../plan.ts';
import { isIrregular } from '../subjects/visits.ts';
import { ExtraRows } from './extra-rows.ts';
import type { RowTable } from './table.ts';

/** The rows of a subject who attends every visit. A visit has two if it records both before and after a dose. */
export interface PlannedRows {
  readonly visits: Int32Array;
  readonly beforeDose: Uint8Array;
  /** For each series, its record on each row, or -1. */
  readonly records: readonly Int32Array[];
}

function planRows({ visits, series, treatments }: GroupPlan): PlannedRows {
  const BEFORE = 1;
  const AFTER = 2;
  const sides = new Uint8Array(visits.length);
  const dosesMove = canDelay({ treatments });
  for (const one of series) {
    for (const [record, visit] of one.visits.entries()) {
      sides[visit] |= isBeforeDose(one, record) ? BEFORE : AFTER;
    }
  }
  const firstRows: number[] = [];
  const rows: { visit: number; beforeDose: boolean }[] = [];
  for (const [visit, { time }] of visits.entries()) {
    firstRows.push(rows.length);
    const split =
      sides[visit] === BEFORE + AFTER && (dosesMove || treatments.some(({ times }) => indexOfTime(times, time) >= 0));
    if (split) {
      rows.push({ visit, beforeDose: true });
    }
    rows.push({ visit, beforeDose: sides[visit] === BEFORE });
  }
  firstRows.push(rows.length);
  const records = series.map((one) => {
    const onRows = new Int32Array(rows.length).fill(-1);
    for (const [record, visit] of one.visits.entries()) {
      onRows[isBeforeDose(one, record) ? firstRows[visit] : firstRows[visit + 1] - 1] = record;
    }
    return onRows;
  });
  return {
    visits: Int32Array.from(rows, ({ visit }) => visit),
    beforeDose: Uint8Array.from(rows, ({ beforeDose }) => Number(beforeDose)),
    records,
  };
}

/** Lays out each subject's rows: their times, and the values of their events. */
export class RowWriter {
  readonly planned: PlannedRows;
  private readonly batch: Batch;
  private readonly table: RowTable;
  private readonly extraRows: ExtraRows;
  private readonly events: Events;
  private readonly visitsMove: boolean;
  /** The planned rows' times, if each subject's rows are the first so many of those. */
  readonly regularTimes?: Float64Array;

  constructor(simulator: BatchSimulator, table: RowTable) {
    const { plan, group } = simulator.batch;
    this.batch = simulator.batch;
    this.events = simulator.events;
    this.table = table;
    this.planned = planRows(group);
    this.extraRows = new ExtraRows(simulator);
    this.visitsMove = group.visits.some(({ follows }) => follows);
    if (!this.extraRows.possible && plan.events.length === 0 && !group.visits.some(isIrregular) && !this.visitsMove) {
      this.regularTimes = Float64Array.from(this.planned.visits, (visit) => group.visits[visit].time);
    }
  }

  /** Adds the batch's rows to the table, and notes where each subject's end, from `ends[at]` on. */
  write(ends: Int32Array, at: number): void {
    const { batch, table, regularTimes } = this;
    if (regularTimes) {
      writeRegular(batch, regularTimes, table, ends, at);
    } else if (this.extraRows.single && this.planned.visits.length === 0) {
      writeSurvival(batch, this.events.processes[0], table, ends, at);
    } else {
      for (let lane = 0; lane < batch.count; lane++) {
        this.writeSubject(lane);
        ends[at + lane] = table.count;
      }
    }
  }

  private writeSubject(lane: number): void {
    const { batch, table, extraRows } = this;
    const { visitTimes, missed } = batch;
    const { visits } = this.planned;
    const end = Math.min(batch.leftAt[lane], batch.endedAt[lane]);
    extraRows.gather(lane, end);
    table.reserve(visits.length + extraRows.count);
    const first = table.count;
    const visitsAt = lane * batch.group.visits.length;
    let extra = 0;
    const order = this.visitsMove ? this.rowsInOrder(visitsAt) : undefined;
    for (let place = 0; place < visits.length; place++) {
      const row = order ? order[place] : place;
      const time = visitTimes[visitsAt + visits[row]];
      if (time > end) {
        break;
      }
      if (missed[visitsAt + visits[row]]) {
        continue;
      }
      while (extra < extraRows.count && isBefore(extraRows.times[extra], time)) {
        this.writeExtraRow(extra++, first);
      }
      this.addRow(time, row);
    }
    while (extra < extraRows.count) {
      this.writeExtraRow(extra++, first);
    }
  }

  /** Visits that follow a delayed dose pass those that stay. */
  private rowsInOrder(visitsAt: number): number[] {
    const { visits, beforeDose } = this.planned;
    const timeOf = (row: number): number => this.batch.visitTimes[visitsAt + visits[row]];
    return [...visits.keys()].sort((a, b) =>
      sameTime(timeOf(a), timeOf(b)) ? beforeDose[b] - beforeDose[a] : timeOf(a) - timeOf(b),
    );
  }

  private addRow(time: number, planned: number): void {
    const { table } = this;
    const row = table.count++;
    table.time[row] = time;
    table.planned[row] = planned;
    for (let event = this.batch.plan.events.length - 1; event >= 0; event--) {
      table.values[event][row] = Number.NaN;
    }
  }

  /** An event shares the last row if that is of the same time and does not hold this event already. */
  private writeExtraRow(extra: number, firstRow: number): void {
    const { table, extraRows } = this;
    const column = extraRows.columns[extra];
    const last = table.count - 1;
    const isSameTime = last >= firstRow && !isBefore(table.time[last], extraRows.times[extra]);
    const hasRoom = column < 0 || Number.isNaN(table.values[column][last]);
    if (!(isSameTime && hasRoom)) {
      this.addRow(extraRows.times[extra], -1);
    }
    if (column >= 0) {
      table.values[column][table.count - 1] = extraRows.values[extra];
    }
  }
}

// The two commonest layouts have loops of their own, which are several times as fast.

function writeRegular(
  { count, leftAt }: Batch,
  times: Float64Array,
  table: RowTable,
  ends: Int32Array,
  at: number,
): void {
  table.reserve(count * times.length);
  const { time, planned } = table;
  let row = table.count;
  for (let lane = 0; lane < count; lane++) {
    const end = leftAt[lane];
    for (let index = 0; index < times.length && times[index] <= end; index++, row++) {
      time[row] = times[index];
      planned[row] = index;
    }
    ends[at + lane] = row;
  }
  table.count = row;
}

function writeSurvival(
  { group, count, leftAt }: Batch,
  { counts, times }: EventTimes,
  table: RowTable,
  ends: Int32Array,
  at: number,
): void {
  table.reserve(count);
  const {
    time,
    planned,
    values: [seen],
    count: first,
  } = table;
  const { until } = group.followed[0];
  for (let lane = 0; lane < count; lane++) {
    const happened = counts[lane] > 0 && times[lane] <= leftAt[lane];
    time[first + lane] = happened ? times[lane] : Math.min(until, leftAt[lane]);
    seen[first + lane] = happened ? 1 : 0;
    ends[at + lane] = first + lane + 1;
  }
  planned.fill(-1, first, first + count);
  table.count += count;
}
