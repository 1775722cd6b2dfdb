import { isBefore } from '../../numerics/same-time.ts';
import type { PlannedDose } from '../../trial/prescriptions.ts';
import { DOSE_TIMINGS, type Doses } from '../../trial/trial.ts';
import type { BatchSimulator } from '../batch-simulator.ts';
import { doseItems } from '../dosing/doses.ts';
import type { SimulationPlan } from '../plan.ts';
import { washouts } from '../subject-schedule.ts';
import type { PlannedRows } from './row-writer.ts';
import type { RowTable } from './table.ts';

type DoseKind = Pick<PlannedDose, 'adm' | 'steadyState' | 'timing' | 'items'>;

const WASHOUT: DoseKind = { adm: 1, steadyState: 0, timing: 'duration' };

/** The doses that were given, and the washouts. The arrays outlive a replicate. */
export class DoseTable {
  private readonly doses: Doses;
  private readonly washouts: readonly number[];
  private count = 0;

  constructor(plan: SimulationPlan, subjectCount: number) {
    this.washouts = washouts(plan);
    const capacity = plan.groups.reduce(
      (total, { size, treatments }) =>
        total + size * treatments.reduce((sum, { times }) => sum + times.length, this.washouts.length),
      0,
    );
    const items = doseItems(plan);
    const isTimed = plan.groups.some(({ treatments }) => treatments.some(({ timing }) => timing !== 'duration'));
    this.doses = {
      first: new Int32Array(subjectCount + 1),
      time: new Float64Array(capacity),
      amount: new Float64Array(capacity),
      adm: new Int32Array(capacity),
      duration: new Float64Array(capacity),
      steadyState: new Float64Array(capacity),
      reset: new Uint8Array(capacity),
      rowsBefore: new Int32Array(capacity),
      timing: isTimed ? new Uint8Array(capacity) : undefined,
      regressors: items.length > 0 ? new Map(items.map((name) => [name, new Float64Array(capacity)])) : undefined,
    };
  }

  /** Writes the doses of a batch whose rows are in place, as those of the subjects from `first` on. */
  write(simulator: BatchSimulator, rows: RowTable, planned: PlannedRows, firstRow: Int32Array, first: number): void {
    for (let lane = 0; lane < simulator.batch.count; lane++) {
      this.count = this.doses.first[first + lane];
      this.writeSubject(simulator, lane, rows, planned, firstRow[first + lane], firstRow[first + lane + 1]);
      this.doses.first[first + lane + 1] = this.count;
    }
  }

  private writeSubject(
    { batch, dosing }: BatchSimulator,
    lane: number,
    rows: RowTable,
    planned: PlannedRows,
    firstRow: number,
    end: number,
  ): void {
    const { washouts } = this;
    const factors = dosing.factors?.[lane];
    let row = firstRow;
    let washout = 0;
    const positions = dosing.positionsInOrder(lane);
    for (let place = 0; place <= positions.length; place++) {
      const position = place < positions.length ? positions[place] : -1;
      const due = position < 0 ? Infinity : dosing.timeOf(lane, position);
      const time = Math.min(due, batch.endedAt[lane]);
      for (; washout < washouts.length && !isBefore(time, washouts[washout]); washout++) {
        while (row < end && isBefore(rows.time[row], washouts[washout])) {
          row++;
        }
        this.add(washouts[washout], WASHOUT, Number.NaN, 0, row - firstRow);
      }
      if (position < 0 || due > time) {
        break;
      }
      const dose = dosing.doses[position];
      const factor = factors ? factors[position] : 1;
      if (factor === 0) {
        continue;
      }
      while (row < end && comesFirst(rows, planned, row, time)) {
        row++;
      }
      this.add(time, dose, dose.amount * factor, dosing.durationOf(position, factor), row - firstRow);
    }
  }

  private add(
    time: number,
    { adm, steadyState, timing, items }: DoseKind,
    amount: number,
    duration: number,
    rowsBefore: number,
  ): void {
    const { doses } = this;
    const index = this.count++;
    doses.time[index] = time;
    doses.amount[index] = amount;
    doses.adm[index] = adm;
    doses.duration[index] = duration;
    doses.steadyState[index] = steadyState;
    doses.reset[index] = Number.isNaN(amount) ? 1 : 0;
    doses.rowsBefore[index] = rowsBefore;
    if (doses.timing) {
      doses.timing[index] = DOSE_TIMINGS.indexOf(timing);
    }
    if (doses.regressors) {
      for (const [name, values] of doses.regressors) {
        values[index] = items?.[name] ?? Number.NaN;
      }
    }
  }

  view(): Doses {
    const { first, time, amount, adm, duration, steadyState, reset, rowsBefore, timing, regressors } = this.doses;
    const count = first[first.length - 1];
    return {
      first,
      time: time.subarray(0, count),
      amount: amount.subarray(0, count),
      adm: adm.subarray(0, count),
      duration: duration.subarray(0, count),
      steadyState: steadyState.subarray(0, count),
      reset: reset.subarray(0, count),
      rowsBefore: rowsBefore.subarray(0, count),
      timing: timing?.subarray(0, count),
      regressors: regressors && new Map(Array.from(regressors, ([name, values]) => [name, values.subarray(0, count)])),
    };
  }
}

function comesFirst(rows: RowTable, planned: PlannedRows, row: number, doseTime: number): boolean {
  if (isBefore(rows.time[row], doseTime)) {
    return true;
  }
  return rows.planned[row] >= 0 && planned.beforeDose[rows.planned[row]] === 1 && !isBefore(doseTime, rows.time[row]);
}
