import type { Graph, LeafKind, Node, NodeId, Operator } from './graph.ts';
import { OPERATIONS } from './operators.ts';
import { simplify } from './simplify.ts';

const COMMUTATIVE: ReadonlySet<Operator> = new Set(['add', 'multiply', 'equal', 'and', 'or', 'min', 'max']);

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
