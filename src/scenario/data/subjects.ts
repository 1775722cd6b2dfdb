import type { Column } from '../../trial/trial.ts';
import type { Cells } from './cells.ts';
import { checkNumbers, levelColumn, type Rows } from './columns.ts';
import { findColumn } from './roles.ts';
import type { Selection } from './select.ts';

/** The rows of a file, sorted into subjects and into the order in which things happened to each. */
export interface Subjects {
  readonly count: number;
  readonly rows: Rows;
  /** Subject s has `rows` from `first[s]` up to `first[s + 1]`. */
  readonly first: Int32Array;
  /** By the table's row. */
  readonly time: Float64Array;
  /** By the table's row; absent if nobody has more than one. */
  readonly occasion?: Float64Array;
  readonly ids: Column;
}

function checkComplete({ table, rows }: Selection, cells: Cells | undefined, role: string): void {
  const row = cells && rows.find((at) => cells.textAt(at) === '');
  if (row !== undefined)
    table.fail(
      row,
      cells,
      `this row has no ${role} (the column ${cells?.name}); fill it in, or leave such rows out with 'where'`,
    );
}

/** What `--records` writes repeats its ids in each replicate, and those trials must not be run together. */
function checkOneTrial({ table, rows }: Selection): void {
  const marks = ['point', 'replicate'].flatMap((name) => findColumn(table.columns, name) ?? []);
  if (marks.length < 2) return;
  const row = rows.find((at) => marks.some((cells) => cells.textAt(at) !== cells.textAt(rows[0])));
  if (row === undefined) return;
  const example = marks.map((cells) => `${cells.name} == ${cells.textAt(rows[0])}`).join(' && ');
  table.fail(row, marks[1], `another simulated trial starts here; pick one with 'where: ${example}'`);
}

/** Numbers the subjects by first appearance. One is an id within a trial and, with `sameSubjects`, within a group. */
function identify(selection: Selection, sameSubjects: boolean): { subjectOf: Int32Array; firstRows: number[] } {
  const { table, roles, rows } = selection;
  const subjectOf = new Int32Array(rows.length);
  const firstRows: number[] = [];
  const known = new Map<string, number>();
  for (const [at, row] of rows.entries()) {
    const group = roles.group?.textAt(row);
    const key = roles.id && `${roles.trial?.textAt(row) ?? ''}\n${sameSubjects ? group : ''}\n${roles.id.textAt(row)}`;
    subjectOf[at] = (key === undefined ? undefined : known.get(key)) ?? firstRows.push(row) - 1;
    if (key !== undefined) known.set(key, subjectOf[at]);
    // A dose row may leave the group empty, so the first row that names one stands for the subject.
    if (roles.group?.textAt(firstRows[subjectOf[at]]) === '') firstRows[subjectOf[at]] = row;
    const firstGroup = roles.group?.textAt(firstRows[subjectOf[at]]);
    if (group === firstGroup || (group === '' && !sameSubjects)) continue;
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
  if (!id)
    return { values: Float64Array.from(firstRows.keys()), levels: Array.from(firstRows, (_, at) => String(at + 1)) };
  const plain = levelColumn(id, firstRows);
  if (!trial) return plain;
  const qualified = levelColumn({ ...id, textAt: (row) => `${trial.textAt(row)}:${id.textAt(row)}` }, firstRows);
  return qualified.levels.length > plain.levels.length ? qualified : plain;
}

/** Without an occasion column, a reset at which time goes back starts an occasion. */
function occasionsOf(
  { table, roles, rows: kept }: Selection,
  rows: Rows,
  first: Int32Array,
  time: Float64Array,
): Float64Array | undefined {
  const { occasion, event } = roles;
  const byRow = new Float64Array(table.rowCount);
  if (occasion) {
    if (kept.every((row) => !Number.isNaN(occasion.numbers[row]))) return occasion.numbers;
    const { values } = levelColumn(occasion, kept);
    for (const [at, row] of kept.entries()) byRow[row] = values[at] + 1;
    return byRow;
  }
  let restarts = false;
  for (let subject = 0; event && subject < first.length - 1; subject++) {
    for (let at = first[subject], current = 1; at < first[subject + 1]; at++) {
      if (at > first[subject] && event.numbers[rows[at]] >= 3 && time[rows[at]] < time[rows[at - 1]]) current++;
      byRow[rows[at]] = current;
      restarts ||= current > 1;
    }
  }
  return restarts ? byRow : undefined;
}

/** Puts one subject's rows in order of time within each occasion, keeping the file's order at one time. */
function sortRows(rows: Rows, time: Float64Array, occasion: Float64Array | undefined): void {
  if (rows.every((row, at) => at === 0 || time[row] >= time[rows[at - 1]])) return;
  const starts = new Map<number, number>();
  const ends = new Map<number, number>();
  const occasionAt = (row: number): number => occasion?.[row] ?? 1;
  for (const row of rows) {
    starts.set(occasionAt(row), Math.min(time[row], starts.get(occasionAt(row)) ?? Number.POSITIVE_INFINITY));
    ends.set(occasionAt(row), Math.max(time[row], ends.get(occasionAt(row)) ?? Number.NEGATIVE_INFINITY));
  }
  const byStart = [...starts].sort(([a, aStart], [b, bStart]) => aStart - bStart || a - b);
  const oneClock = byStart.every(([, start], at) => at === 0 || start >= (ends.get(byStart[at - 1][0]) as number));
  const rank = new Map(byStart.map(([value], at) => [value, oneClock ? at : value]));
  const rankAt = (row: number): number => rank.get(occasionAt(row)) as number;
  rows.sort((a, b) => rankAt(a) - rankAt(b) || time[a] - time[b] || a - b);
}

export function sortIntoSubjects(selection: Selection, sameSubjects: boolean): Subjects {
  const { table, roles } = selection;
  for (const role of ['id', 'time', 'occasion', 'trial'] as const) checkComplete(selection, roles[role], role);
  if (roles.time) checkNumbers(table, roles.time, selection.rows);
  checkOneTrial(selection);
  const { subjectOf, firstRows } = identify(selection, sameSubjects);
  const firstRowOfEach = Int32Array.from(firstRows);
  checkComplete({ ...selection, rows: firstRowOfEach }, roles.group, 'group');

  const count = firstRows.length;
  const first = new Int32Array(count + 1);
  for (const subject of subjectOf) first[subject + 1]++;
  for (let subject = 0; subject < count; subject++) first[subject + 1] += first[subject];
  const next = first.slice();
  const rows = new Int32Array(subjectOf.length);
  for (const [at, subject] of subjectOf.entries()) rows[next[subject]++] = selection.rows[at];

  const time = roles.time?.numbers ?? new Float64Array(table.rowCount);
  const occasion = occasionsOf(selection, rows, first, time);
  for (let subject = 0; subject < count; subject++)
    sortRows(rows.subarray(first[subject], first[subject + 1]), time, occasion);
  return { count, rows, first, time, occasion, ids: idColumn(selection, firstRowOfEach) };
}
