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

interface Lowered {
  readonly graph: Graph;
  readonly root: NodeId;
  /** The same value, but missing wherever anything that it reads or tests is. */
  readonly strictRoot: NodeId;
}

/** Argument i is variable i's value, and argument n + i the number that its level spells. */
export function lowerOver(expression: Expression, variables: readonly ExpressionVariable[]): Lowered {
  const builder = new GraphBuilder();
  const slots = new Map(variables.map(({ name }, slot) => [name, slot]));
  const mayBeMissing = new Set<NodeId>();
  const lookup = (name: string): Binding | undefined => {
    const slot = slots.get(name);
    if (slot === undefined) {
      return undefined;
    }
    const node = builder.leaf('argument', slot);
    mayBeMissing.add(node);
    return { node, levels: variables[slot].levels, numeric: builder.leaf('argument', variables.length + slot) };
  };
  const root = lowerExpression(expression, builder, {
    lookup,
    names: () => slots.keys(),
    tested: (node) => mayBeMissing.add(node),
  });
  let strictRoot = root;
  for (const node of mayBeMissing) {
    strictRoot = builder.select(builder.apply('equal', node, node), strictRoot, builder.constant(Number.NaN));
  }
  return { graph: builder.graph, root, strictRoot };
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
  const { graph, strictRoot: root } = lowerOver(expression, variables);
  const constant = graph[root];
  if (constant.op === 'constant') {
    return () => constant.value;
  }
  const count = variables.length;
  const labels: Float64Array[] = [];
  const { statements, values } = emitNodes(graph, [root], {
    leaf: ({ index }) => {
      if (index < count) {
        return `values[${index}]`;
      }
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

function sameLevels(a: readonly string[] | undefined, b: readonly string[] | undefined): boolean {
  return a === b || (a?.length === b?.length && Boolean(a?.every((level, position) => level === b?.[position])));
}

type Compiler<Compiled> = (expression: Expression, variables: readonly ExpressionVariable[]) => Compiled;

/** Replicates apply one expression to columns with the same levels, so it is compiled once. */
export function perExpression<Compiled>(compile: Compiler<Compiled>): Compiler<Compiled> {
  const last = new WeakMap<Expression, { variables: readonly ExpressionVariable[]; compiled: Compiled }>();
  return (expression, variables) => {
    let known = last.get(expression);
    if (!known?.variables.every(({ levels }, slot) => sameLevels(levels, variables[slot].levels))) {
      known = { variables, compiled: compile(expression, variables) };
      last.set(expression, known);
    }
    return known.compiled;
  };
}

const compiled = perExpression(compileExpression);

/** The value of a checked expression in each of `length` rows. */
export function evaluateColumns(
  expression: Expression,
  columnOf: (name: string) => ColumnValues,
  length: number,
): Float64Array {
  const names = namesIn(expression);
  const columns = names.map(({ name }) => columnOf(name));
  const evaluate = compiled(
    expression,
    names.map(({ name }, slot) => ({ name, levels: columns[slot].levels })),
  );
  const row = new Float64Array(columns.length);
  const results = new Float64Array(length);
  for (let index = 0; index < length; index++) {
    for (let slot = 0; slot < columns.length; slot++) {
      row[slot] = columns[slot].values[index];
    }
    results[index] = evaluate(row);
  }
  return results;
}
