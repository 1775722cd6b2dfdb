import type { GraphBuilder } from './builder.ts';
import type { NodeId } from './graph.ts';

/** The quotient, or 0 where the divisor is 0, as the SD of an effect that is switched off is. */
export function ratioOrZero(g: GraphBuilder, dividend: NodeId, divisor: NodeId): NodeId {
  return g.select(g.apply('equal', divisor, g.zero), g.zero, g.divide(dividend, divisor));
}

/** The Cholesky factor of a covariance matrix, as formulas. Both are lower triangles, by rows. */
export function choleskyNodes(g: GraphBuilder, matrix: readonly (readonly NodeId[])[]): NodeId[][] {
  const factor: NodeId[][] = [];
  for (const [i, entries] of matrix.entries()) {
    const row: NodeId[] = [];
    factor.push(row);
    for (const [j, entry] of entries.entries()) {
      const left = g.subtract(entry, g.sum(row.map((value, k) => g.multiply(value, factor[j][k]))));
      row.push(i === j ? g.apply('sqrt', left) : ratioOrZero(g, left, factor[j][j]));
    }
  }
  return factor;
}
