import type { Cells } from '../../formats/table/cells.ts';
import { isRecords } from '../../formats/table/table.ts';
import { firstWhere } from '../../numerics/binary-search.ts';
import { distinct } from '../../sim/shape.ts';
import { LEFT_AT, SIDE_SUFFIXES } from '../../trial/records-file.ts';
import { gather } from '../../trial/select.ts';
import type { ColumnShape } from '../../trial/shape.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import { checkErrorCells, checkLookalikes, levelColumn, type Rows } from './columns.ts';
import { constantRows, type RowLayout } from './layout.ts';
import type { Selection } from './selection.ts';
import type { Source } from './sources.ts';
import type { Subjects } from './subjects.ts';
import { listedFirst, type Orders, typedColumn } from './typing.ts';

/** A file's rows, sorted into subjects and laid out as a trial's. */
interface Arranged {
  readonly selection: Selection;
  readonly subjects: Subjects;
  readonly layout: RowLayout;
}

function designColumns({ selection: { table, roles }, subjects }: Arranged, orders: Orders): Map<string, Column> {
  const firstRows = gather(subjects.rows, subjects.first.subarray(0, subjects.count));
  const labels = (cells: Cells | undefined, only: string): Column => {
    if (!cells) {
      return { values: new Float64Array(subjects.count), levels: [only] };
    }
    const rows = constantRows(subjects, cells, false) ?? firstRows;
    const column = levelColumn(cells, rows, listedFirst(orders.get(cells)));
    if (!orders.has(cells)) {
      checkLookalikes(table, cells, subjects.rows, column.levels);
    }
    return column;
  };
  for (const cells of [roles.id, roles.group, roles.trial, roles.occasion]) {
    if (cells) {
      checkErrorCells(table, cells, subjects.rows, orders.get(cells));
    }
  }
  return new Map([
    ['id', subjects.ids],
    ['group', labels(roles.group, 'all')],
    ['trial', labels(roles.trial, '1')],
  ]);
}

function withCensoring(column: Column, { roles }: Selection, rows: Rows): Column {
  const sides = roles.censored?.numbers;
  const censored =
    sides && new Int8Array(rows.length).map((_, at) => (Number.isNaN(column.values[at]) ? 0 : sides[rows[at]] || 0));
  if (!censored?.some(Boolean)) {
    return column;
  }
  return { ...column, censored, limit: roles.limit && gather(roles.limit.numbers, rows) };
}

function recordNumbers({ rows: kept, table: { records } }: Selection, rows: Rows): Int32Array {
  if (records) {
    return rows.map((row) => records.numbers[row]);
  }
  if (kept[kept.length - 1] === kept.length - 1) {
    return rows.map((row) => row + 1);
  }
  return rows.map((row) => firstWhere(0, kept.length, (at) => kept[at] >= row) + 1);
}

/** A source's value in each row and, if it is constant within subjects, for each subject. */
function readSource(
  { cells, typing, observed }: Source,
  { selection, subjects, layout }: Arranged,
): { ofRows: Column; ofSubjects?: Column } {
  const rows = layout.rowsOf.get(cells) ?? layout.rows;
  const constant = constantRows(subjects, cells, observed);
  // Typed together, so that a subject's value and their rows' have the same levels.
  const both = new Int32Array(rows.length + (constant?.length ?? 0));
  both.set(rows);
  both.set(constant ?? [], rows.length);
  const { values, levels } = typedColumn(selection.table, cells, both, typing);
  const part = (at: Rows, from: number): Column => {
    const column = { values: values.subarray(from, from + at.length), levels };
    return observed ? withCensoring(column, selection, at) : column;
  };
  const ofRows = observed ? { ...part(rows, 0), recordNumbers: recordNumbers(selection, rows) } : part(rows, 0);
  return { ofRows, ofSubjects: constant && part(constant, rows.length) };
}

/** Gives a run's variables back the values that they had on the two sides of each dose. */
function attachSides(columns: Map<string, Column>): void {
  for (const [name, column] of columns) {
    const [before, after] = SIDE_SUFFIXES.map((suffix) => columns.get(name + suffix));
    if (before && after) {
      columns.set(name, { ...column, sides: [before, after] });
    }
  }
}

/** The trial without its doses, and what its columns are like. */
export function assemble(
  arranged: Arranged,
  sources: readonly Source[],
  orders: Orders,
): { trial: Trial; columns: ColumnShape[] } {
  const { subjects, layout } = arranged;
  const time = gather(subjects.time, layout.rows);
  const perSubject = designColumns(arranged, orders);
  const perRow = new Map<string, Column>();
  const columns: ColumnShape[] = [];
  for (const [name, { levels }] of perSubject) {
    columns.push({ name, role: 'design', perSubject: true, levels });
  }
  columns.push({ name: 'time', role: 'design', perSubject: false, distinct: distinct(time) });
  if (subjects.occasion) {
    const occasion = { values: gather(subjects.occasion, layout.rows) };
    perRow.set('occasion', occasion);
    columns.push({ name: 'occasion', role: 'design', perSubject: false, distinct: distinct(occasion.values) });
  }
  const designNames = columns.map(({ name }) => name);
  for (const source of sources) {
    const names = source.names.filter((own) => !designNames.includes(own));
    if (names.length === 0) {
      continue;
    }
    const { ofRows, ofSubjects } = readSource(source, arranged);
    const shape = {
      levels: ofRows.levels,
      ordered: source.typing.order !== undefined || source.cells.rankAt !== undefined,
      censored: Boolean(ofRows.censored),
      distinct: ofRows.levels ? undefined : distinct(ofRows.values),
    };
    for (const name of names) {
      perRow.set(name, ofRows);
      if (ofSubjects) {
        perSubject.set(name, ofSubjects);
      }
      columns.push({ name, role: 'data', perSubject: Boolean(ofSubjects), ...shape });
    }
  }
  if (isRecords(arranged.selection.table)) {
    attachSides(perRow);
  }
  const groups = perSubject.get('group')?.levels ?? [];
  const { firstRow } = layout;
  const left = isRecords(arranged.selection.table) ? perSubject.get(LEFT_AT) : undefined;
  const leftAt = left?.values.map((at) => (Number.isNaN(at) ? Infinity : at));
  return {
    trial: { groups, subjectCount: subjects.count, subjects: perSubject, firstRow, time, rows: perRow, leftAt },
    columns,
  };
}
