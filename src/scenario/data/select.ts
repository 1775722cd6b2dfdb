import { InputError } from '../../errors/input-error.ts';
import { suggest } from '../../errors/suggest.ts';
import { evaluateColumns } from '../../model/expression/compile.ts';
import { evaluateCondition } from '../../model/expression/condition.ts';
import { type Expression, namesIn, partsOf } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import type { Column } from '../../trial/trial.ts';
import type { Role, WrittenData } from '../schema/data.ts';
import type { Site } from '../site.ts';
import type { Cells } from './cells.ts';
import { allRows, checkNumbers, firstTextRow, levelColumn, looksNumeric, numberColumn, type Rows } from './columns.ts';
import { findColumn, findRoles, type Roles, requireColumn } from './roles.ts';
import type { Table } from './table.ts';

/** A table with its defined columns, their roles, and the rows that `where` keeps. */
export interface Selection {
  readonly table: Table;
  readonly roles: Roles;
  readonly rows: Rows;
}

const columnNamed = (name: string, table: Table, roles: Roles): Cells | undefined =>
  (Object.hasOwn(roles, name) && roles[name as Role]) || findColumn(table.columns, name);

/** The columns that an expression reads, by the names that it gives them. */
function inputsOf(expression: Expression, table: Table, roles: Roles): (name: string) => Column {
  const rows = allRows(table);
  const quoted = new Set(partsOf(expression).flatMap((part) => (part.kind === 'text' ? [part.text] : [])));
  const columns = new Map<string, Column>();
  for (const { name, place } of namesIn(expression)) {
    const cells = columnNamed(name, table, roles);
    const names = table.columns.map((column) => column.name);
    if (!cells)
      throw new InputError(`${table.file} has no column '${name}'${suggest(name, names)}; text goes in quotes`, place);
    // Compared with one of its own spellings a column is text, so that `DV != 'BLQ'` can leave those rows out.
    const isText =
      cells.spellings.some((cell) => quoted.has(cell)) ||
      (firstTextRow(cells, rows) !== undefined && !looksNumeric(cells, rows));
    if (!isText) checkNumbers(table, cells, rows);
    columns.set(name, isText ? levelColumn(cells, rows) : numberColumn(cells, rows));
  }
  return (name) => columns.get(name) as Column;
}

function defineColumn(name: string, expression: Expression, table: Table, roles: Roles): Cells {
  const direct = namesIn(expression).flatMap((input) => columnNamed(input.name, table, roles) ?? []);
  const inputs = [...new Set(direct.flatMap((cells) => [cells, ...(cells.inputs ?? [])]))];
  const copied = expression.kind === 'name' && findColumn(table.columns, expression.name);
  if (copied) return { ...copied, name, inputs };
  const numbers = evaluateColumns(expression, inputsOf(expression, table, roles), table.rowCount);
  const textAt = (row: number): string => (Number.isNaN(numbers[row]) ? '' : String(numbers[row]));
  return { name, position: 1, numbers, spellings: [], inputs, textAt };
}

function withHeader(table: Table, names: readonly string[] | undefined, site: Site): Table {
  if (!names) return table;
  if (names.length !== table.columns.length)
    site.fail(`the header has ${names.length} names, but ${table.file} has ${table.columns.length} columns`);
  const repeated = names.findIndex((name, at) => names.indexOf(name) < at);
  if (repeated >= 0) site.at(repeated).fail(`two columns are named '${names[repeated]}'`);
  return { ...table, columns: table.columns.map((cells, at) => ({ ...cells, name: names[at] })) };
}

function unskippedRows(table: Table, name: string | undefined, site: Site): Rows {
  const rows = allRows(table);
  if (name === undefined) return rows;
  const cells = requireColumn(table, name, (reason) => site.fail(reason));
  checkNumbers(table, cells, rows);
  const kept = rows.filter((row) => !cells.numbers[row]);
  if (kept.length === 0) site.fail(`${cells.name} leaves out every row of ${table.file}`);
  return kept;
}

/** A dose row has no DV, and `DV != 'BLQ'` must not cost a subject their doses: only a definite no leaves one out. */
function rowsMeeting(condition: Expression, { table, roles, rows }: Selection): Rows {
  const meets = evaluateCondition(condition, inputsOf(condition, table, roles), table.rowCount);
  const kept = rows.filter((row) => meets[row] === 1);
  const { amount, event, trial, id } = roles;
  if (!amount) return kept;
  const subjectAt = (row: number): string => `${trial?.textAt(row)}\n${id?.textAt(row) ?? row}`;
  const staying = new Set(Array.from(kept, subjectAt));
  const isDoseOrReset = (row: number): boolean => amount.numbers[row] > 0 || (event?.numbers[row] ?? 0) >= 3;
  return rows.filter(
    (row) => meets[row] === 1 || (meets[row] !== 0 && isDoseOrReset(row) && staying.has(subjectAt(row))),
  );
}

export function select(original: Table, written: WrittenData, site: Site): Selection {
  const file = withHeader(original, written.header, site.at('header'));
  let table = file;
  // A role may be given to a defined column, and a definition may use the roles of the file's own.
  const inFile = Object.entries(written.columns ?? {}).filter(
    ([, name]) => !Object.hasOwn(written.define ?? {}, String(name)),
  );
  const fileRoles = findRoles(file, Object.fromEntries(inFile), site.at('columns'));
  for (const [name, , at] of site.at('define').entries(written.define)) {
    if (table.columns.some((column) => column.name === name))
      at.failAtKey(`${table.file} has a column '${name}' already`);
    table = {
      ...table,
      columns: [...table.columns, defineColumn(name, parseExpression(at.source()), table, fileRoles)],
    };
  }
  const roles = findRoles(table, written.columns, site.at('columns'));
  const unskipped = unskippedRows(table, written.skipRows, site.at('skipRows'));
  if (written.where === undefined) return { table, roles, rows: unskipped };
  const rows = rowsMeeting(parseExpression(site.at('where').source()), { table, roles, rows: unskipped });
  if (rows.length === 0) site.at('where').fail(`no row of ${table.file} meets this condition`);
  return { table, roles, rows };
}
