import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { type Cells, isNumber, numberIn } from '../../formats/table/cells.ts';
import type { WrittenData } from '../schema/data.ts';
import { levelColumn, type Rows } from './columns.ts';
import type { RecordKinds } from './records.ts';
import { findColumn, hasEventLayout } from './roles.ts';
import type { Selection } from './selection.ts';
import { isRead, isUsed, namesOf, type Usage } from './usage.ts';

/** A copy of a column in which the rows that `keeps` rejects are missing. */
export function masked(cells: Cells, keeps: (row: number) => boolean, name = cells.name): Cells {
  const numbers = cells.numbers.map((value, row) => (keeps(row) ? value : Number.NaN));
  return { ...cells, name, numbers, textAt: (row) => (keeps(row) ? cells.textAt(row) : '') };
}

/** The columns that hold observations: the one with that role, and those named as a model's observations. */
export function observationColumns({ table, roles }: Selection, usage: Usage): Cells[] {
  const observed = new Set(usage.models.flatMap(({ observations }) => observations.map(({ name }) => name)));
  const isObserved = (cells: Cells): boolean => namesOf(cells, table.columns, usage).some((name) => observed.has(name));
  return table.columns.filter((cells) => cells === roles.observation || isObserved(cells));
}

/** Refuses a CENS that would change nothing, for want of a column to which it applies. */
export function checkCensoring(
  { table, roles, rows }: Selection,
  { value, observes }: RecordKinds,
  observed: readonly Cells[],
  usage: Usage,
): void {
  const cells = roles.censored;
  if (!cells || observed.length > 0 || !hasEventLayout(roles) || isRead(cells, table.columns, usage)) {
    return;
  }
  const row = rows.find((at) => value('censored', at) !== 0 && observes(at));
  if (row !== undefined) {
    table.fail(
      row,
      cells,
      `${cells.name} says that this row is censored, but no column is known to hold the observations; name it with 'columns: {observation: NAME}', or say {censored: false}`,
    );
  }
}

function checkOneKind(selection: Selection, observedRows: Rows, usage: Usage): void {
  const { table, roles } = selection;
  const kinds = roles.observationId ?? findColumn(table.columns, 'CMT');
  if (!kinds || isUsed([...namesOf(kinds, table.columns, usage), 'observationId'], usage)) {
    return;
  }
  const other = observedRows.find((row) => kinds.textAt(row) !== kinds.textAt(observedRows[0]));
  if (other !== undefined) {
    const example = `{${kinds.textAt(observedRows[0])}: y1, ${kinds.textAt(other)}: y2}`;
    const role = roles.observationId ? '' : `'columns: {observationId: ${kinds.name}}' and `;
    table.fail(
      other,
      kinds,
      `${kinds.name} tells several observations apart; name them with ${role}'observationIds: ${example}', or keep one with 'where'`,
    );
  }
}

/** In the long form one column holds several observations. This gives each a column of its own. */
export function splitLongForm(
  selection: Selection,
  observedRows: Rows,
  written: WrittenData['observationIds'],
  site: Site,
  usage: Usage,
): Cells[] {
  const {
    table,
    roles: { observation, observationId: kinds },
  } = selection;
  if (written && !(observation && kinds)) {
    site.failAtKey(`${table.file} needs both a DV and a DVID column for this; name them under 'columns'`);
  }
  if (!observation) {
    return [];
  }
  const present = kinds ? levelColumn(kinds, observedRows).levels : [];
  const namesThemselves = present.length > 0 && !present.some(isNumber);
  if (!kinds || !(written || namesThemselves)) {
    checkOneKind(selection, observedRows, usage);
    return [];
  }
  const nameOf = new Map(written ? [] : present.map((kind) => [kind, kind]));
  for (const [kind, name, at] of site.entries(written)) {
    const spellings = kinds.spellings.filter((cell) => cell === kind || numberIn(cell) === numberIn(kind));
    if (spellings.length === 0) {
      at.failAtKey(`${kinds.name} is never ${kind}${suggest(kind, kinds.spellings)}`);
    }
    if (table.columns.some((cells) => cells.name === name && cells !== observation)) {
      at.fail(`${table.file} has a column '${name}' already`);
    }
    for (const cell of spellings) {
      nameOf.set(cell, name);
    }
  }
  const stray = observedRows.find((row) => !nameOf.has(kinds.textAt(row)));
  if (stray !== undefined) {
    table.fail(
      stray,
      kinds,
      `${kinds.name} is '${kinds.textAt(stray)}', which 'observationIds' does not name; add it there, or leave such rows out with 'where'`,
    );
  }
  return [...new Set(nameOf.values())].map((name) =>
    masked(observation, (row) => nameOf.get(kinds.textAt(row)) === name, name),
  );
}
