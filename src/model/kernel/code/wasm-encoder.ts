/** As much of WebAssembly's binary format as a few functions over an imported memory need. */

export type Bytes = readonly number[];

const TYPE = { i32: 0x7f, f64: 0x7c, v128: 0x7b } as const;

const EMPTY_BLOCK = 0x40;
const END = 0x0b;
/** The logarithm of a number's alignment, in bytes. */
const ALIGNMENT = 3;

/** A whole number in LEB128, seven bits to a byte. */
function unsigned(value: number): Bytes {
  return value < 128 ? [value] : [(value & 127) | 128, ...unsigned(value >>> 7)];
}

function simd(opcode: number): Bytes {
  return [0xfd, ...unsigned(opcode)];
}

export const INSTRUCTIONS = {
  loop: [0x03, EMPTY_BLOCK],
  /** Ends a loop, and goes back to its start if the vector on the stack is all zeros. */
  repeatWhileZero: [...simd(83), 0x45, 0x0d, 0, END],
  /** Begins a block that runs if the vector on the stack is not all zeros. */
  ifAny: [...simd(83), 0x04, EMPTY_BLOCK],
  end: [END],
  call: (index: number): Bytes => [0x10, ...unsigned(index)],
  get: (local: number): Bytes => [0x20, ...unsigned(local)],
  set: (local: number): Bytes => [0x21, ...unsigned(local)],
  /** The address 0, to which a load or a store adds its offset. */
  zero: [0x41, 0],
  load: (offset: number): Bytes => [...simd(0), ALIGNMENT, ...unsigned(offset)],
  store: (offset: number): Bytes => [...simd(11), ALIGNMENT, ...unsigned(offset)],
  loadFirstLane: (offset: number): Bytes => [...simd(93), ALIGNMENT, ...unsigned(offset)],
  loadLane: (offset: number, lane: number): Bytes => [...simd(87), ALIGNMENT, ...unsigned(offset), lane],
  storeLane: (offset: number, lane: number): Bytes => [...simd(91), ALIGNMENT, ...unsigned(offset), lane],
  splat: simd(20),
  extractLane: (lane: number): Bytes => [...simd(33), lane],
  replaceLane: (lane: number): Bytes => [...simd(34), lane],
  equal: simd(71),
  notEqual: simd(72),
  less: simd(73),
  lessOrEqual: simd(75),
  not: simd(77),
  and: simd(78),
  or: simd(80),
  bitSelect: simd(82),
  ceil: simd(116),
  floor: simd(117),
  abs: simd(236),
  negate: simd(237),
  sqrt: simd(239),
  add: simd(240),
  subtract: simd(241),
  multiply: simd(242),
  divide: simd(243),
  min: simd(244),
  max: simd(245),
  /** These two keep a NaN only in their first operand, and are much faster than `min` and `max`. */
  atMost: simd(246),
  atLeast: simd(247),
  // On the lanes' bits, as 64-bit integers. A count must be below 64.
  shiftLeft: (count: number): Bytes => [0x41, count, ...simd(203)],
  shiftRight: (count: number): Bytes => [0x41, count, ...simd(205)],
  addIntegers: simd(206),
  subtractIntegers: simd(209),
} as const;

interface ModuleParts {
  /** Functions of numbers, imported from `host` under these names and called by their position. */
  readonly imports: readonly { readonly name: string; readonly arity: number }[];
  /** Each function's parameters are this many addresses; they are its first locals, and vectors are the rest. */
  readonly addresses: number;
  readonly vectors: number;
  /** The code of each function. They are numbered from after the imports. */
  readonly functions: readonly Bytes[];
}

/** A module that imports `host.memory` and exports its last function as `run`. */
export function encodeModule({ imports, addresses, vectors, functions }: ModuleParts): Uint8Array<ArrayBuffer> {
  const sized = (bytes: Bytes): Bytes => unsigned(bytes.length).concat(bytes);
  const list = (items: readonly Bytes[]): Bytes => unsigned(items.length).concat(...items);
  const section = (id: number, items: readonly Bytes[]): Bytes => [id].concat(sized(list(items)));
  const name = (text: string): Bytes => sized([...new TextEncoder().encode(text)]);
  const repeated = (type: number, count: number): Bytes => sized(new Array(count).fill(type));
  const signatures = [
    ...imports.map(({ arity }) => [0x60, ...repeated(TYPE.f64, arity), ...repeated(TYPE.f64, 1)]),
    [0x60, ...repeated(TYPE.i32, addresses), 0],
  ];
  const imported = [
    ...imports.map((item, signature) => [...name('host'), ...name(item.name), 0x00, signature]),
    [...name('host'), ...name('memory'), 0x02, 0x00, 0],
  ];
  const bodies = functions.map((code) => sized(list([[...unsigned(vectors), TYPE.v128]]).concat(code, END)));
  const sections = [
    section(1, signatures),
    section(2, imported),
    section(
      3,
      functions.map(() => [imports.length]),
    ),
    section(7, [[...name('run'), 0x00, ...unsigned(imports.length + functions.length - 1)]]),
    section(10, bodies),
  ];
  return Uint8Array.from([0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0].concat(...sections));
}
