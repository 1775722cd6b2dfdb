import { neededNodes } from '../../ir/dependence.ts';
import type { Graph, NodeId } from '../../ir/graph.ts';

export interface CodePiece {
  /** The piece's operations, in order. */
  readonly operations: readonly NodeId[];
  /** The operations that are roots, or that a later piece reads. */
  readonly results: readonly NodeId[];
}

/** Cuts the work of a long formula into pieces of at most `size` operations, to be run in order. */
export function cutIntoPieces(graph: Graph, roots: readonly NodeId[], size: number): CodePiece[] {
  const operations = neededNodes(graph, roots).filter((id) => 'operands' in graph[id]);
  const pieceOf = new Map(operations.map((id, position) => [id, Math.floor(position / size)]));
  const passed = new Set(roots);
  for (const id of operations) {
    const node = graph[id];
    for (const operand of 'operands' in node ? node.operands : []) {
      if (pieceOf.get(operand) !== pieceOf.get(id)) {
        passed.add(operand);
      }
    }
  }
  return Array.from({ length: Math.ceil(operations.length / size) }, (_, piece) => {
    const own = operations.slice(piece * size, (piece + 1) * size);
    return { operations: own, results: own.filter((id) => passed.has(id)) };
  });
}
