import { unzipSync } from 'fflate';
import { InputError } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Files } from '../files.ts';
import { firstRows, type RowReader, type Sheet } from '../table/rows.ts';
import { DamagedWorkbook, readRows, readWorkbook } from './xlsx.ts';

/** `book.xlsx`, or `book.xlsx#Sheet`. */
const WORKBOOK = /^(.+\.xls[xm])(?:#(.+))?$/i;

export const isWorkbook = (path: string): boolean => WORKBOOK.test(path);

/** Unpacks one part of an archive. Its size is known beforehand, so one that is too large costs nothing. */
function unpack(archive: Uint8Array, part: string, file: string, site: Site): Uint8Array | undefined {
  const filter = ({ name, originalSize }: { name: string; originalSize: number }): boolean => {
    if (name.toLowerCase() !== part.toLowerCase()) {
      return false;
    }
    if (originalSize > LIMITS.dataBytes) {
      site.fail(`unpacked, ${file} is past the limit of ${LIMITS.dataBytes / 1e6} MB; save it as CSV`);
    }
    return true;
  };
  try {
    return Object.values(unzipSync(archive, { filter }))[0];
  } catch (error) {
    throw error instanceof InputError ? error : new DamagedWorkbook('no archive');
  }
}

export function workbookSheet(fileAndSheet: string, site: Site, files: Files): Sheet {
  const [, written, wanted] = WORKBOOK.exec(fileAndSheet) as RegExpExecArray;
  const path = files.resolve(written);
  const file = files.shown(path);
  const archive = files.bytes(path, site);
  const orRefuse = <Value>(read: () => Value): Value => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof DamagedWorkbook)) {
        throw error;
      }
      return site.fail(`${file} is not an Excel workbook that can be read; it may be damaged, or have a password`);
    }
  };
  const part = (name: string): Uint8Array | undefined => orRefuse(() => unpack(archive, name, file, site));
  const workbook = orRefuse(() => readWorkbook(part));
  const readerOf = (name: string): RowReader => {
    const bytes = part(workbook.sheets.get(name) ?? '') ?? new Uint8Array();
    return (visit) => orRefuse(() => readRows(bytes, workbook, visit));
  };
  const all = [...workbook.sheets.keys()];
  if (wanted !== undefined && !all.includes(wanted)) {
    site.fail(`${file} has no sheet '${wanted}'${suggest(wanted, all)}`);
  }
  const candidates = wanted === undefined ? all : [wanted];
  const names = candidates.length > 1 ? all.filter((name) => firstRows(readerOf(name)).length > 0) : candidates;
  if (names.length > 1) {
    site.fail(`${file} has several sheets (${names.join(', ')}); name one after the file, as in .xlsx#${names[0]}`);
  }
  return { file, read: readerOf(names[0]) };
}
