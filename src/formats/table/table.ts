import { InputError } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Site } from '../../errors/site.ts';
import { isRecordsFile } from '../../trial/records-file.ts';
import type { Files } from '../files.ts';
import { decodeText } from '../text.ts';
import { isWorkbook, workbookSheet } from '../workbook/workbook.ts';
import { CellStore } from './cell-store.ts';
import type { Cells } from './cells.ts';
import { findHeader, type Header } from './header.ts';
import { isBlank, type Sheet, textSheet } from './rows.ts';
import { storedColumns, withTwinsGuarded } from './stored-cells.ts';

/** A data file's cells, with no meaning given to them yet. */
export interface DataTable {
  readonly file: string;
  readonly rowCount: number;
  readonly columns: readonly Cells[];
  /** Throws an error that is placed at a row's line in the file, and at the column's place in that row. */
  fail(row: number, column: Cells | undefined, reason: string): never;
  /** A row's line in the file. */
  lineOf(row: number): number;
  /** Where some of a control stream's records are for its tables alone: how many records it has, and each row's number. */
  readonly records?: { readonly count: number; readonly numbers: readonly number[] };
}

/** The keys of `data` that bear on how its file is read. */
interface WrittenFile {
  readonly file: string;
  readonly header?: readonly string[];
  readonly rules?: string;
}

/** The rows below a header. It holds no reference to the file's text, which may be large. */
interface Body {
  readonly file: string;
  readonly delimiter?: string;
  readonly headerLine: number;
  readonly names: readonly string[];
  readonly store: CellStore;
  readonly lines: Int32Array;
  readonly flagged: number;
}

function renamed({ names }: Header, file: string, written: WrittenFile['header'], site: Site): readonly string[] {
  if (!written) {
    return names;
  }
  const count = names.filter((name) => name !== '').length;
  if (written.length !== count) {
    site.fail(`the header has ${written.length} names, but ${file} has ${count} columns`);
  }
  let next = 0;
  return names.map((name) => name && written[next++]);
}

function readBody(sheet: Sheet, written: WrittenFile, site: Site): Body {
  const { file, delimiter } = sheet;
  const header = findHeader(sheet);
  const names = renamed(header, file, written.header, site.at('header'));
  const width = names.findLastIndex((name) => name !== '') + 1;
  const firstName = names.find((name) => name !== '') ?? '';
  // Monolix gives a column no meaning for its name.
  const isFlagged = header.flagRule(written.rules === 'monolix' ? '' : firstName);
  const store = new CellStore(width);
  const lines: number[] = [];
  let flagged = 0;
  const refuse = (line: number, reason: string): never => {
    throw new InputError(reason, { file, line, column: 1 });
  };
  sheet.read((cells, line) => {
    if (line <= header.line || header.isComment(cells)) {
      return true;
    }
    if (cells[0] === header.cells[0] && cells.every((cell, at) => cell === header.cells[at])) {
      return true;
    }
    if (isFlagged(cells)) {
      flagged++;
      return true;
    }
    const isShort = cells.length < width && delimiter !== undefined;
    if (isShort || (cells.length > width && !isBlank(cells.slice(width)))) {
      refuse(line, `this row has ${cells.length} cells, but the header on line ${header.line} names ${width} columns`);
    }
    if (lines.push(line) > LIMITS.dataRows) {
      refuse(line, `this is past the limit of ${LIMITS.dataRows / 1e6} million rows`);
    }
    if (lines.length * width > LIMITS.dataCells) {
      refuse(line, `this is past the limit of ${LIMITS.dataCells / 1e6} million cells`);
    }
    store.addRow(cells);
    return true;
  });
  store.closeBlock();
  if (lines.length === 0) {
    const allFlagged = `every row is left out, because its cell in the first column starts with a letter; if ${firstName} holds data, rename it`;
    refuse(header.line, flagged > 0 ? allFlagged : 'there are no rows below the header');
  }
  // A name is a slice of the file's text, and would keep all of that in memory.
  const ownNames = structuredClone(names);
  return { file, delimiter, headerLine: header.line, names: ownNames, store, lines: Int32Array.from(lines), flagged };
}

function toTable({ file, delimiter, headerLine, names, store, lines }: Body): DataTable {
  const columns = withTwinsGuarded(storedColumns(store, names, lines.length, delimiter), ({ name, position }) => {
    const reason = `two columns are named '${name}'; rename one in the file, or all under 'header'`;
    throw new InputError(reason, { file, line: headerLine, column: position });
  });
  const fail = (row: number, column: Cells | undefined, reason: string): never => {
    throw new InputError(reason, { file, line: lines[row], column: column?.position ?? 1 });
  };
  return { file, rowCount: lines.length, columns, fail, lineOf: (row) => lines[row] };
}

function openSheet(written: string, site: Site, files: Files): Sheet {
  if (isWorkbook(written)) {
    return workbookSheet(written, site, files);
  }
  const path = files.resolve(written);
  if (/\.(xls|xlsb|ods|sas7bdat|xpt|sav|dta|rds|rdata|parquet|gz|zip)$/i.test(path)) {
    site.fail(`${files.shown(path)} is in a format that cannot be read; save it as CSV or xlsx`);
  }
  return textSheet(files.shown(path), decodeText(files.bytes(path, site)));
}

export function readTable(written: WrittenFile, site: Site, files: Files): DataTable {
  return files.whilePlanning(`table ${JSON.stringify([written.file, written.header, written.rules])}`, () => {
    const body = readBody(openSheet(written.file, site.at('file'), files), written, site);
    if (body.flagged > 0) {
      const rows = body.flagged === 1 ? '1 row is' : `${body.flagged} rows are`;
      files.remark(`${body.file}: ${rows} left out, as flagged in the first column.`);
    }
    return toTable(body);
  });
}

/** Whether `--records` wrote the table. */
export const isRecords = ({ columns }: DataTable): boolean => isRecordsFile(columns.map(({ name }) => name));
