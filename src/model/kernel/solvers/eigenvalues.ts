import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import { times } from '../code/formulas.ts';
import type { Vector } from './method.ts';

export const LARGEST_BLOCK = 3;

/** The eigenvalues of a matrix of order 1 to 3, as formulas that give NaN where they are not real. */
export function eigenvalues(g: GraphBuilder, a: readonly Vector[]): NodeId[] {
  if (a.length === 1) {
    return [a[0][0]];
  }
  const minor = (i: number, j: number, k: number, l: number): NodeId =>
    g.subtract(g.multiply(a[i][k], a[j][l]), g.multiply(a[i][l], a[j][k]));
  const trace = g.sum(a.map((row, i) => row[i]));
  if (a.length === 2) {
    const discriminant = g.add(g.square(g.subtract(a[0][0], a[1][1])), times(g, 4, g.multiply(a[0][1], a[1][0])));
    return quadraticRoots(g, trace, minor(0, 1, 0, 1), discriminant);
  }
  const minors = g.sum([minor(0, 1, 0, 1), minor(0, 2, 0, 2), minor(1, 2, 1, 2)]);
  const cofactors = [minor(1, 2, 1, 2), minor(1, 2, 2, 0), minor(1, 2, 0, 1)];
  const determinant = g.sum(cofactors.map((cofactor, j) => g.multiply(a[0][j], cofactor)));
  // Viète's formula gives the fastest rate well, but would lose the slow ones in its rounding: they come by deflation.
  const mean = times(g, 1 / 3, trace);
  const p = g.subtract(g.square(mean), times(g, 1 / 3, minors));
  const q = g.subtract(
    times(g, 0.5, g.subtract(g.multiply(mean, minors), determinant)),
    g.multiply(mean, g.square(mean)),
  );
  const radius = g.apply('sqrt', p);
  const angle = times(g, 1 / 3, g.apply('acos', g.divide(q, g.multiply(p, radius))));
  const fastest = g.subtract(mean, times(g, 2, g.multiply(radius, g.apply('cos', angle))));
  const product = g.divide(determinant, fastest);
  const sum = g.divide(g.subtract(minors, product), fastest);
  return [fastest, ...quadraticRoots(g, sum, product, g.subtract(g.square(sum), times(g, 4, product)))];
}

/** The smaller root comes from the product, since the usual formula would give it as a difference of near equals. */
function quadraticRoots(g: GraphBuilder, sum: NodeId, product: NodeId, discriminant: NodeId): NodeId[] {
  const root = g.apply('sqrt', discriminant);
  const larger = times(g, 0.5, g.add(sum, g.select(g.apply('less', sum, g.zero), g.negate(root), root)));
  return [larger, g.divide(product, larger)];
}
