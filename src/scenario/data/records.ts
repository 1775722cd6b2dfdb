import type { Role } from '../schema/data.ts';
import { checkNumbers } from './columns.ts';
import type { Selection } from './select.ts';

/** What each of a table's rows is, by NONMEM's rules. */
export interface RecordKinds {
  /** A role's number on a row: 0 where it is missing. */
  value(role: Role, row: number): number;
  isDose(row: number): boolean;
  isReset(row: number): boolean;
  /** A row that is there only to give a dose or a reset. */
  onlyDoses(row: number): boolean;
  observes(row: number): boolean;
}

const CODES: Readonly<Partial<Record<Role, readonly number[]>>> = {
  event: [0, 1, 2, 3, 4],
  ignore: [0, 1],
  censored: [-1, 0, 1],
  steadyState: [0, 1],
};

const NUMERIC_ROLES: readonly Role[] = [
  'amount',
  'rate',
  'duration',
  'adm',
  'additional',
  'interval',
  'steadyState',
  'event',
  'ignore',
  'censored',
  'limit',
];

/** `hasValue` tells whether any observation is filled in on a row. */
export function classifyRecords({ table, roles, rows }: Selection, hasValue: (row: number) => boolean): RecordKinds {
  const value = (role: Role, row: number): number => roles[role]?.numbers[row] || 0;
  for (const role of NUMERIC_ROLES) {
    const cells = roles[role];
    if (!cells) continue;
    checkNumbers(table, cells, rows);
    const codes = CODES[role];
    const row = codes && rows.find((at) => !codes.includes(value(role, at)));
    if (row === undefined) continue;
    table.fail(
      row,
      cells,
      `${cells.name} is ${value(role, row)}, but can only be ${codes?.join(', ')}; if the column means something else, say 'columns: {${role}: false}'`,
    );
  }
  const stated = (row: number): number => roles.event?.numbers[row] ?? Number.NaN;
  const isDose = (row: number): boolean =>
    Number.isNaN(stated(row)) ? value('amount', row) !== 0 : stated(row) === 1 || stated(row) === 4;
  const isReset = (row: number): boolean => stated(row) >= 3;
  const observes = (row: number): boolean => value('event', row) === 0 && value('ignore', row) === 0;
  const stray = roles.event && rows.find((row) => value('amount', row) !== 0 && !isDose(row));
  if (stray !== undefined)
    table.fail(
      stray,
      roles.amount,
      `this row has an amount, but its ${roles.event?.name} of ${stated(stray)} says that it is no dose`,
    );
  return {
    value,
    isDose,
    isReset,
    observes,
    onlyDoses: (row) => (isDose(row) || isReset(row)) && !(observes(row) && hasValue(row)),
  };
}
