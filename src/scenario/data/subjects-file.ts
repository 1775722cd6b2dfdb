import type { Site } from '../../errors/site.ts';
import type { Files } from '../../formats/files.ts';
import type { Cells } from '../../formats/table/cells.ts';
import { type DataTable, readTable } from '../../formats/table/table.ts';
import type { Column } from '../../trial/trial.ts';
import type { WrittenData } from '../schema/data.ts';
import { allRows, firstTextRow } from './columns.ts';
import { constantRows } from './layout.ts';
import { findColumn } from './roles.ts';
import { select } from './select.ts';
import type { Selection } from './selection.ts';
import { keptColumns } from './sources.ts';
import { type Subjects, sortIntoSubjects } from './subjects.ts';
import { expectation, typedColumn } from './typing.ts';
import { isRead, isUsed, namesOf, type Usage, usageKey } from './usage.ts';

export interface SubjectsFile {
  readonly count: number;
  readonly columns: ReadonlyMap<string, Column>;
}

type WrittenSubjects = Pick<WrittenData, 'file' | 'columns' | 'dates'>;

/** Columns of these names are no covariates, since a simulated trial makes its own. */
const NO_COVARIATES = /^(id|group|trial|time|occasion)$/i;

const RULES = { sameSubjects: false, readsDoses: false, timeMatters: true };

const covariatesIn = (selection: Selection, usage: Usage): Cells[] =>
  keptColumns(selection, usage).filter(
    (cells) => cells !== selection.roles.observation && !NO_COVARIATES.test(cells.name),
  );

/** Dates and clock times only tell which of a subject's values is the first, so they are read only if that is in doubt. */
function arrange(file: DataTable, written: WrittenSubjects, site: Site, usage: Usage): [Selection, Subjects] {
  const readWith = (columns: WrittenSubjects['columns']): [Selection, Subjects] => {
    const selection = select(file, { ...written, columns }, site, RULES);
    return [selection, sortIntoSubjects(selection, RULES)];
  };
  const { columns = {}, dates } = written;
  if (dates || columns.date || columns.time) {
    return readWith(columns);
  }
  const time = findColumn(file.columns, 'TIME');
  const hasText = time && firstTextRow(time, allRows(file)) !== undefined;
  const [selection, subjects] = readWith({ ...columns, date: false, ...(hasText && { time: false }) });
  const isInDoubt = (cells: Cells): boolean =>
    isRead(cells, file.columns, usage) && !constantRows(subjects, cells, false);
  return covariatesIn(selection, usage).some(isInDoubt) ? readWith(columns) : [selection, subjects];
}

/** One row of covariates for each subject of a data file. Of a column that changes with time, the first value. */
export function readSubjects(written: WrittenSubjects, site: Site, files: Files, usage: Usage): SubjectsFile {
  return files.once(`subjects ${JSON.stringify([written, usageKey(usage)])}`, () => {
    const [selection, { count, rows, first }] = arrange(readTable(written, site, files), written, site, usage);
    const { table } = selection;
    const columns = new Map<string, Column>();
    for (const cells of covariatesIn(selection, usage)) {
      const names = namesOf(cells, table.columns, usage);
      const baseline = first.subarray(0, count).map((start, subject) => {
        return rows.subarray(start, first[subject + 1]).find((row) => cells.textAt(row) !== '') ?? rows[start];
      });
      const used = isUsed(names, usage);
      const lacking = used ? baseline.find((row) => cells.textAt(row) === '') : undefined;
      if (lacking !== undefined) {
        table.fail(lacking, cells, `this subject has no ${cells.name}; fill it in, or remove the subject`);
      }
      const column = typedColumn(table, cells, baseline, { expect: expectation(names, usage) });
      for (const name of names) {
        columns.set(name, column);
      }
    }
    return { count, columns };
  });
}
