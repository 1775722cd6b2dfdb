import type { Cells } from '../../formats/table/cells.ts';
import type { Role } from '../schema/data.ts';
import { checkNumbers } from './columns.ts';
import type { Roles } from './roles.ts';
import type { Selection } from './selection.ts';

/** What each of a table's rows does to its subject, by NONMEM's rules. */
export interface Events {
  /** A role's number on a row: 0 where it is missing. */
  value(role: Role, row: number): number;
  isDose(row: number): boolean;
  isReset(row: number): boolean;
  /** Whether the row empties a compartment, whose number is then minus its route. */
  turnsOff(row: number): boolean;
  /** The `adm` of a dose. */
  route(row: number): number;
}

export interface RecordKinds extends Events {
  /** Whether the zeros on dose rows only fill their cells. */
  readonly hasPlaceholders: boolean;
  /** Whether dose rows hold other values, which are no observations either. */
  readonly dropsSamples: boolean;
  observes(row: number): boolean;
  /** A row that is there only to give a dose or a reset. */
  onlyDoses(row: number): boolean;
}

export const CODES: Readonly<Partial<Record<Role, readonly number[]>>> = {
  event: [0, 1, 2, 3, 4],
  ignore: [0, 1, 100, 101],
  censored: [-1, 0, 1],
  steadyState: [0, 1, 2, 3],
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

/** rxode2's classic EVID of a bolus is 100 × its compartment + 1. This gives that compartment, or 0 for any other code. */
export const classicRoute = (code: number): number =>
  code > 100 && code < 10_000 && code % 100 === 1 ? (code - 1) / 100 : 0;

const RXODE2_EVENTS: Readonly<Record<number, string>> = {
  5: "replaces a compartment's amount; empty the compartment (in Mlxtran, by empty()), and then give a dose",
  6: "multiplies a compartment's amount",
  7: 'is a phantom dose for transit compartments; give a plain dose to a transit chain in the model',
};

function adviceOnCode(role: Role, code: number): string {
  if (role === 'event' && RXODE2_EVENTS[code]) {
    return `which is not supported: in rxode2 it ${RXODE2_EVENTS[code]}`;
  }
  if (role === 'event' && code > 100 && Number.isInteger(code)) {
    return "but of rxode2's classic codes only a bolus (101, 201, …) is supported; give EVID 1, with ADM, RATE and SS";
  }
  return `but can only be ${CODES[role]?.join(', ')}; if the column means something else, say 'columns: {${role}: false}'`;
}

export function readEvents(roles: Roles): Events {
  const value = (role: Role, row: number): number => roles[role]?.numbers[row] || 0;
  const stated = (row: number): number => roles.event?.numbers[row] ?? Number.NaN;
  // Files that repeat a dose's SS, RATE and II on its samples are common, and those rows are no infusions.
  const infusesForEver = (row: number): boolean =>
    value('steadyState', row) > 0 && value('rate', row) !== 0 && value('interval', row) === 0;
  const isDose = (row: number): boolean => {
    const code = stated(row);
    if (Number.isNaN(code)) {
      return value('amount', row) !== 0 || infusesForEver(row);
    }
    return code === 1 || code === 4 || classicRoute(code) > 0;
  };
  const isReset = (row: number): boolean => stated(row) === 3 || stated(row) === 4;
  return {
    value,
    isDose,
    isReset,
    turnsOff: (row) => value('adm', row) < 0 && !isDose(row) && !isReset(row),
    route: (row) => classicRoute(stated(row)) || value('adm', row) || 1,
  };
}

/** Refuses text, unknown codes, and rows that say two things at once. In Monolix, EVID 0 or 2 overrules an amount. */
export function checkEvents(
  { table, roles, rows }: Selection,
  { value, isDose, isReset }: Events,
  isMonolix: boolean,
): void {
  for (const role of NUMERIC_ROLES) {
    const cells = roles[role];
    if (!cells) {
      continue;
    }
    // Infinite limits are how nlmixr2 says that there is none.
    const finite = role === 'limit' ? rows.filter((row) => !/^[+-]?inf$/i.test(cells.textAt(row))) : rows;
    checkNumbers(table, cells, finite, role);
    const codes = CODES[role];
    const isKnown = (code: number): boolean => codes?.includes(code) || (role === 'event' && classicRoute(code) > 0);
    const row = codes && rows.find((at) => !isKnown(value(role, at)));
    if (row !== undefined) {
      table.fail(row, cells, `${cells.name} is ${value(role, row)}, ${adviceOnCode(role, value(role, row))}`);
    }
  }
  const isOverruled = (row: number): boolean => isMonolix && !isReset(row);
  const stray = roles.event && rows.find((row) => value('amount', row) !== 0 && !isDose(row) && !isOverruled(row));
  if (stray !== undefined) {
    const code = `${roles.event?.name} of ${value('event', stray)}`;
    table.fail(stray, roles.amount, `this row has an amount, but its ${code} says that it is no dose`);
  }
  const hidden = roles.ignore && rows.find((row) => value('ignore', row) >= 100 && (isDose(row) || isReset(row)));
  if (hidden !== undefined) {
    table.fail(
      hidden,
      roles.ignore,
      `${roles.ignore?.name} is ${value('ignore', hidden)} on a dose or a reset, which NONMEM then leaves out of a fit and rxode2 does not; make it 1, or leave the row out with 'where'`,
    );
  }
}

/**
 * A dose row with no EVID or MDV is a sample too, unless the `observed` columns hold nothing but 0 on all such rows.
 * `doseRows` may say instead that it is one even then, or that it never is.
 */
export function classifyRecords(
  { roles, rows }: Selection,
  events: Events,
  observed: readonly Cells[],
  doseRows: 'always' | 'unlessZero' | 'never',
): RecordKinds {
  const { value, isDose, isReset } = events;
  const isUnmarkedDose = (row: number): boolean =>
    isDose(row) && !roles.event?.textAt(row) && !roles.ignore?.textAt(row);
  const hasValue = (row: number): boolean => observed.some((cells) => cells.textAt(row) !== '');
  const filled =
    doseRows === 'always' || !roles.amount ? [] : [...rows.filter((row) => isUnmarkedDose(row) && hasValue(row))];
  const isZeroOnDoses = (cells: Cells): boolean =>
    filled.every((row) => cells.numbers[row] === 0 || cells.textAt(row) === '');
  const hasPlaceholders = filled.length > 0 && observed.every(isZeroOnDoses);
  const observes = (row: number): boolean =>
    value('event', row) === 0 &&
    value('ignore', row) === 0 &&
    !(doseRows === 'never' ? isDose(row) : hasPlaceholders && isUnmarkedDose(row));
  return {
    ...events,
    hasPlaceholders,
    dropsSamples: doseRows === 'never' && !observed.every(isZeroOnDoses),
    observes,
    onlyDoses: (row) => (isDose(row) || isReset(row)) && !(observes(row) && hasValue(row)),
  };
}
