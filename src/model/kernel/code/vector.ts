import { neededNodes } from '../../ir/dependence.ts';
import type { Graph } from '../../ir/graph.ts';
import { OPERATIONS } from '../../ir/operators.ts';
import { type Assignment, At } from './layout.ts';
import { cutIntoPieces } from './pieces.ts';
import { VectorEmitter } from './vector-emitter.ts';
import { encodeModule, INSTRUCTIONS as I } from './wasm-encoder.ts';

/** Repeats its assignments in several frames, given by their addresses, until `At.done` is not 0 in one of them. */
export type VectorLoop = (...addresses: number[]) => void;

/** The operations in a piece: about what sixteen registers can hold. Given a whole step at once, V8 spills more than it computes. */
const PIECE_SIZE = 60;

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
  const eachPair = (emit: (pair: number) => void): void => {
    for (let pair = 0; pair < pairs; pair++) {
      emit(pair);
    }
  };
  for (const id of neededNodes(graph, roots)) {
    const node = graph[id];
    if (node.op === 'leaf') {
      eachPair((pair) => emitter.gather(node.index, pair));
    }
  }
  emitter.emit(I.loop);
  for (const piece of cutIntoPieces(graph, roots, PIECE_SIZE)) {
    eachPair((pair) => emitter.compute(piece, pair));
  }
  eachPair((pair) => emitter.assign(assignments, pair));
  eachPair((pair) => emitter.emit(emitter.readPlace(At.done, pair), pair > 0 ? I.or : []));
  emitter.emit(I.repeatWhileZero);
  for (const { at } of assignments) {
    eachPair((pair) => emitter.scatter(at, pair));
  }
  const { imports, code } = emitter;
  const module = new WebAssembly.Module(
    encodeModule({ imports, addresses: 2 * pairs, vectors: emitter.mostLocals, code }),
  );
  for (const [value, address] of emitter.constants) {
    new Float64Array(memory.buffer, address, 2).fill(value);
  }
  return new WebAssembly.Instance(module, { host: { ...OPERATIONS, memory } }).exports.run as VectorLoop;
}
