/** A control stream as a scenario's `data`: the records of its $DATA, with the roles that its $INPUT gives. */

import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { siteAt } from '../../errors/site-at.ts';
import type { Files } from '../../formats/files.ts';
import { positionOf, readDataRecords } from '../../formats/nonmem/data.ts';
import { readDataOptions } from '../../formats/nonmem/data-options.ts';
import { isStreamFile } from '../../formats/nonmem/run.ts';
import type { Cells } from '../../formats/table/cells.ts';
import type { DataTable } from '../../formats/table/table.ts';
import { decodeText } from '../../formats/text.ts';
import { refuseKeys } from '../../keys/checks.ts';
import { readInput } from '../../languages/nonmem/input.ts';
import { isSingleSubject } from '../../languages/nonmem/population.ts';
import { type ControlRecord, readRecords, recordsNamed } from '../../languages/nonmem/records.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { gather } from '../../trial/select.ts';
import { allRows } from '../data/columns.ts';
import { computedCells } from '../data/computed.ts';
import { LABELS } from '../data/language-rules.ts';
import { findColumn } from '../data/roles.ts';
import type { Selection } from '../data/selection.ts';
import type { Subjects } from '../data/subjects.ts';
import { DATA_KEYS, type WrittenData } from '../schema/data.ts';

export interface StreamData {
  readonly table: DataTable;
  readonly written: WrittenData;
}

/** MDV 100 and 101 leave a record to the tables alone. */
const ONLY_IN_TABLES = 100;
const CODES = { EVID: [0, 1, 2, 3, 4], MDV: [0, 1, 100, 101], SS: [0, 1, 2, 3] };

const hasPredpp = (records: readonly ControlRecord[]): boolean => recordsNamed(records, 'PRED').length === 0;

function idLabel(records: readonly ControlRecord[]): string | undefined {
  const input = readInput(records);
  return isSingleSubject(records) ? undefined : ['L1', 'ID'].find((label) => positionOf(input, label) >= 0);
}

/** The items by all their names, on the records that an estimation sees. */
function readItems(records: readonly ControlRecord[], path: string, files: Files): DataTable {
  const input = readInput(records);
  const options = readDataOptions(records, input);
  const id = idLabel(records);
  const needed = ['DV', ...(hasPredpp(records) ? ['TIME'] : []), ...(id || isSingleSubject(records) ? [] : ['ID'])];
  const lacking = needed.find((label) => positionOf(input, label) < 0);
  if (lacking) {
    throw new InputError(
      `a fit needs the item ${lacking} in $INPUT`,
      (recordsNamed(records, 'INPUT')[0] ?? records[0]).place,
    );
  }
  const dataPath = files.resolve(options.file, path);
  const file = files.shown(dataPath);
  const text = decodeText(files.bytes(dataPath, siteAt(options.place)));
  const { columns, lines } = readDataRecords(text, file, {
    input,
    options,
    idColumn: id ? positionOf(input, id) : undefined,
  });
  const missing = columns[positionOf(input, 'MDV')];
  const kept = [...lines.keys()].filter((row) => !missing || ![0, 1].includes(missing[row] - ONLY_IN_TABLES));
  const cellsAt = (values: Float64Array | undefined, at: number): Cells[] => {
    const [name, synonym] = input[at].names;
    const cells = values && { ...computedCells(name, gather(values, kept)), position: at + 1 };
    return cells ? [cells, ...(synonym ? [{ ...cells, name: synonym, inputs: [cells] }] : [])] : [];
  };
  return {
    file,
    rowCount: kept.length,
    columns: columns.flatMap(cellsAt),
    lineOf: (row) => lines[kept[row]],
    ...(kept.length < lines.length && { records: { count: lines.length, numbers: kept.map((row) => row + 1) } }),
    fail(row, column, reason): never {
      throw new InputError(reason, { file, line: lines[kept[row]], column: column?.position ?? 1 });
    },
  };
}

function checkCodes(table: DataTable, labels: readonly (keyof typeof CODES)[]): void {
  for (const label of labels) {
    const cells = findColumn(table.columns, label);
    const row = cells?.numbers.findIndex((code) => !CODES[label].includes(code)) ?? -1;
    if (row >= 0) {
      table.fail(row, cells, `${label} is ${cells?.numbers[row]}, but can only be ${CODES[label].join(', ')}`);
    }
  }
}

/** Adds the items that PREDPP needs and NM-TRAN supplies. */
function withEvents(table: DataTable): DataTable {
  const numbersOf = (label: string): Float64Array =>
    findColumn(table.columns, label)?.numbers ?? new Float64Array(table.rowCount);
  const [amount, missing] = [numbersOf('AMT'), numbersOf('MDV')];
  const dosing = [amount, numbersOf('RATE'), numbersOf('SS')];
  const supplied = {
    AMT: amount,
    EVID: missing.map((isMissing, row) => (dosing.some((values) => values[row] !== 0) ? 1 : 2 * isMissing)),
  };
  const added = Object.entries(supplied).filter(([label]) => !findColumn(table.columns, label));
  return { ...table, columns: [...table.columns, ...added.map(([label, numbers]) => computedCells(label, numbers))] };
}

function checkTimes(table: DataTable, id: string | undefined): void {
  const [time, event, ids] = ['TIME', 'EVID', id ?? ''].map((label) => findColumn(table.columns, label));
  const goesBack = (row: number): boolean =>
    row > 0 &&
    ids?.numbers[row] === ids?.numbers[row - 1] &&
    isBefore(Number(time?.numbers[row]), Number(time?.numbers[row - 1]));
  const row = allRows(table).find((at) => goesBack(at) && Number(event?.numbers[at]) < 3);
  if (row !== undefined) {
    const times = `from ${time?.numbers[row - 1]} to ${time?.numbers[row]}`;
    table.fail(row, time, `time goes back here, ${times}, which it may do only at a reset (EVID 3 or 4) or a new ID`);
  }
}

/** The table of a stream's records, and the role of each of its columns. */
export function streamTable(
  path: string,
  site: Site,
  files: Files,
): { table: DataTable; columns: WrittenData['columns'] } {
  return files.whilePlanning(`records of ${path}`, () => {
    const records = readRecords(files.text(path, site));
    const [id, isDosed] = [idLabel(records), hasPredpp(records)];
    const items = readItems(records, path, files);
    checkCodes(items, isDosed ? ['EVID', 'MDV', 'SS'] : ['MDV']);
    const table = isDosed ? withEvents(items) : items;
    if (isDosed) {
      checkTimes(table, id);
    }
    // Under $PRED the items of doses are like any others.
    const { time, observation, ignore } = LABELS;
    const labels: Record<string, string | undefined> = {
      ...(isDosed ? { ...LABELS, adm: 'CMT' } : { time, observation, ignore }),
      id,
    };
    const roles = Object.keys(DATA_KEYS.columns.properties).map((role) => [
      role,
      findColumn(table.columns, labels[role] ?? '')?.name ?? false,
    ]);
    return { table, columns: Object.fromEntries(roles) };
  });
}

/** Undefined if the file is no control stream. */
export function readStreamData(stated: WrittenData, site: Site, files: Files): StreamData | undefined {
  const path = files.resolve(stated.file);
  if (!files.once(`is a stream ${path}`, () => isStreamFile(path, files))) {
    return undefined;
  }
  refuseKeys(
    stated,
    site,
    ['header', 'dates', 'rules'],
    'does not apply to a control stream, whose $INPUT and $DATA say how to read its file',
  );
  const { table, columns } = streamTable(path, site.at('file'), files);
  return { table, written: { ...stated, columns: { ...columns, ...stated.columns } } };
}

/** A subject is a run of equal IDs, and nothing is sorted. An ID that comes again is labelled `1 (2)`. */
export function subjectsInOrder({ table, roles, rows }: Selection): Subjects {
  const idAt = (at: number): string => roles.id?.textAt(rows[at]) ?? '1';
  const starts = [...rows.keys()].filter((at) => at === 0 || idAt(at) !== idAt(at - 1));
  const runs = new Map<string, number>();
  const levels = starts.map(idAt).map((id) => {
    runs.set(id, (runs.get(id) ?? 0) + 1);
    return runs.get(id) === 1 ? id : `${id} (${runs.get(id)})`;
  });
  return {
    count: starts.length,
    rows,
    first: Int32Array.from([...starts, rows.length]),
    time: roles.time?.numbers ?? new Float64Array(table.rowCount),
    occasion: roles.occasion?.numbers,
    ids: { values: Float64Array.from(starts.keys()), levels },
  };
}
