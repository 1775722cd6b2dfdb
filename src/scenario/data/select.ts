import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Cells } from '../../formats/table/cells.ts';
import type { DataTable } from '../../formats/table/table.ts';
import { evaluateCondition } from '../../model/expression/condition.ts';
import { type Expression, namesIn, partsOf } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { evaluateRounded } from '../../model/expression/rounded.ts';
import { withoutRounding } from '../../numerics/rounding.ts';
import type { Column } from '../../trial/trial.ts';
import type { Role, WrittenData } from '../schema/data.ts';
import {
  allRows,
  checkErrorCells,
  checkNumbers,
  firstTextRow,
  levelColumn,
  looksNumeric,
  numberColumn,
  type Rows,
} from './columns.ts';
import { computedCells } from './computed.ts';
import { type Elapsed, elapsedTime, isElapsed, withClockLengths } from './elapsed.ts';
import { readEvents } from './records.ts';
import { findColumn, findRoles, type Roles, requireColumn, subjectKey } from './roles.ts';
import type { Selection } from './selection.ts';
import type { TimeRules } from './time-sources.ts';

const columnNamed = (name: string, table: DataTable, roles: Roles): Cells | undefined =>
  (Object.hasOwn(roles, name) && roles[name as Role]) || findColumn(table.columns, name);

/** The columns that an expression reads, by the names that it gives them. */
function inputsOf(expression: Expression, table: DataTable, roles: Roles): (name: string) => Column {
  const rows = allRows(table);
  const quoted = partsOf(expression).flatMap((part) => (part.kind === 'text' ? [part.text] : []));
  const isQuoted = (cells: Cells): boolean =>
    quoted.length > 0 && rows.some((row) => cells.textAt(row) !== '' && quoted.includes(cells.textAt(row)));
  const columns = new Map<string, Column>();
  for (const { name, place } of namesIn(expression)) {
    const found = columnNamed(name, table, roles);
    const cells = isElapsed(found) && found.written && isQuoted(found.written) ? found.written : found;
    if (!cells) {
      throw new InputError(
        `${table.file} has no column '${name}'${suggest(name, table.columns)}; text goes in quotes`,
        place,
      );
    }
    // Compared with one of its own spellings a column is text, so that `DV != 'BLQ'` can leave those rows out.
    const isText = isQuoted(cells) || (firstTextRow(cells, rows) !== undefined && !looksNumeric(cells, rows));
    if (isText) {
      checkErrorCells(table, cells, rows, quoted);
    } else {
      checkNumbers(table, cells, rows);
    }
    columns.set(name, isText ? levelColumn(cells, rows) : numberColumn(cells, rows));
  }
  return (name) => columns.get(name) as Column;
}

function defineColumn(name: string, expression: Expression, table: DataTable, roles: Roles): Cells {
  const direct = namesIn(expression).flatMap((input) => columnNamed(input.name, table, roles) ?? []);
  const inputs = [...new Set(direct.flatMap((cells) => [cells, ...(cells.inputs ?? [])]))];
  const copied = expression.kind === 'name' && findColumn(table.columns, expression.name);
  if (copied) {
    return { ...copied, name, inputs };
  }
  const columnOf = inputsOf(expression, table, roles);
  const read = namesIn(expression).map((input) => columnOf(input.name).values);
  const { values, rounding } = evaluateRounded(expression, columnOf, table.rowCount);
  const numbers = values.map((value, row) =>
    read.some((input) => Number.isNaN(input[row])) ? Number.NaN : withoutRounding(value, rounding[row]),
  );
  return { ...computedCells(name, numbers), inputs };
}

function without(table: DataTable, names: readonly string[] = [], site: Site): DataTable {
  const dropped = names.map((name, at) => requireColumn(table, name, (reason) => site.at(at).fail(reason)));
  return { ...table, columns: table.columns.filter((cells) => !dropped.includes(cells)) };
}

function unskippedRows(table: DataTable, name: string | undefined, site: Site): Rows {
  const rows = allRows(table);
  if (name === undefined) {
    return rows;
  }
  const cells = requireColumn(table, name, (reason) => site.fail(reason));
  checkNumbers(table, cells, rows);
  const kept = rows.filter((row) => !cells.numbers[row]);
  if (kept.length === 0) {
    site.fail(`${cells.name} leaves out every row of ${table.file}`);
  }
  return kept;
}

/** A dose row has no DV, and `DV != 'BLQ'` must not cost a subject their doses: only a definite no leaves one out. */
function rowsMeeting(condition: Expression, { table, roles, rows }: Selection): Rows {
  const meets = evaluateCondition(condition, inputsOf(condition, table, roles), table.rowCount);
  const kept = rows.filter((row) => meets[row] === 1);
  if (!roles.amount && !roles.event) {
    return kept;
  }
  const subjectAt = (row: number): string => subjectKey(roles, row, false) ?? String(row);
  const staying = new Set(Array.from(kept, subjectAt));
  const { isDose, isReset, value } = readEvents(roles);
  // An event with an unknown code stays too, to be refused.
  const isDoseOrReset = (row: number): boolean => isDose(row) || isReset(row) || value('event', row) > 4;
  return rows.filter(
    (row) => meets[row] === 1 || (meets[row] !== 0 && isDoseOrReset(row) && staying.has(subjectAt(row))),
  );
}

/** The hours elapsed take the place of the column that they come from, for all that reads it. */
function withTime(selection: Selection, time: Elapsed | undefined): Selection {
  if (!time) {
    return selection;
  }
  const { table, roles, rows } = selection;
  const columns = table.columns.map((cells) => (cells === roles.time ? time : cells));
  return { table: { ...table, columns }, roles: { ...roles, time }, rows };
}

function withIntervalsInHours(table: DataTable, { interval }: Roles): DataTable {
  return { ...table, columns: table.columns.map((cells) => (cells === interval ? withClockLengths(cells) : cells)) };
}

function withDefinitions(file: Selection, written: WrittenData, site: Site): Selection {
  let { table } = file;
  for (const [name, , at] of site.at('define').entries(written.define)) {
    if (table.columns.some((column) => column.name === name)) {
      at.failAtKey(`${table.file} has a column '${name}' already`);
    }
    const defined = defineColumn(name, parseExpression(at.source()), table, file.roles);
    table = { ...table, columns: [...table.columns, defined] };
  }
  const roles = findRoles(table, written.columns, site.at('columns'));
  return { table, roles: isElapsed(file.roles.time) ? { ...roles, time: file.roles.time } : roles, rows: file.rows };
}

/** Whether a column that the elapsed time depends on is a defined one. If none is, definitions can use that time. */
function definesTime({ columns = {}, define = {} }: WrittenData): boolean {
  return (['id', 'trial', 'group', 'time', 'date'] as const).some((role) =>
    Object.keys(define).some((name) => name === columns[role] || (!columns[role] && name.toLowerCase() === role)),
  );
}

export function select(
  original: DataTable,
  written: WrittenData,
  site: Site,
  scenario: Pick<TimeRules, 'timeMatters' | 'sameSubjects'>,
): Selection {
  const undropped = without(original, written.drop, site.at('drop'));
  // A role may be given to a defined column, and a definition may use the roles of the file's own.
  const inFile = Object.entries(written.columns ?? {}).filter(
    ([, name]) => !Object.hasOwn(written.define ?? {}, String(name)),
  );
  const rolesIn = (within: DataTable): Roles => findRoles(within, Object.fromEntries(inFile), site.at('columns'));
  const table = withIntervalsInHours(undropped, rolesIn(undropped));
  const roles = rolesIn(table);
  const skipsByDefinition = Object.hasOwn(written.define ?? {}, written.skipRows ?? '');
  const unskipped = (within: DataTable): Rows => unskippedRows(within, written.skipRows, site.at('skipRows'));
  const file = { table, roles, rows: skipsByDefinition ? allRows(table) : unskipped(table) };
  const timeFirst = !definesTime(written);
  const untimed = timeFirst ? file : withDefinitions(file, written, site);
  const complete = (time: Elapsed | undefined): Selection =>
    timeFirst ? withDefinitions(withTime(file, time), written, site) : withTime(untimed, time);
  const rules = { ...scenario, order: written.dates, dateIsNamed: typeof written.columns?.date === 'string' };
  const time = elapsedTime(untimed, rules);
  if (written.dates && !time?.dated) {
    site.at('dates').failAtKey(`no time in ${table.file} is taken from a date`);
  }
  const whole = complete(time);
  const rows = skipsByDefinition ? unskipped(whole.table) : whole.rows;
  if (written.where === undefined) {
    return { ...whole, rows };
  }
  const condition = parseExpression(site.at('where').source());
  const kept = rowsMeeting(condition, { ...whole, rows });
  if (kept.length === 0) {
    site.at('where').fail(`no row of ${table.file} meets this condition`);
  }
  // Rows that are left out do not start the clock, unless it is by that clock that they are chosen.
  const read = namesIn(condition).map(({ name }) => columnNamed(name, whole.table, whole.roles));
  const keepsOrigin = !time || read.some((cells) => cells === time || cells?.inputs?.includes(time));
  return { ...(keepsOrigin ? whole : complete(time.countedIn(kept))), rows: kept };
}
