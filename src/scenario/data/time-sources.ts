/** Which columns a file's time comes from, where it has dates or clock times. */

import type { Cells } from '../../formats/table/cells.ts';
import { DATE_ORDERS, type DateOrder, dayOf, isDayCount, type Moment } from './calendar.ts';
import { firstTextRow } from './columns.ts';
import { readEvents } from './records.ts';
import { subjectKey } from './roles.ts';
import type { Selection } from './selection.ts';

export interface TimeRules {
  readonly order?: DateOrder;
  /** Whether the scenario names the date column, which may otherwise have its usual name by chance. */
  readonly dateIsNamed: boolean;
  /** Whether anything in the scenario depends on time. */
  readonly timeMatters: boolean;
  readonly sameSubjects: boolean;
}

type MomentReader = (text: string) => Moment;

export const LEAVE_OUT = "'columns: {date: false}'";

export const isCalendarDate = (text = ''): boolean =>
  !isDayCount(text) && DATE_ORDERS.some((order) => Number.isFinite(dayOf(text, order)));

const passesADay = ({ numbers }: Cells): boolean => numbers.some((hours) => hours > 24);

/** A workbook may hold one date-time twice, shown once as its date and once as its time. */
function checkSameDates({ table, rows }: Selection, time: Cells, date: Cells, momentIn: MomentReader): void {
  const row = rows.find((at) => momentIn(date.textAt(at)).date !== momentIn(time.textAt(at)).date);
  if (row !== undefined) {
    const reason = `${time.name} holds a date of its own, '${time.textAt(row)}', so ${date.name} cannot be the date too`;
    table.fail(row, date, reason);
  }
}

/** Whether one date is after another, in whichever order their parts can be read. */
function isLaterDay(text = '', other = ''): boolean {
  const gaps = DATE_ORDERS.map((order) => dayOf(text, order) - dayOf(other, order)).filter(Number.isFinite);
  return gaps.length > 0 && gaps.every((gap) => gap > 0);
}

/** The first row whose time is below that of its subject's row before, on a later date. Time may restart at 0 or a reset. */
function firstRowAgainstDates(
  { roles, rows }: Selection,
  time: Cells,
  dateAt: (row: number) => string | undefined,
  { sameSubjects }: TimeRules,
): number | undefined {
  const keyAt = (row: number): string =>
    `${subjectKey(roles, row, sameSubjects) ?? row}\n${roles.occasion?.textAt(row)}`;
  const withResets = new Set(Array.from(rows.filter(readEvents(roles).isReset), keyAt));
  const previous = new Map<string, number>();
  return rows.find((row) => {
    const key = keyAt(row);
    const before = previous.get(key) ?? row;
    previous.set(key, row);
    const goesBack = time.numbers[row] > 0 && time.numbers[row] < time.numbers[before];
    return goesBack && !withResets.has(key) && isLaterDay(dateAt(row), dateAt(before));
  });
}

/** Refuses a numeric time that may be the time of day on each date, and not the time elapsed. */
function checkTimeIsElapsed(
  selection: Selection,
  time: Cells,
  date: Cells,
  rules: TimeRules,
  momentIn: MomentReader,
): void {
  const { table, rows } = selection;
  if (!passesADay(time)) {
    table.fail(
      rows.find((row) => date.textAt(row) !== '') as number,
      date,
      `${time.name} never passes 24, so it may be the hour of each ${date.name} or the time elapsed; say 'columns: {date: ${date.name}}' if it is the hour, or ${LEAVE_OUT} to leave the date out`,
    );
  }
  const advice = `write times of day with a colon, as 8:30, or say ${LEAVE_OUT} if it is the time elapsed`;
  const row = firstRowAgainstDates(selection, time, (at) => momentIn(date.textAt(at)).date, rules);
  if (row !== undefined) {
    table.fail(row, time, `${time.name} goes back while ${date.name} advances; ${advice}`);
  }
}

/** The columns that the dates and the clock times come from. Undefined if the time is a plain number. */
export function timeSources(
  selection: Selection,
  rules: TimeRules,
  momentIn: MomentReader,
): { date?: Cells; clock?: Cells } | undefined {
  const { roles, rows } = selection;
  const { time } = roles;
  if (!time && !rules.dateIsNamed && !(roles.id && rules.timeMatters)) {
    return undefined;
  }
  if (roles.date?.hasTwin && !rules.dateIsNamed && time && passesADay(time)) {
    return undefined;
  }
  const date = roles.date && rows.some((row) => roles.date?.textAt(row) !== '') ? roles.date : undefined;
  if (!time) {
    return date && { date };
  }
  if (firstTextRow(time, rows) !== undefined) {
    const some = (test: (moment: Moment) => boolean): boolean =>
      rows.some((row) => Number.isNaN(time.numbers[row]) && test(momentIn(time.textAt(row))));
    if (some((moment) => isCalendarDate(moment.date))) {
      if (date && rules.dateIsNamed) {
        checkSameDates(selection, time, date, momentIn);
      }
      return { date: time };
    }
    if (some((moment) => moment.clock !== undefined)) {
      return { date, clock: time };
    }
  }
  if (!date) {
    return undefined;
  }
  if (rules.dateIsNamed) {
    return date === time ? { date } : { date, clock: time };
  }
  checkTimeIsElapsed(selection, time, date, rules, momentIn);
  return undefined;
}
