import { suggest } from '../../errors/suggest.ts';
import { shownPath } from '../files.ts';
import type { Files } from '../plan/context.ts';
import type { Site } from '../site.ts';
import { isBlank, type Sheet } from './rows.ts';

type Workbook = ReadonlyMap<string, readonly string[][]>;

/** `book.xlsx`, or `book.xlsx#Sheet`. */
const WORKBOOK = /^(.+\.xlsx)(?:#(.+))?$/i;

export const isWorkbook = (path: string): boolean => WORKBOOK.test(path);

function spell(cell: unknown): string {
  if (cell instanceof Date) return cell.toISOString().replace('T00:00:00.000Z', '');
  return typeof cell === 'boolean' ? String(cell).toUpperCase() : String(cell ?? '').trim();
}

/** Unzipping is asynchronous and planning is not, so each workbook that a scenario names is opened beforehand. */
export async function openWorkbook(written: string, site: Site, files: Files): Promise<void> {
  const path = files.resolve(written.replace(WORKBOOK, '$1'));
  const held = files.once<{ workbook?: Workbook }>(`workbook ${path}`, () => ({}));
  if (held.workbook) return;
  const bytes = Buffer.from(files.bytes(path, site));
  const { default: readWorkbook } = await import('read-excel-file/node');
  const sheets = await readWorkbook(bytes).catch(() =>
    site.fail(`${shownPath(path)} is not an Excel workbook that can be read`),
  );
  const spelt = sheets.map(({ sheet, data }) => [sheet, data.map((row) => row.map(spell))] as const);
  held.workbook = new Map(spelt.filter(([, rows]) => !rows.every(isBlank)));
}

export function workbookSheet(pathAndSheet: string, site: Site, files: Files): Sheet {
  const [, path, wanted] = WORKBOOK.exec(pathAndSheet) as RegExpExecArray;
  const { workbook = new Map() } = files.once<{ workbook?: Workbook }>(`workbook ${path}`, () => ({}));
  const file = shownPath(path);
  const names = [...workbook.keys()];
  if (wanted === undefined && names.length > 1) {
    site.fail(`${file} has several sheets (${names.join(', ')}); name one after the file, as in .xlsx#${names[0]}`);
  }
  if (wanted !== undefined && !workbook.has(wanted))
    site.fail(`${file} has no sheet '${wanted}'${suggest(wanted, names)}`);
  const rows: readonly string[][] = workbook.get(wanted ?? names[0]) ?? [];
  return {
    file,
    delimiter: ',',
    read: (visit) => void rows.every((cells, at) => isBlank(cells) || visit(cells, at + 1)),
  };
}
