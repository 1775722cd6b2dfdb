/** The rate constants of a mammillary model that is given by the exponents of its curve. */
import type { GraphBuilder } from '../ir/builder.ts';
import type { NodeId } from '../ir/graph.ts';

export interface RateConstants {
  readonly elimination: NodeId;
  /** For each peripheral compartment, the rate constants to it and back. */
  readonly exchanges: readonly (readonly [out: NodeId, back: NodeId])[];
}

export function product(g: GraphBuilder, factors: readonly NodeId[]): NodeId {
  return factors.reduce((a, b) => g.multiply(a, b), g.one);
}

/** The rate constant back from the one peripheral compartment, given the ratio A/B of the two coefficients. */
export function returnRate(g: GraphBuilder, alpha: NodeId, beta: NodeId, ratio: NodeId): NodeId {
  return g.divide(g.add(g.multiply(ratio, beta), alpha), g.add(ratio, g.one));
}

/** The other constants follow from the characteristic polynomial Π (exponentᵢ − k), at k = 0 and at each rate back. */
export function fromExponents(g: GraphBuilder, exponents: readonly NodeId[], backs: readonly NodeId[]): RateConstants {
  const polynomial = (roots: readonly NodeId[], k: NodeId): NodeId =>
    product(
      g,
      roots.map((root) => g.subtract(root, k)),
    );
  return {
    elimination: g.divide(product(g, exponents), product(g, backs)),
    exchanges: backs.map((back, at) => [
      g.negate(g.divide(polynomial(exponents, back), g.multiply(back, polynomial(backs.toSpliced(at, 1), back)))),
      back,
    ]),
  };
}
