import { evaluateColumns } from '../../../model/expression/compile.ts';
import { evaluateRounded } from '../../../model/expression/rounded.ts';
import { dot } from '../../../numerics/dense.ts';
import { firstIndices } from '../../../numerics/order.ts';
import { cross, type Partition } from '../../../numerics/partition.ts';
import { roundingSquares } from '../../../numerics/rounding.ts';
import { allocate } from '../../../numerics/slab.ts';
import { resolveBelowLimit } from '../../../trial/below-limit.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import { gather } from '../../../trial/select.ts';
import type { Column, Trial } from '../../../trial/trial.ts';
import type { FormulaPlan, Variable } from '../plan.ts';
import { numberLabel } from '../syntax/deparse.ts';
import { Unfittable } from '../unfittable.ts';
import { partitionBy } from './levels.ts';
import { type Scaling, scalingOf } from './scaling.ts';

/** Columns of one length, with no missing value. They may be the trial's own, so they are never changed. */
export interface ColumnSet {
  readonly length: number;
  readonly columns: ReadonlyMap<string, Column>;
  /** The centre and spread of each variable in `scale()`, by its key. */
  readonly scalings: ReadonlyMap<string, Scaling>;
}

/** The rows of a trial that have every value that a formula needs: R's model frame. */
export interface ModelFrame extends ColumnSet {
  /** Each row's subject, and its row in the trial unless there is one row per subject. */
  readonly subject: Int32Array;
  readonly row?: Int32Array;
  readonly subjects: number;
  readonly rowsLeftOut: number;
}

export interface Factor extends Partition {
  readonly levels: readonly string[];
}

export const CONDITION_LEVELS: readonly string[] = ['FALSE', 'TRUE'];

export function selectFrame(trial: Trial, plan: FormulaPlan): ModelFrame {
  const sources = plan.columns.map((name) => sourceOf(trial, name, plan));
  const firstRow = plan.perSubject ? firstIndices(trial.subjectCount + 1) : trial.firstRow;
  const lacking = {
    subjects: trial.omitted?.slice() ?? allocate(Uint8Array, trial.subjectCount),
    rows: allocate(Uint8Array, firstRow[trial.subjectCount]),
  };
  for (const { column, perSubject } of sources) {
    markMissing(column.values, perSubject ? lacking.subjects : lacking.rows);
  }
  const scalings = scalingsOf(trial, plan);
  const offered = countOffered(trial, plan);
  const complete = (): ModelFrame & { readonly row: Int32Array } => {
    const { subject, row, subjects } = listComplete(firstRow, lacking.subjects, lacking.rows);
    const columns = new Map<string, Column>();
    for (const { name, column, perSubject } of sources) {
      const { values, levels, seen, rounding } = column;
      const at = perSubject ? subject : row;
      const isWhole = perSubject
        ? subjects === trial.subjectCount && row.length === subjects
        : row.length === lacking.rows.length;
      columns.set(name, {
        values: isWhole ? values.subarray(0, row.length) : gather(values, at),
        levels,
        seen: seen && gather(seen, at),
        rounding: rounding && gather(rounding, at),
      });
    }
    return { length: row.length, columns, scalings, subject, row, subjects, rowsLeftOut: offered - row.length };
  };
  const first = complete();
  const undefinedAt = plan.computed.flatMap((variable) => rowsWithout(first, variable));
  for (const at of undefinedAt) {
    lacking.rows[first.row[at]] = 1;
  }
  const frame = undefinedAt.length > 0 ? complete() : first;
  return plan.perSubject ? { ...frame, row: undefined } : frame;
}

/**
 * As in R, a variable is scaled over all the rows that have it, also those that lack another of the formula's values.
 */
function scalingsOf(trial: Trial, plan: FormulaPlan): Map<string, Scaling> {
  const scalings = new Map<string, Scaling>();
  for (const { scaled, ...variable } of plan.computed) {
    if (scaled) {
      const columns = [...variable.columns, ...(plan.rowsOf === undefined ? [] : [plan.rowsOf])];
      const own = selectFrame(trial, { ...plan, columns, computed: [variable] });
      scalings.set(scaled.key, scalingOf(evaluateOn(own, variable), scaled));
    }
  }
  return scalings;
}

/** As in R, a value that does not exist, such as the log of a negative number, is missing. */
function rowsWithout(table: ColumnSet, variable: Variable): number[] {
  const values = evaluateOn(table, variable);
  return values.includes(Number.NaN) ? [...values.keys()].filter((row) => Number.isNaN(values[row])) : [];
}

function evaluateOn(table: ColumnSet, { expression, kind }: Variable): Float64Array {
  const read = (name: string): Column => columnOf(table, name);
  if (kind === 'condition') {
    return evaluateRounded(expression, read, table.length).values;
  }
  return evaluateColumns(expression, read, table.length);
}

function markMissing(values: Float64Array, marks: Uint8Array): void {
  for (let at = 0; at < marks.length; at++) {
    if (Number.isNaN(values[at])) {
      marks[at] = 1;
    }
  }
}

function listComplete(
  firstRow: Int32Array,
  lackingSubjects: Uint8Array,
  lackingRows: Uint8Array,
): { subject: Int32Array; row: Int32Array; subjects: number } {
  const subjectOf = allocate(Int32Array, lackingRows.length);
  const rowOf = allocate(Int32Array, lackingRows.length);
  let length = 0;
  let subjects = 0;
  for (let subject = 0; subject < lackingSubjects.length; subject++) {
    if (lackingSubjects[subject]) {
      continue;
    }
    const before = length;
    for (let row = firstRow[subject], end = firstRow[subject + 1]; row < end; row++) {
      if (!lackingRows[row]) {
        subjectOf[length] = subject;
        rowOf[length++] = row;
      }
    }
    if (length > before) {
      subjects++;
    }
  }
  return { subject: subjectOf.subarray(0, length), row: rowOf.subarray(0, length), subjects };
}

/**
 * The rows that the formula would have if no value were missing. A simulated trial, which knows when its subjects left,
 * has rows for its events and other outputs too. Those were never meant to hold the response.
 */
function countOffered({ subjectCount, firstRow, omitted, rows, leftAt }: Trial, plan: FormulaPlan): number {
  if (plan.perSubject) {
    return subjectCount - (omitted?.reduce((count, mark) => count + mark, 0) ?? 0);
  }
  const rowsOf = plan.rowsOf ?? (leftAt && plan.response.columns.find((name) => rows.has(name)));
  const values = rowsOf === undefined ? undefined : rows.get(rowsOf)?.values.subarray(0, firstRow[subjectCount]);
  let count = values?.length ?? firstRow[subjectCount];
  for (let row = 0; values && row < values.length; row++) {
    count -= Number(Number.isNaN(values[row]));
  }
  return count;
}

function sourceOf(
  trial: Trial,
  name: string,
  plan: FormulaPlan,
): { name: string; column: Column; perSubject: boolean } {
  const ofRows: Column | undefined = name === 'time' ? { values: trial.time } : trial.rows.get(name);
  const perSubject = plan.perSubject || !ofRows;
  const column = perSubject ? subjectColumn(trial, name) : ofRows;
  const levels = plan.releveled.get(name);
  if (levels) {
    const codes = column.levels?.map((level) => levels.indexOf(level)) ?? [];
    return { name, column: { values: column.values.map((code) => codes[code] ?? Number.NaN), levels }, perSubject };
  }
  if (!column.censored || !plan.belowLimit) {
    return { name, column, perSubject };
  }
  return { name, column: { values: resolveBelowLimit(column, plan.belowLimit) }, perSubject };
}

export function columnOf({ columns }: ColumnSet, name: string): Column {
  const column = columns.get(name);
  if (!column) {
    throw new Error(`the frame has no column '${name}'`);
  }
  return column;
}

/** A variable as numbers. An infinite one, such as the log of 0, fails the fit, as in R. */
export function numbersOf(table: ColumnSet, variable: Variable): Float64Array {
  const { expression, label, scaled } = variable;
  const plain = expression.kind === 'name' ? columnOf(table, expression.name) : undefined;
  const raw = plain && !plain.levels ? plain.values : evaluateOn(table, variable);
  const scaling = scaled && table.scalings.get(scaled.key);
  const values = scaling ? raw.map((value) => (value - scaling.centre) / scaling.spread) : raw;
  if (!Number.isFinite(dot(values, values))) {
    throw new Unfittable(`${label} is not a finite number in every row`);
  }
  return values;
}

/** The largest sum of squared residuals that is no more than the rounding error of a variable. */
export function roundingSquaresOf(table: ColumnSet, { expression, scaled }: Variable): number {
  const read = (name: string): Column => columnOf(table, name);
  const numbers = expression.kind === 'name' ? read(expression.name) : evaluateRounded(expression, read, table.length);
  const scaling = scaled && table.scalings.get(scaled.key);
  return roundingSquares(numbers) / (scaling?.spread ?? 1) ** 2;
}

export function offsetOf(table: ColumnSet, { offsets }: FormulaPlan): Float64Array | undefined {
  if (offsets.length === 0) {
    return undefined;
  }
  return offsets
    .map((offset) => numbersOf(table, offset))
    .reduce((sum, next) => sum.map((value, row) => value + next[row]));
}

/** A variable as numbers, or with all the levels that it could take. */
export function valuesOf(table: ColumnSet, variable: Variable): Column {
  const { expression, kind } = variable;
  const plain = expression.kind === 'name' && kind !== 'number' ? columnOf(table, expression.name) : undefined;
  if (plain?.levels) {
    return plain;
  }
  return { values: numbersOf(table, variable), levels: kind === 'condition' ? CONDITION_LEVELS : undefined };
}

/** A variable's values as a factor of the levels that occur. */
export function toFactor(column: Column): Factor {
  const { codes, count, distinct } = partitionBy(column);
  return { codes, count, levels: distinct.map((value) => column.levels?.[value] ?? numberLabel(value)) };
}

/** Divides the rows into classes that agree on all the variables. */
export function partitionOf(table: ColumnSet, variables: readonly Variable[]): Partition {
  const parts: Partition[] = variables.map((variable) => partitionBy(valuesOf(table, variable)));
  return parts.length > 0 ? parts.reduce(cross) : { codes: new Int32Array(table.length), count: 1 };
}

export function columnsRead(variables: readonly Variable[]): string[] {
  return [...new Set(variables.flatMap(({ columns }) => columns))];
}
