/** Reads $OMEGA, $SIGMA and the records of a prior that are written as they are. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { covariancesOf } from '../../model/build/variances.ts';
import type { StatedValue } from '../../model/ir/model.ts';
import { choleskySemidefinite } from '../../numerics/dense.ts';
import type { ControlRecord } from './records.ts';
import { ValueReader } from './value-reader.ts';

const LARGEST_BLOCK = 100;

const ATTRIBUTES = ['FIXED', 'UNINT', 'VARIANCE', 'STANDARD', 'SD', 'COVARIANCE', 'CORRELATION', 'CHOLESKY'] as const;
const STRUCTURES = ['BLOCK', 'DIAGONAL', 'SAME', 'VALUES', 'NAMES'] as const;

type Attribute = (typeof ATTRIBUTES)[number];

export interface Element extends StatedValue {
  readonly place: Place;
}

/** A block on the diagonal of a covariance matrix. */
export interface Block {
  readonly place: Place;
  /** Its variances and covariances, as a lower triangle by rows. */
  readonly rows: readonly (readonly Element[])[];
  /** It has the parameters of the block before it. */
  readonly same: boolean;
  /** For each row, the name by which code may pick it, as in ETA(CL). */
  readonly symbols: readonly (string | undefined)[];
}

/** One number as it is written. */
interface Written extends Element {
  readonly attributes: Set<Attribute>;
  readonly symbol?: string;
}

/** What one record says. */
interface Content {
  readonly values: Written[];
  /** The attributes that follow no number. */
  readonly attributes: Set<Attribute>;
  kind?: 'BLOCK' | 'DIAGONAL';
  size?: number;
  same?: number;
  symbols?: string[];
  /** From VALUES: what fills the diagonal, and what fills the rest. */
  fill?: number[];
}

export function readBlocks(records: readonly ControlRecord[]): Block[] {
  const blocks: Block[] = [];
  let rows = 0;
  for (const record of records) {
    const reader = new ValueReader(record);
    const content = readContent(reader);
    const added = content.same
      ? sameBlocks(content, blocks.at(-1), record)
      : (content.kind === 'BLOCK' ? fullBlock : diagonalBlocks)(content, record);
    rows += added.reduce((sum, block) => sum + block.rows.length, 0);
    reader.limit(rows);
    blocks.push(...added);
  }
  return blocks;
}

function readContent(reader: ValueReader): Content {
  const content: Content = { values: [], attributes: new Set() };
  while (!reader.done) {
    const structure = reader.word(STRUCTURES);
    if (structure === 'BLOCK' || structure === 'DIAGONAL') {
      content.kind = structure;
      content.size = reader.at('(') ? reader.count() : undefined;
    } else if (structure === 'SAME') {
      content.same = reader.at('(') ? reader.count() : 1;
    } else if (structure === 'VALUES') {
      content.fill = reader.list(() => reader.number());
    } else if (structure === 'NAMES') {
      content.symbols = reader.list(() => reader.name());
    } else if (!reader.accept(',') && !readAttributes(reader, content.attributes)) {
      const [group, repeats] = readGroup(reader);
      reader.limit(content.values.length + group.length * repeats, LARGEST_BLOCK ** 2);
      content.values.push(...Array<Written[]>(repeats).fill(group).flat());
    }
  }
  return content;
}

/** Says whether there was any. */
function readAttributes(reader: ValueReader, into: Set<Attribute>): boolean {
  let any = false;
  for (let word = reader.word(ATTRIBUTES); word; word = reader.word(ATTRIBUTES)) {
    into.add(word === 'SD' ? 'STANDARD' : word);
    any = true;
  }
  return any;
}

/** A number, or numbers in brackets, with their attributes, and how often they are repeated. */
function readGroup(reader: ValueReader): [Written[], number] {
  const symbol = reader.symbol();
  const attributes = new Set<Attribute>();
  const readOne = (): Written[] =>
    readAttributes(reader, attributes) ? [] : [{ place: reader.placeOf(), value: reader.number(), attributes, symbol }];
  const group = reader.at('(') ? reader.list(readOne).flat() : readOne();
  const repeats = reader.repeats();
  readAttributes(reader, attributes);
  const label = reader.comment();
  return [group.map((written) => ({ ...written, label })), repeats];
}

function sameBlocks({ size, same, values }: Content, previous: Block | undefined, record: ControlRecord): Block[] {
  const { place } = record;
  if (!previous || (size !== undefined && size !== previous.rows.length)) {
    throw new InputError(`SAME needs a block${size ? ` of size ${size}` : ''} just before it`, place);
  }
  if (values.length > 0) {
    throw new InputError('a SAME block takes no values', values[0].place);
  }
  return Array(same).fill({ place, rows: previous.rows, same: true, symbols: [] });
}

function diagonalBlocks({ values, attributes, size, symbols, fill }: Content, record: ControlRecord): Block[] {
  if (fill) {
    throw new InputError('VALUES needs BLOCK(n)', record.place);
  }
  if (attributes.size > 0 && values.length !== 1) {
    throw new InputError(`without BLOCK, ${[...attributes][0]} must follow the value that it is for`, record.place);
  }
  if (size !== undefined && values.length > 0 && values.length !== size) {
    throw new InputError(`DIAGONAL(${size}) needs ${size} values, and has ${values.length}`, record.place);
  }
  const given = values.length > 0 ? values : Array<Written>(size ?? 0).fill({ place: record.place, attributes });
  return given.map((written, at) =>
    blockOf([[written]], new Set([...attributes, ...written.attributes]), written.place, symbols?.slice(at, at + 1)),
  );
}

function fullBlock({ values, attributes, size, symbols, fill }: Content, { place }: ControlRecord): Block[] {
  if (size === undefined || size > LARGEST_BLOCK) {
    throw new InputError(`BLOCK needs a size of at most ${LARGEST_BLOCK}, as in BLOCK(2)`, place);
  }
  if (fill && (fill.length !== 2 || values.length > 0)) {
    throw new InputError('VALUES takes two numbers, for the diagonal and the rest, in place of any others', place);
  }
  const count = (size * (size + 1)) / 2;
  if (values.length > 0 && values.length !== count) {
    throw new InputError(`BLOCK(${size}) needs ${count} value${count > 1 ? 's' : ''}, and has ${values.length}`, place);
  }
  let next = 0;
  const rows = Array.from({ length: size }, (_, i) =>
    Array.from({ length: i + 1 }, (_, j) => values[next++] ?? { place, attributes, value: fill?.[i === j ? 0 : 1] }),
  );
  return [blockOf(rows, new Set([...attributes, ...values.flatMap((one) => [...one.attributes])]), place, symbols)];
}

function blockOf(written: Written[][], attributes: Set<Attribute>, place: Place, symbols?: string[]): Block {
  const fixed = attributes.has('FIXED');
  const hasValues = written[0][0].value !== undefined;
  if (fixed && !hasValues) {
    throw new InputError('a fixed block needs values', place);
  }
  const numbers = written.map((row) => row.map(({ value }) => value as number));
  const form = {
    cholesky: attributes.has('CHOLESKY'),
    sds: attributes.has('STANDARD'),
    correlations: attributes.has('CORRELATION'),
  };
  const matrix = hasValues ? covariancesOf(numbers, form) : undefined;
  // Zeros further from the diagonal than every other value make a band, and stay 0.
  const width = Math.max(0, ...numbers.map((row, i) => i - row.findIndex((value, j) => value !== 0 || j === i)));
  const rows = written.map((row, i) =>
    row.map(({ place, label }, j): Element => {
      const value = matrix?.[i][j];
      if (value !== undefined && !(Number.isFinite(value) && (i !== j || numbers[i][i] >= 0))) {
        throw new InputError(`${numbers[i][j]} cannot be a ${i === j ? 'variance' : 'covariance'}`, place);
      }
      if (i === j && value === 0 && !fixed) {
        throw new InputError('a variance of 0 must be fixed: write 0 FIX', place);
      }
      return { place, label, value, fixed: fixed || i - j > width };
    }),
  );
  if (matrix && !isNearlyDefinite(matrix)) {
    throw new InputError('this block is not positive definite: its covariances are too large for its variances', place);
  }
  return { place, rows, same: false, symbols: symbols ?? written.map((row) => row.find((one) => one.symbol)?.symbol) };
}

/** Estimates that were printed with three digits may be just indefinite, and NONMEM takes those. */
function isNearlyDefinite(matrix: number[][]): boolean {
  const widened = matrix.flatMap((_, i) =>
    matrix.map((_, j) => matrix[Math.max(i, j)][Math.min(i, j)] * (i === j ? 1.02 : 1)),
  );
  return choleskySemidefinite(Float64Array.from(widened), matrix.length) >= 0;
}
