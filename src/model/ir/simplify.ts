import type { GraphBuilder } from './builder.ts';
import type { NodeId, Operator } from './graph.ts';

/** Up to this exponent, repeated squaring is faster than `pow` and as accurate. */
const LARGEST_UNROLLED_POWER = 16;

const CONDITIONS: ReadonlySet<string> = new Set(['less', 'lessOrEqual', 'equal', 'and', 'or', 'not']);

/** A cheaper node with the value of `op(operands)`, if there is one. Not all the operands are constants. */
export function simplify(builder: GraphBuilder, op: Operator, operands: readonly NodeId[]): NodeId | undefined {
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

function scaled(builder: GraphBuilder, factor: NodeId, other: NodeId): NodeId | undefined {
  const value = builder.constantOf(factor);
  if (value === 0) {
    return factor;
  }
  return value === 1 ? other : value === -1 ? builder.negate(other) : undefined;
}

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
