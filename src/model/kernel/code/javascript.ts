import { neededNodes } from '../../ir/dependence.ts';
import { emitNodes, instantiate } from '../../ir/emit.ts';
import type { Graph, NodeId } from '../../ir/graph.ts';
import type { Assignment } from './layout.ts';
import { cutIntoPieces } from './pieces.ts';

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
  if (neededNodes(graph, roots).length + roots.length <= MOST_NODES) {
    const { statements, values } = emitNodes(graph, roots, { leaf });
    const stores = values.map((value, position) => `${target(assignments[position].at)} = ${value};`);
    return { declarations: '', body: `{\n${statements}\n${stores.join('\n')}\n}` };
  }
  const { pieces, spilled } = emitPieces(graph, roots, name);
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

  roots: readonly NodeId[],
  name: string,
): { pieces: string[]; spilled: Map<NodeId, number> } {
  const leaves = [...new Set(roots)].filter((id) => !('operands' in graph[id]));
  const results = [...cutIntoPieces(graph, roots, MOST_NODES).map((piece) => piece.results), leaves];
  const spilled = new Map<NodeId, number>();
  const known = (id: NodeId): string | undefined => (spilled.has(id) ? `${name}[${spilled.get(id)}]` : undefined);
  const pieces = results.map((ids) => {
    const { statements, values } = emitNodes(graph, ids, { leaf, known });
    for (const id of ids) {
      spilled.set(id, spilled.size);
    }
    return `${statements}\n${ids.map((id, position) => `${known(id)} = ${values[position]};`).join('\n')}`;
  });
  return { pieces, spilled };
}
