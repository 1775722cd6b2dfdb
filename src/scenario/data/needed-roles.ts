import type { Site } from '../../errors/site.ts';
import { observedNodes } from '../../estimate/nonlinear/likelihood/observed-nodes.ts';
import { type Cells, isNumber } from '../../formats/table/cells.ts';
import { leavesOf } from '../../model/ir/dependence.ts';
import type { Model } from '../../model/ir/model.ts';
import type { WrittenData } from '../schema/data.ts';
import { splitMoment } from './calendar.ts';
import { isElapsed } from './elapsed.ts';
import { constantRows } from './layout.ts';
import type { RecordKinds } from './records.ts';
import type { Selection } from './selection.ts';
import type { Subjects } from './subjects.ts';
import { isCalendarDate } from './time-sources.ts';
import { isRead, type Usage } from './usage.ts';

export function dependsOnTime(model: Model): boolean {
  const isProcess = (observation: Model['observations'][number]): boolean =>
    observation.type === 'event' || (observation.type === 'categorical' && Boolean(observation.markov?.continuousTime));
  if (model.observations.some(isProcess)) {
    return true;
  }
  return leavesOf(model.graph, observedNodes(model)).some(({ kind }) => kind === 'time' || kind === 'state');
}

const HHMM = /^([01]\d|2[0-4])[0-5]\d$/;

/** Refuses times such as 0800 and 0930, which as numbers would be 130 apart. */
function checkNoBareClockTimes({ table, roles: { time }, rows }: Selection): void {
  if (!time?.spellings.every((text) => HHMM.test(text))) {
    return;
  }
  const row = rows.find((at) => /^0[1-9]/.test(time.textAt(at)));
  if (row !== undefined) {
    table.fail(
      row,
      time,
      `'${time.textAt(row)}' in the column ${time.name} may be a time of day; if so write it with a colon, as 8:30, and if it is a number, say 'columns: {time: ${time.name}}'`,
    );
  }
}

/** As in DAY, STUDY_DAY, VISITDATE and CDISC's PCDY. */
const NAMES_A_DAY = /day|date|^dat\d$|d[ty]$/i;

/** Refuses clock times alone, or a date alone, while a column with no role may hold the rest of the time. */
export function checkTimeIsWhole(
  selection: Selection,
  subjects: Subjects,
  { columns = {} }: WrittenData,
  site: Site,
  usage: Usage,
): void {
  const { table, roles, rows } = selection;
  const { time, date } = roles;
  if (!isElapsed(time) && columns.time === undefined) {
    checkNoBareClockTimes(selection);
  }
  if (!isElapsed(time) || columns.date !== undefined) {
    return;
  }
  const taken = Object.values(roles);
  const isUnclaimed = (cells: Cells): boolean => !taken.includes(cells) && !cells.inputs && !cells.hasTwin;
  const find = (test: (cells: Cells) => boolean): Cells | undefined =>
    table.columns.find((cells) => isUnclaimed(cells) && test(cells) && !constantRows(subjects, cells, false));
  if (!time.dated && rows.every((row) => time.numbers[row] < 24)) {
    const days = find(({ name, spellings }) => NAMES_A_DAY.test(name) || isCalendarDate(spellings[0]));
    if (days) {
      site.fail(
        `the clock times in ${table.file} have no date, but ${days.name} may hold their days; say 'columns: {date: ${days.name}}' if so, or {date: false} if not`,
      );
    }
  } else if (date && !time.written) {
    const isTimeOrNumber = (text: string): boolean => isNumber(text) || splitMoment(text).clock !== undefined;
    const other = find((cells) => !isRead(cells, table.columns, usage) && cells.spellings.every(isTimeOrNumber));
    if (other) {
      site.fail(
        `${table.file} has no TIME column, so ${date.name} or ${other.name} may hold the time; name it with 'columns: {time: NAME}'`,
      );
    }
  }
}

/** Refuses a file whose id or time was not found, where going without it would change the answer. */
export function checkNeededRoles(
  { table, roles, rows }: Selection,
  { isDose, onlyDoses }: RecordKinds,
  { columns = {} }: WrittenData,
  site: Site,
  { models }: Usage,
): void {
  if (!roles.id && columns.id === undefined && rows.length > 1) {
    const partsDoses = (models.length > 0 || roles.time) && rows.some(onlyDoses) && !rows.every(isDose);
    if (partsDoses || isElapsed(roles.time)) {
      site.fail(
        `${table.file} has no ID column, so each row would be a subject${partsDoses ? ', and no dose would reach a sample' : ' at time 0'}; name it with 'columns: {id: NAME}' or, for one subject, say 'define: {ID: 1}'`,
      );
    }
  }
  const takesAmounts = ({ records, routes }: Model): boolean =>
    routes.length > 0 && Boolean(records?.columns?.some(({ names, dropped }) => names[0] === 'AMT' && !dropped));
  if (!roles.amount && columns.amount === undefined && models.some(takesAmounts)) {
    site.fail(
      `the model's $INPUT has AMT, but ${table.file} has no such column; name it with 'columns: {amount: NAME}', or say {amount: false} if there are no doses`,
    );
  }
  if (!roles.time && columns.time === undefined && models.some(dependsOnTime)) {
    site.fail(
      `the model depends on time, but ${table.file} has no TIME column; name it with 'columns: {time: NAME}', or say {time: false} if every time is 0`,
    );
  }
}
