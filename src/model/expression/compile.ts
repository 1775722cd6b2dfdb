import { GraphBuilder } from '../ir/builder.ts';
import { emitNodes, instantiate } from '../ir/emit.ts';
import type { Graph, NodeId } from '../ir/graph.ts';
import { type Expression, namesIn } from './expression.ts';
import { type Binding, labelValue, lowerExpression } from './lower.ts';

/** A name that an expression may read. With `levels`, its value is the index of a level. */
export interface ExpressionVariable {
  readonly name: string;
  readonly levels?: readonly string[];
}

/** Argument i is variable i's value, and argument n + i the number that its level spells. */
function lowerOver(expression: Expression, variables: readonly ExpressionVariable[]): { graph: Graph; root: NodeId } {
  const builder = new GraphBuilder();
  const slots = new Map(variables.map(({ name }, slot) => [name, slot]));
  const mayBeMissing = new Set<NodeId>();
  const lookup = (name: string): Binding | undefined => {
    const slot = slots.get(name);
    if (slot === undefined) return undefined;
    const node = builder.leaf('argument', slot);
    mayBeMissing.add(node);
    return { node, levels: variables[slot].levels, numeric: builder.leaf('argument', variables.length + slot) };
  };
  let root = lowerExpression(expression, builder, {
    lookup,
    names: () => slots.keys(),
    tested: (node) => mayBeMissing.add(node),
  });
  for (const node of mayBeMissing) {
    root = builder.select(builder.apply('equal', node, node), root, builder.constant(Number.NaN));
  }
  return { graph: builder.graph, root };
}

/** Throws a located error for an unknown name, function or category, or for a category used as a number. */
export function checkExpression(expression: Expression, variables: readonly ExpressionVariable[]): void {
  lowerOver(expression, variables);
}

/** `values` are in the order of `variables`. If one that the expression reads is NaN, so is the result. */
export function compileExpression(
  expression: Expression,
  variables: readonly ExpressionVariable[],
): (values: ArrayLike<number>) => number {
  const { graph, root } = lowerOver(expression, variables);
  const constant = graph[root];
  if (constant.op === 'constant') return () => constant.value;
  const count = variables.length;
  const labels: Float64Array[] = [];
  const { statements, values } = emitNodes(graph, [root], {
    leaf: ({ index }) => {
      if (index < count) return `values[${index}]`;
      const table = labels.push(Float64Array.from(variables[index - count].levels ?? [], labelValue)) - 1;
      return `labels[${table}][values[${index - count}]]`;
    },
  });
  return instantiate(`return (values) => {\n${statements}\nreturn ${values[0]};\n};`, { labels });
}

interface ColumnValues {
  readonly values: ArrayLike<number>;
  readonly levels?: readonly string[];
}

interface Compiled {
  readonly variables: readonly ExpressionVariable[];
  readonly evaluate: (values: ArrayLike<number>) => number;
}

/** Replicates apply one expression to columns with the same levels, so it is compiled once. */
const lastCompiled = new WeakMap<Expression, Compiled>();

function sameLevels(a: readonly string[] | undefined, b: readonly string[] | undefined): boolean {
  return a === b || (a?.length === b?.length && Boolean(a?.every((level, position) => level === b?.[position])));
}

/** The value of a checked expression in each of `length` rows. */
export function evaluateColumns(
  expression: Expression,
  columnOf: (name: string) => ColumnValues,
  length: number,
): Float64Array {
  let compiled = lastCompiled.get(expression);
  const names = compiled?.variables ?? namesIn(expression);
  const columns = names.map(({ name }) => columnOf(name));
  if (!compiled?.variables.every(({ levels }, slot) => sameLevels(levels, columns[slot].levels))) {
    const variables = names.map(({ name }, slot) => ({ name, levels: columns[slot].levels }));
    compiled = { variables, evaluate: compileExpression(expression, variables) };
    lastCompiled.set(expression, compiled);
  }
  const row = new Float64Array(columns.length);
  const results = new Float64Array(length);
  for (let index = 0; index < length; index++) {
    for (let slot = 0; slot < columns.length; slot++) row[slot] = columns[slot].values[index];
    results[index] = compiled.evaluate(row);
  }
  return results;
}
