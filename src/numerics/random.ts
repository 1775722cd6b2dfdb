import seedrandom from 'seedrandom';

/**
 * A table of independent random numbers, with a row for each subject and a column for each of their draws. A draw is
 * a function of its address alone, so nothing that is added, skipped or reordered can shift another.
 */
export interface Stream {
  readonly rowKey: number;
  readonly columnKey: number;
}

/** Draws one after another, for an algorithm that cannot say beforehand how many it needs. */
export interface Random {
  /** Strictly between 0 and 1. */
  uniform(): number;
  normal(): number;
}

/** 2^32 over the golden ratio: its multiples spread consecutive counters over all the bits. */
const GOLDEN = 0x9e3779b9 | 0;

/** A bijection of 32 bits in which each bit in flips about half the bits out (Wellons's lowbias32 constants). */
function mix(bits: number): number {
  let x = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return x ^ (x >>> 16);
}

/** The 32 bits at an address. The row enters twice, so that no row is another one shifted along. */
function word(rowKey: number, columnKey: number, row: number, column: number): number {
  const start = mix(row ^ rowKey);
  return mix(mix((start + columnKey + Math.imul(column, GOLDEN)) | 0) ^ start);
}

function toUniform(bits: number): number {
  return ((bits >>> 0) + 0.5) * 2 ** -32;
}

/** The stream with an address such as ('residual', group, output). It takes a microsecond or two; `branch` is free. */
export function streamAt(seed: number, ...address: readonly (string | number)[]): Stream {
  const generator = seedrandom.tychei(JSON.stringify([seed, ...address]));
  return { rowKey: generator.int32(), columnKey: generator.int32() };
}

/** An independent stream for each whole number: a replicate, a chain, an attempt. */
export function branch({ rowKey, columnKey }: Stream, number: number): Stream {
  return { rowKey: word(columnKey, rowKey, number, -1), columnKey: word(columnKey, rowKey, number, -2) };
}

/** Strictly between 0 and 1. Use an address for one kind of draw only. */
export function uniformAt(stream: Stream, row: number, column: number): number {
  return toUniform(word(stream.rowKey, stream.columnKey, row, column));
}

// The ziggurat of Marsaglia and Tsang (2000), with the layer and the position in it taken from separate bits.
const LAYERS = 256;
const TAIL_START = 3.654152885361009;
const LAYER_AREA = 0.004928673233974658;

const bell = (x: number): number => Math.exp(-0.5 * x * x);

/** Layer i is a rectangle of half-width EDGES[i]. The lowest stands in for the tail too. */
const EDGES = new Float64Array(LAYERS + 1);
EDGES[0] = LAYER_AREA / bell(TAIL_START);
EDGES[1] = TAIL_START;
for (let layer = 2; layer < LAYERS; layer++) {
  EDGES[layer] = Math.sqrt(-2 * Math.log(LAYER_AREA / EDGES[layer - 1] + bell(EDGES[layer - 1])));
}
const HEIGHTS = EDGES.map(bell);

function pointInLayer(bits: number): number {
  return ((bits >> 8) + 0.5) * 2 ** -23 * EDGES[bits & 255];
}

/** A standard normal. */
export function normalAt(stream: Stream, row: number, column: number): number {
  const bits = word(stream.rowKey, stream.columnKey, row, column);
  const x = pointInLayer(bits);
  return Math.abs(x) < EDGES[(bits & 255) + 1] ? x : normalAtEdge(bits, stream, row, column);
}

/** Finishes the one draw in 67 that falls where its layer overhangs the curve, with more bits from derived keys. */
function normalAtEdge(firstBits: number, { rowKey, columnKey }: Stream, row: number, column: number): number {
  for (let bits = firstBits, key = rowKey; ; ) {
    const layer = bits & 255;
    const x = pointInLayer(bits);
    if (Math.abs(x) < EDGES[layer + 1]) {
      return x;
    }
    key = mix((key + GOLDEN) | 0);
    const height = toUniform(word(key, columnKey, row, column));
    if (layer === 0) {
      return Math.sign(x) * normalTail(createRandom({ rowKey: key ^ columnKey, columnKey: bits ^ row }));
    }
    if (HEIGHTS[layer] + height * (HEIGHTS[layer + 1] - HEIGHTS[layer]) < bell(x)) {
      return x;
    }
    bits = word(key, ~columnKey, row, column);
  }
}

function normalTail(random: Random): number {
  for (;;) {
    const excess = -Math.log(random.uniform()) / TAIL_START;
    if (-2 * Math.log(random.uniform()) > excess * excess) {
      return TAIL_START + excess;
    }
  }
}

/** A gamma value of scale 1, by Marsaglia and Tsang's rejection method. It uses all of the row's columns that it needs. */
export function gammaAt(stream: Stream, row: number, shape: number): number {
  const boost = shape < 1 ? uniformAt(stream, row, 0) ** (1 / shape) : 1;
  const d = (shape < 1 ? shape + 1 : shape) - 1 / 3;
  for (let column = 1; ; column += 2) {
    const z = normalAt(stream, row, column);
    const v = (1 + z / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(uniformAt(stream, row, column + 1)) < 0.5 * z * z + d * (1 - v + Math.log(v))) {
      return boost * d * v;
    }
  }
}

class Cursor implements Random {
  private row = 0;
  private column = 0;

  constructor(private readonly stream: Stream) {}

  private advance(): void {
    this.column = (this.column + 1) & 0xffff;
    if (this.column === 0) {
      this.row++;
    }
  }

  uniform(): number {
    this.advance();
    return uniformAt(this.stream, this.row, this.column);
  }

  normal(): number {
    this.advance();
    return normalAt(this.stream, this.row, this.column);
  }
}

/** Reads a whole stream in order. */
export function createRandom(stream: Stream): Random {
  return new Cursor(stream);
}

/** The numbers below `count` in random order. Its first entries do not depend on how many of them are used. */
export function permutation(stream: Stream, count: number): Int32Array {
  const order = new Int32Array(count);
  for (let index = 0; index < count; index++) {
    order[index] = index;
  }
  for (let index = 0; index < count - 1; index++) {
    const other = index + Math.floor(uniformAt(stream, index, 0) * (count - index));
    const chosen = order[other];
    order[other] = order[index];
    order[index] = chosen;
  }
  return order;
}
