import { evaluateColumns } from '../../../model/expression/compile.ts';
import { namesIn } from '../../../model/expression/expression.ts';
import { resolveBelowLimit } from '../../../trial/below-limit.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import { gatherColumn } from '../../../trial/select.ts';
import type { Column, Trial } from '../../../trial/trial.ts';
import { Unfittable } from '../estimates.ts';
import type { FormulaPlan, Variable } from '../plan.ts';
import { numberLabel } from '../syntax/deparse.ts';
import { cross, type Partition, partitionBy } from './levels.ts';

/** Columns of one length, with no missing value. */
export interface Table {
  readonly length: number;
  readonly columns: ReadonlyMap<string, Column>;
}

/** The rows of a trial that have every value that a formula needs: R's model frame. */
export interface Frame extends Table {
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

export function selectFrame(trial: Trial, plan: FormulaPlan): Frame {
  const sources = plan.columns.map((name) => sourceOf(trial, name, plan));
  const ofSubjects = sources.filter(({ perSubject }) => perSubject).map(({ column }) => column.values);
  const ofRows = sources.filter(({ perSubject }) => !perSubject).map(({ column }) => column.values);
  const rowsOf = plan.rowsOf === undefined ? undefined : trial.rows.get(plan.rowsOf)?.values;
  const { firstRow, subjectCount, omitted } = trial;
  const subjectOf = new Int32Array(plan.perSubject ? subjectCount : firstRow[subjectCount]);
  const rowOf = new Int32Array(subjectOf.length);
  let length = 0;
  let offered = 0;
  let subjects = 0;
  for (let subject = 0; subject < subjectCount; subject++) {
    if (omitted?.[subject]) continue;
    const first = firstRow[subject];
    const end = plan.perSubject ? first + 1 : firstRow[subject + 1];
    if (!rowsOf) offered += end - first;
    else for (let row = first; row < end; row++) if (!Number.isNaN(rowsOf[row])) offered++;
    if (!isComplete(ofSubjects, subject)) continue;
    const before = length;
    for (let row = first; row < end; row++) {
      if (!isComplete(ofRows, row)) continue;
      subjectOf[length] = subject;
      rowOf[length++] = row;
    }
    if (length > before) subjects++;
  }
  const [subject, row] = [subjectOf.subarray(0, length), rowOf.subarray(0, length)];
  const columns = new Map(
    sources.map(({ name, column, perSubject }) => [name, gatherColumn(column, perSubject ? subject : row)]),
  );
  return { length, columns, subject, row: plan.perSubject ? undefined : row, subjects, rowsLeftOut: offered - length };
}

function sourceOf(
  trial: Trial,
  name: string,
  plan: FormulaPlan,
): { name: string; column: Column; perSubject: boolean } {
  const ofRows: Column | undefined = name === 'time' ? { values: trial.time } : trial.rows.get(name);
  const perSubject = plan.perSubject || !ofRows;
  const column = perSubject ? subjectColumn(trial, name) : ofRows;
  if (!column.censored || !plan.belowLimit) return { name, column, perSubject };
  return { name, column: { values: resolveBelowLimit(column, plan.belowLimit) }, perSubject };
}

function isComplete(columns: readonly Float64Array[], at: number): boolean {
  for (let column = 0; column < columns.length; column++) if (Number.isNaN(columns[column][at])) return false;
  return true;
}

export function columnOf({ columns }: Table, name: string): Column {
  const column = columns.get(name);
  if (!column) throw new Error(`the frame has no column '${name}'`);
  return column;
}

/** A variable as numbers. R would drop a row whose log does not exist, and so bias the fit; here the fit fails. */
export function numbersOf(table: Table, { expression, label }: Variable): Float64Array {
  const plain = expression.kind === 'name' ? columnOf(table, expression.name) : undefined;
  const values =
    plain && !plain.levels ? plain.values : evaluateColumns(expression, (name) => columnOf(table, name), table.length);
  for (let row = 0; row < values.length; row++) {
    if (!Number.isFinite(values[row])) throw new Unfittable(`${label} is not a finite number in every row`);
  }
  return values;
}

/** A variable as numbers, or with all the levels that it could take. */
export function valuesOf(table: Table, variable: Variable): Column {
  const { expression, kind } = variable;
  const plain = expression.kind === 'name' && kind !== 'number' ? columnOf(table, expression.name) : undefined;
  if (plain?.levels) return plain;
  return { values: numbersOf(table, variable), levels: kind === 'condition' ? CONDITION_LEVELS : undefined };
}

/** A variable's values as a factor of the levels that occur. */
export function toFactor(column: Column): Factor {
  const { codes, count, distinct } = partitionBy(column);
  return { codes, count, levels: distinct.map((value) => column.levels?.[value] ?? numberLabel(value)) };
}

/** Rows that agree on all the variables. */
export function partitionOf(table: Table, variables: readonly Variable[]): Partition {
  const parts: Partition[] = variables.map((variable) => partitionBy(valuesOf(table, variable)));
  return parts.length > 0 ? parts.reduce(cross) : { codes: new Int32Array(table.length), count: 1 };
}

export function columnsRead(variables: readonly Variable[]): string[] {
  return [...new Set(variables.flatMap(({ expression }) => namesIn(expression).map(({ name }) => name)))];
}
