import type { Graph, NodeId, Operator } from '../../ir/graph.ts';
import type { Assignment } from './layout.ts';
import type { CodePiece } from './pieces.ts';
import { exponential, isPositiveNormal, logarithm, type Value, type VectorTools } from './vector-math.ts';
import { type Bytes, INSTRUCTIONS as I } from './wasm-encoder.ts';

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

/** Writes the instructions for pieces of a formula. Between pieces, every value lives in memory. */
export class VectorEmitter implements VectorTools {
  readonly imports: { name: Operator; arity: number }[] = [];
  readonly constants = new Map<number, number>();
  mostLocals = 1;
  private code: number[] = [];
  /** The scratch addresses of nodes that nothing reads any more. Using them again keeps a long step in the cache. */
  private readonly vacant: number[] = [];
  /** The first scratch address that is not in use. */
  private free: number;
  /** The scratch addresses of nodes and of places in the frames. Each holds one vector for each pair of frames. */
  private readonly ofNode = new Map<NodeId, number>();
  private readonly ofPlace = new Map<number, number>();
  /** The nodes that the current piece has in locals. */
  private held = new Map<NodeId, Value>();
  private locals = 0;
  private pair = 0;

  constructor(
    private readonly graph: Graph,
    private readonly pairs: number,
    scratchAt: number,
  ) {
    this.free = scratchAt;
  }

  emit(...instructions: Bytes[]): void {
    for (const instruction of instructions) {
      for (const byte of instruction) {
        this.code.push(byte);
      }
    }
  }

  /** The code that has been emitted since the last call. */
  takeCode(): Bytes {
    const { code } = this;
    this.code = [];
    return code;
  }

  /** Copies one place of a pair of frames into a scratch vector. `scatter` copies it back. */
  gather(at: number, pair: number): void {
    this.emit(I.zero, I.get(2 * pair + 1), I.get(2 * pair), I.loadFirstLane(8 * at), I.loadLane(8 * at, 1));
    this.emit(I.store(this.address(this.ofPlace, at, pair)));
  }

  scatter(at: number, pair: number): void {
    for (const lane of [0, 1]) {
      this.emit(I.get(2 * pair + lane), this.readPlace(at, pair), I.storeLane(8 * at, lane));
    }
  }

  readPlace(at: number, pair: number): Value {
    return [...I.zero, ...I.load(this.address(this.ofPlace, at, pair))];
  }

  compute({ operations, results, lastRead }: CodePiece, pair: number): void {
    this.start(pair);
    for (const id of operations) {
      const { op, operands } = this.graph[id] as { op: Operator; operands: readonly NodeId[] };
      const value = this.hold(this.apply(op, operands));
      this.held.set(id, value);
      if (results.includes(id)) {
        if (pair === 0 && this.vacant.length > 0) {
          this.ofNode.set(id, this.vacant.pop() as number);
        }
        this.emit(I.zero, value, I.store(this.address(this.ofNode, id, pair)));
      }
    }
    if (pair === this.pairs - 1) {
      this.vacant.push(...lastRead.map((id) => this.address(this.ofNode, id, 0)));
    }
  }

  /** Reads all the nodes, and then stores them. */
  assign(assignments: readonly Assignment[], pair: number): void {
    this.start(pair);
    for (const { node } of assignments) {
      this.emit(I.zero, this.number(node));
    }
    for (const { at } of assignments.toReversed()) {
      this.emit(I.store(this.address(this.ofPlace, at, pair)));
    }
  }

  readonly constant = (value: number): Value => [...I.zero, ...I.load(this.address(this.constants, value, 0))];

  readonly hold = (value: Value): Value => I.get(this.setLocal(value));

  private start(pair: number): void {
    this.held = new Map();
    this.locals = 0;
    this.pair = pair;
  }

  private apply(op: Operator, operands: readonly NodeId[]): Value {
    if (among(LOGIC, op)) {
      return [...operands.flatMap((id) => this.mask(id)), ...I[op]];
    }
    if (op === 'select') {
      return [...this.number(operands[1]), ...this.number(operands[2]), ...this.mask(operands[0]), ...I.bitSelect];
    }
    const numbers = operands.map((id) => this.number(id));
    if (among(ARITHMETIC, op) || among(COMPARISONS, op)) {
      return [...numbers.flat(), ...I[op]];
    }
    const [x, y] = numbers;
    if (op === 'exp') {
      return exponential(this, x);
    }
    if (op === 'invlogit') {
      return [
        ...this.constant(1),
        ...this.constant(1),
        ...exponential(this, [...x, ...I.negate]),
        ...I.add,
        ...I.divide,
      ];
    }
    if (op !== 'log' && op !== 'power') {
      return this.callByLane(op, numbers);
    }
    const log = logarithm(this, x);
    const result = this.setLocal(op === 'log' ? log : exponential(this, [...log, ...y, ...I.multiply]));
    // JavaScript decides the special cases, such as 0⁰, for the lanes that have them.
    const usual = this.hold(isPositiveNormal(this, x));
    this.emit(
      usual,
      I.not,
      I.ifAny,
      I.get(result),
      this.callByLane(op, numbers),
      usual,
      I.bitSelect,
      I.set(result),
      I.end,
    );
    return I.get(result);
  }

  /** Calls JavaScript for each lane, for an operation that has no vector instruction. */
  private callByLane(name: Operator, operands: readonly Value[]): Value {
    if (!this.imports.some((item) => item.name === name)) {
      this.imports.push({ name, arity: operands.length });
    }
    const call = I.call(this.imports.findIndex((item) => item.name === name));
    const inLane = (lane: number): Value => [
      ...operands.flatMap((operand) => [...operand, ...I.extractLane(lane)]),
      ...call,
    ];
    return [...inLane(0), ...I.splat, ...inLane(1), ...I.replaceLane(1)];
  }

  /** A condition is held as a mask of all ones or all zeros, and made 1 or 0 only where it is used as a number. */
  private number(id: NodeId): Value {
    return this.isMask(id) ? [...this.read(id), ...this.constant(1), ...I.and] : this.read(id);
  }

  private mask(id: NodeId): Value {
    return this.isMask(id) ? this.read(id) : [...this.read(id), ...this.constant(0), ...I.notEqual];
  }

  private isMask(id: NodeId): boolean {
    return among(COMPARISONS, this.graph[id].op) || among(LOGIC, this.graph[id].op);
  }

  /** Loads a node the first time that the piece needs it. */
  private read(id: NodeId): Value {
    const node = this.graph[id];
    if (!this.held.has(id)) {
      if (node.op === 'constant') {
        this.held.set(id, this.hold(this.constant(node.value)));
      } else if (node.op === 'leaf') {
        this.held.set(id, this.hold(this.readPlace(node.index, this.pair)));
      } else {
        this.held.set(id, this.hold([...I.zero, ...I.load(this.address(this.ofNode, id, this.pair))]));
      }
    }
    return this.held.get(id) as Value;
  }

  private setLocal(value: Value): number {
    const local = 2 * this.pairs + this.locals++;
    this.mostLocals = Math.max(this.mostLocals, this.locals);
    this.emit(value, I.set(local));
    return local;
  }

  private address(addresses: Map<number, number>, key: number, pair: number): number {
    if (!addresses.has(key)) {
      addresses.set(key, this.free);
      this.free += VECTOR_BYTES * this.pairs;
    }
    return (addresses.get(key) as number) + VECTOR_BYTES * pair;
  }
}
