/** Finds the sides of nested selections that no values can reach, as when a series of conditions covers every case. */
import type { GraphBuilder } from '../ir/builder.ts';
import type { NodeId } from '../ir/graph.ts';
import { OPERATIONS } from '../ir/operators.ts';

/** Past these the formula is left as it is, which is never wrong. */
const MOST_NODES = 100;
const MOST_CASES = 512;

/**
 * A condition as a test of a case. A case gives a number to each quantity that is compared with constants, and a sign
 * to the difference of each other pair that is compared. These are taken to be independent, and never NaN.
 */
type Test = (values: ReadonlyMap<string, number>) => number;

/** The selection, without the sides of it and of the selections under it that are never taken. */
export function withoutUnreachable(g: GraphBuilder, root: NodeId): NodeId {
  const thresholds = new Map<string, Set<number>>();
  let budget = MOST_NODES;
  const quantity = (key: string, threshold: number): Test => {
    thresholds.set(key, (thresholds.get(key) ?? new Set<number>()).add(threshold));
    return (values) => values.get(key) as number;
  };
  const testOf = (id: NodeId): Test => {
    const node = g.graph[id];
    if (--budget > 0 && (node.op === 'not' || node.op === 'and' || node.op === 'or')) {
      const [a, b = a] = node.operands.map(testOf);
      return (values) => OPERATIONS[node.op](a(values), b(values), 0);
    }
    if (node.op !== 'less' && node.op !== 'lessOrEqual' && node.op !== 'equal') {
      return quantity(`${id}`, 0);
    }
    const [a, b] = node.operands;
    const [left, right] = [g.constantOf(a), g.constantOf(b)];
    const isLeftFree = right !== undefined || (left === undefined && a < b);
    const constant = left ?? right ?? 0;
    const [free, other] = isLeftFree ? [a, b] : [b, a];
    const value = quantity(g.constantOf(other) === undefined ? `${free} - ${other}` : `${free}`, constant);
    const compare = OPERATIONS[node.op];
    return (values) => (isLeftFree ? compare(value(values), constant, 0) : compare(constant, value(values), 0));
  };

  const selections = new Map<NodeId, { test: Test; operands: readonly NodeId[]; taken: Set<NodeId> }>();
  const reached = new Set([root]);
  for (const id of reached) {
    const operands = g.operandsOf(id, 'select');
    if (operands && budget > 0) {
      selections.set(id, { test: testOf(operands[0]), operands, taken: new Set() });
      reached.add(operands[1]).add(operands[2]);
    }
  }
  const cases = selections.size > 1 && budget > 0 ? allCases(thresholds) : undefined;
  for (const values of cases ?? []) {
    for (let selection = selections.get(root); selection; ) {
      const side = selection.operands[selection.test(values) !== 0 ? 1 : 2];
      selection.taken.add(side);
      selection = selections.get(side);
    }
  }
  const rebuilt = new Map<NodeId, NodeId>();
  for (const [id, { operands, taken }] of cases ? [...selections].sort(([a], [b]) => a - b) : []) {
    const [whenTrue, whenFalse] = (taken.size === 1 ? [...taken, ...taken] : operands.slice(1)).map(
      (side) => rebuilt.get(side) ?? side,
    );
    rebuilt.set(id, g.select(operands[0], whenTrue, whenFalse));
  }
  return rebuilt.get(root) ?? root;
}

/** Each quantity at each of its thresholds, between them, and beyond them. Undefined if that is too many cases. */
function allCases(thresholds: ReadonlyMap<string, ReadonlySet<number>>): Map<string, number>[] | undefined {
  const sizes = Array.from(thresholds.values(), (set) =>
    [...set].every(Number.isFinite) ? 2 * set.size + 1 : Infinity,
  );
  if (sizes.reduce((product, size) => product * size, 1) > MOST_CASES) {
    return undefined;
  }
  let cases = [new Map<string, number>()];
  for (const [key, set] of thresholds) {
    const sorted = [...set].sort((a, b) => a - b);
    const values = [-Infinity, ...sorted.flatMap((value, at) => [value, (value + (sorted[at + 1] ?? Infinity)) / 2])];
    cases = cases.flatMap((known) => values.map((value) => new Map(known).set(key, value)));
  }
  return cases;
}
