/**
 * The cells of an Office Open XML workbook (ECMA-376), as text. The libraries that do this whole either return an error
 * cell as an empty one or hold an object for every cell, so only the unzipping and the XML are left to libraries.
 */
import { Parser } from 'saxen';

interface XmlHandlers {
  open?(
    tag: string,
    attributes: () => Readonly<Record<string, string | undefined>>,
    decode: (text: string) => string,
  ): void;
  text?(text: string): void;
  close?(tag: string): void;
  isDone?(): boolean;
}

const CHUNK_BYTES = 1 << 16;

/** Thrown for XML that is not well formed. */
export class DamagedWorkbook extends Error {}

/** Some programs write every tag with a prefix. */
const localName = (tag: string): string => tag.slice(tag.indexOf(':') + 1);

function parseXml(bytes: Uint8Array | undefined, { open, text, close, isDone }: XmlHandlers): void {
  if (!bytes) {
    return;
  }
  const parser = new Parser();
  parser.on('openTag', (tag, attributes, decode) => open?.(localName(tag), attributes, decode));
  parser.on('closeTag', (tag) => close?.(localName(tag)));
  parser.on('text', (value, decode) => text?.(decode(value)));
  parser.on('cdata', (value) => text?.(value));
  parser.on('error', ({ message }) => {
    throw new DamagedWorkbook(message);
  });
  const decoder = new TextDecoder();
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    parser.write(decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true }));
    if (isDone?.()) {
      return;
    }
  }
  parser.end();
}

/** Gathers the text of a string or a cell's value, without its phonetic guide. */
class TextGatherer {
  private text = '';
  private isInside = false;
  private isPhonetic = false;

  open(tag: string): void {
    this.isPhonetic ||= tag === 'rPh';
    this.isInside = (tag === 't' || tag === 'v') && !this.isPhonetic;
  }

  add(text: string): void {
    if (this.isInside) {
      this.text += text;
    }
  }

  close(tag: string): void {
    this.isInside = false;
    if (tag === 'rPh') {
      this.isPhonetic = false;
    }
  }

  /** Characters that XML cannot hold are written as `_x000D_`. */
  take(): string {
    const { text } = this;
    this.text = '';
    return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16))).trim();
  }
}

/** How a number is shown, as far as that changes what it means. */
type NumberKind = 'plain' | 'percent' | 'date' | 'clock';

function builtInKind(id: number): NumberKind {
  const within = (...ranges: [number, number][]): boolean => ranges.some(([low, high]) => id >= low && id <= high);
  if (within([9, 10])) {
    return 'percent';
  }
  if (within([18, 21], [32, 33], [45, 47])) {
    return 'clock';
  }
  return within([14, 22], [27, 36], [50, 58], [71, 81]) ? 'date' : 'plain';
}

function kindOfFormat(code: string): NumberKind {
  // Quoted and escaped text, padding, colours and locales are no part of the pattern, but [h] is.
  const pattern = code.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general/gi, '');
  if (/[dy]/i.test(pattern)) {
    return 'date';
  }
  if (/[hs]/i.test(pattern)) {
    return 'clock';
  }
  if (/m/i.test(pattern)) {
    return 'date';
  }
  return pattern.includes('%') ? 'percent' : 'plain';
}

/** The kind of each cell style. */
function readStyles(bytes: Uint8Array | undefined): NumberKind[] {
  const custom = new Map<number, NumberKind>();
  const kinds: NumberKind[] = [];
  let inCellStyles = false;
  parseXml(bytes, {
    open(tag, attributes, decode): void {
      const { numFmtId, formatCode = '' } = attributes();
      const id = Number(numFmtId);
      inCellStyles ||= tag === 'cellXfs';
      if (tag === 'numFmt') {
        custom.set(id, kindOfFormat(decode(formatCode)));
      }
      if (tag === 'xf' && inCellStyles) {
        kinds.push(custom.get(id) ?? builtInKind(id));
      }
    },
    close(tag): void {
      if (tag === 'cellXfs') {
        inCellStyles = false;
      }
    },
  });
  return kinds;
}

function readSharedStrings(bytes: Uint8Array | undefined): string[] {
  const strings: string[] = [];
  const gatherer = new TextGatherer();
  parseXml(bytes, {
    open: (tag) => gatherer.open(tag),
    text: (text) => gatherer.add(text),
    close: (tag) => (tag === 'si' ? void strings.push(gatherer.take()) : gatherer.close(tag)),
  });
  return strings;
}

const MILLISECONDS_IN_DAY = 86_400_000;

/** A cell that shows only its time of day may hold a date too. Past this many days it is taken to. */
const MOST_ELAPSED_DAYS = 10_000;

const shortIso = (iso: string): string => iso.replace(/(\.000)?Z$/, '').replace('T00:00:00', '');

/** A date as ISO text. A time with no date, which may pass 24 hours, is `08:30:00`. */
function spellTime(days: number, kind: 'date' | 'clock', dayZero: number): string {
  const milliseconds = Math.round(days * MILLISECONDS_IN_DAY);
  const date = new Date(dayZero + milliseconds);
  if (days < 0 || Number.isNaN(date.getTime())) {
    return '########';
  }
  if (days >= (kind === 'date' ? 1 : MOST_ELAPSED_DAYS)) {
    return shortIso(date.toISOString());
  }
  return String(Math.floor(milliseconds / 3_600_000)).padStart(2, '0') + shortIso(date.toISOString().slice(-11));
}

/** What the sheets of a workbook share. */
export interface Workbook {
  /** Each worksheet's part of the archive, by the name on its tab. */
  readonly sheets: ReadonlyMap<string, string>;
  readonly strings: readonly string[];
  readonly styles: readonly NumberKind[];
  /** The moment from which dates are counted. */
  readonly dayZero: number;
}

export function readWorkbook(part: (name: string) => Uint8Array | undefined): Workbook {
  const relations: { id?: string; type: string; target: string }[] = [];
  parseXml(part('xl/_rels/workbook.xml.rels'), {
    open(_, attributes, decode): void {
      const { Id: id, Type = '', Target = '' } = attributes();
      const target = Target.startsWith('/') ? Target.slice(1) : `xl/${Target}`;
      relations.push({ id, type: Type.replace(/.*\//, ''), target: decode(target) });
    },
  });
  const sheets = new Map<string, string>();
  // Excel counts a 29 February 1900 that never was, so this is right from March of that year.
  let dayZero = Date.UTC(1899, 11, 30);
  parseXml(part('xl/workbook.xml'), {
    open(tag, attributes, decode): void {
      const { name = '', date1904 = '', ...rest } = attributes();
      if (tag === 'workbookPr' && /^(1|true)$/.test(date1904)) {
        dayZero = Date.UTC(1904, 0, 1);
      }
      const key = Object.entries(rest).find(([attribute]) => attribute.endsWith(':id'))?.[1];
      const relation = tag === 'sheet' && relations.find(({ id, type }) => id === key && type === 'worksheet');
      if (relation) {
        sheets.set(decode(name).normalize(), relation.target);
      }
    },
  });
  if (sheets.size === 0) {
    throw new DamagedWorkbook('no sheets');
  }
  const related = (kind: string): Uint8Array | undefined =>
    part(relations.find(({ type }) => type === kind)?.target ?? `xl/${kind}.xml`);
  return {
    sheets,
    strings: readSharedStrings(related('sharedStrings')),
    styles: readStyles(related('styles')),
    dayZero,
  };
}

function spellCell(value: string, type: string, style: number, { strings, styles, dayZero }: Workbook): string {
  if (value === '') {
    return '';
  }
  if (type === 's') {
    return strings[Number(value)] ?? '#REF!';
  }
  if (type === 'b') {
    return /^(1|true)$/.test(value) ? 'TRUE' : 'FALSE';
  }
  if (type === 'd') {
    return shortIso(value);
  }
  const number = Number(value);
  if (type !== 'n' || Number.isNaN(number)) {
    return value;
  }
  const kind = styles[style] ?? 'plain';
  if (kind === 'percent') {
    return `${Number((100 * number).toPrecision(15))}%`;
  }
  return kind === 'plain' ? String(number) : spellTime(number, kind, dayZero);
}

const MOST_COLUMNS = 16_384;
/** The name of the element that holds a sheet's cells. */
const SHEET_DATA = new TextEncoder().encode('sheetData');

/** The column of an address such as `AB12`, from 0. */
function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; address.charCodeAt(at) > 64; at++) {
    column = 26 * column + (address.charCodeAt(at) & 31);
  }
  return column - 1;
}

/** For each cell that is merged with some below it, by its address, the last row that it covers. */
function mergedDown(sheet: Uint8Array): Map<string, number> {
  // The merges are listed after the cells, and are needed before them.
  const endOfCells = sheet.findLastIndex((_, at) => SHEET_DATA.every((byte, offset) => sheet[at + offset] === byte));
  const tail = new TextDecoder().decode(sheet.subarray(Math.max(0, endOfCells)));
  const merges = tail.matchAll(/mergeCell\s+ref="([A-Z]+\d+):[A-Z]+(\d+)"/g);
  return new Map(Array.from(merges, ([, address, lastRow]) => [address, Number(lastRow)]));
}

/** Hands over each row that has a value, up to its last value, until `visit` returns false. */
export function readRows(
  sheet: Uint8Array,
  workbook: Workbook,
  visit: (cells: string[], line: number) => boolean,
): void {
  const gatherer = new TextGatherer();
  const merges = mergedDown(sheet);
  /** By column, a merged cell that may reach the rows below. */
  const reaching = new Map<number, { text: string; lastRow: number }>();
  let cells: string[] = [];
  let address = '';
  let [line, column, style, type, hasFormula, isDone] = [0, 0, 0, 'n', false, false];
  const endCell = (): void => {
    const value = gatherer.take();
    // A program that writes formulas need not work them out, and such a cell is not an empty one.
    const text =
      hasFormula && value === '' && type !== 'str' ? '#UNCALCULATED!' : spellCell(value, type, style, workbook);
    if (text === '') {
      return;
    }
    if (column < cells.length || column >= MOST_COLUMNS) {
      throw new DamagedWorkbook('a cell is out of place');
    }
    while (cells.length < column) {
      cells.push('');
    }
    cells.push(text);
    const lastRow = merges.get(address);
    if (lastRow) {
      reaching.set(column, { text, lastRow });
    }
  };
  const endRow = (): void => {
    for (const [at, { text, lastRow }] of reaching) {
      while (line <= lastRow && cells.length <= at) {
        cells.push('');
      }
      if (line <= lastRow) {
        cells[at] ||= text;
      }
    }
    isDone ||= !visit(cells, line);
  };
  parseXml(sheet, {
    open(tag, attributes): void {
      gatherer.open(tag);
      hasFormula ||= tag === 'f';
      if (tag === 'row') {
        [line, column, cells] = [Number(attributes().r ?? line + 1), -1, []];
      }
      if (tag === 'c') {
        const { r = '', s = 0, t = 'n' } = attributes();
        address = r;
        [column, style, type, hasFormula] = [r ? columnOf(r) : column + 1, Number(s), t, false];
      }
    },
    text: (text) => gatherer.add(text),
    close(tag): void {
      gatherer.close(tag);
      if (tag === 'c') {
        endCell();
      }
      if (tag === 'row' && cells.length > 0) {
        endRow();
      }
      isDone ||= tag === 'sheetData';
    },
    isDone: () => isDone,
  });
}
