import { neededNodes } from '../../ir/dependence.ts';
import { emitNodes, instantiate } from '../../ir/emit.ts';
import type { Graph, NodeId } from '../../ir/graph.ts';
import { type Assignment, At, type Jet } from './layout.ts';
import { cutIntoPieces } from './pieces.ts';

/** Generated code that changes a frame. */
export type Program = (frame: Float64Array) => void;
/** Generated code that returns a number, or 1 or 0 for a condition. It may change the frame too. */
export type Query = (frame: Float64Array) => number;
/** Generated code that returns new values, which its caller owns. */
export type Reader<Values> = (frame: Float64Array) => Values;
/** Generated code that fills its caller's array. */
export type Writer = (frame: Float64Array, out: Float64Array, outAt: number) => void;

/** V8 does not optimise a function of more than 60 kB of bytecode, and it then runs some thirty times slower. */
const MOST_NODES = 1500;

const leaf = ({ index }: { index: number }): string => `frame[${index}]`;

/** The phases run one after another. Within one, every formula is worked out before any is stored. */
export function compileProgram(graph: Graph, ...phases: (readonly Assignment[])[]): Program {
  const blocks = phases.map((phase, position) => emitBlock(graph, phase, `phase${position}`, (at) => `frame[${at}]`));
  return link('frame', blocks);
}

/** The result is worked out from the frame as it is before the assignments. */
export function compileQuery(graph: Graph, result: NodeId, assignments: readonly Assignment[] = []): Query {
  const all = [...assignments, { at: At.returned, node: result }];
  const block = emitBlock(graph, all, 'query', (at) => `frame[${at}]`);
  return link('frame', [block, { declarations: '', body: `return frame[${At.returned}];` }]);
}

/** Gives a number for each field that is one node, and a jet for each that is a list of nodes. */
export function compileReader<Fields extends Record<string, NodeId | readonly NodeId[]>>(
  graph: Graph,
  fields: Fields,
): Reader<{ [Name in keyof Fields]: Fields[Name] extends NodeId ? number : Jet }> {
  const nodes: NodeId[] = [];
  const read = (node: NodeId): string => `out[${nodes.push(node) - 1}]`;
  const values = Object.entries(fields).map(
    ([name, field]) => `${name}: ${typeof field === 'number' ? read(field) : `[${field.map(read)}]`}`,
  );
  const given = { write: compileWriter(graph, nodes), out: new Float64Array(nodes.length) };
  return instantiate(`return (frame) => { write(frame, out, 0); return { ${values} }; };`, given);
}

/** Writes the nodes to `out`, one after another. */
export function compileWriter(graph: Graph, nodes: readonly NodeId[]): Writer {
  const assignments = nodes.map((node, at) => ({ at, node }));
  return link('frame, out, outAt', [emitBlock(graph, assignments, 'write', (at) => `out[outAt + ${at}]`)]);
}

/** Puts off compiling code that many runs never need. */
export function lazily<Result>(build: () => Reader<Result>): Reader<Result> {
  let compiled: Reader<Result> | undefined;
  return (frame) => {
    compiled ??= build();
    return compiled(frame);
  };
}

/** JavaScript source: what goes once before a function, and what goes in its body. */
interface CodeBlock {
  readonly declarations: string;
  readonly body: string;
}

function link<Linked>(parameters: string, blocks: readonly CodeBlock[]): Linked {
  const declarations = blocks.map((block) => block.declarations).join('');
  return instantiate(`${declarations}return (${parameters}) => {\n${blocks.map(({ body }) => body).join('\n')}\n};`);
}

function emitBlock(
  graph: Graph,
  assignments: readonly Assignment[],
  name: string,
  target: (at: number | string) => string,
): CodeBlock {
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
