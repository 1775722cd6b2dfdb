import { neededNodes } from '../../ir/dependence.ts';
import { emitNodes, instantiate } from '../../ir/emit.ts';
import type { Graph, NodeId } from '../../ir/graph.ts';
import type { Assignment } from './layout.ts';

export type Program = (frame: Float64Array) => void;
export type Writer = (frame: Float64Array, out: Float64Array, outAt: number) => void;

/** V8 does not optimise a function of more than 60 kB of bytecode, and it then runs some thirty times slower. */
const MOST_NODES = 1500;

const leaf = ({ index }: { index: number }): string => `frame[${index}]`;

/** The phases run one after another. Within one, every formula is worked out before any is stored. */
export function compileProgram(graph: Graph, ...phases: (readonly Assignment[])[]): Program {
  const blocks = phases.map((phase, position) => emitBlock(graph, phase, `phase${position}`, (at) => `frame[${at}]`));
  return link('frame', blocks);
}

/** Writes the nodes to `out`, one after another. */
export function compileWriter(graph: Graph, nodes: readonly NodeId[]): Writer {
  const assignments = nodes.map((node, at) => ({ at, node }));
  return link('frame, out, outAt', [emitBlock(graph, assignments, 'write', (at) => `out[outAt + ${at}]`)]);
}

/** Puts off building a program that many runs never need. */
export function lazily(build: () => Program): Program {
  let program: Program | undefined;
  return (frame) => {
    program ??= build();
    program(frame);
  };
}

interface Block {
  readonly declarations: string;
  readonly body: string;
}

function link<Linked>(parameters: string, blocks: readonly Block[]): Linked {
  const declarations = blocks.map((block) => block.declarations).join('');
  return instantiate(`${declarations}return (${parameters}) => {\n${blocks.map(({ body }) => body).join('\n')}\n};`);
}

function emitBlock(
  graph: Graph,
  assignments: readonly Assignment[],
  name: string,
  target: (at: number | string) => string,
): Block {
  const roots = assignments.map(({ node }) => node);
  const operations = neededNodes(graph, roots).filter((id) => 'operands' in graph[id]);
  if (operations.length + roots.length <= MOST_NODES) {
    const { statements, values } = emitNodes(graph, roots, { leaf });
    const stores = values.map((value, position) => `${target(assignments[position].at)} = ${value};`);
    return { declarations: '', body: `{\n${statements}\n${stores.join('\n')}\n}` };
  }
  const { pieces, spilled } = emitPieces(graph, operations, roots, name);
  return {
    declarations: `const ${name} = new Float64Array(${spilled.size});
      const ${name}From = Int32Array.from([${roots.map((root) => spilled.get(root))}]);
      const ${name}To = Int32Array.from([${assignments.map(({ at }) => at)}]);
      ${pieces.map((piece, position) => `const ${name}_${position} = (frame) => {\n${piece}\n};`).join('\n')}\n`,
    body: `${pieces.map((_, position) => `${name}_${position}(frame);`).join('\n')}
      for (let i = 0; i < ${roots.length}; i++) ${target(`${name}To[i]`)} = ${name}[${name}From[i]];`,
  };
}

/** Cuts a long formula into pieces, which pass values on through the array called `name`. */
function emitPieces(
  graph: Graph,
  operations: readonly NodeId[],
  roots: readonly NodeId[],
  name: string,
): { pieces: string[]; spilled: Map<NodeId, number> } {
  const pieceOf = new Map(operations.map((id, position) => [id, Math.floor(position / MOST_NODES)]));
  const passed = new Set(roots);
  for (const id of operations) {
    const node = graph[id];
    for (const operand of 'operands' in node ? node.operands : []) {
      if (pieceOf.has(operand) && pieceOf.get(operand) !== pieceOf.get(id)) passed.add(operand);
    }
  }
  const results: NodeId[][] = Array.from({ length: Math.floor(operations.length / MOST_NODES) + 1 }, () => []);
  for (const id of passed) results[pieceOf.get(id) ?? results.length - 1].push(id);
  const spilled = new Map<NodeId, number>();
  const known = (id: NodeId): string | undefined => (spilled.has(id) ? `${name}[${spilled.get(id)}]` : undefined);
  const pieces = results.map((ids) => {
    const { statements, values } = emitNodes(graph, ids, { leaf, known });
    for (const id of ids) spilled.set(id, spilled.size);
    return `${statements}\n${ids.map((id, position) => `${known(id)} = ${values[position]};`).join('\n')}`;
  });
  return { pieces, spilled };
}
