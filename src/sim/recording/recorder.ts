import type { Column, Trial } from '../../trial/trial.ts';
import type { BatchSimulator } from '../batch-simulator.ts';
import { FIRST_WITHDRAWAL } from '../intercurrent/intercurrent.ts';
import { canLeave, type GroupPlan, type SimulationPlan, totalSize } from '../plan.ts';
import { washouts } from '../subject-schedule.ts';
import { isIrregular } from '../subjects/visits.ts';
import { createCellWriter } from './cells.ts';
import {
  constantValues,
  isCensored,
  type RowColumn,
  regressorCourses,
  rowColumns,
  type SideColumn,
  sideColumns,
} from './columns.ts';
import { DoseTable } from './doses.ts';
import { PrescriptionTable } from './prescriptions.ts';
import { RowWriter } from './row-writer.ts';
import { RowTable } from './table.ts';

/** Writes batches, in order, into the arrays of one trial, which the next replicate writes over. */
export class Recorder {
  /** The id of each group's first subject. */
  readonly firstIds: readonly number[];
  /** For each group, the function that adds its batch to the trial. */
  private readonly writers: readonly (() => void)[];
  private readonly plan: SimulationPlan;
  private readonly groups: readonly string[];
  private readonly subjects: ReadonlyMap<string, Column>;
  private readonly traitColumns: readonly { readonly trait: number; readonly values: Float64Array }[];
  private readonly columns: readonly RowColumn[];
  /** In the row table, the sides of doses come after the columns. */
  private readonly sides: readonly SideColumn[];
  private readonly lloq: readonly (readonly number[] | undefined)[];
  private readonly linear: readonly (readonly boolean[] | undefined)[];
  private readonly rows: RowTable;
  private readonly doses?: DoseTable;
  private readonly prescriptions?: PrescriptionTable;
  private readonly firstRow: Int32Array;
  private readonly leftAt: Float64Array;
  private readonly droppedOut?: Uint8Array;
  /** The subjects written so far. */
  private written = 0;
  /** Whether the columns hold an earlier trial, whose constant traits need not be written again. */
  private hasFinished = false;
  /** Whether the rows' times are in place: where nothing random can change them, they are written only once. */
  private settled = false;
  private readonly dosesAsPlanned: boolean;

  constructor(design: SimulationPlan, simulators: readonly BatchSimulator[], sizes: readonly number[]) {
    const groups = design.groups.map((group, index) => ({ ...group, size: sizes[index] }));
    const plan = { ...design, groups };
    const subjectCount = totalSize(groups);
    this.plan = plan;
    this.firstIds = firstIds(plan);
    this.groups = groups.map(({ name }) => name);
    this.traitColumns = plan.traits.flatMap(({ per }, trait) =>
      per === 'subject' ? { trait, values: new Float64Array(subjectCount) } : [],
    );
    this.subjects = new Map([
      ...designColumns(plan, subjectCount),
      ...constantRegressors(plan),
      ...this.traitColumns.map(
        ({ trait, values }) => [plan.traits[trait].name, { values, levels: plan.traits[trait].levels }] as const,
      ),
    ]);
    this.columns = rowColumns(plan);
    this.sides = sideColumns(plan, this.columns);
    this.lloq = this.columns.map((column) =>
      column.kind === 'output' && isCensored(plan, column.index)
        ? plan.groups.map(({ series }) => series.find(({ output }) => output === column.index)?.lloq ?? -Infinity)
        : undefined,
    );
    this.linear = this.columns.map((column) =>
      column.kind === 'regressor' ? regressorCourses(plan, column.index).map(({ linear }) => linear) : undefined,
    );
    this.rows = new RowTable(
      groups.reduce((total, { size, visits, followed }) => total + size * (visits.length + followed.length), 0),
      [...this.columns, ...this.sides].map(
        (column) => (column.kind === 'output' || column.kind === 'side') && isCensored(plan, column.index),
      ),
    );
    if (washouts(plan).length > 0 || groups.some(({ treatments }) => treatments.length > 0)) {
      this.doses = new DoseTable(plan, subjectCount);
      this.prescriptions = new PrescriptionTable(plan, subjectCount);
    }
    this.firstRow = new Int32Array(subjectCount + 1);
    this.leftAt = new Float64Array(subjectCount);
    this.droppedOut = groups.some(canLeave) ? new Uint8Array(subjectCount) : undefined;
    this.dosesAsPlanned = simulators.every(({ dosing }) => !dosing.factors);
    this.writers = simulators.map((simulator) => this.writerFor(simulator));
  }

  hasSizes(sizes: readonly number[]): boolean {
    return sizes.every((size, group) => size === this.plan.groups[group].size);
  }

  /** Adds a group's batch, as it now stands, to the trial. */
  writeBatch(group: number): void {
    this.writers[group]();
  }

  private writerFor(simulator: BatchSimulator): () => void {
    const { batch } = simulator;
    const { rows, firstRow, doses } = this;
    const rowWriter = new RowWriter(simulator, rows);
    const cellWriters = [...this.columns, ...this.sides].flatMap(
      (column, index) => createCellWriter(simulator, rowWriter, rows, column, index) ?? [],
    );
    return () => {
      const first = this.written;
      if (!this.settled) {
        rowWriter.write(firstRow, first + 1);
      }
      if (!this.settled || !this.dosesAsPlanned) {
        doses?.write(simulator, rows, rowWriter.planned, firstRow, first);
      }
      this.prescriptions?.write(simulator, first);
      for (const writeCells of cellWriters) {
        writeCells(firstRow, first);
      }
      this.writeSubjects(simulator, first);
      this.written += batch.count;
    };
  }

  private writeSubjects({ batch, individuals, intercurrent }: BatchSimulator, first: number): void {
    const { count, traits, group, leftAt, endedAt } = batch;
    const stride = group.periods.length * this.plan.traits.length;
    for (const { trait, values } of this.hasFinished && individuals.constant ? [] : this.traitColumns) {
      for (let lane = 0; lane < count; lane++) {
        values[first + lane] = traits[lane * stride + trait];
      }
    }
    for (let lane = 0, ends = this.leftAt; !this.settled && lane < count; lane++) {
      ends[first + lane] = Math.min(leftAt[lane], endedAt[lane]);
    }
    for (let lane = 0; this.droppedOut && lane < count; lane++) {
      const event = intercurrent ? intercurrent.withdrewAfter[lane] : -1;
      this.droppedOut[first + lane] = event >= 0 ? FIRST_WITHDRAWAL + event : Number(leftAt[lane] < Infinity);
    }
  }

  begin(): void {
    this.written = 0;
    if (!this.settled) {
      this.rows.count = 0;
    }
  }

  private columnAt(index: number, sides?: Column['sides']): Column {
    const { rows } = this;
    return {
      values: rows.values[index].subarray(0, rows.count),
      levels: this.columns[index]?.levels,
      censored: rows.censored[index]?.subarray(0, rows.count),
      linear: this.linear[index],
      lloq: this.lloq[index],
      sides,
    };
  }

  finish(): Trial {
    const { groups, subjects, firstRow, leftAt, droppedOut, rows } = this;
    const columns = this.columns.map((column, index): [string, Column] => {
      const side = this.sides.findIndex((one) => column.kind === 'output' && one.index === column.index);
      const before = this.columns.length + side;
      return [
        column.name,
        this.columnAt(index, side < 0 ? undefined : [this.columnAt(before), this.columnAt(before + 1)]),
      ];
    });
    const time = rows.time.subarray(0, rows.count);
    this.hasFinished = true;
    this.settled ||= this.plan.groups.every(hasFixedRows);
    return {
      groups,
      subjectCount: leftAt.length,
      subjects,
      firstRow,
      time,
      rows: new Map(columns),
      doses: this.doses?.view(),
      prescriptions: this.prescriptions?.view(),
      leftAt,
      droppedOut,
    };
  }
}

function hasFixedRows({ dropout, stopTreatment, intercurrent, followed, visits }: GroupPlan): boolean {
  const hasEvents = intercurrent.length + followed.length > 0;
  return (
    dropout === undefined &&
    !stopTreatment &&
    !hasEvents &&
    !visits.some((visit) => isIrregular(visit) || visit.follows)
  );
}

function firstIds({ groups, sameSubjects }: SimulationPlan): number[] {
  let next = 1;
  return groups.map(({ size }) => {
    next += size;
    return sameSubjects ? 1 : next - size;
  });
}

/** Each group's value, once for each of its subjects. */
function byGroup({ groups }: SimulationPlan, values: readonly number[]): Float64Array {
  const column = new Float64Array(totalSize(groups));
  for (let group = 0, first = 0; group < groups.length; first += groups[group++].size) {
    column.fill(values[group], first, first + groups[group].size);
  }
  return column;
}

function constantRegressors(plan: SimulationPlan): [string, Column][] {
  return rowColumns(plan).flatMap((column): [string, Column][] => {
    const values = column.kind === 'regressor' && constantValues(plan, column.index);
    return values ? [[column.name, { values: byGroup(plan, values) }]] : [];
  });
}

function designColumns(plan: SimulationPlan, subjectCount: number): [string, Column][] {
  const groups = byGroup(plan, [...plan.groups.keys()]);
  const starts = firstIds({ ...plan, sameSubjects: false });
  const ids = groups.map((group, subject) => (plan.sameSubjects ? subject + 1 - starts[group] : subject));
  const idCount = plan.sameSubjects ? Math.max(...plan.groups.map(({ size }) => size)) : subjectCount;
  let labels: string[] | undefined;
  const id = {
    values: ids,
    // Made on demand: for millions of subjects, these strings would outweigh the rest of the trial.
    get levels(): string[] {
      labels ??= Array.from({ length: idCount }, (_, index) => `${index + 1}`);
      return labels;
    },
  };
  return [
    ['id', id],
    ['group', { values: groups, levels: plan.groups.map(({ name }) => name) }],
    ['trial', { values: new Float64Array(subjectCount), levels: ['1'] }],
  ];
}
