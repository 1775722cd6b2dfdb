import { neededNodes } from '../../ir/dependence.ts';
import type { Graph } from '../../ir/graph.ts';
import { OPERATIONS } from '../../ir/operators.ts';
import { type Assignment, At } from './layout.ts';
import { cutIntoPieces } from './pieces.ts';
import { VectorEmitter } from './vector-emitter.ts';
import { type Bytes, encodeModule, INSTRUCTIONS as I } from './wasm-encoder.ts';

/** Repeats its assignments in several frames, given by their addresses, until `At.done` is not 0 in one of them. */
export type VectorLoop = (...addresses: number[]) => void;

/** The operations in a piece: about what sixteen registers can hold. Given a whole step at once, V8 spills more than it computes. */
const PIECE_SIZE = 60;

/** The time that V8 takes to optimise a function grows faster than its length, so longer code is cut into several. */
const FUNCTION_BYTES = 30_000;

/**
 * The WebAssembly SIMD back end. A vector holds a pair of frames, and the pairs take turns piece by piece, which gives
 * the processor other work while it waits for a division. Every operation acts on each lane alone, so no
 * frame's numbers depend on another's. The loop keeps its own numbers in the memory from `scratchAt` on.
 */
export function compileVectorLoop(
  graph: Graph,
  assignments: readonly Assignment[],
  pairs: number,
  memory: WebAssembly.Memory,
  scratchAt: number,
): VectorLoop {
  const roots = assignments.map(({ node }) => node);
  const emitter = new VectorEmitter(graph, pairs, scratchAt);
  const forPairs = <Item>(items: readonly Item[], emit: (item: Item, pair: number) => void): Bytes[] =>
    items.map((item) => {
      for (let pair = 0; pair < pairs; pair++) {
        emit(item, pair);
      }
      return emitter.takeCode();
    });
  const places = neededNodes(graph, roots).flatMap((id) => (graph[id].op === 'leaf' ? graph[id].index : []));
  const gathering = forPairs(places, (at, pair) => emitter.gather(at, pair));
  const computing = forPairs(cutIntoPieces(graph, roots, PIECE_SIZE), (piece, pair) => emitter.compute(piece, pair));
  // Those that only copy a place go first, all at once, before any place is written over.
  const isCopy = ({ node }: Assignment): boolean => graph[node].op === 'leaf';
  const groups = [assignments.filter(isCopy), ...assignments.filter((one) => !isCopy(one)).map((one) => [one])];
  const assigning = forPairs(groups, (group, pair) => emitter.assign(group, pair));
  const testing = forPairs([At.done], (at, pair) => emitter.emit(emitter.readPlace(at, pair), pair > 0 ? I.or : []));
  const scattering = forPairs(assignments, ({ at }, pair) => emitter.scatter(at, pair));

  const { imports } = emitter;
  const functions: Bytes[] = [];
  const passAddresses = Array.from({ length: 2 * pairs }, (_, address) => I.get(address)).flat();
  const link = (stretches: readonly Bytes[]): Bytes => {
    const parts = joinUpTo(stretches, FUNCTION_BYTES);
    const call = (code: Bytes): Bytes => [...passAddresses, ...I.call(imports.length + functions.push(code) - 1)];
    return parts.length === 1 ? parts[0] : parts.flatMap(call);
  };
  const step = link([...computing, ...assigning]);
  functions.push(link(gathering).concat(I.loop, step, ...testing, I.repeatWhileZero, link(scattering)));
  const module = new WebAssembly.Module(
    encodeModule({ imports, addresses: 2 * pairs, vectors: emitter.mostLocals, functions }),
  );
  for (const [value, address] of emitter.constants) {
    new Float64Array(memory.buffer, address, 2).fill(value);
  }
  return new WebAssembly.Instance(module, { host: { ...OPERATIONS, memory } }).exports.run as VectorLoop;
}

/** Joins stretches of code into parts, each of which ends once it has passed this length. */
function joinUpTo(stretches: readonly Bytes[], length: number): Bytes[] {
  const parts: number[][] = [[]];
  for (const stretch of stretches) {
    if (parts[parts.length - 1].length > length) {
      parts.push([]);
    }
    for (const byte of stretch) {
      parts[parts.length - 1].push(byte);
    }
  }
  return parts;
}
