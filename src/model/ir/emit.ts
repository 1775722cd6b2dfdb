import { type Leaf, neededNodes } from './dependence.ts';
import type { Graph, NodeId, Operator } from './graph.ts';
import { OPERATIONS } from './operators.ts';

/** A value that is used once goes inside its user, up to this depth. Fewer locals keep a huge model's frame small. */
const DEEPEST_INLINING = 32;

const TEMPLATES: Partial<Record<Operator, (...operands: string[]) => string>> = {
  add: (a, b) => `(${a} + ${b})`,
  subtract: (a, b) => `(${a} - ${b})`,
  multiply: (a, b) => `(${a} * ${b})`,
  divide: (a, b) => `(${a} / ${b})`,
  remainder: (a, b) => `(${a} % ${b})`,
  power: (a, b) => `Math.pow(${a}, ${b})`,
  negate: (a) => `(-${a})`,
  less: (a, b) => `(${a} < ${b} ? 1 : 0)`,
  lessOrEqual: (a, b) => `(${a} <= ${b} ? 1 : 0)`,
  equal: (a, b) => `(${a} === ${b} ? 1 : 0)`,
  and: (a, b) => `(${a} !== 0 && ${b} !== 0 ? 1 : 0)`,
  or: (a, b) => `(${a} !== 0 || ${b} !== 0 ? 1 : 0)`,
  not: (a) => `(${a} === 0 ? 1 : 0)`,
  select: (condition, a, b) => `(${condition} !== 0 ? ${a} : ${b})`,
  invlogit: (a) => `(1 / (1 + Math.exp(-${a})))`,
};

/** A number as JavaScript that can stand as an operand. */
function literal(value: number): string {
  return value < 0 ? `(${value})` : `${value}`;
}

function emitOperator(op: Operator, operands: readonly string[]): string {
  return TEMPLATES[op]?.(...operands) ?? `${op in Math ? 'Math' : 'operations'}.${op}(${operands.join(', ')})`;
}

interface EmitOptions {
  /** The JavaScript that reads a leaf. */
  leaf(leaf: Leaf): string;
  /** The JavaScript that reads a node which is already worked out, such as one hoisted out of a loop. */
  known?(id: NodeId): string | undefined;
}

interface Emitted {
  /** `const` declarations. */
  readonly statements: string;
  /** For each root, a local, a literal, or what `known` gave. */
  readonly values: readonly string[];
}

/** Straight-line JavaScript that works out the roots, to go inside the source given to `instantiate`. */
export function emitNodes(graph: Graph, roots: readonly NodeId[], options: EmitOptions): Emitted {
  const { leaf, known } = options;
  const order = neededNodes(graph, roots, (id) => known?.(id) !== undefined);
  const uses = new Map<NodeId, number>(roots.map((root) => [root, Infinity]));
  for (const id of order) {
    const node = graph[id];
    if ('operands' in node) {
      for (const operand of node.operands) {
        uses.set(operand, (uses.get(operand) ?? 0) + 1);
      }
    }
  }
  const codes = new Map<NodeId, string>();
  const depths = new Map<NodeId, number>();
  const codeOf = (id: NodeId): string => codes.get(id) ?? (known?.(id) as string);
  const statements: string[] = [];
  for (const id of order) {
    const node = graph[id];
    if (node.op === 'constant') {
      codes.set(id, literal(node.value));
      continue;
    }
    const code = node.op === 'leaf' ? leaf(node) : emitOperator(node.op, node.operands.map(codeOf));
    const depth = node.op === 'leaf' ? 0 : 1 + Math.max(...node.operands.map((operand) => depths.get(operand) ?? 0));
    if (uses.get(id) === 1 && depth < DEEPEST_INLINING) {
      codes.set(id, code);
      depths.set(id, depth);
    } else {
      statements.push(`const v${id} = ${code};`);
      codes.set(id, `v${id}`);
    }
  }
  return { statements: statements.join('\n'), values: roots.map(codeOf) };
}

/** Runs generated source as the body of a function that sees `bindings` by name, and gives what it returns. */
export function instantiate<Result>(body: string, bindings: Readonly<Record<string, unknown>> = {}): Result {
  const run = new Function('operations', ...Object.keys(bindings), `'use strict';\n${body}`);
  return run(OPERATIONS, ...Object.values(bindings));
}

/** Writes the value of each root to `out`, from `outAt` (default 0) on. */
export type CompiledNodes = (values: ArrayLike<number>, out: Float64Array, outAt?: number) => void;

/** `slotOf` says where in `values` each leaf is: by default, at its index. */
export function compileNodes(
  graph: Graph,
  roots: readonly NodeId[],
  slotOf: (leaf: Leaf) => number = (leaf) => leaf.index,
): CompiledNodes {
  const { statements, values } = emitNodes(graph, roots, { leaf: (leaf) => `values[${slotOf(leaf)}]` });
  const stores = values.map((value, position) => `out[outAt + ${position}] = ${value};`);
  return instantiate(`return (values, out, outAt = 0) => {\n${statements}\n${stores.join('\n')}\n};`);
}
