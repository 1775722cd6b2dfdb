import type { Cells } from '../../formats/table/cells.ts';
import type { Rows } from './columns.ts';
import type { RecordKinds } from './records.ts';
import type { Subjects } from './subjects.ts';

/** How the rows of a file become the rows of a trial. */
export interface RowLayout {
  /** For each of the trial's rows, the first of the file's that it comes from. */
  readonly rows: Rows;
  readonly firstRow: Int32Array;
  /** How many of the trial's rows come before each of `Subjects.rows`. */
  readonly keptBefore: Int32Array;
  /** Like `rows`, for each observation of the long form, whose value may be on a later row of that time. */
  readonly rowsOf: ReadonlyMap<Cells, Rows>;
}

export interface RowLayoutRules {
  readonly kinds: RecordKinds;
  /** Dose rows matter to a trial's table only if they can change a regressor or an occasion. */
  readonly keepsDoseRows: boolean;
  readonly longForm: readonly Cells[];
  /** The long form's observations at one time share a row, unless one of these columns tells them apart. */
  readonly distinguishing: readonly Cells[];
}

export function layOut(
  subjects: Subjects,
  { kinds, keepsDoseRows, longForm, distinguishing }: RowLayoutRules,
): RowLayout {
  const { time, occasion } = subjects;
  const rows = new Int32Array(subjects.rows.length);
  const sources = longForm.map(() => new Int32Array(rows.length));
  const firstRow = new Int32Array(subjects.count + 1);
  const keptBefore = new Int32Array(rows.length + 1);
  let count = 0;
  const isSameMoment = (a: number, b: number): boolean => time[a] === time[b] && occasion?.[a] === occasion?.[b];
  const alike = (a: number, b: number): boolean =>
    isSameMoment(a, b) && distinguishing.every((cells) => cells.textAt(a) === cells.textAt(b));
  for (let subject = 0; subject < subjects.count; subject++) {
    let open = false;
    for (let at = subjects.first[subject]; at < subjects.first[subject + 1]; at++) {
      const row = subjects.rows[at];
      const kind = longForm.findIndex((cells) => cells.textAt(row) !== '');
      if (kinds.isDose(row) || kinds.isReset(row)) {
        open = false;
      }
      if (open && kind >= 0 && alike(rows[count - 1], row) && longForm[kind].textAt(sources[kind][count - 1]) === '') {
        sources[kind][count - 1] = row;
      } else if (keepsDoseRows || !kinds.onlyDoses(row)) {
        for (const source of sources) {
          source[count] = row;
        }
        rows[count++] = row;
        open = kind >= 0;
      }
      keptBefore[at + 1] = count;
    }
    firstRow[subject + 1] = count;
  }
  const rowsOf = new Map(longForm.map((cells, kind) => [cells, sources[kind].subarray(0, count)]));
  return { rows: rows.subarray(0, count), firstRow, keptBefore, rowsOf };
}

/** Each subject's first row with a value, if no subject has two values that differ; with `once`, two values at all. */
export function constantRows({ count, rows, first }: Subjects, cells: Cells, once: boolean): Rows | undefined {
  const chosen = new Int32Array(count);
  for (let subject = 0; subject < count; subject++) {
    let found: number | undefined;
    for (let at = first[subject]; at < first[subject + 1]; at++) {
      const row = rows[at];
      const text = cells.textAt(row);
      if (text === '') {
        continue;
      }
      if (found === undefined) {
        found = row;
      } else if (once || (text !== cells.textAt(found) && cells.numbers[row] !== cells.numbers[found])) {
        return undefined;
      }
    }
    chosen[subject] = found ?? rows[first[subject]];
  }
  return chosen;
}
