import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import type { Vector } from './method.ts';

/**
 * Gaussian elimination as formulas, in which entries that are always 0 cost nothing. Returns the solver of A x = b.
 * Pivots are taken on the diagonal, in Markowitz's order for the least fill. That is safe for I/γh − J: a small pivot
 * spoils the error estimate, the step is refused, and a shorter one makes the diagonal dominant.
 */
export function factorise(g: GraphBuilder, matrix: readonly Vector[]): (right: Vector) => NodeId[] {
  const rows = matrix.map((row) => [...row]);
  const left = new Set(rows.keys());
  const below = (pivot: number): number[] => [...left].filter((i) => i !== pivot && rows[i][pivot] !== g.zero);
  const beside = (pivot: number): number[] => [...left].filter((j) => j !== pivot && rows[pivot][j] !== g.zero);
  const steps: { pivot: number; inverse: NodeId; below: number[]; beside: number[] }[] = [];
  while (left.size > 0) {
    const fills = [...left].map((pivot) => below(pivot).length * beside(pivot).length);
    const pivot = [...left][fills.indexOf(Math.min(...fills))];
    const step = { pivot, inverse: g.divide(g.one, rows[pivot][pivot]), below: below(pivot), beside: beside(pivot) };
    for (const i of step.below) {
      rows[i][pivot] = g.multiply(rows[i][pivot], step.inverse);
      for (const j of step.beside) {
        rows[i][j] = g.subtract(rows[i][j], g.multiply(rows[i][pivot], rows[pivot][j]));
      }
    }
    steps.push(step);
    left.delete(pivot);
  }
  return (right) => {
    const x = [...right];
    for (const { pivot, below } of steps) {
      for (const i of below) {
        x[i] = g.subtract(x[i], g.multiply(rows[i][pivot], x[pivot]));
      }
    }
    for (const { pivot, inverse, beside } of steps.toReversed()) {
      const rest = g.sum(beside.map((j) => g.multiply(rows[pivot][j], x[j])));
      x[pivot] = g.multiply(g.subtract(x[pivot], rest), inverse);
    }
    return x;
  };
}
