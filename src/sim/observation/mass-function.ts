import { GraphBuilder } from '../../model/ir/builder.ts';
import { dependsOn, neededNodes } from '../../model/ir/dependence.ts';
import { compileNodes, emitNodes, instantiate } from '../../model/ir/emit.ts';
import type { Graph, NodeId } from '../../model/ir/graph.ts';
import { createSubstituter } from '../../model/ir/substitute.ts';
import { massRatio } from './mass-ratio.ts';

/** What depends on the count alone, such as its factorial, is tabulated for the counts below this. */
export const SMALL_COUNTS = 32;
/** Beyond this count, a search outwards from the mode is quicker than going on in order. */
const LONGEST_RECURRENCE = 4000;
/** A probability below this has lost digits, which all that follow from it would lack too. */
const LEAST_MASS = 1e-290;
/** In the upper tail, probabilities below this no longer change their sum. */
const SPENT_MASS = 1e-18;

/** A mass function as code, given the kernel's numbers for a record, which start at `out[at]`. */
export interface MassFunction {
  /** What to ask of the kernel: all that does not depend on the count. */
  readonly nodes: readonly NodeId[];
  logMass(out: Float64Array, at: number, count: number): number;
  /**
   * Adds up the probabilities from 0, each from the one before, and gives the count at which they reach the target. If it
   * stops short it gives -1, and leaves in `reached` their sum and the first count that is not in it.
   */
  recur?(out: Float64Array, at: number, target: number, reached: Float64Array): number;
}

/** The largest parts of the formulas for which `isPart` holds, but for constants. */
function partsOf(graph: Graph, roots: readonly NodeId[], isPart: (id: NodeId) => boolean): NodeId[] {
  const operands = neededNodes(graph, roots, isPart).flatMap((id) => {
    const node = graph[id];
    return 'operands' in node ? node.operands : [];
  });
  return [...new Set([...roots, ...operands])].filter((id) => isPart(id) && graph[id].op !== 'constant');
}

export function compileMassFunction(modelGraph: Graph, logMass: NodeId): MassFunction {
  const g = new GraphBuilder(modelGraph);
  const recurrence = massRatio(g, logMass);
  const massAt = (count: number): NodeId =>
    g.apply('exp', createSubstituter(g, ({ kind }) => (kind === 'observed' ? g.constant(count) : undefined))(logMass));
  const starts = recurrence ? [0, 1].slice(0, recurrence.first + 1).map(massAt) : [];
  const { graph } = g;
  const readsCount = dependsOn(graph, ['observed']);
  const readsMore = dependsOn(graph, ({ kind }) => kind !== 'observed');
  // The kernel knows only the model's own nodes. It is spared a logarithm that the recurrence does without.
  const isOfKernel = (id: NodeId): boolean => id < modelGraph.length && !readsCount(id);
  const ofRecurrence = recurrence ? partsOf(graph, [recurrence.ratio, ...starts], isOfKernel) : [];
  const isSpared = (id: NodeId): boolean =>
    !ofRecurrence.includes(id) && ofRecurrence.includes(g.operandsOf(id, 'log')?.[0] ?? -1);
  const parts = partsOf(graph, [logMass], (id) => (isOfKernel(id) && !isSpared(id)) || !readsMore(id));
  const nodes = [...new Set([...ofRecurrence, ...parts.filter(isOfKernel)])];
  const tabulated = parts.filter(readsCount);
  const table = new Float64Array(SMALL_COUNTS * tabulated.length);
  const tabulate = compileNodes(graph, tabulated, () => 0);
  for (let count = 0; count < SMALL_COUNTS; count++) {
    tabulate([count], table, count * tabulated.length);
  }

  /** A block that works out a formula, and ends with the statement that `use` makes of its value. */
  const block = (
    root: NodeId,
    use: (value: string) => string,
    more: ReadonlyMap<NodeId, string> = new Map(),
  ): string => {
    const known = (id: NodeId): string | undefined =>
      more.get(id) ?? (nodes.includes(id) ? `out[at + ${nodes.indexOf(id)}]` : undefined);
    const { statements, values } = emitNodes(graph, [root], { leaf: () => 'count', known });
    return `{\n${statements}\n${use(values[0])};\n}`;
  };
  const returned = (value: string): string => `return ${value}`;
  const cells = new Map(tabulated.map((id, cell) => [id, `table[count * ${tabulated.length} + ${cell}]`]));
  const direct = `if (count < ${SMALL_COUNTS}) ${block(logMass, returned, cells)} else ${block(logMass, returned)}`;
  const evaluate: MassFunction['logMass'] = instantiate(`return (out, at, count) => { ${direct} };`, { table });
  if (!recurrence) {
    return { nodes, logMass: evaluate };
  }

  const { first, ratio } = recurrence;
  const hoisted = new Map(partsOf(graph, [ratio], (id) => !readsCount(id)).map((id, at) => [id, `steady${at}`]));
  const source = `return (out, at, target, reached) => {
    let total = 0, mass = 0, count = ${first};
    ${first > 0 ? `${block(starts[0], (value) => `total = ${value}`)} if (total >= target) return 0;` : ''}
    ${block(starts[first], (value) => `mass = ${value}`)}
    if (!(mass > ${LEAST_MASS} && total >= 0)) total = count = 0;
    else {
      ${Array.from(hoisted, ([id, name]) => `let ${name} = 0; ${block(id, (value) => `${name} = ${value}`)}`).join('\n')}
      for (; count < ${LONGEST_RECURRENCE} && (mass > ${SPENT_MASS} || (mass > 0 && total < 0.5)); count++) {
        total += mass;
        if (total >= target) return count;
        ${block(ratio, (value) => `mass *= ${value}`, hoisted)}
      }
    }
    reached[0] = total;
    reached[1] = count;
    return -1;
  };`;
  return { nodes, logMass: evaluate, recur: instantiate(source) };
}
