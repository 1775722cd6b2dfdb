import { type Cells, changed } from '../../formats/table/cells.ts';
import type { DataTable } from '../../formats/table/table.ts';
import { DATE_ORDERS, DAY, type DateOrder, dayOf, HOUR, isDayCount, type Moment, splitMoment } from './calendar.ts';
import type { Rows } from './columns.ts';
import { computedCells } from './computed.ts';
import { subjectKey } from './roles.ts';
import type { Selection } from './selection.ts';
import { LEAVE_OUT, type TimeRules, timeSources } from './time-sources.ts';

/** A time column that was worked out from dates or clock times. */
export interface Elapsed extends Cells {
  /** False for clock times alone, which cannot show that midnight has passed. */
  readonly dated: boolean;
  /** The column as the file has it, if there is one. */
  readonly written: Cells | undefined;
  /** Why a row has no time. Such a row is refused only if `where` keeps it. */
  readonly faults: ReadonlyMap<number, Fault>;
  /** The same times, from each subject's earliest of these rows. */
  countedIn(rows: Rows): Elapsed;
}

interface Fault {
  readonly cells: Cells;
  readonly reason: string;
}

/** Gives a row's share of its moment, in milliseconds, or why that cannot be told. */
type Reader = (row: number) => number | Fault;

export const isElapsed = (cells: Cells | undefined): cells is Elapsed => cells !== undefined && 'faults' in cells;

const ORDER_BY_NAME: Readonly<Record<string, DateOrder>> = { DAT1: 'dmy', DAT2: 'ymd', DAT3: 'ydm' };

const MOST_REMEMBERED = 20_000;

/** Dates and clock times repeat, and are parsed once. Date-times do not, so only so many are kept. */
function remembering<Value>(read: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  return (text) => {
    const value = known.get(text) ?? read(text);
    if (known.size < MOST_REMEMBERED) {
      known.set(text, value);
    }
    return value;
  };
}

/** The order that reads the most dates. It is refused if another reads as many, and differently. */
function inferOrder(table: DataTable, cells: Cells, firstRowOf: ReadonlyMap<string, number>): DateOrder | undefined {
  const open = [...firstRowOf.keys()].filter((text) => Number.isNaN(dayOf(text)));
  const readings = DATE_ORDERS.map((order) => {
    const days = open.map((text) => (/^\d{4}-\d\d-\d\d$/.test(text) ? Number.NaN : dayOf(text, order)));
    return { order, days, count: days.filter(Number.isFinite).length };
  });
  const most = Math.max(...readings.map(({ count }) => count));
  if (most === 0) {
    return undefined;
  }
  const best = readings.filter(({ count }) => count === most);
  const doubtful = open.find((_, at) => best.some(({ days }) => !Object.is(days[at], best[0].days[at])));
  if (doubtful === undefined) {
    return best[0].order;
  }
  return table.fail(
    firstRowOf.get(doubtful) as number,
    cells,
    `the order of day, month and year in '${doubtful}' is unclear; say ${best.map(({ order }) => `'dates: ${order}'`).join(' or ')}`,
  );
}

/** Gives a date's day. Counts of days and dates of the calendar have different origins, so they cannot be mixed. */
function dayReader(
  { table, rows }: Selection,
  cells: Cells,
  dateAt: (row: number) => string | undefined,
  stated: DateOrder | undefined,
): { order?: DateOrder; dayIn: (text: string) => number } {
  const firstRowOf = new Map<string, number>();
  for (const row of rows) {
    const text = dateAt(row);
    if (text && !firstRowOf.has(text)) {
      firstRowOf.set(text, row);
    }
  }
  const given = stated ?? ORDER_BY_NAME[cells.name.toUpperCase()];
  const order = given ?? inferOrder(table, cells, firstRowOf);
  // A date such as 2021-04-03 is ISO's, unless ydm is stated and every date bears that out.
  const overridesIso =
    given && [...firstRowOf.keys()].every((text) => !Number.isNaN(dayOf(text, given)) || Number.isNaN(dayOf(text)));
  const dayIn = remembering((text) => (overridesIso || Number.isNaN(dayOf(text)) ? dayOf(text, order) : dayOf(text)));
  const dates = [...firstRowOf.keys()].filter((text) => !Number.isNaN(dayIn(text)));
  const odd = dates.find((text) => isDayCount(text) !== isDayCount(dates[0]));
  if (odd !== undefined) {
    const reason = `${cells.name} has both '${dates[0]}' and '${odd}'; give every row a date, or every row a day's number`;
    table.fail(firstRowOf.get(odd) as number, cells, reason);
  }
  return { order, dayIn };
}

/** A clock time that has no zone could be in any of those that the others name. */
function checkZones({ table, rows }: Selection, cells: Cells, momentAt: (row: number) => Moment): void {
  const zoned = rows.find((row) => Boolean(momentAt(row).clock?.offset));
  if (zoned === undefined) {
    return;
  }
  const bare = rows.find((row) => cells.textAt(row) !== '' && momentAt(row).clock?.offset === undefined);
  if (bare !== undefined) {
    table.fail(bare, cells, `'${cells.textAt(bare)}' has no time zone, but '${cells.textAt(zoned)}' has one`);
  }
}

/** Reads the time from a row's midnight, in UTC. A plain number is in hours. */
function clockReader(cells: Cells, date: Cells | undefined, momentAt: (row: number) => Moment): Reader {
  const hasColons = cells.spellings.some((cell) => cell.includes(':'));
  return (row) => {
    const [text, hours] = [cells.textAt(row), cells.numbers[row]];
    const fault = (reason: string): Fault => ({ cells, reason: `'${text}' in the column ${cells.name} ${reason}` });
    if (text === '') {
      return { cells, reason: `this row has no time (the column ${cells.name})` };
    }
    const { milliseconds = Math.round(hours * HOUR * 1000) / 1000, offset = 0 } = momentAt(row).clock ?? {};
    if (Number.isNaN(milliseconds)) {
      return fault('is no clock time, such as 8:30 or 8:30 PM');
    }
    if (hasColons && !Number.isNaN(hours) && /[.,](?!00)[0-5]\d$/.test(text)) {
      return fault('may be hours and minutes, or a decimal; write it with a colon, like the others');
    }
    if (date && (milliseconds < 0 || milliseconds > DAY)) {
      return fault(`is no time of day; if it is the time elapsed, leave ${date.name} out with ${LEAVE_OUT}`);
    }
    return milliseconds - offset;
  };
}

/** Reads a row's date and, if it is `alone` with no column of clock times, the time that is written with it. */
function dateReader(
  selection: Selection,
  cells: Cells,
  momentAt: (row: number) => Moment,
  alone: boolean,
  stated?: DateOrder,
): Reader {
  const { order, dayIn } = dayReader(selection, cells, (row) => momentAt(row).date, stated);
  return (row) => {
    const text = cells.textAt(row);
    if (text === '') {
      return { cells, reason: `this row has no date (the column ${cells.name})` };
    }
    const { date = '', clock } = momentAt(row);
    const day = dayIn(date);
    if (!Number.isNaN(day)) {
      return day * DAY + (alone && clock ? clock.milliseconds - (clock.offset ?? 0) : 0);
    }
    const kind = order ? `date in the order ${order}` : 'date with a day, a month and a year, such as 2021-03-04';
    return { cells, reason: `'${text}' in the column ${cells.name} is no ${kind}` };
  };
}

/** The hours since each subject's earliest row, if the file gives dates or clock times. */
export function elapsedTime(selection: Selection, rules: TimeRules): Elapsed | undefined {
  const { table, roles, rows } = selection;
  const momentIn = remembering(splitMoment);
  const sources = timeSources(selection, rules, momentIn);
  if (!sources) {
    return undefined;
  }
  const { date, clock } = sources;
  const momentsOf = (cells: Cells) => (row: number) => momentIn(cells.textAt(row));
  const timed = (clock ?? date) as Cells;
  checkZones(selection, timed, momentsOf(timed));
  const readers = [
    ...(date ? [dateReader(selection, date, momentsOf(date), !clock, rules.order)] : []),
    ...(clock ? [clockReader(clock, date, momentsOf(clock))] : []),
  ];
  const moments = new Float64Array(table.rowCount).fill(Number.NaN);
  const faults = new Map<number, Fault>();
  for (const row of rows) {
    const parts = readers.map((read) => read(row));
    const fault = parts.find((part) => typeof part !== 'number');
    if (fault) {
      faults.set(row, fault);
    } else {
      moments[row] = (parts as number[]).reduce((sum, part) => sum + part);
    }
  }
  const keyAt = (row: number): string => subjectKey(roles, row, rules.sameSubjects) ?? String(row);
  const countedIn = (kept: Rows): Elapsed => {
    const earliest = new Map<string, number>();
    for (const row of kept) {
      const key = keyAt(row);
      if (moments[row] < (earliest.get(key) ?? Infinity)) {
        earliest.set(key, moments[row]);
      }
    }
    const numbers = moments.map((moment, row) => (moment - (earliest.get(keyAt(row)) ?? moment)) / HOUR);
    const column = computedCells(roles.time?.name ?? 'time', numbers);
    return { ...column, position: timed.position, written: roles.time, dated: Boolean(date), faults, countedIn };
  };
  return countedIn(rows);
}

/** A column of lengths of time, with those written as `12:00` in hours, as NM-TRAN reads II. */
export function withClockLengths(cells: Cells): Cells {
  if (!cells.spellings.some((text) => text.includes(':'))) {
    return cells;
  }
  const hoursIn = (text: string): number =>
    /^[\d:]+$/.test(text) ? (splitMoment(text).clock?.milliseconds ?? Number.NaN) / HOUR : Number.NaN;
  const numbers = cells.numbers.map((value, row) => (Number.isNaN(value) ? hoursIn(cells.textAt(row)) : value));
  return changed(cells, { numbers });
}

export function checkElapsed(table: DataTable, { faults }: Elapsed, rows: Rows, advice: string): void {
  const row = rows.find((at) => faults.has(at));
  if (row !== undefined) {
    const { cells, reason } = faults.get(row) as Fault;
    table.fail(row, cells, `${reason}; correct it, or ${advice}`);
  }
}
