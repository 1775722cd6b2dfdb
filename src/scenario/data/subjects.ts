import { LIMITS } from '../../errors/limits.ts';
import type { Cells } from '../../formats/table/cells.ts';
import { classesOf } from '../../numerics/partition.ts';
import { TRIAL_MARKS } from '../../trial/records-file.ts';
import type { Column } from '../../trial/trial.ts';
import { checkNumbers, levelColumn, type Rows } from './columns.ts';
import { checkElapsed, isElapsed } from './elapsed.ts';
import { readEvents } from './records.ts';
import { findColumn, subjectKey } from './roles.ts';
import {
  type Chronology,
  checkClockTimes,
  checkRestarts,
  checkSortedDoses,
  sortRows,
  splitAtRestarts,
} from './row-order.ts';
import type { Selection } from './selection.ts';

/** The rows of a file, sorted into subjects and into the order in which things happened to each. */
export interface Subjects {
  readonly count: number;
  readonly rows: Rows;
  /** Subject s has `rows` from `first[s]` up to `first[s + 1]`. */
  readonly first: Int32Array;
  /** The time of each of the table's rows. */
  readonly time: Float64Array;
  /** The occasion of each of the table's rows. It is absent if no subject has more than one. */
  readonly occasion?: Float64Array;
  readonly ids: Column;
}

function checkComplete({ table, rows }: Selection, cells: Cells | undefined, role: string, advice: string): void {
  const row = cells && rows.find((at) => cells.textAt(at) === '');
  if (row !== undefined) {
    table.fail(row, cells, `this row has no ${role} (the column ${cells?.name}); fill it in, or ${advice}`);
  }
}

/** What `--records` writes repeats its ids in each replicate, and those trials must not be run together. */
function checkOneTrial({ table, rows }: Selection, hasWhere: boolean): void {
  const marks = TRIAL_MARKS.flatMap((name) => findColumn(table.columns, name) ?? []);
  if (marks.length < 2) {
    return;
  }
  const row = rows.find((at) => marks.some((cells) => cells.textAt(at) !== cells.textAt(rows[0])));
  if (row !== undefined) {
    const example = marks.map((cells) => `${cells.name} == ${cells.textAt(rows[0])}`).join(' && ');
    const advice = hasWhere ? `pick one with 'where: ${example}'` : 'keep only one in this file';
    table.fail(row, marks[1], `another simulated trial starts here; ${advice}`);
  }
}

const SUMMARY = /^((grand )?totals?|sum|mean|average|median|summe|gesamt|mittelwert|somme|moyenne):?$/i;
const MOST_SUMMARY_ROWS = 8;

/** A spreadsheet's closing row of totals or means would be taken for one more subject. */
function checkNoSummaryRow({ table, rows }: Selection): void {
  const [labels] = table.columns;
  if (!labels || labels.hasTwin || labels.rankAt || rows.length < 3) {
    return;
  }
  const isAlone = (row: number): boolean => rows.every((at) => at === row || labels.textAt(at) !== labels.textAt(row));
  const row = rows.subarray(-MOST_SUMMARY_ROWS).find((at) => SUMMARY.test(labels.textAt(at)) && isAlone(at));
  if (row !== undefined) {
    const reason = `this row, '${labels.textAt(row)}', seems to summarise the others; remove it or, if it is data, give it another label`;
    table.fail(row, labels, reason);
  }
}

/** Numbers the subjects by first appearance. */
function identify(selection: Selection, sameSubjects: boolean): { subjectOf: Int32Array; firstRows: number[] } {
  const { table, roles, rows } = selection;
  const subjectOf = new Int32Array(rows.length);
  const firstRows: number[] = [];
  const known = new Map<string, number>();
  for (const [at, row] of rows.entries()) {
    const group = roles.group?.textAt(row);
    const key = subjectKey(roles, row, sameSubjects);
    subjectOf[at] = (key === undefined ? undefined : known.get(key)) ?? firstRows.push(row) - 1;
    if (firstRows.length > LIMITS.dataSubjects) {
      table.fail(row, roles.id, `this is past the limit of ${LIMITS.dataSubjects / 1e6} million subjects in a file`);
    }
    if (key !== undefined) {
      known.set(key, subjectOf[at]);
    }
    // A dose row may leave the group empty, so the first row that names one stands for the subject.
    if (roles.group?.textAt(firstRows[subjectOf[at]]) === '') {
      firstRows[subjectOf[at]] = row;
    }
    const firstGroup = roles.group?.textAt(firstRows[subjectOf[at]]);
    if (group === firstGroup || (group === '' && !sameSubjects)) {
      continue;
    }
    table.fail(
      row,
      roles.group,
      `subject ${roles.id?.textAt(row)} is in both '${firstGroup}' and '${group}'. If each group has the same people, say 'sameSubjects: true'; if ids start again in each group, make them distinct`,
    );
  }
  return { subjectOf, firstRows };
}

/** Ids that come again in another trial are other people, so they take their trial's name. */
function idColumn({ roles: { id, trial } }: Selection, firstRows: Rows): Column {
  if (!id) {
    return {
      values: new Float64Array(firstRows.length).map((_, at) => at),
      levels: Array.from(firstRows, (_, at) => String(at + 1)),
    };
  }
  const plain = levelColumn(id, firstRows);
  if (!trial) {
    return plain;
  }
  const qualified = levelColumn({ ...id, textAt: (row) => `${trial.textAt(row)}:${id.textAt(row)}` }, firstRows);
  return qualified.levels.length > plain.levels.length ? qualified : plain;
}

/** The occasion of each of the table's rows, as a number. */
function writtenOccasions({ table, roles: { occasion }, rows }: Selection): Float64Array | undefined {
  if (!occasion || rows.every((row) => !Number.isNaN(occasion.numbers[row]))) {
    return occasion?.numbers;
  }
  const byRow = new Float64Array(table.rowCount);
  const { values } = levelColumn(occasion, rows);
  for (const [at, row] of rows.entries()) {
    byRow[row] = values[at] + 1;
  }
  return byRow;
}

/** Sorts one subject's rows, and returns those at which a reset starts an occasion. */
function putInOrder(rows: Rows, chronology: Chronology, { readsDoses, resetsStartOccasions }: SubjectRules): number[] {
  const parts = splitAtRestarts(rows, chronology);
  if (readsDoses) {
    checkRestarts(parts, chronology);
  }
  for (const part of parts) {
    checkClockTimes(part, chronology);
    const written = readsDoses && chronology.selection.roles.amount ? part.slice() : undefined;
    sortRows(part, chronology);
    if (written) {
      checkSortedDoses(part, written, chronology);
    }
  }
  if (!resetsStartOccasions) {
    return chronology.selection.roles.occasion ? [] : parts.slice(1).map(([row]) => row);
  }
  return parts.flatMap((part, index) => {
    const resets = [...part.filter(chronology.events.isReset)];
    // The occasion of a reset that takes time back starts with its pre-dose samples.
    return index === 0 ? resets : [part[0], ...resets.slice(1)];
  });
}

/** Numbers each subject's occasions from 1, if any starts at one of `starts` and not only where `written` changes. */
function withOccasionsAt(
  starts: ReadonlySet<number>,
  { count, rows, first, time, occasion: written }: Omit<Subjects, 'ids'>,
): Float64Array | undefined {
  if (starts.size === 0) {
    return written;
  }
  const byRow = new Float64Array(time.length);
  let adds = false;
  for (let subject = 0; subject < count; subject++) {
    for (let at = first[subject], current = 0; at < first[subject + 1]; at++) {
      const changes = at === first[subject] || written?.[rows[at]] !== written?.[rows[at - 1]];
      if (changes || starts.has(rows[at])) {
        current++;
      }
      adds ||= !changes && starts.has(rows[at]);
      byRow[rows[at]] = current;
    }
  }
  return adds ? byRow : written;
}

export interface SubjectRules {
  readonly sameSubjects: boolean;
  /** False for `subjects: {file}`, which gives only covariates and has no `where`. */
  readonly readsDoses: boolean;
  /** Monolix starts an occasion at each reset. Otherwise one does only if it takes time back, in a file without any. */
  readonly resetsStartOccasions?: boolean;
}

export function sortIntoSubjects(selection: Selection, rules: SubjectRules): Subjects {
  const { table, roles } = selection;
  checkNoSummaryRow(selection);
  const advice = rules.readsDoses ? "leave such rows out with 'where'" : 'remove such rows';
  if (isElapsed(roles.time)) {
    checkElapsed(table, roles.time, selection.rows, advice);
  }
  for (const role of ['id', 'time', 'occasion', 'trial'] as const) {
    checkComplete(selection, roles[role], role, advice);
  }
  if (roles.time) {
    checkNumbers(table, roles.time, selection.rows);
  }
  checkOneTrial(selection, rules.readsDoses);
  const { subjectOf, firstRows } = identify(selection, rules.sameSubjects);
  const firstRowOfEach = Int32Array.from(firstRows);
  checkComplete({ ...selection, rows: firstRowOfEach }, roles.group, 'group', advice);

  const count = firstRows.length;
  const { start: first, members } = classesOf({ codes: subjectOf, count });
  const rows = members.map((at) => selection.rows[at]);

  const time = roles.time?.numbers ?? new Float64Array(table.rowCount);
  const chronology = { selection, events: readEvents(roles), time, occasion: writtenOccasions(selection) };
  const starts = firstRows.flatMap((_, subject) =>
    putInOrder(rows.subarray(first[subject], first[subject + 1]), chronology, rules),
  );
  const sorted = { count, rows, first, time, occasion: chronology.occasion };
  return { ...sorted, occasion: withOccasionsAt(new Set(starts), sorted), ids: idColumn(selection, firstRowOfEach) };
}
