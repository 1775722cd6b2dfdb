import { neededNodes } from '../../ir/dependence.ts';
import type { Graph, NodeId, Operator } from '../../ir/graph.ts';
import { OPERATIONS } from '../../ir/operators.ts';
import { type Assignment, At } from './layout.ts';
import { cutIntoPieces, type Piece } from './pieces.ts';
import { type Bytes, encodeModule, INSTRUCTIONS as I } from './wasm-encoder.ts';

/** Repeats its assignments in several frames, given by their addresses, until `At.done` is not 0 in one of them. */
export type VectorLoop = (...addresses: number[]) => void;

/** About what sixteen registers can hold. Given a whole step at once, V8 spills more than it computes. */
const PIECE_SIZE = 60;

export const VECTOR_BYTES = 16;

const ARITHMETIC = [
  'add',
  'subtract',
  'multiply',
  'divide',
  'negate',
  'abs',
  'sqrt',
  'min',
  'max',
  'floor',
  'ceil',
] as const;
const COMPARISONS = ['less', 'lessOrEqual', 'equal'] as const;
const LOGIC = ['and', 'or', 'not'] as const;

function among<Op extends Operator>(list: readonly Op[], op: string): op is Op {
  return (list as readonly string[]).includes(op);
}

/**
 * The WebAssembly SIMD back end. A vector holds a pair of frames, and the pairs take turns piece by piece, which gives
 * the processor other work while it waits for a division. Every operation acts on each lane alone and rounds as
 * JavaScript's does. The loop keeps its own numbers in the memory from `scratchAt` on.
 */
export function compileVectorLoop(
  graph: Graph,
  assignments: readonly Assignment[],
  pairs: number,
  memory: WebAssembly.Memory,
  scratchAt: number,
): VectorLoop {
  const roots = assignments.map(({ node }) => node);
  const emitter = new Emitter(graph, pairs, scratchAt);
  const eachPair = (emit: (pair: number) => void): void => {
    for (let pair = 0; pair < pairs; pair++) emit(pair);
  };
  for (const id of neededNodes(graph, roots)) {
    const node = graph[id];
    if (node.op === 'leaf') eachPair((pair) => emitter.gather(node.index, pair));
  }
  emitter.emit(I.loop);
  for (const piece of cutIntoPieces(graph, roots, PIECE_SIZE)) eachPair((pair) => emitter.compute(piece, pair));
  eachPair((pair) => emitter.assign(assignments, pair));
  eachPair((pair) => emitter.emit(...emitter.readPlace(At.done, pair), pair > 0 ? I.or : []));
  emitter.emit(I.repeatWhileZero);
  for (const { at } of assignments) eachPair((pair) => emitter.scatter(at, pair));
  const { imports, code } = emitter;
  const module = new WebAssembly.Module(
    encodeModule({ imports, addresses: 2 * pairs, vectors: emitter.mostLocals, code }),
  );
  for (const [value, address] of emitter.constants) new Float64Array(memory.buffer, address, 2).fill(value);
  return new WebAssembly.Instance(module, { host: { ...OPERATIONS, memory } }).exports.run as VectorLoop;
}

class Emitter {
  readonly code: number[] = [];
  readonly imports: { name: Operator; arity: number }[] = [];
  readonly constants = new Map<number, number>();
  mostLocals = 1;
  private readonly graph: Graph;
  private readonly pairs: number;
  private free: number;
  /** Addresses, each of one vector for each pair. */
  private readonly ofNode = new Map<NodeId, number>();
  private readonly ofPlace = new Map<number, number>();
  /** What the current piece has in locals. */
  private locals = new Map<NodeId, number>();
  private pair = 0;

  constructor(graph: Graph, pairs: number, scratchAt: number) {
    this.graph = graph;
    this.pairs = pairs;
    this.free = scratchAt;
  }

  emit(...instructions: Bytes[]): void {
    for (const instruction of instructions) for (const byte of instruction) this.code.push(byte);
  }

  gather(at: number, pair: number): void {
    this.emit(I.zero, I.get(2 * pair + 1), I.get(2 * pair), I.loadFirstLane(8 * at), I.loadLane(8 * at, 1));
    this.emit(I.store(this.address(this.ofPlace, at, pair)));
  }

  scatter(at: number, pair: number): void {
    for (const lane of [0, 1])
      this.emit(I.get(2 * pair + lane), ...this.readPlace(at, pair), I.storeLane(8 * at, lane));
  }

  readPlace(at: number, pair: number): Bytes[] {
    return [I.zero, I.load(this.address(this.ofPlace, at, pair))];
  }

  compute({ operations, results }: Piece, pair: number): void {
    this.start(pair);
    for (const id of operations) {
      const { op, operands } = this.graph[id] as { op: Operator; operands: readonly NodeId[] };
      if (op === 'select') {
        this.numbers(operands.slice(1));
        this.masks([operands[0]]);
        this.emit(I.bitSelect);
      } else if (among(LOGIC, op)) {
        this.masks(operands);
        this.emit(I[op]);
      } else if (among(ARITHMETIC, op) || among(COMPARISONS, op)) {
        this.numbers(operands);
        this.emit(I[op]);
      } else this.callByLane(op, operands);
      this.emit(I.set(this.keep(id)));
      if (results.includes(id)) this.emit(I.zero, I.get(this.keep(id)), I.store(this.address(this.ofNode, id, pair)));
    }
  }

  /** Old values that are assigned as they are must be read before they are written over. */
  assign(assignments: readonly Assignment[], pair: number): void {
    const isLeaf = ({ node }: Assignment): boolean => this.graph[node].op === 'leaf';
    for (const group of [
      assignments.filter(isLeaf),
      ...assignments.filter((item) => !isLeaf(item)).map((item) => [item]),
    ]) {
      this.start(pair);
      for (const { node } of group) {
        this.emit(I.zero);
        this.numbers([node]);
      }
      for (const { at } of group.toReversed()) this.emit(I.store(this.address(this.ofPlace, at, pair)));
    }
  }

  private start(pair: number): void {
    this.locals = new Map();
    this.pair = pair;
  }

  /** WebAssembly has no `exp` or `log`. Calling JavaScript's own keeps the bits of the two back ends the same. */
  private callByLane(name: Operator, operands: readonly NodeId[]): void {
    if (!this.imports.some((item) => item.name === name)) this.imports.push({ name, arity: operands.length });
    for (const lane of [0, 1]) {
      for (const operand of operands) {
        this.numbers([operand]);
        this.emit(I.extractLane(lane));
      }
      this.emit(I.call(this.imports.findIndex((item) => item.name === name)), lane === 0 ? I.splat : I.replaceLane(1));
    }
  }

  /** A condition is held as a mask of all ones or all zeros, and made 1 or 0 only where it is used as a number. */
  private numbers(ids: readonly NodeId[]): void {
    for (const id of ids) {
      this.push(id);
      if (this.isMask(id)) this.emit(...this.readConstant(1), I.and);
    }
  }

  private masks(ids: readonly NodeId[]): void {
    for (const id of ids) {
      this.push(id);
      if (!this.isMask(id)) this.emit(...this.readConstant(0), I.notEqual);
    }
  }

  private isMask(id: NodeId): boolean {
    return among(COMPARISONS, this.graph[id].op) || among(LOGIC, this.graph[id].op);
  }

  private push(id: NodeId): void {
    const node = this.graph[id];
    if (!this.locals.has(id)) {
      if (node.op === 'constant') this.emit(...this.readConstant(node.value));
      else if (node.op === 'leaf') this.emit(...this.readPlace(node.index, this.pair));
      else this.emit(I.zero, I.load(this.address(this.ofNode, id, this.pair)));
      this.emit(I.set(this.keep(id)));
    }
    this.emit(I.get(this.keep(id)));
  }

  private keep(id: NodeId): number {
    if (!this.locals.has(id)) this.locals.set(id, 2 * this.pairs + this.locals.size);
    this.mostLocals = Math.max(this.mostLocals, this.locals.size);
    return this.locals.get(id) as number;
  }

  private readConstant(value: number): Bytes[] {
    return [I.zero, I.load(this.address(this.constants, value, 0))];
  }

  private address(addresses: Map<number, number>, key: number, pair: number): number {
    if (!addresses.has(key)) {
      addresses.set(key, this.free);
      this.free += VECTOR_BYTES * this.pairs;
    }
    return (addresses.get(key) as number) + VECTOR_BYTES * pair;
  }
}
