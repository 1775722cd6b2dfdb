/** Columns that NONMEM, Monolix or rxode2 would act on, but that have no role here. None may be passed over in silence. */

import type { Cells } from '../../formats/table/cells.ts';
import { isRecords } from '../../formats/table/table.ts';
import type { Role, WrittenData } from '../schema/data.ts';
import { CODES, classicRoute, type Events, type RecordKinds } from './records.ts';
import { findColumn, hasEventLayout } from './roles.ts';
import type { Selection } from './selection.ts';
import { isRead, type Usage } from './usage.ts';

/** NONMEM's data items that change what a row is, with the values at which they do nothing, and all they can have. */
const UNSUPPORTED: readonly { names: RegExp; idle: readonly number[]; codes?: readonly number[]; meaning: string }[] = [
  { names: /^CONT$/i, idle: [0], codes: [0, 1], meaning: 'continues a record on the next row' },
  { names: /^RAW_$/i, idle: [0], meaning: 'makes a row a template for averages of the data' },
  { names: /^MRG_$/i, idle: [0], meaning: 'makes a row a request for an expectation' },
  { names: /^RPT_$/i, idle: [0], meaning: 'goes through rows again' },
  { names: /^REPL_$/i, idle: [1], meaning: 'copies a subject' },
  { names: /^XVID[1-5]$/i, idle: [-1, 0], meaning: 'makes several events of one row' },
];

/** NONMEM's second name for the id, and the names of Monolix's column types, in capitals and without separators. */
const OTHER_NAMES: Readonly<Partial<Record<Role, readonly string[]>>> = {
  id: ['L1'],
  observationId: ['OBSERVATIONID', 'OBSID'],
  rate: ['INFUSIONRATE'],
  duration: ['INFUSIONDURATION', 'INFUSIONTIME'],
  adm: ['ADMINISTRATIONID', 'ADMID'],
  additional: ['ADDITIONALDOSES', 'ADDITIONALDOSE'],
  steadyState: ['STEADYSTATE'],
  event: ['EVENTID'],
  ignore: ['IGNOREDOBSERVATION'],
  censored: ['CENSORING', 'CENSORED'],
};

/** A column with more values than this numbers the samples, and not their kinds. */
const MOST_OBSERVATION_IDS = 50;

/** In a plain table CMT may be the thickness of a retina, and in a run's records any name may be a covariate's. */
const followsConventions = ({ table, roles }: Selection): boolean => hasEventLayout(roles) && !isRecords(table);

const bareName = ({ name }: Cells): string => name.toUpperCase().replace(/[\s_.-]/g, '');
const dropAdvice = ({ name }: Cells): string => `if it means nothing here, say 'drop: [${name}]'`;

/** Refuses a column with no role and no use, if its name and values say that another program would act on it. */
export function checkReserved(selection: Selection, kinds: RecordKinds, written: WrittenData, usage: Usage): void {
  const { table, roles, rows } = selection;
  if (!followsConventions(selection)) {
    return;
  }
  const taken = Object.values(roles);
  for (const cells of table.columns) {
    if (taken.includes(cells) || cells.inputs || isRead(cells, table.columns, usage)) {
      continue;
    }
    const refuse = (idle: readonly number[], reason: string): void => {
      const row = rows.find((at) => !Number.isNaN(cells.numbers[at]) && !idle.includes(cells.numbers[at]));
      if (row !== undefined) {
        table.fail(row, cells, reason);
      }
    };
    const item = UNSUPPORTED.find(({ names }) => names.test(cells.name));
    const holdsOnly = (codes?: readonly number[]): boolean =>
      !codes || rows.every((row) => codes.includes(cells.numbers[row] || 0));
    if (item && holdsOnly(item.codes)) {
      refuse(item.idle, `in NONMEM, ${cells.name} ${item.meaning}, which is not supported; ${dropAdvice(cells)}`);
    }
    const role = (Object.keys(OTHER_NAMES) as Role[]).find((key) => OTHER_NAMES[key]?.includes(bareName(cells)));
    const isSerial = role === 'observationId' && cells.spellings.length > MOST_OBSERVATION_IDS;
    if (role && !roles[role] && written.columns?.[role] === undefined && holdsOnly(CODES[role]) && !isSerial) {
      refuse(
        role === 'adm' || role === 'observationId' ? [0, 1] : [0],
        `${cells.name} may have the role '${role}'; say 'columns: {${role}: ${cells.name}}' if so, or {${role}: false} if not`,
      );
    }
    if (bareName(cells) === 'IGNOREDLINE' && written.skipRows === undefined) {
      refuse(
        [0],
        `in Monolix, ${cells.name} leaves this row out; say 'skipRows: ${cells.name}' or, ${dropAdvice(cells)}`,
      );
    }
    if (bareName(cells) === 'L2' && usage.models.length > 0) {
      checkLevelTwo(selection, kinds, cells);
    }
  }
}

function checkLevelTwo({ table, roles, rows }: Selection, { observes, onlyDoses }: RecordKinds, cells: Cells): void {
  if (!rows.every((row) => Number.isInteger(cells.numbers[row] || 0))) {
    return;
  }
  const observed = rows.filter((row) => observes(row) && !onlyDoses(row));
  const alike = (column: Cells | undefined, at: number): boolean =>
    column?.textAt(observed[at]) === column?.textAt(observed[at - 1]);
  const shared = observed.find(
    (row, at) => at > 0 && cells.numbers[row] > 0 && alike(cells, at) && alike(roles.id, at),
  );
  if (shared !== undefined) {
    table.fail(
      shared,
      cells,
      `in NONMEM, observations with one ${cells.name} share their residual errors, but here each has its own; to fit them so, say 'drop: [${cells.name}]'`,
    );
  }
}

/** CMT numbers the compartments of another program's model, so it is a route only if the scenario says so. */
export function checkCompartments(
  selection: Selection,
  { isDose, value }: Events,
  written: WrittenData,
  { models }: Usage,
): void {
  const { table, roles, rows } = selection;
  const cells = findColumn(table.columns, 'CMT');
  if (!cells || !followsConventions(selection)) {
    return;
  }
  const off = rows.find((row) => cells.numbers[row] < 0 || /^-\p{L}/u.test(cells.textAt(row)));
  if (off !== undefined) {
    table.fail(off, cells, `a negative ${cells.name} turns a compartment off, which is not supported`);
  }
  if (roles.adm || written.columns?.adm === false) {
    return;
  }
  const doses = rows.filter((row) => isDose(row) && !classicRoute(value('event', row)));
  // An empty CMT, or 0, is the default compartment.
  const targetAt = (row: number): string =>
    Number.isNaN(cells.numbers[row]) ? cells.textAt(row) || '1' : String(cells.numbers[row] || 1);
  const advice = `say 'columns: {adm: ${cells.name}}' if it numbers the routes, or {adm: false} to give every dose by adm 1`;
  const other = doses.find((row) => targetAt(row) !== targetAt(doses[0]));
  if (other !== undefined) {
    table.fail(other, cells, `doses go to more than one ${cells.name}; ${advice}`);
  }
  const hasChoice = models.some(({ routes }) => new Set(routes.map(({ adm }) => adm)).size > 1);
  if (hasChoice && doses.length > 0 && targetAt(doses[0]) !== '1') {
    const reason = `the doses go to ${cells.name} ${targetAt(doses[0])}, and the model has several routes; ${advice}`;
    table.fail(doses[0], cells, reason);
  }
}
