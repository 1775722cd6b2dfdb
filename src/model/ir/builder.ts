import type { Graph, LeafKind, Node, NodeId, Operator } from './graph.ts';
import { OPERATIONS } from './operators.ts';

const COMMUTATIVE: ReadonlySet<Operator> = new Set(['add', 'multiply', 'equal', 'and', 'or', 'min', 'max']);

/** Up to this exponent, repeated squaring is faster than `pow` and as accurate. */
const LARGEST_UNROLLED_POWER = 16;

const CONDITIONS: ReadonlySet<string> = new Set(['less', 'lessOrEqual', 'equal', 'and', 'or', 'not']);

function keyOf(node: Node): string {
  if (node.op === 'constant') {
    return `${node.value}`;
  }
  return node.op === 'leaf' ? `${node.kind} ${node.index}` : `${node.op} ${node.operands}`;
}

/** Builds a graph in which equal formulas are one node, constants are folded, and identities such as 0·x are applied. */
export class GraphBuilder {
  private readonly nodes: Node[];
  private readonly ids = new Map<string, NodeId>();
  readonly zero: NodeId;
  readonly one: NodeId;

  /** The nodes of `base` keep their ids, and `base` is left as it is. */
  constructor(base: Graph = []) {
    this.nodes = [...base];
    for (const [id, node] of base.entries()) {
      this.ids.set(keyOf(node), id);
    }
    this.zero = this.constant(0);
    this.one = this.constant(1);
  }

  /** It grows as nodes are added. */
  get graph(): Graph {
    return this.nodes;
  }

  /** The value of a node that is a constant. */
  constantOf(id: NodeId): number | undefined {
    const node = this.nodes[id];
    return node.op === 'constant' ? node.value : undefined;
  }

  /** The operands of a node that applies `op`. */
  operandsOf(id: NodeId, op: Operator): readonly NodeId[] | undefined {
    const node = this.nodes[id];
    return node.op === op ? node.operands : undefined;
  }

  constant(value: number): NodeId {
    return this.intern({ op: 'constant', value: value === 0 ? 0 : value });
  }

  leaf(kind: LeafKind, index = 0): NodeId {
    return this.intern({ op: 'leaf', kind, index });
  }

  apply(op: Operator, ...operands: NodeId[]): NodeId {
    const values = operands.map((operand) => this.constantOf(operand));
    if (!values.includes(undefined)) {
      return this.constant(OPERATIONS[op](...(values as [number, number, number])));
    }
    if (COMMUTATIVE.has(op) && operands[0] > operands[1]) {
      operands.reverse();
    }
    return simplify(this, op, operands) ?? this.intern({ op, operands });
  }

  add(a: NodeId, b: NodeId): NodeId {
    return this.apply('add', a, b);
  }

  subtract(a: NodeId, b: NodeId): NodeId {
    return this.apply('subtract', a, b);
  }

  multiply(a: NodeId, b: NodeId): NodeId {
    return this.apply('multiply', a, b);
  }

  divide(a: NodeId, b: NodeId): NodeId {
    return this.apply('divide', a, b);
  }

  negate(a: NodeId): NodeId {
    return this.apply('negate', a);
  }

  square(a: NodeId): NodeId {
    return this.multiply(a, a);
  }

  select(condition: NodeId, whenTrue: NodeId, whenFalse: NodeId): NodeId {
    return this.apply('select', condition, whenTrue, whenFalse);
  }

  sum(terms: readonly NodeId[]): NodeId {
    return terms.reduce((total, term) => this.add(total, term), this.zero);
  }

  /** The choice whose position is the value of `index`; the last one for any other value. */
  choose(index: NodeId, choices: readonly NodeId[]): NodeId {
    return choices.reduceRight((rest, choice, position) =>
      this.select(this.apply('equal', index, this.constant(position)), choice, rest),
    );
  }

  private intern(node: Node): NodeId {
    const key = keyOf(node);
    let id = this.ids.get(key);
    if (id === undefined) {
      id = this.nodes.push(node) - 1;
      this.ids.set(key, id);
    }
    return id;
  }
}

/** A cheaper node with the value of `op(operands)`, if there is one. Not all the operands are constants. */
function simplify(builder: GraphBuilder, op: Operator, operands: readonly NodeId[]): NodeId | undefined {
  const { zero, one } = builder;
  const [a, b, c] = operands;
  switch (op) {
    case 'add':
      return a === zero ? b : b === zero ? a : undefined;
    case 'subtract':
      if (a === b) {
        return zero;
      }
      return b === zero ? a : a === zero ? builder.negate(b) : undefined;
    case 'multiply':
      return scaled(builder, a, b) ?? scaled(builder, b, a);
    case 'divide':
      return a === zero || b === one ? a : undefined;
    case 'negate':
      return builder.operandsOf(a, 'negate')?.[0];
    case 'power':
      return a === one ? one : unrolledPower(builder, a, builder.constantOf(b));
    case 'log':
      return builder.operandsOf(a, 'exp')?.[0];
    case 'and':
    case 'or':
      return decided(builder, op, a, b) ?? decided(builder, op, b, a);
    case 'select':
      if (builder.constantOf(a) !== undefined) {
        return a === zero ? c : b;
      }
      return b === c ? b : undefined;
    default:
      return undefined;
  }
}

/** The product, if `factor` is 0, 1 or −1. */
function scaled(builder: GraphBuilder, factor: NodeId, other: NodeId): NodeId | undefined {
  const value = builder.constantOf(factor);
  if (value === 0) {
    return factor;
  }
  return value === 1 ? other : value === -1 ? builder.negate(other) : undefined;
}

/** The value of `and` or `or`, if the operand `known` is a constant that settles it or leaves it to the other. */
function decided(builder: GraphBuilder, op: 'and' | 'or', known: NodeId, other: NodeId): NodeId | undefined {
  const value = builder.constantOf(known);
  if (value === undefined) {
    return undefined;
  }
  if (op === 'and' && value === 0) {
    return builder.zero;
  }
  if (op === 'or' && value !== 0) {
    return builder.one;
  }
  return CONDITIONS.has(builder.graph[other].op) ? other : undefined;
}

function unrolledPower(builder: GraphBuilder, base: NodeId, exponent: number | undefined): NodeId | undefined {
  if (exponent === undefined || Math.abs(exponent) > LARGEST_UNROLLED_POWER) {
    return undefined;
  }
  if (!Number.isInteger(2 * exponent)) {
    return undefined;
  }
  const raise = (power: number): NodeId => {
    if (power < 0) {
      return builder.divide(builder.one, raise(-power));
    }
    if (power === 0) {
      return builder.one;
    }
    if (power === 0.5) {
      return builder.apply('sqrt', base);
    }
    return power % 2 === 0 ? builder.square(raise(power / 2)) : builder.multiply(raise(power - 1), base);
  };
  return raise(exponent);
}
