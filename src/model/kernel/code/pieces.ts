import { neededNodes } from '../../ir/dependence.ts';
import type { Graph, NodeId } from '../../ir/graph.ts';

export interface CodePiece {
  /** The piece's operations, in order. */
  readonly operations: readonly NodeId[];
  /** The operations that are roots, or that a later piece reads. */
  readonly results: readonly NodeId[];
  /** The results of earlier pieces that no later one reads, and that are no roots. */
  readonly lastRead: readonly NodeId[];
}

/** Cuts the work of a long formula into pieces of at most `size` operations, to be run in order. */
export function cutIntoPieces(graph: Graph, roots: readonly NodeId[], size: number): CodePiece[] {
  const operations = neededNodes(graph, roots).filter((id) => 'operands' in graph[id]);
  const pieces = Array.from({ length: Math.ceil(operations.length / size) }, (_, piece) => ({
    operations: operations.slice(piece * size, (piece + 1) * size),
    results: [] as NodeId[],
    lastRead: [] as NodeId[],
  }));
  const lastReader = new Int32Array(graph.length);
  for (const [position, id] of operations.entries()) {
    const node = graph[id];
    for (const operand of 'operands' in node ? node.operands : []) {
      lastReader[operand] = Math.floor(position / size);
    }
  }
  for (const root of roots) {
    lastReader[root] = pieces.length;
  }
  for (const [piece, { operations: own, results }] of pieces.entries()) {
    for (const id of own.filter((one) => lastReader[one] > piece)) {
      results.push(id);
      pieces[lastReader[id]]?.lastRead.push(id);
    }
  }
  return pieces;
}
